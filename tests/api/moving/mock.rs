//! A server of the Google Reader API with Miniflux's ways: no `stream/contents`, `[]` for whatever
//! it does not know, POSTs known by `T` alone, offsets for continuations, the user's number in
//! names, a post's folder among its labels, and pictures behind a proxy.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
};
use base64::prelude::{BASE64_URL_SAFE, Engine};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use url::form_urlencoded;

pub const PASSWORD: &str = "p&ss word=é+";
const TOKEN: &str = "ann/0123abcd";
const PAGE: usize = 70;

pub struct Mock {
    pub address: String,
    /// How many more requests for posts it answers before it breaks down.
    pub answers: AtomicUsize,
    prefix: &'static str,
    feed: String,
    entries: Vec<Entry>,
}

pub struct Entry {
    pub title: String,
    pub link: String,
    pub published: i64,
    pub read: bool,
    pub starred: bool,
}

impl Mock {
    /// The account has one feed, and the API lies under `prefix`.
    pub async fn start(prefix: &'static str, feed: &str, entries: Vec<Entry>) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock = Arc::new(Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            answers: usize::MAX.into(),
            prefix,
            feed: feed.to_owned(),
            entries,
        });
        let router = Router::new().fallback(answer).with_state(mock.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        mock
    }

    fn ids(&self, fields: &HashMap<String, String>) -> Value {
        let starred_only = fields["s"].ends_with("/starred");
        let entries = (1..).zip(&self.entries);
        let ids = Vec::from_iter(entries.filter(|(_, it)| it.starred || !starred_only));
        let offset = fields.get("c").map_or(0, |offset| offset.parse().unwrap());
        let page = ids.iter().skip(offset).take(PAGE);
        let page = page.map(|(id, _): &(u32, _)| json!({ "id": id.to_string() }));
        let mut reply = json!({ "itemRefs": Vec::from_iter(page) });
        if offset + PAGE < ids.len() {
            reply["continuation"] = (offset + PAGE).to_string().into();
        }
        reply
    }

    fn item(&self, id: &str) -> Value {
        let number = usize::from_str_radix(id.rsplit('/').next().unwrap(), 16).unwrap();
        let entry = &self.entries[number - 1];
        let mut categories = vec!["user/1/state/com.google/reading-list", "user/1/label/Tech"];
        categories.extend(entry.read.then_some("user/1/state/com.google/read"));
        categories.extend(entry.starred.then_some("user/1/state/com.google/starred"));
        let encoded = BASE64_URL_SAFE.encode(format!("{}.png?a=1&b=2", entry.link));
        let picture = format!("<img src=\"{}/proxy/{:044}/{encoded}\">", self.address, 0);
        let body = json!({ "content": format!("<p>All about {}.</p>{picture}", entry.title) });
        json!({
            "id": id, "categories": categories, "title": entry.title, "published": entry.published,
            "alternate": [{ "href": entry.link }], "summary": body, "content": body,
            "origin": { "streamId": "feed/42", "title": "Blog" },
            "enclosure": [{ "url": format!("{}.ogg", entry.link), "type": "audio/ogg" }],
        })
    }
}

async fn answer(
    State(mock): State<Arc<Mock>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    if let Some(path) = uri.path().strip_prefix("/moved") {
        return Redirect::permanent(path).into_response();
    }
    let Some(path) = uri.path().strip_prefix(mock.prefix) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let form = format!("{}&{body}", uri.query().unwrap_or_default());
    let pairs = Vec::from_iter(form_urlencoded::parse(form.as_bytes()).into_owned());
    let fields = HashMap::from_iter(pairs.clone());
    let is = |name: &str, value| {
        fields
            .get(name)
            .is_some_and(|given: &String| given == value)
    };
    let Some(call) = path.strip_prefix("/reader/api/0/") else {
        return match path {
            "/accounts/ClientLogin" if is("Email", "ann") && is("Passwd", PASSWORD) => {
                format!("SID={TOKEN}\nLSID={TOKEN}\nAuth={TOKEN}\n").into_response()
            }
            "/accounts/ClientLogin" => StatusCode::UNAUTHORIZED.into_response(),
            _ => "<html>Log in</html>".into_response(),
        };
    };
    let is_known = match method {
        Method::POST => is("T", TOKEN),
        _ => headers["authorization"] == format!("GoogleLogin auth={TOKEN}"),
    };
    let folder = |name| json!({ "id": format!("user/1/label/{name}"), "type": "folder" });
    Json(match call {
        _ if !is_known => return StatusCode::UNAUTHORIZED.into_response(),
        "token" => return TOKEN.into_response(),
        _ if !is("output", "json") => return StatusCode::BAD_REQUEST.into_response(),
        "tag/list" => {
            json!({ "tags": [{ "id": "user/1/state/com.google/starred" }, folder("All"), folder("Tech")] })
        }
        "subscription/list" => json!({ "subscriptions": [
            { "id": "feed/42", "title": "Blog", "url": mock.feed, "categories": [folder("Tech")] },
        ] }),
        "stream/items/ids" => mock.ids(&fields),
        "stream/items/contents" if mock.answers.fetch_sub(1, Ordering::Relaxed) == 0 => {
            return StatusCode::BAD_GATEWAY.into_response();
        }
        "stream/items/contents" => {
            let ids = pairs.iter().filter(|(name, _)| name == "i");
            json!({ "items": Vec::from_iter(ids.map(|(_, id)| mock.item(id))) })
        }
        _ => json!([]),
    })
    .into_response()
}
