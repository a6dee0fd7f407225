//! The rule for names that people give to things: one line of text, of a bounded length.

use crate::error::{Error, Result};

const MAX_CHARS: usize = 500;

/// A name that somebody typed, trimmed. `what` starts the message, as in "A folder's name".
pub fn check<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    let name = name.trim();
    let fault = if name.is_empty() {
        "cannot be empty".to_owned()
    } else if name.chars().count() > MAX_CHARS {
        format!("can have at most {MAX_CHARS} characters")
    } else if name.contains(char::is_control) {
        "cannot hold line breaks or other control characters".to_owned()
    } else {
        return Ok(name);
    };
    Err(Error::Invalid(format!("{what} {fault}.")))
}

/// A name from a file or a header, made to fit, since nobody is there to correct it.
pub fn fit(name: &str) -> Option<String> {
    let line = name.trim().replace(char::is_control, " ");
    let line: String = line.chars().take(MAX_CHARS).collect();
    Some(line.trim().to_owned()).filter(|line| !line.is_empty())
}
