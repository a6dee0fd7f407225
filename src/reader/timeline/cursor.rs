use std::fmt;

use super::{Order, Position};
use crate::{
    error::{Error, Result},
    ids::PostId,
};

/// Where the next page starts. It names no post, so it holds whatever arrives or is marked.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub order: Order,
    pub start: Moment,
    pub after: Position,
}

/// When the first page was made, by the highest id and the user's version then.
#[derive(Clone, Copy)]
pub struct Moment {
    pub up_to: PostId,
    pub version: i64,
}

impl Cursor {
    pub fn parse(text: &str, order: Order) -> Result<Self> {
        let numbers: Result<Vec<i64>, _> = text.splitn(7, '.').map(str::parse).collect();
        match numbers.as_deref() {
            Ok(&[tag, up_to, version, a, b, c]) if tag == order as i64 => Ok(Self {
                order,
                start: Moment {
                    up_to: PostId(up_to),
                    version,
                },
                after: [a, b, c],
            }),
            _ => Err(Error::Invalid(
                "`cursor` must be the `next` of a page in the same order.".into(),
            )),
        }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c] = self.after;
        let Moment { up_to, version } = self.start;
        write!(f, "{}.{up_to}.{version}.{a}.{b}.{c}", self.order as i64)
    }
}
