//! A user's labels. `marks::set` puts them on posts and takes them off.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{
    arranging,
    library::Library,
    marks::{self, Targets},
    undo::{self, Step},
};
use crate::{
    error::{Error, Result},
    ids::{LabelId, UndoId, UserId},
    names,
    store::{
        Connection,
        journal::Change,
        labels::{self, Label},
        saves, texts,
    },
    time::Timestamp,
};

/// A label's name or, if no label has that name, its id.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum LabelRef {
    Id(LabelId),
    Name(String),
}

impl LabelRef {
    pub fn resolve<'a>(&self, library: &'a Library) -> Result<&'a Label> {
        let with_id = |id| library.labels.iter().find(|label| label.id == id);
        let label = match self {
            Self::Id(id) => with_id(*id),
            Self::Name(name) => {
                let named = library.labels.iter().find(|label| label.name == *name);
                named.or_else(|| with_id(LabelId(name.parse().ok()?)))
            }
        };
        label.ok_or(Error::NotFound("label"))
    }
}

/// A label comes into being when it is first used.
pub fn find_or_create(conn: &Connection, user: UserId, name: &str) -> Result<LabelId> {
    let name = check_name(name)?;
    match labels::find(conn, user, name)? {
        Some(id) => Ok(id),
        None => insert(conn, None, user, name),
    }
}

pub fn rename(conn: &Connection, library: &Library, id: LabelId, name: &str) -> Result<()> {
    LabelRef::Id(id).resolve(library)?;
    let name = check_name(name)?;
    let renamed = arranging(conn, library.user, |conn| {
        Ok(labels::rename(conn, id, name)?)
    })?;
    renamed.then_some(()).ok_or_else(|| name_taken(name))
}

/// Takes the label off every post, too.
pub fn delete(conn: &Connection, library: &Library, id: LabelId, now: Timestamp) -> Result<UndoId> {
    let (user, label) = (library.user, LabelRef::Id(id).resolve(library)?);
    let labelled = library
        .subscriptions
        .iter()
        .filter_map(|each| Some((each.id, each.labelled().get(&id)?.clone())));
    let labelled = Targets::from_iter(labelled);
    let mut steps = Vec::new();
    for &subscription in labelled.keys() {
        for post in saves::with_own_text(conn, subscription, id)? {
            let saved = texts::saved(conn, subscription, post)?;
            steps.extend(saved.map(|(title, content)| Step::RestoreText {
                subscription,
                post,
                title,
                content,
            }));
        }
    }
    let entries = marks::apply(conn, user, Change::Unlabel(id), labelled, now)?;
    arranging(conn, user, |conn| Ok(labels::delete(conn, id)?))?;
    steps.extend(entries.first().map(|entry| Step::Unmark {
        version: entry.version,
    }));
    steps.push(Step::RestoreLabel {
        label: id,
        name: label.name.clone(),
    });
    undo::record(conn, user, &steps, now)
}

pub(super) fn insert(
    conn: &Connection,
    id: Option<LabelId>,
    user: UserId,
    name: &str,
) -> Result<LabelId> {
    arranging(conn, user, |conn| {
        labels::insert(conn, id, user, name)?.ok_or_else(|| name_taken(name))
    })
}

pub fn check_name(name: &str) -> Result<&str> {
    names::check("A label's name", name)
}

fn name_taken(name: &str) -> Error {
    Error::Conflict(format!("There is already a label named “{name}”."))
}
