//! Telling what kind of file was given, and reading Roarfeed's own.

use std::{
    collections::HashSet,
    io::{self, Cursor, Read},
    sync::Arc,
};

use roarfeed_worker::{
    FeedUrl,
    document::Foreign,
    opml::{self, Opml, Outline},
};

use super::{
    format::{Node, Post, Record, VERSION},
    json::{self, Meter, Parser},
    parts::{Origin, Part, Sink, Source, State},
    starred,
};
use crate::{
    app::App,
    error::{Error, Result},
    ids::UserId,
};

/// For an upload, which takes up that much of the server's disk until it is imported.
pub const MAX_FILE_BYTES: u64 = 4 << 30;
const HEAD_BYTES: u64 = 4096;

/// Starts to read OPML, starred items or an export. `length` is the file's, if that is known.
pub async fn file(
    app: &App,
    user: UserId,
    file: impl Read + Send + 'static,
    length: Option<u64>,
) -> Result<Source> {
    let folders = app.reader.view(user, |_, library| {
        Ok(library
            .tree
            .named()
            .iter()
            .map(|it| it.name.clone())
            .collect())
    });
    let folders = folders.await?;
    Ok(Source::spawn(move |sink| {
        read(file, length, &folders, sink)
    }))
}

fn read(
    mut file: impl Read + 'static,
    length: Option<u64>,
    folders: &HashSet<String>,
    sink: &mut Sink,
) -> Result<()> {
    let head = read_up_to(&mut file, HEAD_BYTES)?;
    let mut opening = read_up_to(json::text(&*head), HEAD_BYTES)?;
    opening.retain(|byte| !byte.is_ascii_whitespace());
    let opens_with = |marks: &[&str]| {
        marks
            .iter()
            .any(|mark| opening.starts_with(mark.as_bytes()))
    };
    let file = Cursor::new(head).chain(file);
    if !opens_with(&["{\"", "{}", "[{", "[]"]) {
        // One byte past the limit is enough for the file to be refused.
        let opml = opml::read(&read_up_to(file, opml::MAX_BYTES as u64 + 1)?);
        return sink.send(Part::Opml(
            opml.map_err(|why| Error::Invalid(why.to_string()))?,
        ));
    }
    let (parser, meter) = json::open(file, length);
    if opens_with(&["{\"roarfeed\""]) {
        export(parser, &meter, sink)
    } else {
        starred::read(parser, &meter, folders, sink)
    }
}

fn read_up_to(source: impl Read, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let fault = |error: io::Error| Error::Invalid(format!("The file cannot be read: {error}."));
    source.take(most).read_to_end(&mut bytes).map_err(fault)?;
    Ok(bytes)
}

fn export(parser: Parser, meter: &Meter, sink: &mut Sink) -> Result<()> {
    let (mut origin, mut ended) = (Arc::<Origin>::default(), false);
    for record in parser.into_iter() {
        let record = record.map_err(|error| json::fault(&error))?;
        sink.share = meter.record_ended();
        if ended {
            let advice = "The file goes on after the export's end. Import each export by itself.";
            return Err(Error::Invalid(advice.into()));
        }
        match record {
            Record::Roarfeed { version: VERSION } => {}
            Record::Roarfeed { version } => {
                return Err(Error::Invalid(format!(
                    "This export is of version {version}, and this Roarfeed reads only version \
                     {VERSION}. Upgrade Roarfeed to import it."
                )));
            }
            Record::Tree(nodes) => {
                let mut full_text = Vec::new();
                let (outlines, problems) = (outlines(nodes, &mut full_text)?, Vec::new());
                let opml = Opml { outlines, problems };
                sink.send(Part::Tree { opml, full_text })?;
            }
            Record::Label(name) => sink.send(Part::Label(name))?,
            Record::Feed(feed) => {
                let (url, site) = (feed.url.as_deref(), feed.site_url.as_deref());
                origin = Origin::new(url, feed.title.as_deref(), site).into();
            }
            Record::Post(record) => post(*record, origin.clone(), sink)?,
            Record::Search(search) => sink.send(Part::Search(search))?,
            Record::Rule(rule) => sink.send(Part::Rule(rule))?,
            Record::End {} => ended = true,
        }
    }
    ended.then_some(()).ok_or_else(json::cut_off)
}

fn outlines(nodes: Vec<Node>, with_full_text: &mut Vec<FeedUrl>) -> Result<Vec<Outline>> {
    let outline = |node| match node {
        Node::Folder { folder, children } => Ok(Outline::Folder {
            name: folder,
            children: outlines(children, with_full_text)?,
        }),
        Node::Subscription {
            url,
            title,
            full_text,
        } => {
            let fault = |why| Error::Invalid(format!("A feed cannot be imported: {why}."));
            let url = FeedUrl::parse(&url).map_err(fault)?;
            with_full_text.extend(full_text.then(|| url.clone()));
            let site_url = None;
            Ok(Outline::Feed {
                url,
                title,
                site_url,
            })
        }
    };
    nodes.into_iter().map(outline).collect()
}

fn post(post: Post, origin: Arc<Origin>, sink: &mut Sink) -> Result<()> {
    let foreign = Foreign {
        title: post.title,
        url: post.url,
        author: post.author,
        published: Some(post.published.0),
        html: post.content,
        thumbnail: post.thumbnail,
        enclosures: post.enclosures,
    };
    let state = State {
        read: post.read,
        starred: post.starred,
        labels: post.labels,
        saved: post.saved,
    };
    sink.post(origin, foreign, state)
}
