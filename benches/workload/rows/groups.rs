//! One folder shared with many members. Miniflux has nothing like it.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::bench::{Bench, unread};
use super::import::import;
use super::repoll;
use crate::client::Request;
use crate::corpus::Corpus;
use crate::options::Options;
use crate::report::{Row, Target};
use crate::servers::Server;

const FEEDS: usize = 200;
const POSTS: usize = 20;
/// Feeds that are added to the group once it is full.
const ADDED: usize = 9;
const POLL_ALONE: &str = "Group: a new post in each feed, before anybody joins";

pub fn measure(options: &Options, server: impl Server + 'static) -> Result<Vec<Row>> {
    let mut corpus = Corpus::new(FEEDS + ADDED, POSTS, options);
    corpus.folders = 1;
    let mut bench = Bench::new(Box::new(server), corpus)?;
    let opml = bench.publishers.opml(&bench.corpus);
    import(
        &*bench.server,
        &mut bench.client,
        &opml,
        bench.corpus.total(),
    )?;

    let folders: Value = bench.client.fetch(&Request::get("/api/v1/folders"))?;
    let folder = &folders["folders"][0];
    let held_back: Vec<_> = (0..ADDED).map(|n| &folder["subscription_ids"][n]).collect();
    let file = |ids: &[&Value], folders: Value| {
        Request::json(
            "POST",
            "/api/v1/subscriptions/move",
            json!({ "ids": ids, "folder_ids": folders }),
        )
    };
    let later = Request::json("POST", "/api/v1/folders", json!({ "name": "Later" }));
    let later: Value = bench.client.fetch(&later)?;
    bench.client.send(&file(&held_back, json!([later["id"]])))?;
    let group = json!({ "name": "Everybody", "folder_id": folder["id"], "visibility": "listed" });
    let group: Value = bench
        .client
        .fetch(&Request::json("POST", "/api/v1/groups", group))?;
    let took = repoll::with_new_posts(&mut bench)?;
    bench.record(POLL_ALONE, took, Target::None);

    let join = Request::empty("POST", format!("/api/v1/groups/{}/join", group["id"]));
    let mut times = Vec::new();
    for member in 2..options.members {
        let mut client = bench.server.add_user(&format!("member{member}"))?;
        times.push(client.send(&join)?.took);
    }
    let mut last = bench.server.add_user("last")?;
    times.push(last.send(&join)?.took);
    bench.record_median(
        &format!("Group: joining, with {FEEDS} feeds"),
        times,
        Target::None,
    );

    let members = options.members;
    let add = |_: &Bench, n| Some(file(&[*held_back.get(n)?], json!([folder["id"]])));
    let added = bench
        .time(
            &format!("Group: adding a feed, with {members} members"),
            Target::None,
            add,
        )?
        .len();
    let took = repoll::with_new_posts(&mut bench)?;
    let work = format!("Group: a new post in each feed, with {members} members");
    bench.record(&work, took, Target::Within(1.5, POLL_ALONE));

    let (seen, expected) = (
        unread(&*bench.server, &mut last)?,
        (FEEDS + added) * (POSTS + 1),
    );
    ensure!(
        seen == expected,
        "a member has {seen} unread posts, not {expected}"
    );
    Ok(bench.rows)
}
