//! Writes all that a user owns, a chunk at a time. Each chunk is a short read of its own, so a slow
//! download holds up nothing.

use std::collections::{HashMap, VecDeque};

use anyhow::Context;
use roaring::{MultiOps, RoaringBitmap};

use super::format::{self, Feed, Node, Record, SavedText, VERSION};
use crate::{
    error::Result,
    ids::{SubscriptionId, UserId},
    reader::{
        Reader,
        library::{Library, Subscription},
        posts::Post,
        search::saved,
        tree::{Child, Folder},
    },
    store::{
        Connection, imports, posts,
        rules::{self, Action},
        texts,
    },
};

const CHUNK_BYTES: usize = 256 << 10;

pub struct Export {
    user: UserId,
    steps: VecDeque<Step>,
    /// The subscription that the last `feed` record stands for.
    announced: Option<SubscriptionId>,
}

enum Step {
    Head,
    /// From this seq on.
    Posts(SubscriptionId, u32),
    Tail,
}

impl Export {
    pub fn new(user: UserId) -> Self {
        Self {
            user,
            steps: [Step::Head].into(),
            announced: None,
        }
    }

    pub async fn next_chunk(&mut self, reader: &Reader) -> Result<Option<Vec<u8>>> {
        let view = reader.view(self.user, |conn, library| {
            let mut chunk = Vec::new();
            while chunk.len() < CHUNK_BYTES
                && let Some(step) = self.steps.pop_front()
            {
                match step {
                    Step::Head => self.head(library, &mut chunk)?,
                    Step::Posts(id, from) => self.posts(conn, library, (id, from), &mut chunk)?,
                    Step::Tail => tail(conn, library, &mut chunk)?,
                }
            }
            Ok(Some(chunk).filter(|chunk| !chunk.is_empty()))
        });
        view.await
    }

    fn head(&mut self, library: &Library, out: &mut Vec<u8>) -> Result<()> {
        write(out, &Record::Roarfeed { version: VERSION })?;
        write(out, &Record::Tree(nodes_in(library, library.tree.root())?))?;
        for label in library.labels.iter() {
            write(out, &Record::Label(label.name.clone()))?;
        }
        let (wholes, archives): (Vec<_>, Vec<_>) =
            (library.subscriptions.iter()).partition(|each| each.id == each.shown_as);
        let archives: HashMap<_, _> = archives.iter().map(|it| (it.shown_as, it.id)).collect();
        for whole in wholes {
            // The archive first, so that a post which leaves it meanwhile is not missed.
            let ids = archives.get(&whole.id).into_iter().chain([&whole.id]);
            self.steps.extend(ids.map(|&id| Step::Posts(id, 0)));
        }
        self.steps.push_back(Step::Tail);
        Ok(())
    }

    fn posts(
        &mut self,
        conn: &Connection,
        library: &Library,
        (id, from): (SubscriptionId, u32),
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let subscription = library.subscription(id)?;
        let whole = library.subscription(subscription.shown_as)?;
        let saves = subscription
            .labelled()
            .values()
            .chain([subscription.starred()]);
        let saves: RoaringBitmap = saves.union();
        // Of a group's feed or one that was left, only what the user saved is theirs.
        let is_own = whole.feed.about.url.is_some();
        let seqs = if is_own {
            &subscription.feed.live
        } else {
            &saves
        };
        for seq in seqs.range(from..) {
            if out.len() >= CHUNK_BYTES {
                self.steps.push_front(Step::Posts(id, seq));
                break;
            }
            if self.announced.replace(whole.id) != Some(whole.id) {
                write(out, &Record::Feed(feed(conn, whole, subscription)?))?;
            }
            let post = Post::new(subscription, posts::get(conn, subscription.feed.id, seq)?);
            let post = record(conn, library, post, saves.contains(seq))?;
            write(out, &Record::Post(post.into()))?;
        }
        Ok(())
    }
}

/// A library holds the addresses only of the feeds that its user added.
fn nodes_in(library: &Library, folder: &Folder) -> Result<Vec<Node>> {
    let mut nodes = Vec::new();
    for child in &folder.children {
        match *child {
            Child::Folder(id) => {
                let folder = library.tree.folder(id)?;
                nodes.push(Node::Folder {
                    folder: folder.name.clone(),
                    children: nodes_in(library, folder)?,
                });
            }
            Child::Subscription(id) => {
                let subscription = library.subscription(id)?;
                let url = subscription.feed.about.url.clone();
                nodes.extend(url.map(|url| Node::Subscription {
                    url,
                    title: Some(subscription.title()),
                    full_text: subscription.full_text,
                }));
            }
        }
    }
    Ok(nodes)
}

/// Of a feed that was never fetched, only its archive knows the site.
fn feed(conn: &Connection, subscription: &Subscription, archive: &Subscription) -> Result<Feed> {
    let about = &subscription.feed.about;
    Ok(Feed {
        url: (about.url.clone()).or(imports::given_address(conn, subscription.id)?),
        title: Some(subscription.title()),
        site_url: (about.site_url.clone()).or(archive.feed.about.site_url.clone()),
    })
}

fn record(
    conn: &Connection,
    library: &Library,
    post: Post,
    is_saved: bool,
) -> Result<format::Post> {
    let text = texts::whole(conn, post.row.id)?;
    let mut shown = SavedText {
        title: text.title,
        content: text.content.as_deref().unwrap_or_default().to_owned(),
    };
    let saved = is_saved.then(|| texts::saved(conn, post.subscription.id, post.row.id));
    let saved = saved.transpose()?.flatten();
    let mut saved = saved.map(|(title, content)| SavedText { title, content });
    // Access to the feed has ended, so the publisher's later edits are not the user's to see.
    if let Some(saved) = saved.take_if(|_| !post.subscription.active) {
        shown = saved;
    }
    Ok(format::Post {
        title: shown.title,
        url: text.url,
        author: text.author,
        published: post.row.published,
        read: post.is_read(),
        starred: post.is_starred(),
        labels: post.labels(library),
        thumbnail: text.thumbnail,
        enclosures: text.enclosures,
        content: shown.content,
        saved,
    })
}

fn tail(conn: &Connection, library: &Library, out: &mut Vec<u8>) -> Result<()> {
    for row in saved::list(conn, library)? {
        let (mut folder, mut next) = (Vec::new(), row.parent);
        while let Some(id) = next {
            let above = library.tree.folder(id)?;
            folder.insert(0, above.name.clone());
            next = above.parent_id;
        }
        let (name, q) = (row.name, row.query);
        write(out, &Record::Search(format::Search { name, q, folder }))?;
    }
    for (_, rule) in rules::list(conn, library.user)? {
        let action = match rule.action {
            Action::Read => format::Action::Read,
            Action::Star => format::Action::Star,
            Action::Label(name) => format::Action::Label(name),
        };
        let (q, enabled) = (rule.query, rule.enabled);
        write(out, &Record::Rule(format::Rule { q, action, enabled }))?;
    }
    write(out, &Record::End {})
}

fn write(out: &mut Vec<u8>, record: &Record) -> Result<()> {
    serde_json::to_writer(&mut *out, record).context("cannot write JSON")?;
    out.push(b'\n');
    Ok(())
}
