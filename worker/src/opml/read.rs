use std::collections::HashSet;

use super::{MAX_BYTES, MAX_FEEDS, NotOpml, Opml, Outline, Problem, refusal};
use crate::markup::{self, Lexer, Tag, Token};
use crate::{FeedUrl, links};

/// Deeper folders hand their feeds upwards, so that walking the tree cannot overflow the stack.
const MAX_DEPTH: usize = 64;
const MAX_PROBLEMS: usize = 1000;

pub fn read(bytes: &[u8]) -> Result<Opml, NotOpml> {
    if bytes.len() > MAX_BYTES {
        return Err(NotOpml::TooLarge);
    }
    let text = markup::decode(bytes, None);
    refusal::check(bytes, &text)?;
    let mut reader = Reader::default();
    let (mut line, mut counted) = (1, 0);
    let mut line_at = |piece: &str| {
        let offset = piece.as_ptr().addr() - text.as_ptr().addr();
        line += line_breaks(&text[counted..offset]);
        counted = offset;
        line
    };
    let mut ended = false;
    for token in Lexer::new(&text) {
        match token {
            Token::Start(tag) if tag.is("outline") => {
                ended = false;
                reader.start(&tag, line_at(tag.name))?;
            }
            Token::Start(tag) if tag.is("opml") || tag.is("body") => ended = tag.self_closing,
            Token::Text(stray) if stray.contains("xmlUrl=") => {
                let reason =
                    "a stray quote or bracket has left a feed's address outside its outline";
                reader.report(line_at(stray), None, reason);
            }
            Token::End(name) => match name
                .rsplit(':')
                .next()
                .unwrap_or(name)
                .to_ascii_lowercase()
                .as_str()
            {
                "outline" => reader.end(),
                "body" | "opml" => ended = true,
                _ => {}
            },
            _ => {}
        }
    }
    let last_line = 1 + line_breaks(text.trim_end());
    Ok(reader.finish((!ended).then_some(last_line)))
}

const NO_ADDRESS: &str = "the outline has no feed address (xmlUrl)";

#[derive(Default)]
struct Reader {
    opml: Opml,
    /// For each open outline, its line and whether it is among `folders`.
    open: Vec<(usize, bool)>,
    /// The name, the contents, and whether the outline names a web page.
    folders: Vec<(String, Vec<Outline>, bool)>,
    folder_count: usize,
    feeds: HashSet<FeedUrl>,
    unreported: usize,
    garbled: bool,
}

impl Reader {
    fn start(&mut self, tag: &Tag, line: usize) -> Result<(), NotOpml> {
        let title = attribute(tag, "text").or_else(|| attribute(tag, "title"));
        if !self.garbled && tag.attributes().any(|(_, raw)| raw.contains('\u{fffd}')) {
            self.garbled = true;
            let reason = "this outline, and maybe later ones, has letters that are not in the file's encoding; save the file as UTF-8";
            self.report(line, title.as_deref(), reason);
        }
        let mut is_folder = false;
        match (address(tag), title) {
            (Some(Ok(url)), title) => {
                self.feeds.insert(url.clone());
                let site_url =
                    attribute(tag, "htmlUrl").filter(|site| links::resolve(site, None).is_some());
                self.add(Outline::Feed {
                    url,
                    title,
                    site_url,
                });
            }
            (Some(Err(reason)), title) => self.report(line, title.as_deref(), &reason),
            // A plain note has neither children nor the `title` that readers give their folders.
            (None, Some(name))
                if (!tag.self_closing || tag.has("title")) && self.folders.len() < MAX_DEPTH =>
            {
                self.folder_count += 1;
                let is_link = ["htmlUrl", "url"]
                    .iter()
                    .any(|name| attribute(tag, name).is_some());
                self.folders.push((name, Vec::new(), is_link));
                is_folder = true;
            }
            (None, _) => {}
        }
        self.open.push((line, is_folder));
        if tag.self_closing {
            self.end();
        }
        if self.feeds.len().max(self.folder_count) > MAX_FEEDS {
            Err(NotOpml::TooMany)
        } else {
            Ok(())
        }
    }

