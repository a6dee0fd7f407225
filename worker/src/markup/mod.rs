//! What feeds, OPML files and HTML have in common: encodings, tags and character references.

mod decode;
mod lexer;
mod text;

pub use self::decode::decode;
pub use self::lexer::{Lexer, Tag, Token, section};
pub use self::text::{one_line, unescape, without_controls};
