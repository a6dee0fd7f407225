use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;
use utoipa::ToSchema;

use super::{library::Library, search::tallies::Tallies};
use crate::{
    error::Result,
    ids::{FolderId, SearchId, SubscriptionId},
    store::{Connection, subscriptions},
    time::{DAY, Timestamp},
};

const WEEK: i64 = 7 * DAY;
const WEEKS: usize = 12;

/// How many posts were published in each recent week, oldest first.
pub type Weeks = [u32; WEEKS];

/// Unread posts. A folder covers its subtree, each subscription once.
#[derive(Serialize, ToSchema)]
pub struct Counts {
    pub total: u64,
    #[schema(value_type = BTreeMap<String, u64>)]
    pub folders: BTreeMap<FolderId, u64>,
    #[schema(value_type = BTreeMap<String, u64>)]
    pub subscriptions: BTreeMap<SubscriptionId, u64>,
}

/// With those of saved searches, which only some clients have a use for.
#[derive(Serialize, ToSchema)]
pub struct AllCounts {
    #[serde(flatten)]
    tree: Counts,
    #[schema(value_type = BTreeMap<String, u64>)]
    searches: BTreeMap<SearchId, u64>,
}

pub fn with_searches(
    conn: &Connection,
    library: &Arc<Library>,
    tallies: &Tallies,
) -> Result<AllCounts> {
    Ok(AllCounts {
        tree: unread(library),
        searches: tallies.unread(conn, library)?,
    })
}

pub fn unread(library: &Library) -> Counts {
    let unread: Vec<u64> = library
        .subscriptions
        .iter()
        .map(|each| each.unread.len())
        .collect();
    let sum = |indexes: &[usize]| indexes.iter().map(|&index| unread[index]).sum();
    let everything = &library.tree.root().covers;
    let folders = library.tree.named().iter();
    let shown = everything
        .iter()
        .map(|&index| (library.subscriptions[index].shown_as, unread[index]));
    let mut subscriptions = Vec::from_iter(shown);
    // An archive counts with the subscription that it is shown as.
    subscriptions.sort_by_key(|&(id, _)| id);
    subscriptions.dedup_by(|archive, whole| {
        let is_same = archive.0 == whole.0;
        whole.1 += if is_same { archive.1 } else { 0 };
        is_same
    });
    Counts {
        total: sum(everything),
        folders: folders
            .map(|folder| (folder.id, sum(&folder.covers)))
            .collect(),
        subscriptions: BTreeMap::from_iter(subscriptions),
    }
}

pub fn posts_per_week(
    conn: &Connection,
    library: &Library,
    now: Timestamp,
) -> Result<BTreeMap<SubscriptionId, Weeks>> {
    let start = now.plus(-WEEK * WEEKS as i64);
    let empty = library.active().map(|it| (it.shown_as, Weeks::default()));
    let mut posts = BTreeMap::from_iter(empty);
    subscriptions::visit_published(conn, library.user, start, now, |id, time| {
        let week = (time.0 - 1 - start.0) / WEEK;
        posts.entry(id).or_default()[week as usize] += 1;
    })?;
    Ok(posts)
}
