//! A client of `/api/v1`. The short methods expect success and return the JSON.

use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    address: String,
    pub token: Option<String>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Client {
    pub fn new(address: &str) -> Self {
        #[allow(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // No test needs the system's certificates, which are slow to load.
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build();
        Self {
            http: http.unwrap(),
            address: address.to_owned(),
            token: None,
        }
    }

    pub fn with_token(self, token: &str) -> Self {
        Self {
            token: Some(token.to_owned()),
            ..self
        }
    }

    /// A request to any path of the server, with no credentials.
    pub fn bare(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.address))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.bare(method, &format!("/api/v1{path}"));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    /// `body` is left out if it is null.
    pub async fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        let request = self.request(method, path);
        Reply::to(if body.is_null() {
            request
        } else {
            request.json(&body)
        })
        .await
    }

    pub async fn get(&self, path: &str) -> Value {
        self.send(Method::GET, path, Value::Null).await.ok()
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.send(Method::POST, path, body).await.ok()
    }

    pub async fn patch(&self, path: &str, body: Value) -> Value {
        self.send(Method::PATCH, path, body).await.ok()
    }

    pub async fn delete(&self, path: &str) -> Value {
        self.send(Method::DELETE, path, Value::Null).await.ok()
    }

    pub async fn import(&self, opml: impl Into<reqwest::Body>) -> Reply {
        Reply::to(self.request(Method::POST, "/opml").body(opml)).await
    }

    pub async fn export(&self) -> String {
        let reply = self.send(Method::GET, "/opml", Value::Null).await;
        assert_eq!(reply.status, 200, "{}", reply.text);
        reply.text
    }

    /// Returns the subscription's id.
    pub async fn subscribe(&self, url: &str, folders: &[i64]) -> i64 {
        let body = json!({ "url": url, "folder_ids": folders });
        self.post("/subscriptions", body).await["id"]
            .as_i64()
            .unwrap()
    }

    pub async fn subscriptions(&self) -> Vec<Value> {
        self.get("/subscriptions").await["subscriptions"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Returns the folder's id.
    pub async fn folder(&self, name: &str, parent: Option<i64>) -> i64 {
        let body = json!({ "name": name, "parent_id": parent });
        self.post("/folders", body).await["id"].as_i64().unwrap()
    }

    /// Every page of a timeline.
    pub async fn posts(&self, query: &str) -> Vec<Value> {
        let (mut posts, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("/posts?{query}{cursor}")).await;
            posts.extend_from_slice(page["posts"].as_array().unwrap());
            match page["next"].as_str() {
                Some(next) => cursor = format!("&cursor={next}"),
                None => return posts,
            }
        }
    }

    pub async fn titles(&self, query: &str) -> Vec<String> {
        strings(&self.posts(query).await, "title")
    }

    /// The id of the one post with this title.
    pub async fn post_id(&self, title: &str) -> i64 {
        let mut posts = self.posts("limit=200").await;
        posts.retain(|post| post["title"] == title);
        assert_eq!(posts.len(), 1, "posts titled {title}");
        ids(&posts)[0]
    }

    /// `state` is `read` or `starred`.
    pub async fn set(&self, ids: &[i64], state: &str, value: bool) {
        self.post("/posts/state", json!({ "ids": ids, state: value }))
            .await;
    }

    pub async fn unread(&self) -> u64 {
        self.get("/counts").await["total"].as_u64().unwrap()
    }

    /// Undoes the action that gave this reply.
    pub async fn undo(&self, reply: &Value) {
        self.post(&format!("/undo/{}", reply["undo"]), Value::Null)
            .await;
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self {
            status,
            headers,
            text: response.text().await.unwrap(),
        }
    }

    /// Null if there is no body.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(
            (200..300).contains(&self.status),
            "{}: {}",
            self.status,
            self.text
        );
        if self.text.is_empty() {
            Value::Null
        } else {
            self.json()
        }
    }

    /// The `detail` of a problem document with this status.
    #[track_caller]
    pub fn problem(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        let problem = self.json();
        assert_eq!(problem["status"], status);
        problem["detail"].as_str().unwrap().to_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap()
    }
}

pub fn ids(list: &[Value]) -> Vec<i64> {
    list.iter()
        .map(|each| each["id"].as_i64().unwrap())
        .collect()
}

pub fn strings(list: &[Value], field: &str) -> Vec<String> {
    list.iter()
        .map(|each| each[field].as_str().unwrap().to_owned())
        .collect()
}
