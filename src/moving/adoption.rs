//! An import waits for no feed. When a poll later brings a post that is in somebody's archive, the
//! post takes over its copy's state, and the copy goes.

use roarfeed_worker::document::Keys;
use roaring::RoaringBitmap;

use super::{format::SavedText, marking::read_older, recognition};
use crate::{
    error::Result,
    ids::{FeedId, UserId},
    reader::marks,
    store::{
        Connection, feeds,
        imports::{self, Shelf},
        journal::Change,
        posts, pruning, saves, subscriptions, texts,
    },
    time::{HOUR, Timestamp},
};

/// Runs in the transaction that stores the posts `added`, after the rules, so that nobody sees one
/// twice or in another state than it was left in.
pub fn adopt(conn: &Connection, feed: FeedId, added: &RoaringBitmap) -> Result<()> {
    let notes = imports::notes_on(conn, feed)?;
    if added.is_empty() || notes.is_empty() {
        return Ok(());
    }
    let last_success = feeds::schedule(conn, feed)?.last_success;
    let rows = posts::with_seqs(conn, feed, added)?;
    let keys = rows.iter().map(|row| recognition::stored_keys(conn, row));
    let keys = keys.collect::<Result<Vec<_>>>()?;

    for (user, mut note) in notes {
        // Once the feed is as fresh as the import, what polls bring is news, however like an old
        // post it is or however it is dated.
        let is_first = last_success < Some(note.at.plus(-HOUR));
        let mut adopted = RoaringBitmap::new();
        if let Some(archive) = imports::archive_of(conn, note.shelf.subscription)? {
            let free = vec![(archive, feeds::live(conn, archive.feed)?)];
            let strengths = if is_first { Keys::COUNT } else { Keys::DATED };
            let copies = recognition::pair(conn, &keys, vec![None; keys.len()], free, strengths)?;
            let pairs = copies.into_iter().zip(added);
            let pairs = Vec::from_iter(pairs.filter_map(|(copy, seq)| Some((copy?.1, seq))));
            adopted.extend(pairs.iter().map(|&(_, seq)| seq));
            if !pairs.is_empty() {
                replace(conn, user, archive, note.shelf, &pairs)?;
            }
        }
        if let Some(met) = &mut note.met {
            *met |= adopted;
            imports::put_note(conn, &note)?;
        } else if is_first {
            read_older(conn, user, &note, &(added - adopted))?;
        }
    }
    Ok(())
}

/// Each pair is the seq of a copy in `archive`, and that of its post in `home`.
fn replace(
    conn: &Connection,
    user: UserId,
    archive: Shelf,
    home: Shelf,
    pairs: &[(u32, u32)],
) -> Result<()> {
    let mark = |change, shelf: Shelf, seqs| {
        let targets = [(shelf.subscription, seqs)].into();
        marks::apply(conn, user, change, targets, Timestamp::now())
    };
    let posts_of = |copies: &RoaringBitmap| {
        let pairs = pairs.iter().filter(|(copy, _)| copies.contains(*copy));
        RoaringBitmap::from_iter(pairs.map(|&(_, seq)| seq))
    };
    let copies = RoaringBitmap::from_iter(pairs.iter().map(|&(copy, _)| copy));
    let (posts, read) = (
        posts_of(&copies),
        subscriptions::read(conn, archive.subscription)?,
    );
    mark(Change::BulkRead, home, posts_of(&read))?;
    mark(Change::Unread, home, &posts - posts_of(&read))?;
    for (label, seqs) in saves::by_label(conn, home.subscription)? {
        mark(Change::Unlabel(label), home, seqs & &posts)?;
    }

    let labelled = saves::by_label(conn, archive.subscription)?;
    for (&label, seqs) in &labelled {
        mark(Change::Label(label), home, posts_of(seqs))?;
    }
    for &(copy, seq) in pairs {
        if labelled.values().any(|seqs| seqs.contains(copy)) {
            hand_text_over(conn, (archive, copy), (home, seq))?;
        }
    }
    for (label, seqs) in labelled {
        mark(Change::Unlabel(label), archive, seqs & &copies)?;
    }
    Ok(pruning::delete_posts(conn, archive.feed, &copies)?)
}

fn hand_text_over(
    conn: &Connection,
    (archive, copy): (Shelf, u32),
    (home, seq): (Shelf, u32),
) -> Result<()> {
    let copy = posts::get(conn, archive.feed, copy)?.id;
    let post = posts::get(conn, home.feed, seq)?.id;
    let text = match texts::saved(conn, archive.subscription, copy)? {
        Some((title, content)) => Some(SavedText { title, content }),
        None => recognition::text_to_keep(texts::whole(conn, copy)?, &texts::whole(conn, post)?),
    };
    if let Some(SavedText { title, content }) = text {
        texts::keep_copy(conn, home.subscription, post, &title, &content)?;
    }
    Ok(())
}
