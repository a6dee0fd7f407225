//! The libraries that requests are timed on.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use crate::seeding::{self, Archive, Followed, Seeder};

pub const FIRST_TOKEN: &str = "the-first-users-token";
pub const SECOND_TOKEN: &str = "the-second-users-token";

/// The posts of each archive, and the number of feeds in the usual one, at full size.
const POSTS: usize = 100_000;
const FEEDS: usize = 500;

pub struct Shape {
    pub name: &'static str,
    /// The feeds on the server.
    feeds: usize,
    /// How many of them the user follows, at most.
    followed: usize,
    /// How many folders there are, and how deep they nest.
    folders: (usize, usize),
    /// Given a post's seq and its feed's length.
    is_read: fn(u32, u32, &mut Rng) -> bool,
    /// One post in so many has a star.
    stars: u32,
}

const USUAL: Shape = Shape {
    name: "",
    feeds: FEEDS,
    followed: usize::MAX,
    folders: (20, 1),
    is_read: |_, _, _| false,
    stars: 1_000,
};

/// Those that share an archive are neighbours, so that it is seeded once.
#[rustfmt::skip]
pub const SHAPES: &[Shape] = &[
    Shape { name: "5 feeds", followed: 5, folders: (2, 1), ..USUAL },
    Shape { name: "99% read", is_read: |_, _, rng| rng.u8(..100) > 0, ..USUAL },
    Shape { name: "Every second read", is_read: |seq, _, _| seq % 2 == 0, ..USUAL },
    Shape { name: "Read archive", is_read: is_archived, ..USUAL },
    Shape { name: "20,000 stars", stars: 5, ..USUAL },
    Shape { name: "2,000 folders", folders: (2_000, 30), ..USUAL },
    Shape { name: "5,000 feeds", feeds: 5_000, ..USUAL },
    Shape { name: "One feed", feeds: 1, ..USUAL },
    Shape { name: "One feed, read archive", feeds: 1, is_read: is_archived, ..USUAL },
];

impl Shape {
    /// With `shrink` times fewer feeds and posts.
    pub fn archive(&self, shrink: usize) -> Archive {
        let feeds = self.feeds.div_ceil(shrink);
        Archive {
            feeds,
            posts_per_feed: (POSTS / shrink).div_ceil(feeds) as u32,
            originals: feeds,
        }
    }

    /// Adds `first`, who has this shape, and `second`, who has nothing. Gives first's unread count.
    pub fn add_users(&self, directory: &Path, archive: Archive, seed: u64) -> Result<u64> {
        let (rng, posts) = (&mut Rng::with_seed(seed), archive.posts_per_feed);
        let follow = |feed| Followed {
            feed,
            read: (0..posts)
                .filter(|&seq| (self.is_read)(seq, posts, rng))
                .collect(),
            starred: (0..posts).filter(|_| rng.u32(..self.stars) == 0).collect(),
        };
        let followed = Vec::from_iter((0..archive.feeds).take(self.followed).map(follow));
        Seeder::open(directory)?.write(|conn| {
            seeding::add_user(conn, ("first", FIRST_TOKEN), self.folders, &followed)?;
            seeding::add_user(conn, ("second", SECOND_TOKEN), (0, 1), &[])
        })?;
        Ok(followed
            .iter()
            .map(|each| u64::from(posts) - each.read.len())
            .sum())
    }
}

/// All but the newest 1%.
fn is_archived(seq: u32, posts: u32, _: &mut Rng) -> bool {
    seq < posts - posts.div_ceil(100)
}
