//! Giving imported posts their state.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;

use super::{format::SavedText, parts::State};
use crate::{
    error::{Error, Result},
    ids::UserId,
    reader::{
        labels,
        marks::{self, Targets},
    },
    store::{
        Connection, arrivals,
        imports::{Note, Shelf},
        journal::Change,
        posts, subscriptions, texts, users,
    },
    time::Timestamp,
};

/// What one transaction is to mark.
#[derive(Default)]
pub struct Marks {
    read: Targets,
    unread: Targets,
    starred: Targets,
    labelled: BTreeMap<String, Targets>,
    texts: Vec<(Shelf, u32, SavedText)>,
}

impl Marks {
    /// Takes nothing away.
    pub fn add(&mut self, shelf: Shelf, seq: u32, mut state: State) {
        let text = state.saved.take().filter(|_| state.is_saved());
        self.texts.extend(text.map(|text| (shelf, seq, text)));
        if state.read {
            add(&mut self.read, shelf, seq);
        }
        if state.starred {
            add(&mut self.starred, shelf, seq);
        }
        for name in state.labels {
            add(self.labelled.entry(name).or_default(), shelf, seq);
        }
    }

    pub fn unread(&mut self, shelf: Shelf, seq: u32) {
        add(&mut self.unread, shelf, seq);
    }

    pub fn apply(self, conn: &Connection, user: UserId) -> Result<()> {
        let now = Timestamp::now();
        marks::apply(conn, user, Change::BulkRead, self.read, now)?;
        marks::apply(conn, user, Change::STAR, self.starred, now)?;
        for (name, targets) in self.labelled {
            let label = labels::find_or_create(conn, user, &name)?;
            marks::apply(conn, user, Change::Label(label), targets, now)?;
        }
        for (shelf, seq, text) in self.texts {
            let id = posts::get(conn, shelf.feed, seq)?.id;
            texts::keep_copy(conn, shelf.subscription, id, &text.title, &text.content)?;
        }
        // These began as a feed's older, read posts. Apps notice them only under new ids.
        for entry in marks::apply(conn, user, Change::Unread, self.unread, now)? {
            let row = subscriptions::get(conn, user, entry.subscription)?;
            let row = row.ok_or(Error::NotFound("subscription"))?;
            arrivals::reserve(conn, row.feed, Some(row.id), &entry.seqs, now)?;
            users::touch_tree(conn, user)?;
        }
        Ok(())
    }
}

/// Marks read those of `seqs` that were published before the newest post of the import.
pub fn read_older(
    conn: &Connection,
    user: UserId,
    note: &Note,
    seqs: &RoaringBitmap,
) -> Result<()> {
    let Some(time) = note.read_before else {
        return Ok(());
    };
    let posts = posts::with_seqs(conn, note.shelf.feed, seqs)?.into_iter();
    let older = posts.filter(|post| post.published < time);
    let targets = [(
        note.shelf.subscription,
        older.map(|post| post.seq).collect(),
    )];
    marks::apply(
        conn,
        user,
        Change::BulkRead,
        targets.into(),
        Timestamp::now(),
    )
    .map(drop)
}

fn add(targets: &mut Targets, shelf: Shelf, seq: u32) {
    targets.entry(shelf.subscription).or_default().insert(seq);
}
