//! Which posts exist, and where: the model that every reply is checked against.

use anyhow::{Context, Result};
use chrono::{DateTime, TimeDelta, Utc};
use fastrand::Rng;

use crate::options::Options;

/// Posts are numbered from 0 in date order, over all feeds. No two share a date.
pub type Post = usize;

pub struct Corpus {
    pub seed: u64,
    pub folders: usize,
    /// The least size of a body.
    pub body_bytes: usize,
    /// Each feed's posts, oldest first.
    pub feeds: Vec<Vec<Post>>,
    feed_of: Vec<usize>,
    start: DateTime<Utc>,
    seconds_apart: i64,
}

const SPAN: TimeDelta = TimeDelta::days(50);

impl Corpus {
    pub fn new(feeds: usize, posts_per_feed: usize, options: &Options) -> Self {
        let Options {
            folders,
            body_bytes,
            seed,
            ..
        } = *options;
        let mut feed_of: Vec<_> = (0..feeds * posts_per_feed).map(|n| n % feeds).collect();
        Rng::with_seed(seed).shuffle(&mut feed_of);
        let mut posts = vec![Vec::new(); feeds];
        for (post, &feed) in feed_of.iter().enumerate() {
            posts[feed].push(post);
        }
        Self {
            seed,
            body_bytes,
            folders: folders.min(feeds),
            feeds: posts,
            start: Utc::now() - SPAN,
            // Leaves room before now for the posts of four calls of `advance`.
            seconds_apart: SPAN.num_seconds() / (feed_of.len() + 4 * feeds) as i64,
            feed_of,
        }
    }

    /// Each feed gains a post and stops listing its oldest.
    pub fn advance(&mut self) {
        for (feed, posts) in self.feeds.iter_mut().enumerate() {
            posts.remove(0);
            posts.push(self.feed_of.len());
            self.feed_of.push(feed);
        }
    }

    pub fn total(&self) -> usize {
        self.feed_of.len()
    }

    pub fn newest_first(&self) -> impl DoubleEndedIterator<Item = Post> + use<> {
        (0..self.total()).rev()
    }

    pub fn published(&self, post: Post) -> DateTime<Utc> {
        self.start + TimeDelta::seconds(post as i64 * self.seconds_apart)
    }

    pub fn folder_of_feed(&self, feed: usize) -> usize {
        feed % self.folders
    }

    pub fn folder_of(&self, post: Post) -> usize {
        self.folder_of_feed(self.feed_of[post])
    }
}

pub fn folder_name(folder: usize) -> String {
    format!("Folder {folder}")
}

pub fn post_url(site: &str, post: Post) -> String {
    format!("{site}/posts/{post}")
}

/// The inverse of `post_url`.
pub fn post_at(url: &str) -> Result<Post> {
    url.rsplit_once("/posts/")
        .and_then(|(_, number)| number.parse().ok())
        .with_context(|| format!("{url} is no post of the workload"))
}
