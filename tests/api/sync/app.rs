//! A client of both protocols. The short methods expect success.

use std::collections::BTreeMap;

use md5::{Digest, Md5};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use crate::harness::{Client, Reply, Server, strings};

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct App {
    pub http: Client,
    pub token: String,
    pub fever_key: String,
}

impl App {
    pub async fn log_in(server: &Server, name: &str, password: &str) -> Self {
        let http = server.anonymous();
        let reply = Self::try_log_in(&http, name, password).await;
        let token = reply
            .text
            .lines()
            .find_map(|line| line.strip_prefix("Auth="));
        Self {
            token: token.unwrap_or_else(|| panic!("{}", reply.text)).to_owned(),
            fever_key: hex::encode(Md5::digest(format!("{name}:{password}"))),
            http,
        }
    }

    pub async fn try_log_in(http: &Client, name: &str, password: &str) -> Reply {
        let request = http.bare(Method::POST, "/accounts/ClientLogin");
        Reply::to(request.form(&[("Email", name), ("Passwd", password)])).await
    }

    /// A request to any path of the server.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.bare(method, path);
        request.header("authorization", format!("GoogleLogin auth={}", self.token))
    }

    pub async fn try_get(&self, endpoint: &str, query: Pairs<'_>) -> Reply {
        let request = self.request(Method::GET, &format!("/reader/api/0/{endpoint}"));
        Reply::to(request.query(query)).await
    }

    pub async fn get(&self, endpoint: &str, query: Pairs<'_>) -> Value {
        self.try_get(endpoint, query).await.ok()
    }

    pub async fn post(&self, endpoint: &str, form: Pairs<'_>) -> Reply {
        let request = self.request(Method::POST, &format!("/reader/api/0/{endpoint}"));
        Reply::to(request.form(form)).await
    }

    pub async fn write(&self, endpoint: &str, form: Pairs<'_>) {
        let reply = self.post(endpoint, form).await;
        assert_eq!((reply.status, &*reply.text), (200, "OK"), "{form:?}");
    }

    /// Every page's entries.
    pub async fn pages(&self, endpoint: &str, query: Pairs<'_>, list: &str) -> Vec<Value> {
        let (mut entries, mut next) = (Vec::new(), None::<String>);
        loop {
            let mut query = query.to_vec();
            query.extend(next.as_deref().map(|next| ("c", next)));
            let page = self.get(endpoint, &query).await;
            entries.extend_from_slice(page[list].as_array().unwrap());
            match page.get("continuation") {
                Some(more) => next = Some(more.as_str().unwrap().to_owned()),
                None => return entries,
            }
        }
    }

    pub async fn ids(&self, query: Pairs<'_>) -> Vec<i64> {
        let refs = self.pages("stream/items/ids", query, "itemRefs").await;
        Vec::from_iter(strings(&refs, "id").iter().map(|id| id.parse().unwrap()))
    }

    pub async fn items(&self, query: Pairs<'_>) -> Vec<Value> {
        self.pages("stream/contents", query, "items").await
    }

    pub async fn titles(&self, query: Pairs<'_>) -> Vec<String> {
        strings(&self.items(query).await, "title")
    }

    pub async fn fetch(&self, ids: &[impl ToString]) -> Vec<Value> {
        let ids = Vec::from_iter(ids.iter().map(ToString::to_string));
        let form = Vec::from_iter(ids.iter().map(|id| ("i", id.as_str())));
        list(
            &self.post("stream/items/contents", &form).await.ok(),
            "items",
        )
    }

    pub async fn tag(&self, ids: &[impl ToString], tags: Pairs<'_>) {
        let ids = Vec::from_iter(ids.iter().map(ToString::to_string));
        let mut form = tags.to_vec();
        form.extend(ids.iter().map(|id| ("i", id.as_str())));
        self.write("edit-tag", &form).await;
    }

    pub async fn subscriptions(&self) -> Vec<Value> {
        list(&self.get("subscription/list", &[]).await, "subscriptions")
    }

    /// The labels of each feed, by its title.
    pub async fn filing(&self) -> BTreeMap<String, Vec<String>> {
        let subscriptions = self.subscriptions().await;
        let labels = subscriptions
            .iter()
            .map(|it| strings(&list(it, "categories"), "label"));
        strings(&subscriptions, "title")
            .into_iter()
            .zip(labels)
            .collect()
    }

    /// The names of one type of label: `folder` or `tag`.
    pub async fn labels(&self, kind: &str) -> Vec<String> {
        let mut tags = list(&self.get("tag/list", &[]).await, "tags");
        tags.retain(|tag| tag["type"] == kind);
        strings(&tags, "label")
    }

    pub async fn try_fever(&self, query: &str) -> Reply {
        let request = self
            .http
            .bare(Method::POST, &format!("/fever/?api&{query}"));
        Reply::to(request.form(&[("api_key", &self.fever_key)])).await
    }

    pub async fn fever(&self, query: &str) -> Value {
        let reply = self.try_fever(query).await.ok();
        assert_eq!(
            (&reply["api_version"], &reply["auth"]),
            (&3.into(), &1.into())
        );
        reply
    }

    pub async fn fever_list(&self, name: &str, query: &str) -> Vec<Value> {
        list(&self.fever(&format!("{name}&{query}")).await, name)
    }

    /// `name` is `unread_item_ids` or `saved_item_ids`.
    pub async fn fever_ids(&self, name: &str) -> Vec<i64> {
        numbers(&self.fever(name).await[name])
    }
}

pub fn list(object: &Value, field: &str) -> Vec<Value> {
    object[field].as_array().unwrap().clone()
}

/// As strict as NewsFlash's parser.
pub fn numbers(text: &Value) -> Vec<i64> {
    match text.as_str().unwrap() {
        "" => Vec::new(),
        text => text.split(',').map(|id| id.parse().unwrap()).collect(),
    }
}

pub fn long_id(id: i64) -> String {
    format!("tag:google.com,2005:reader/item/{id:016x}")
}

pub fn id_of(item: &Value) -> i64 {
    let hex = item["id"].as_str().unwrap().rsplit('/').next().unwrap();
    let id = i64::from_str_radix(hex, 16).unwrap();
    assert_eq!(item["id"], long_id(id));
    id
}
