//! How the Google Reader protocol spells streams and items, for its server and for imports.

pub const READING_LIST: &str = "user/-/state/com.google/reading-list";
pub const READ: &str = "user/-/state/com.google/read";
pub const STARRED: &str = "user/-/state/com.google/starred";
/// Followed by the item's number in hex.
pub const ITEM: &str = "tag:google.com,2005:reader/item/";

pub fn item_id(number: i64) -> String {
    format!("{ITEM}{number:016x}")
}

pub fn label_id(name: &str) -> String {
    format!("user/-/label/{name}")
}

pub fn label_name(id: &str) -> Option<&str> {
    own(id)?.strip_prefix("label/")
}

/// Such as `read` or `starred`.
pub fn state_name(id: &str) -> Option<&str> {
    own(id)?.strip_prefix("state/com.google/")
}

/// Whichever user an id names, it means the one who is logged in.
fn own(id: &str) -> Option<&str> {
    Some(id.strip_prefix("user/")?.split_once('/')?.1)
}
