use anyhow::{Result, ensure};
use serde_json::json;

use super::bench::{Bench, unread};
use super::import::import;
use super::repoll::poll_new_posts;
use super::search::Vocabulary;
use crate::client::{Client, Request};
use crate::documents::Texts;
use crate::report::Target::{self, Within};

const USERS: usize = 100;
const PLAIN: &str = "Re-poll for 100 more users, with no rules";

/// Each rule has a word of its own. Half mark read, and half star.
pub fn repoll(bench: &mut Bench) -> Result<()> {
    if !bench.server.has_queries() {
        return Ok(());
    }
    let (opml, feeds) = (
        bench.publishers.opml(&bench.corpus),
        bench.corpus.feeds.len(),
    );
    let listed = bench.corpus.feeds.iter().map(Vec::len).sum();
    let mut users = Vec::new();
    for number in 0..USERS {
        let mut client = bench.server.add_user(&format!("ruler{number}"))?;
        import(&*bench.server, &mut client, &opml, listed)?;
        users.push(client);
    }
    let took = poll_new_posts(bench)?;
    bench.record(PLAIN, took, Target::None);

    let words = Vocabulary::of(&bench.corpus).rare;
    for (work, each, count) in [
        ("The same, one of them with 200 rules", 200, 1),
        ("The same, each with 20 rules", 20, USERS),
    ] {
        measure(bench, work, &mut users[..count], words.chunks(each), feeds)?;
    }
    Ok(())
}

fn measure<'a>(
    bench: &mut Bench,
    work: &str,
    users: &mut [Client],
    words: impl Iterator<Item = &'a [String]>,
    new_posts: usize,
) -> Result<()> {
    let mut made = Vec::new();
    for (client, words) in users.iter_mut().zip(words) {
        let mut paths = Vec::new();
        for (word, action) in words.iter().zip(["read", "star"].iter().cycle()) {
            let create = Request::json(
                "POST",
                "/api/v1/rules",
                json!({ "q": word, "action": action }),
            );
            paths.push(format!(
                "/api/v1/rules/{}",
                client.fetch::<serde_json::Value>(&create)?["id"]
            ));
        }
        made.push((words, paths, unread(&*bench.server, client)?));
    }
    let took = poll_new_posts(bench)?;
    bench.record(work, took, Within(2.0, PLAIN));

    let texts = Texts::new(&bench.corpus);
    let new = Vec::from_iter(
        bench
            .corpus
            .newest_first()
            .take(new_posts)
            .map(|post| texts.words(post)),
    );
    for (client, (words, paths, before)) in users.iter_mut().zip(made) {
        let needles = Vec::from_iter(words.iter().step_by(2).map(|word| format!(" {word} ")));
        let spared = new
            .iter()
            .filter(|text| !needles.iter().any(|needle| text.contains(needle)));
        let (got, expected) = (unread(&*bench.server, client)?, before + spared.count());
        ensure!(
            got == expected,
            "{work}: {got} unread posts, not {expected}"
        );
        for path in paths {
            client.send(&Request::empty("DELETE", path))?;
        }
    }
    Ok(())
}
