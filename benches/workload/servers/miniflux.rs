use std::collections::HashMap;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;

use super::postgres::Postgres;
use super::{Names, Order, Page, Server, ids_by_name};
use crate::client::{Client, Request};
use crate::corpus::{Corpus, folder_name, post_at};
use crate::process::{Process, once_ready};

const ADMIN: &str = "admin";
const PASSWORD: &str = "for-the-benchmark";
/// The id of the first user after the administrator.
const FIRST_USER: i64 = 2;

pub struct Miniflux {
    process: Process,
    address: SocketAddr,
    binary: PathBuf,
    postgres: Postgres,
}

impl Miniflux {
    pub fn start(binary: &Path) -> Result<Self> {
        let postgres = Postgres::start()?;
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let process = Process::start(
            command(binary, &postgres)
                .env("LISTEN_ADDR", address.to_string())
                .env("RUN_MIGRATIONS", "1")
                .env("CREATE_ADMIN", "1")
                .env("ADMIN_USERNAME", ADMIN)
                .env("ADMIN_PASSWORD", PASSWORD),
        )?;
        Ok(Self {
            process,
            address,
            binary: binary.to_owned(),
            postgres,
        })
    }

    fn log_in(&self, name: &str) -> Result<Client> {
        let basic = BASE64_STANDARD.encode(format!("{name}:{PASSWORD}"));
        once_ready(|| Client::connect(self.address, format!("Authorization: Basic {basic}")))
    }
}

fn command(binary: &Path, postgres: &Postgres) -> Command {
    let mut command = Command::new(binary);
    command
        .env_clear()
        .env("DATABASE_URL", postgres.url())
        .env("FETCHER_ALLOW_PRIVATE_NETWORKS", "1")
        .env("LOG_LEVEL", "warning");
    command
}

impl Server for Miniflux {
    /// With an API key, since Basic credentials would time bcrypt.
    fn add_user(&mut self, name: &str) -> Result<Client> {
        #[derive(Deserialize)]
        struct Key {
            token: String,
        }
        let user = json!({ "username": name, "password": PASSWORD });
        let user = Request::json("POST", "/v1/users", user);
        self.log_in(ADMIN)?.send(&user)?;
        let key = Request::json("POST", "/v1/api-keys", json!({ "description": "bench" }));
        let Key { token } = self.log_in(name)?.fetch(&key)?;
        Client::connect(self.address, format!("X-Auth-Token: {token}"))
    }

    /// Its API has no call for this. The Google Reader password is a bcrypt hash, like the user's own.
    fn app_password(&self) -> Result<String> {
        self.postgres.query(&format!(
            "UPDATE integrations SET
                fever_enabled = true, fever_username = username,
                fever_token = md5(username || ':{PASSWORD}'),
                googlereader_enabled = true, googlereader_username = username,
                googlereader_password = users.password
             FROM users WHERE users.id = user_id AND user_id = {FIRST_USER}"
        ))?;
        Ok(PASSWORD.to_owned())
    }

    fn import(&self, client: &mut Client, opml: &str) -> Result<()> {
        client.send(&Request::opml("/v1/import", opml))?;
        client.send(&Request::empty("PUT", "/v1/feeds/refresh"))?;
        Ok(())
    }

    /// It indexes each post as it stores it.
    fn wait_for_index(&self) -> Result<()> {
        Ok(())
    }

    fn settle(&self) -> Result<()> {
        self.postgres.query("VACUUM ANALYZE")?;
        self.postgres.query("CHECKPOINT").map(drop)
    }

    fn survey(&self, client: &mut Client, corpus: &Corpus) -> Result<Names> {
        let mut names = Names {
            folders: ids_by_name(client.fetch(&Request::get("/v1/categories"))?),
            ..Names::default()
        };
        let sql = format!("SELECT id, url FROM entries WHERE user_id = {FIRST_USER}");
        for row in self.postgres.query(&sql)?.lines() {
            let (id, url) = row.split_once('|').context("a row has one column")?;
            let post = post_at(url)?;
            names.posts.insert(post, id.parse()?);
            // A bound on the date spares it an offset.
            let published = corpus.published(post).timestamp();
            names.cursors.insert(post, published.to_string());
        }
        Ok(names)
    }

    fn health(&self) -> Request {
        Request::get("/healthz")
    }

    fn counts(&self) -> Request {
        Request::get("/v1/feeds/counters")
    }

    fn read_counts(&self, reply: &[u8]) -> Result<Vec<usize>> {
        #[derive(Deserialize)]
        struct Counters {
            unreads: HashMap<i64, usize>,
        }
        let counters: Counters = serde_json::from_slice(reply)?;
        Ok(counters.unreads.into_values().collect())
    }

    fn page(&self, names: &Names, page: &Page) -> Option<Request> {
        let direction = match page.order {
            Order::Newest => "desc",
            Order::Oldest => "asc",
            Order::Random { .. } => return None,
        };
        let mut path = format!(
            "/v1/entries?status=unread&limit={}&order=published_at&direction={direction}",
            page.limit
        );
        if let Some(folder) = page.folder {
            path += &format!("&category_id={}", names.folders[&folder_name(folder)]);
        }
        if let Some(post) = page.after {
            path += &format!("&published_before={}", names.cursors[&post]);
        }
        Some(Request::get(path))
    }

    fn search(&self, query: &str, limit: usize) -> Request {
        let words = query.replace('"', "").replace(' ', "+");
        Request::get(format!(
            "/v1/entries?status=unread&limit={limit}&order=published_at&direction=desc&search={words}"
        ))
    }

    fn has_queries(&self) -> bool {
        false
    }

    fn set_read(&self, ids: &[i64], read: bool) -> Request {
        let status = if read { "read" } else { "unread" };
        let body = json!({ "entry_ids": ids, "status": status });
        Request::json("PUT", "/v1/entries", body)
    }

    fn mark_all_read(&self) -> Request {
        Request::empty("PUT", format!("/v1/users/{FIRST_USER}/mark-all-as-read"))
    }

    /// It polls only feeds that are due, and has a copy of each for every user: one copy is made due.
    fn refresh(&self) -> Result<Command> {
        self.postgres.query(&format!(
            "UPDATE feeds SET next_check_at = now()
                + interval '1 day' * CASE user_id WHEN {FIRST_USER} THEN -1 ELSE 1 END"
        ))?;
        let mut command = command(&self.binary, &self.postgres);
        command.arg("-refresh-feeds").env("BATCH_SIZE", "1000000");
        Ok(command)
    }

    fn cpu_time(&self) -> Result<Duration> {
        Ok(self.process.cpu_time()? + self.postgres.process.cpu_time()?)
    }

    fn memory(&self) -> Result<u64> {
        Ok(self.process.memory()? + self.postgres.process.memory()?)
    }

    fn database_size(&self) -> Result<u64> {
        let sql = "SELECT pg_database_size(current_database())";
        Ok(self.postgres.query(sql)?.parse()?)
    }
}
