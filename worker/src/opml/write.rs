use std::fmt::Write;

use super::Outline;

/// An OPML 2.0 file that `read` reads back as the same outlines.
pub fn write(outlines: &[Outline]) -> String {
    let mut out = String::from(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0">
  <head>
    <title>Roarfeed subscriptions</title>
  </head>
  <body>
"#,
    );
    write_level(&mut out, outlines, 2);
    out + "  </body>\n</opml>\n"
}

fn write_level(out: &mut String, outlines: &[Outline], depth: usize) {
    let indent = "  ".repeat(depth);
    for outline in outlines {
        out.extend([&indent, "<outline"]);
        match outline {
            Outline::Folder { name, children } => {
                write_attribute(out, "text", name);
                write_attribute(out, "title", name);
                out.push_str(">\n");
                write_level(out, children, depth + 1);
                out.extend([&indent, "</outline>\n"]);
            }
            Outline::Feed {
                url,
                title,
                site_url,
            } => {
                let title = title.as_deref().unwrap_or_default();
                write_attribute(out, "type", "rss");
                write_attribute(out, "text", title);
                write_attribute(out, "title", title);
                write_attribute(out, "xmlUrl", url.as_str());
                if let Some(site_url) = site_url {
                    write_attribute(out, "htmlUrl", site_url);
                }
                out.push_str("/>\n");
            }
        }
    }
}

fn write_attribute(out: &mut String, name: &str, value: &str) {
    out.extend([" ", name, "=\""]);
    let value = quick_xml::escape::escape(value);
    for (at, character) in value.char_indices() {
        match character {
            // Written plainly, these would be read as spaces, or as bytes in the wrong encoding.
            '\t' | '\n' | '\r' | '\u{fffd}' => _ = write!(out, "&#{};", u32::from(character)),
            // And these would be trimmed.
            ' ' if at == 0 || at + 1 == value.len() => out.push_str("&#32;"),
            // XML has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => {}
            other => out.push(other),
        }
    }
    out.push('"');
}
