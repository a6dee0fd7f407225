//! The database of the `capacity` group, and the posts that are to arrive in it.

use std::fs::{self, File};
use std::io;
use std::iter::repeat_n;
use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;
use roarfeed::time::{DAY, Timestamp};
use roaring::RoaringBitmap;

use crate::documents;
use crate::options::{Capacity, Options};
use crate::prose::Prose;
use crate::publishers::Publishers;
use crate::seeding::{self, Archive, Followed, Seeder, feed_id};
use crate::servers::DATABASE;

const FOLDERS: usize = 10;
const ORIGINALS: usize = 200;
const USERS_PER_TRANSACTION: usize = 2_500;

pub fn describe(options: &Options) -> String {
    let sizes = &options.capacity;
    format!(
        "{} users of {} subscriptions, over {} feeds and {} posts, seed {}",
        sizes.users, sizes.subscriptions, sizes.archive_feeds, sizes.archive_posts, options.seed
    )
}

pub fn token(user: usize) -> String {
    format!("{user:040x}")
}

/// Seeds `directory`, unless an earlier run has. Either way the file ends up in the page cache.
pub fn provide(options: &Options, directory: &Path, publishers: &Publishers) -> Result<()> {
    let (database, label) = (directory.join(DATABASE), directory.join("seeded"));
    if database.exists() {
        ensure!(
            fs::read_to_string(label).ok() == Some(describe(options)),
            "{} was not seeded with these options",
            database.display()
        );
        io::copy(&mut File::open(database)?, &mut io::sink())?;
        return Ok(());
    }
    seed(&options.capacity, options.seed, directory, publishers)?;
    Ok(fs::write(label, describe(options))?)
}

/// Gives feeds new posts, and makes them fall due evenly over the next `seconds`.
pub fn schedule_posts(
    options: &Options,
    directory: &Path,
    publishers: &Publishers,
    seconds: usize,
) -> Result<()> {
    let (feeds, rate) = (options.capacity.archive_feeds, options.capacity.ingest_rate);
    let per_poll = (rate * seconds).div_ceil(feeds);
    let prose = Prose::new(&mut Rng::with_seed(options.seed));
    // Unseeded, as a kept database must not have had these posts.
    let rng = &mut Rng::new();
    let mut order = Vec::from_iter(0..feeds);
    rng.shuffle(&mut order);
    order.truncate((rate * seconds).div_ceil(per_poll));

    let mut documents = vec![String::new(); feeds];
    for &feed in &order {
        let (site, dates) = (publishers.site(feed), repeat_n(Timestamp::now(), per_poll));
        documents[feed] = documents::short_posts(feed, &site, dates, &prose, rng);
    }
    publishers.publish_documents(documents);

    Seeder::open(directory)?.write(|conn| {
        let now = Timestamp::now();
        // The publishers' ports differ from run to run, and the last server was killed.
        conn.execute("UPDATE feeds SET next_poll = ?1", [now.plus(DAY)])?;
        conn.execute("DELETE FROM leases", ())?;
        let mut update = conn.prepare("UPDATE feeds SET url = ?2, next_poll = ?3 WHERE id = ?1")?;
        for (nth, &feed) in order.iter().enumerate() {
            let due = now.plus((nth * per_poll / rate) as i64);
            update.execute((feed_id(feed), publishers.address(feed), due))?;
        }
        Ok(())
    })
}

fn seed(sizes: &Capacity, seed: u64, directory: &Path, publishers: &Publishers) -> Result<()> {
    let archive = Archive {
        feeds: sizes.archive_feeds,
        posts_per_feed: sizes
            .archive_posts
            .div_ceil(sizes.archive_feeds)
            .try_into()?,
        originals: sizes.archive_feeds.div_ceil(2).min(ORIGINALS),
    };
    let seeder = Seeder::open(directory)?;
    seeder.add_archive(archive, publishers, seed)?;

    let rng = &mut Rng::with_seed(seed);
    for first in (0..sizes.users).step_by(USERS_PER_TRANSACTION) {
        eprintln!("  seeding from user {first}");
        seeder.write(|conn| {
            for user in (first..sizes.users).take(USERS_PER_TRANSACTION) {
                let mut feeds = rng.choose_multiple(0..archive.feeds, sizes.subscriptions);
                rng.shuffle(&mut feeds);
                let follow = |feed| followed(feed, archive.posts_per_feed, rng);
                let followed = Vec::from_iter(feeds.into_iter().map(follow));
                let name = format!("user{user}");
                seeding::add_user(conn, (&name, &token(user)), (FOLDERS, 1), &followed)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Three subscriptions in 10 have up to 10 of their latest posts unread, and one in 20 has a star.
fn followed(feed: usize, posts: u32, rng: &mut Rng) -> Followed {
    let unread = if rng.u8(..10) < 3 { rng.u32(1..=10) } else { 0 };
    let mut read = RoaringBitmap::new();
    read.insert_range(0..posts.saturating_sub(unread));
    let star = (rng.u8(..20) == 0).then(|| rng.u32(..posts));
    Followed {
        feed,
        read,
        starred: star.into_iter().collect(),
    }
}
