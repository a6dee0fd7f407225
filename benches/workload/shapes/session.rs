//! Carries out the script's steps against one server.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use md5::{Digest, Md5};
use roarfeed::time::{DAY, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use super::script::Step;
use super::shape::{FIRST_TOKEN, SECOND_TOKEN};
use crate::client::{Client, Request, bearer, google_login};
use crate::process::run;
use crate::servers::{Roarfeed, Server};

/// What the script's `{names}` stand for.
#[derive(Default)]
pub struct Names(HashMap<String, String>);

pub struct Session<'a> {
    server: &'a Roarfeed,
    client: Client,
    pub names: Names,
    /// What commands get as their standard input.
    password_file: PathBuf,
}

impl Names {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(format!("{{{name}}}"), value.to_string());
    }

    /// Learns what the script needs to know of the first user's library.
    pub fn survey(server: &Roarfeed, directory: &Path) -> Result<Self> {
        let client = &mut Client::connect(server.address, bearer(FIRST_TOKEN))?;
        let mut names = Self::default();
        let last_month = Timestamp::now().plus(-30 * DAY);
        names.set("second", "second");
        names.set("second_token", SECOND_TOKEN);
        names.set("state", "user/-/state/com.google");
        names.set("label", "user/-/label");
        names.set("last_month", last_month.0);
        names.set("last_month_text", String::from(last_month));

        let token = server.app_password()?;
        names.set(
            "fever_key",
            hex::encode(Md5::digest(format!("first:{token}"))),
        );
        names.set("token", token);

        let folders = client.send(&Request::get("/api/v1/folders"))?.body;
        names.take_in(
            &folders,
            "folder=/folders/0/id subscription=/folders/0/subscription_ids/0",
        )?;
        names.set(
            "all_subscriptions",
            ids(client, "subscriptions", "")?.join(","),
        );
        let posts = ids(client, "posts", "?status=unread&starred=false&limit=100")?;
        names.set("post", &posts[0]);
        names.set("100_posts", posts.join(","));
        names.set("100_items", format!("i={}", posts.join("&i=")));
        names.set("page_1000", deep_cursor(client, "all")?);
        names.set("unread_page_1000", deep_cursor(client, "unread")?);

        let opml = client.send(&Request::get("/api/v1/opml"))?.body;
        fs::write(directory.join("opml"), &opml)?;
        names.set("opml", String::from_utf8(opml)?);
        names.set("directory", directory.display());
        Ok(names)
    }

    fn fill(&self, text: &str) -> String {
        let used = self.0.iter().filter(|(name, _)| text.contains(*name));
        used.fold(text.to_owned(), |text, (name, value)| {
            text.replace(name, value)
        })
    }

    fn take_in(&mut self, reply: &[u8], clauses: &str) -> Result<()> {
        let reply: Value = serde_json::from_slice(reply)?;
        let at = |pointer| match reply.pointer(pointer) {
            Some(Value::String(text)) => Ok(text.clone()),
            Some(value) => Ok(value.to_string()),
            None => bail!("the reply has no {pointer}"),
        };
        for clause in clauses.split_whitespace() {
            if let Some((pointer, expected)) = clause.split_once("==") {
                let (found, expected) = (at(pointer)?, self.fill(expected));
                ensure!(found == expected, "{pointer} is {found}, not {expected}");
            } else {
                let (name, pointer) = clause.split_once('=').context("a malformed clause")?;
                self.set(name, at(pointer)?);
            }
        }
        Ok(())
    }
}

impl<'a> Session<'a> {
    pub fn new(server: &'a Roarfeed, mut names: Names, directory: &Path) -> Result<Self> {
        names.set("server", server.address);
        let password_file = directory.join("password");
        fs::write(&password_file, FIRST_TOKEN)?;
        Ok(Self {
            client: Client::connect(server.address, String::new())?,
            server,
            names,
            password_file,
        })
    }

    pub fn time(&mut self, step: &Step) -> Result<Duration> {
        match step.caller {
            "cli" => self.run_command(step.request),
            _ => self.send(step),
        }
    }

    fn run_command(&self, arguments: &str) -> Result<Duration> {
        let mut command = self.server.command(&[]);
        command.args(arguments.split(' ').map(|word| self.names.fill(word)));
        command.stdin(File::open(&self.password_file)?);
        let start = Instant::now();
        run(&mut command).map(|_| start.elapsed())
    }

    fn send(&mut self, step: &Step) -> Result<Duration> {
        let (prefix, credential, check) = match step.caller {
            "v1" => ("/api/v1", bearer(FIRST_TOKEN), ""),
            "second" => ("/api/v1", bearer(SECOND_TOKEN), ""),
            "browser" => (
                "/api/v1",
                "Cookie: {cookie}\r\nX-Requested-With: x".into(),
                "",
            ),
            "greader" => ("/reader/api/0", google_login(FIRST_TOKEN), ""),
            "fever" => (
                "/fever/?api&api_key={fever_key}&",
                google_login(FIRST_TOKEN),
                "/auth==1",
            ),
            "script" => ("", bearer(FIRST_TOKEN), ""),
            "web" => ("", google_login(FIRST_TOKEN), ""),
            other => bail!("{other} is no caller"),
        };
        let (method, rest) = step.request.split_once(' ').context("no path")?;
        let (path, body) = rest.split_once(' ').unwrap_or((rest, ""));
        let (path, filled) = (
            self.names.fill(&format!("{prefix}{path}")),
            self.names.fill(body),
        );
        let request = match body {
            "" => Request::empty(method, path),
            "{opml}" => Request::opml(&path, &filled),
            _ if prefix == "/api/v1" => Request::json(method, &path, filled.parse()?),
            _ => Request::form(&path, filled),
        };

        self.client.set_credential(self.names.fill(&credential));
        let reply = self.client.send(&request)?;
        if let Some(cookie) = self.client.cookie.take() {
            self.names.set("cookie", cookie);
        }
        let clauses = format!("{check} {}", step.clauses);
        if !clauses.trim().is_empty() {
            self.names.take_in(&reply.body, &clauses)?;
        }
        Ok(reply.took)
    }
}

/// Never empty.
fn ids(client: &mut Client, list: &str, query: &str) -> Result<Vec<String>> {
    let reply: Value = client.fetch(&Request::get(format!("/api/v1/{list}{query}")))?;
    let items = reply[list].as_array().filter(|items| !items.is_empty());
    let items = items.with_context(|| format!("there are no {list}"))?;
    Ok(items.iter().map(|item| item["id"].to_string()).collect())
}

/// Where the 1,000th page of 50 starts; in a shorter timeline, one of its last pages.
fn deep_cursor(client: &mut Client, status: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Page {
        next: Option<String>,
    }
    let mut next = |query: String| {
        let request = Request::get(format!("/api/v1/posts?status={status}&{query}"));
        client.fetch(&request).map(|page: Page| page.next)
    };
    // 1 + 149 + 249 × 200 posts make 999 pages of 50.
    let mut cursor = next("limit=1".into())?.context("the timeline is too short")?;
    for limit in std::iter::once(149).chain([200; 249]) {
        match next(format!("limit={limit}&cursor={cursor}"))? {
            Some(later) => cursor = later,
            None => break,
        }
    }
    Ok(cursor)
}
