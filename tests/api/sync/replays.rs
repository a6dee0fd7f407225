//! Each app's calls, through a first sync, changes on both sides and a later sync.

use roarfeed::time::{DAY, Timestamp};

use super::{
    ALL, READ, STARRED, World,
    app::{Pairs, id_of, list},
    device::{Device, Writes},
    numbered,
};
use crate::harness::Item;

macro_rules! replays {
    ($($name:ident: $writes:ident),* $(,)?) => {$(
        #[tokio::test]
        async fn $name() {
            replay(Device::$name, Writes::$writes).await;
        }
    )*};
}

replays! {
    netnewswire: LongIds,
    newsflash: MarkAllByLastSync,
    capy: LongIds,
    readyou: ShortIds,
    rss_guard: LongIds,
    fluent_reader: MarkAll,
    newsboat: MarkAll,
    reeder: BareHex,
    feedme: ShortIds,
    unread: Fever,
    newsflash_by_fever: Fever,
    readyou_by_fever: Fever,
    fluent_reader_by_fever: Fever,
}

async fn replay(sync: impl AsyncFn(&mut Device), writes: Writes) {
    let world = World::new().await;
    let World {
        server,
        publisher,
        ann,
        app,
    } = &world;
    let held = publisher.publish("held", &numbered("held", 60));
    server.user("bob").await.subscribe(&held, &[]).await;
    let folder = ann
        .folder("Rust", Some(ann.folder("Tech", None).await))
        .await;
    world.follow_many("long", 160, &[folder]).await;
    let short = world.follow_many("short", 3, &[]).await;
    let long = &app.ids(&[("r", "o")]).await[..160];
    ann.set(&long[..10], "read", true).await;
    ann.set(&long[9..11], "starred", true).await;
    world.wait_two_days();

    let mut device = Device::new(app, writes);
    sync(&mut device).await;
    device.expect_state_of(&world).await;
    device.last_sync = Some(world.wait_two_days());

    device.set(long[20], READ, true).await;
    device.set(long[21], STARRED, true).await;
    device.set(long[9], READ, false).await;
    device.set(long[10], STARRED, false).await;
    world
        .publish("short", &[Item::new("Back-dated", -1_000)])
        .await;
    device.read_feed(short).await;
    ann.subscribe(&held, &[folder]).await;
    ann.set(&long[..1], "starred", true).await;
    ann.set(&long[30..40], "read", true).await;
    ann.set(&long[1..2], "read", false).await;
    sync(&mut device).await;
    device.expect_state_of(&world).await;

    let starred = ann.titles("starred=true&order=oldest").await;
    assert_eq!(starred, ["long 0", "long 9", "long 21"]);
    // Marking a feed with no time takes in a post that the app has not seen.
    let unseen = (writes != Writes::MarkAll).then_some("Back-dated");
    let left = ann
        .titles(&format!("subscription={short}&status=unread"))
        .await;
    assert_eq!(left, unseen.as_slice());
    assert_eq!(
        ann.unread().await,
        150 - 1 + 1 - 10 + 1 + 60 + left.len() as u64
    );
}

/// One method for each app.
impl Device {
    async fn netnewswire(&mut self) {
        self.lists(&["tag/list"]).await;
        let since = self.last_sync.unwrap_or(days_ago(90)).to_string();
        let recent = self
            .app
            .ids(&[("s", ALL), ("n", "1000"), ("ot", &since)])
            .await;
        let listed = self.states(&[("n", "1000")]).await;
        self.fetch([recent, listed].concat(), 150).await;
    }

    async fn newsflash(&mut self) {
        self.lists(&["token", "tag/list"]).await;
        let since = self.last_sync.map(|time| time.to_string());
        let mut query = vec![("n", "1000")];
        query.extend(since.as_deref().map(|time| ("ot", time)));
        self.contents(STARRED, &query).await;
        query.push(("xt", READ));
        self.contents(ALL, &query).await;
        match since {
            None => self.keep(list(
                &self.app.get("stream/contents", &[("n", "100")]).await,
                "items",
            )),
            Some(_) => _ = self.states(&[("n", "10000")]).await,
        }
    }

