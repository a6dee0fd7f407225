//! Applies what a source holds. It adds what is missing, so it can be repeated or resumed.

use std::collections::HashSet;

use roarfeed_worker::{
    FeedUrl,
    opml::{MAX_FEEDS, Opml, Outline},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    parts::{Part, Source},
    settings,
    shelving::Shelving,
};
use crate::{
    app::App,
    error::{Error, Result},
    ids::UserId,
    names,
    reader::{
        arranging, labels,
        opml::{self, ImportSummary},
    },
    store::{
        Connection,
        imports::Shelf,
        subscriptions::{self, SubscriptionRow},
    },
};

const MAX_LABELS: usize = 10_000;
const FEEDS_AT_ONCE: usize = 50;

#[derive(Clone, Default, Serialize, ToSchema)]
#[schema(as = ImportOutcome)]
pub struct Summary {
    #[serde(flatten)]
    pub tree: ImportSummary,
    /// Posts that were not here.
    pub posts_added: usize,
    /// Posts that were here already, and only got their state.
    pub posts_found: usize,
    /// Posts of feeds that are not followed, with neither star nor label.
    pub posts_left_out: usize,
    /// How many of the added and found posts came with a star.
    pub starred: usize,
    /// New saved searches.
    pub searches: usize,
    /// New rules.
    pub rules: usize,
}

#[derive(Clone, Default, Serialize, ToSchema)]
pub struct Progress {
    pub summary: Summary,
    /// From 0 to 1. Null while it is unknown.
    #[schema(required)]
    pub share: Option<f64>,
}

struct Importer<'a> {
    app: &'a App,
    user: UserId,
    shelving: Shelving,
    /// The feeds whose whole history the source holds.
    followed: Vec<FeedUrl>,
    labels: HashSet<String>,
    progress: Progress,
}

/// Calls `report` after each step.
pub async fn import(
    app: &App,
    user: UserId,
    mut source: Source,
    mut report: impl FnMut(&Progress),
) -> Result<Summary> {
    let mut importer = Importer {
        app,
        user,
        shelving: app.store.read(|conn| Shelving::new(conn, user)).await?,
        followed: Vec::new(),
        labels: HashSet::new(),
        progress: Progress::default(),
    };
    loop {
        let part = source.next().await?;
        let is_last = matches!(part, Part::End);
        importer.apply(part).await?;
        if is_last {
            return Ok(importer.progress.summary);
        }
        report(&importer.progress);
    }
}

impl Importer<'_> {
    async fn apply(&mut self, part: Part) -> Result<()> {
        let (store, user) = (&self.app.store, self.user);
        match part {
            Part::Opml(opml) => self.follow(&opml, |_, _| Ok(())).await,
            Part::Tree { opml, full_text } => {
                self.followed = feeds_in(&opml)?;
                let begin = |conn: &Connection, row: &SubscriptionRow| {
                    let (subscription, feed) = (row.id, row.feed);
                    Shelving::begin(conn, Shelf { subscription, feed })
                };
                self.follow(&opml, begin).await?;
                self.with_each(&full_text, |conn, row| {
                    let set = |conn: &_| Ok(subscriptions::set_full_text(conn, row.id, true)?);
                    arranging(conn, user, set)
                })
                .await
            }
            Part::Label(name) => {
                let Some(name) = names::fit(&name) else {
                    return Ok(());
                };
                self.count_label(&name)?;
                let create = |conn: &_| labels::find_or_create(conn, user, &name).map(drop);
                store.ingest(create).await
            }
            Part::Posts(mut batch, share) => {
                let mut names = batch.iter().flat_map(|post| &post.state.labels);
                names.try_for_each(|name| self.count_label(name))?;
                self.progress.share = share;
                let (shelving, summary) = (&mut self.shelving, &mut self.progress.summary);
                while !batch.is_empty() {
                    (store.ingest(|conn| shelving.store(conn, &mut batch, summary))).await?;
                }
                Ok(())
            }
            Part::Search(search) => {
                let summary = &mut self.progress.summary;
                let add = |conn: &_, library: &_| settings::search(conn, library, &search, summary);
                self.app.reader.mark(user, add).await
            }
            Part::Rule(rule) => {
                let summary = &mut self.progress.summary;
                (store.ingest(|conn| settings::rule(conn, user, &rule, summary))).await
            }
            Part::End => {
                let finish = |conn: &_, row: SubscriptionRow| self.shelving.finish(conn, row.id);
                self.with_each(&self.followed, finish).await
            }
        }
    }

    async fn follow(
        &mut self,
        opml: &Opml,
        begun: impl Fn(&Connection, &SubscriptionRow) -> Result<()>,
    ) -> Result<()> {
        let summary = opml::add(&self.app.reader, self.user, opml, begun).await;
        self.app.polling.wake();
        self.progress.summary.tree = summary?;
        Ok(())
    }

    async fn with_each(
        &self,
        feeds: &[FeedUrl],
        work: impl Fn(&Connection, SubscriptionRow) -> Result<()>,
    ) -> Result<()> {
        for chunk in feeds.chunks(FEEDS_AT_ONCE) {
            let write = self.app.store.ingest(|conn| {
                chunk.iter().try_for_each(|url| {
                    let row = subscriptions::at_address(conn, self.user, url.as_str())?;
                    row.map_or(Ok(()), |row| work(conn, row))
                })
            });
            write.await?;
        }
        Ok(())
    }

    fn count_label(&mut self, name: &str) -> Result<()> {
        self.labels.insert(name.to_owned());
        if self.labels.len() > MAX_LABELS {
            let limit = format!("An import can hold at most {MAX_LABELS} labels.");
            return Err(Error::Invalid(limit));
        }
        Ok(())
    }
}

fn feeds_in(opml: &Opml) -> Result<Vec<FeedUrl>> {
    let (mut feeds, mut folders) = (HashSet::new(), 0);
    for (_, outline) in opml::in_order(&opml.outlines) {
        match outline {
            Outline::Feed { url, .. } => _ = feeds.insert(url.clone()),
            Outline::Folder { .. } => folders += 1,
        }
    }
    if feeds.len().max(folders) > MAX_FEEDS {
        return Err(Error::Invalid(format!(
            "An import can hold at most {MAX_FEEDS} feeds, and as many folders."
        )));
    }
    Ok(Vec::from_iter(feeds))
}
