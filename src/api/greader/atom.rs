//! A stream as an Atom feed, which is how newsboat 2.21 reads it.

use std::io;

use anyhow::Context;
use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use quick_xml::{Writer, events::BytesText};

use super::{Call, items, names};
use crate::{
    error::Result,
    reader::{
        posts::{self, Post},
        streams::Stream,
    },
    store::texts::{Detail, Text},
    time::Timestamp,
};

type Xml = Writer<Vec<u8>>;

pub async fn feed(call: &Call<'_>, in_path: &str) -> Result<Response> {
    let page = items::page(call, in_path, |conn, streams, stream, posts, _| {
        let title = match streams.find(stream) {
            Stream::Subscription(id) => streams.library.subscription(id)?.title(),
            _ => names::label_name(stream).unwrap_or(stream).to_owned(),
        };
        let mut posts = posts::with_texts(conn, &call.app.reader.texts, posts, Detail::Content)?;
        let mut xml = Writer::new(Vec::new());
        let feed = xml.create_element("feed");
        let feed = feed.with_attribute(("xmlns", "http://www.w3.org/2005/Atom"));
        feed.write_inner_content(|xml| {
            leaf(xml, "id", &format!("tag:google.com,2005:reader/{stream}"))?;
            leaf(xml, "title", &title)?;
            leaf(xml, "updated", &String::from(Timestamp::now()))?;
            posts.try_for_each(|(post, text)| {
                let element = xml.create_element("entry");
                element
                    .write_inner_content(|xml| entry(xml, &post, &text))
                    .map(drop)
            })
        })
        .context("cannot write Atom")?;
        let mut xml = String::from_utf8(xml.into_inner()).context("cannot write Atom")?;
        // XML has no way to write these, and one of them would spoil the whole document.
        xml.retain(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..));
        let media_type = [(header::CONTENT_TYPE, "application/atom+xml; charset=utf-8")];
        Ok((media_type, xml).into_response())
    });
    page.await
}

fn entry(xml: &mut Xml, post: &Post, text: &Text) -> io::Result<()> {
    let published = String::from(post.row.published);
    leaf(xml, "id", &names::item_id(post.id.0))?;
    leaf(xml, "title", &text.title)?;
    leaf(xml, "published", &published)?;
    leaf(xml, "updated", &published)?;
    let author = text.author.as_deref().unwrap_or_default();
    xml.create_element("author")
        .write_inner_content(|xml| leaf(xml, "name", author))?;
    if let Some(url) = &text.url {
        empty(
            xml,
            "link",
            [("rel", "alternate"), ("type", "text/html"), ("href", url)],
        )?;
    }
    for file in &text.enclosures {
        let media_type = &*file.media_type;
        empty(
            xml,
            "link",
            [
                ("rel", "enclosure"),
                ("type", media_type),
                ("href", &file.url),
            ],
        )?;
    }
    let read = if post.is_read() { "read" } else { "fresh" };
    for state in [read]
        .into_iter()
        .chain(post.is_starred().then_some("starred"))
    {
        let (scheme, term) = (
            "http://www.google.com/reader/",
            format!("user/-/state/com.google/{state}"),
        );
        empty(
            xml,
            "category",
            [("scheme", scheme), ("term", &term), ("label", state)],
        )?;
    }
    let content = BytesText::new(text.content.as_deref().unwrap_or_default());
    let element = xml
        .create_element("content")
        .with_attribute(("type", "html"));
    element.write_text_content(content).map(drop)
}

fn leaf(xml: &mut Xml, name: &str, text: &str) -> io::Result<()> {
    let element = xml.create_element(name);
    element.write_text_content(BytesText::new(text)).map(drop)
}

fn empty(xml: &mut Xml, name: &str, attributes: [(&str, &str); 3]) -> io::Result<()> {
    let element = xml.create_element(name).with_attributes(attributes);
    element.write_empty().map(drop)
}