    async fn capy(&mut self) {
        self.lists(&["tag/list", "token"]).await;
        let listed = self.states(&[("n", "10000")]).await;
        self.fetch(listed, 250).await;
    }

    async fn readyou(&mut self) {
        self.with_the_months_reads(&[("s", ALL), ("it", READ)])
            .await;
    }

    async fn rss_guard(&mut self) {
        self.lists(&["tag/list"]).await;
        let query = [("n", "200000"), ("ot", &days_ago(365).to_string())];
        let all = self.app.ids(&[&query[..], &[("s", ALL)]].concat()).await;
        let listed = self.states(&query).await;
        self.fetch([all, listed].concat(), 999).await;
    }

    async fn fluent_reader(&mut self) {
        self.lists(&["user-info"]).await;
        self.states(&[("n", "1000")]).await;
        let since = self.last_sync.unwrap_or_default().to_string();
        let items = self.app.items(&[("n", "125"), ("ot", &since)]).await;
        let first_last_time = self.highest_id();
        self.keep(
            items
                .into_iter()
                .take_while(|item| id_of(item) != first_last_time)
                .collect(),
        );
    }

    /// In its `freshrss` mode. `tests/clients` runs the real one in the other.
    async fn newsboat(&mut self) {
        self.lists(&[]).await;
        for id in self.feeds.clone().into_keys() {
            self.contents(&format!("feed%2F{id}"), &[("n", "200")])
                .await;
        }
    }

    async fn reeder(&mut self) {
        self.with_the_months_reads(&[("s", READ)]).await;
    }

    async fn feedme(&mut self) {
        self.lists(&["user-info", "tag/list", "unread-count"]).await;
        let listed = self.states(&[("n", "500"), ("ot", "0")]).await;
        self.fetch(listed, 100).await;
    }

    /// Little is known of it but its write, so it reads as NewsFlash does.
    async fn unread(&mut self) {
        self.app
            .fever(&format!("mark=group&as=read&id=0&before={}", days_ago(30)))
            .await;
        self.newsflash_by_fever().await;
    }

    async fn newsflash_by_fever(&mut self) {
        let mut missing = self.fever_lists().await;
        if self.last_sync.is_none() {
            self.fever_items("").await;
        }
        missing.retain(|id| !self.posts.contains_key(id));
        for batch in missing.chunks(50) {
            let batch = Vec::from_iter(batch.iter().map(i64::to_string));
            self.fever_items(&format!("with_ids={}", batch.join(",")))
                .await;
        }
    }

    async fn readyou_by_fever(&mut self) {
        self.fever_lists().await;
        self.app.fever("favicons").await;
        let mut since = self.last_sync.map(|_| self.highest_id().to_string());
        while let page = self
            .fever_items(&format!("since_id={}", since.unwrap_or_default()))
            .await
            && page.len() == 50
        {
            since = Some(page[49].to_string());
        }
    }

    async fn fluent_reader_by_fever(&mut self) {
        self.fever_lists().await;
        let (known, mut max) = (self.highest_id(), 9_007_199_254_740_991);
        while let page = self.fever_items(&format!("max_id={max}")).await
            && page.len() == 50
            && page[49] > known
        {
            max = page[49];
        }
    }

    async fn with_the_months_reads(&mut self, stream: Pairs<'_>) {
        self.lists(&["token", "user-info"]).await;
        let listed = self.states(&[("n", "10000")]).await;
        let query = [("n", "10000"), ("ot", &days_ago(30).to_string())];
        let read = self.app.ids(&[&query, stream].concat()).await;
        assert!(
            read.iter()
                .all(|id| self.posts.get(id).is_none_or(|post| post.read))
        );
        self.fetch([listed, read].concat(), 100).await;
    }
}

fn days_ago(days: i64) -> i64 {
    Timestamp::now().0 - days * DAY
}
