use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;

use super::{Folder, Listing, Names, Order, Page, Server, ids_by_name};
use crate::client::{Client, Request, bearer};
use crate::corpus::{Corpus, folder_name};
use crate::process::{Process, run};

pub const DATABASE: &str = "roarfeed.db";

pub struct Roarfeed {
    pub process: Process,
    pub address: SocketAddr,
    binary: PathBuf,
    directory: PathBuf,
    _scratch: Option<TempDir>,
}

impl Roarfeed {
    pub fn start(binary: &Path) -> Result<Self> {
        let scratch = TempDir::new()?;
        let server = Self::start_in(binary, scratch.path(), &[])?;
        Ok(Self {
            _scratch: Some(scratch),
            ..server
        })
    }

    /// On the database in `directory`.
    pub fn start_in(binary: &Path, directory: &Path, flags: &[&str]) -> Result<Self> {
        let log = directory.join("log");
        let mut process = Process::start(
            command(binary, directory)
                .arg("serve")
                .args(flags)
                .env("ROARFEED_LISTEN", "127.0.0.1:0")
                .stdout(Stdio::piped())
                .stderr(File::create(&log)?),
        )?;
        let output = BufReader::new(process.0.stdout.as_mut().context("no output")?);
        let address = output.lines().map_while(Result::ok).find_map(|line| {
            let address = line.strip_prefix("Listening on http://")?;
            address.trim_end_matches('/').parse().ok()
        });
        let complaint = fs::read_to_string(log)?;
        Ok(Self {
            address: address.with_context(|| format!("the server did not start: {complaint}"))?,
            process,
            binary: binary.to_owned(),
            directory: directory.to_owned(),
            _scratch: None,
        })
    }

    pub fn database(&self) -> Result<Connection> {
        let path = self.directory.join(DATABASE);
        Ok(Connection::open_with_flags(
            path,
            OpenFlags::SQLITE_OPEN_READ_ONLY,
        )?)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = command(&self.binary, &self.directory);
        command.args(arguments);
        command
    }
}

/// Default settings, but for the two that the workload needs.
fn command(binary: &Path, directory: &Path) -> Command {
    let mut command = Command::new(binary);
    command
        .env_clear()
        .env("ROARFEED_DATABASE", directory.join(DATABASE))
        .env("ROARFEED_ALLOW_NETWORKS", "127.0.0.0/8");
    command
}

impl Server for Roarfeed {
    fn add_user(&mut self, name: &str) -> Result<Client> {
        run(self.command(&["user", "add", name]).stdin(Stdio::null()))?;
        let token = run(&mut self.command(&["token", "create", "--user", name]))?;
        Client::connect(self.address, bearer(&token))
    }

    fn app_password(&self) -> Result<String> {
        run(&mut self.command(&["token", "create", "--user", "first"]))
    }

    fn import(&self, client: &mut Client, opml: &str) -> Result<()> {
        client.send(&Request::opml("/api/v1/opml", opml)).map(drop)
    }

    fn wait_for_index(&self) -> Result<()> {
        let (conn, start) = (self.database()?, Instant::now());
        while conn.query_row(
            "SELECT EXISTS (SELECT 1 FROM unindexed) OR EXISTS (SELECT 1 FROM new_story_keys)",
            [],
            |row| row.get(0),
        )? {
            ensure!(
                start.elapsed().as_secs() < 600,
                "the index did not catch up"
            );
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    fn settle(&self) -> Result<()> {
        Ok(())
    }

    fn survey(&self, client: &mut Client, corpus: &Corpus) -> Result<Names> {
        #[derive(Deserialize)]
        struct Folders {
            folders: Vec<Folder>,
        }
        let Folders { folders } = client.fetch(&Request::get("/api/v1/folders"))?;
        let mut names = Names {
            folders: ids_by_name(folders),
            ..Names::default()
        };

        let limit = Page::EVERYTHING.limit;
        let first = format!("/api/v1/posts?status=unread&limit={limit}");
        let mut path = first.clone();
        for _ in 0..corpus.total().div_ceil(limit) {
            let Listing { posts, next } = client.fetch(&Request::get(&path))?;
            for listed in &posts {
                names.posts.insert(listed.post()?, listed.id);
            }
            if let (Some(last), Some(next)) = (posts.last(), next) {
                path = format!("{first}&cursor={next}");
                names.cursors.insert(last.post()?, next);
            }
        }
        Ok(names)
    }

    fn health(&self) -> Request {
        Request::get("/healthz")
    }

    fn counts(&self) -> Request {
        Request::get("/api/v1/counts")
    }

    fn read_counts(&self, reply: &[u8]) -> Result<Vec<usize>> {
        #[derive(Deserialize)]
        struct Counts {
            total: usize,
            folders: HashMap<i64, usize>,
            subscriptions: HashMap<i64, usize>,
        }
        let counts: Counts = serde_json::from_slice(reply)?;
        for part in [&counts.folders, &counts.subscriptions] {
            let sum: usize = part.values().sum();
            ensure!(sum == counts.total, "counts do not add up to their total");
        }
        Ok(counts.subscriptions.into_values().collect())
    }

    fn page(&self, names: &Names, page: &Page) -> Option<Request> {
        let limit = page.limit;
        let mut path = format!("/api/v1/posts?status=unread&content=true&limit={limit}");
        match page.order {
            Order::Newest => {}
            Order::Oldest => path += "&order=oldest",
            Order::Random { seed } => path += &format!("&order=random&seed={seed}"),
        }
        if let Some(folder) = page.folder {
            path += &format!("&folder={}", names.folders[&folder_name(folder)]);
        }
        if let Some(post) = page.after {
            path += &format!("&cursor={}", names.cursors[&post]);
        }
        Some(Request::get(path))
    }

    fn search(&self, query: &str, limit: usize) -> Request {
        let q = query.replace('"', "%22").replace(' ', "+");
        Request::get(format!(
            "/api/v1/posts?status=unread&content=true&limit={limit}&q={q}"
        ))
    }

    fn has_queries(&self) -> bool {
        true
    }

    fn set_read(&self, ids: &[i64], read: bool) -> Request {
        let body = json!({ "ids": ids, "read": read });
        Request::json("POST", "/api/v1/posts/state", body)
    }

    fn mark_all_read(&self) -> Request {
        Request::json("POST", "/api/v1/posts/mark-read", json!({}))
    }

    fn refresh(&self) -> Result<Command> {
        Ok(self.command(&["refresh"]))
    }

    fn cpu_time(&self) -> Result<Duration> {
        self.process.cpu_time()
    }

    fn memory(&self) -> Result<u64> {
        self.process.memory()
    }

    fn database_size(&self) -> Result<u64> {
        // The file's length would leave out the pages that are still in the log.
        let conn = self.database()?;
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let size: i64 = conn.query_row(sql, [], |row| row.get(0))?;
        Ok(size.try_into()?)
    }
}
