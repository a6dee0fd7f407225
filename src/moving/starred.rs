//! Reading a file of starred items: `{"id": STREAM, "items": […]}`, or the bare list.

use std::{collections::HashSet, fmt};

use roarfeed_worker::document::unescape;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{
    greader::{Item, Mend},
    json::{self, Meter, Parser},
    parts::Sink,
};
use crate::{
    error::{Error, Result},
    greader_ids::state_name,
};

const NOT_ITEMS: &str = "This JSON is neither a Roarfeed export nor starred items in Google \
                         Reader's shape, as FreshRSS and Inoreader export them.";
/// FreshRSS writes titles and authors as HTML.
const MEND: Mend = |text| unescape(text).into_owned();

/// Hands each item on as it is parsed, so that the list is never held whole.
struct Items<'a> {
    meter: &'a Meter,
    /// The names of the user's folders.
    folders: &'a HashSet<String>,
    sink: &'a mut Sink,
    /// The file's `id`.
    stream: Option<String>,
    found: bool,
    /// What stopped the parser, if it was not the JSON.
    failure: Option<Error>,
}

pub fn read(
    mut parser: Parser,
    meter: &Meter,
    folders: &HashSet<String>,
    sink: &mut Sink,
) -> Result<()> {
    let mut items = Items {
        meter,
        folders,
        sink,
        stream: None,
        found: false,
        failure: None,
    };
    let parsed = items.deserialize(&mut parser).and_then(|()| parser.end());
    if let Some(failure) = items.failure {
        return Err(failure);
    }
    parsed.map_err(|error| json::fault(&error))?;
    items
        .found
        .then_some(())
        .ok_or(Error::Invalid(NOT_ITEMS.into()))
}

impl Items<'_> {
    fn add(&mut self, item: Item) -> Result<()> {
        if !item.is_a_post() {
            return Err(Error::Invalid(NOT_ITEMS.into()));
        }
        let mut state = item.state();
        if !item.is_from_freshrss_file() {
            // Not every reader repeats on each item what the whole file says.
            let is_of_stars = |stream| state_name(stream) == Some("starred");
            state.starred |= self.stream.as_deref().is_none_or(is_of_stars);
            state.labels.retain(|name| !self.folders.contains(name));
        }
        self.sink.share = self.meter.record_ended();
        (self.sink).post(item.origin(MEND).into(), item.into_post(MEND), state)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Items<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Items<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of items")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            match name.as_str() {
                "id" => self.stream = fields.next_value()?,
                "items" => fields.next_value_seed(&mut *self)?,
                _ => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        self.found = true;
        while let Some(item) = list.next_element()? {
            if let Err(failure) = self.add(item) {
                self.failure = Some(failure);
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