    fn end(&mut self) {
        if let Some((line, true)) = self.open.pop()
            && let Some((name, children, is_link)) = self.folders.pop()
        {
            match is_link && children.is_empty() {
                true => self.report(line, Some(&name), NO_ADDRESS),
                false => self.add(Outline::Folder { name, children }),
            }
        }
    }

    fn add(&mut self, outline: Outline) {
        let siblings = self.folders.last_mut().map(|(_, children, _)| children);
        siblings.unwrap_or(&mut self.opml.outlines).push(outline);
    }

    fn report(&mut self, line: usize, title: Option<&str>, reason: &str) {
        if self.opml.problems.len() < MAX_PROBLEMS {
            self.opml
                .problems
                .push(problem(line, title.unwrap_or_default(), reason));
        } else {
            self.unreported += 1;
        }
    }

    fn finish(mut self, cut_off_at: Option<usize>) -> Opml {
        if let Some(last) = self.opml.problems.last().filter(|_| self.unreported > 0) {
            let reason = format!(
                "{} more outlines after this line have problems",
                self.unreported
            );
            self.opml.problems.push(problem(last.line, "", &reason));
        }
        if let Some(line) = cut_off_at {
            self.opml.problems.push(problem(
                line,
                "",
                "the file is cut off here, so feeds may be missing",
            ));
        } else if let Some(&(line, _)) = self.open.first() {
            let reason = "this outline or one inside it is never closed, so later feeds may be in the wrong folder";
            self.opml.problems.push(problem(line, "", reason));
        }
        while !self.open.is_empty() {
            self.end();
        }
        self.opml
    }
}

/// `None` for an outline that does not claim to be a feed.
fn address(tag: &Tag) -> Option<Result<FeedUrl, String>> {
    let kind = tag.get("type").unwrap_or_default().to_ascii_lowercase();
    let typed = matches!(kind.as_str(), "rss" | "atom" | "feed");
    if let Some(given) = tag
        .get("xmlUrl")
        .or_else(|| tag.get("url").filter(|_| typed))
    {
        return Some(FeedUrl::parse(&given).map_err(|error| error.to_string()));
    }
    // Some readers give their folders a type and an empty address too.
    let claims = typed
        || ["xmlUrl", "htmlUrl", "url"]
            .iter()
            .any(|name| tag.has(name));
    let lost_quote = tag.attributes().any(|(_, value)| value.contains("xmlUrl="));
    (tag.self_closing && (claims || lost_quote)).then(|| Err(NO_ADDRESS.into()))
}

fn attribute(tag: &Tag, name: &str) -> Option<String> {
    let (_, raw) = tag
        .attributes()
        .find(|(found, _)| found.eq_ignore_ascii_case(name))?;
    // A line break in the file only wraps the line; one that belongs to the value is escaped.
    let lines: Vec<_> = raw
        .split(['\n', '\r'])
        .map(str::trim_ascii)
        .filter(|line| !line.is_empty())
        .collect();
    Some(markup::unescape(&lines.join(" ")).into_owned()).filter(|value| !value.trim().is_empty())
}

fn problem(line: usize, title: &str, reason: &str) -> Problem {
    // A feed with no name often has its address as its title.
    let has_secrets = |word: &str| {
        word.contains("://") || word.contains('=') || word.contains(':') && word.contains('@')
    };
    let words = title
        .split_whitespace()
        .map(|word| if has_secrets(word) { "[address]" } else { word });
    let title = markup::one_line(&words.collect::<Vec<_>>().join(" "), 200);
    Problem {
        line,
        title,
        reason: reason.into(),
    }
}

fn line_breaks(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}
