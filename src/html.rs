use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// A sanitised body, cheap to clone. Escaping it for JSON costs as much as decompressing it, so one
/// that will be sent often can be kept in that form instead.
#[derive(Clone)]
pub struct Html(Arc<Forms>);

/// At least one is there.
struct Forms {
    text: OnceLock<String>,
    json: Option<Box<RawValue>>,
}

impl Html {
    pub fn escaped_for_json(&self) -> Self {
        let json = to_raw_value(&**self).expect("any text is a JSON string");
        Self(Arc::new(Forms {
            text: OnceLock::new(),
            json: Some(json),
        }))
    }

    /// About as many as the text has, without unescaping it.
    pub fn bytes_held(&self) -> usize {
        self.0
            .json
            .as_ref()
            .map_or_else(|| self.len(), |json| json.get().len())
    }
}

impl Default for Html {
    fn default() -> Self {
        String::new().into()
    }
}

impl From<String> for Html {
    fn from(text: String) -> Self {
        Self(Arc::new(Forms {
            text: text.into(),
            json: None,
        }))
    }
}

impl Deref for Html {
    type Target = str;

    fn deref(&self) -> &str {
        let unescape = || serde_json::from_str(self.0.json.as_ref()?.get()).ok();
        self.0
            .text
            .get_or_init(|| unescape().expect("one form is there"))
    }
}

impl Serialize for Html {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0.json {
            Some(json) => json.serialize(serializer),
            None => serializer.serialize_str(self),
        }
    }
}
