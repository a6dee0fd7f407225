//! Feeds that were just previewed or offered, so that subscribing does not download them again.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use parking_lot::Mutex;
use roarfeed_worker::{FeedUrl, discovery::Download, poll::MAX_FEED_BYTES};

const KEPT_FOR: Duration = Duration::from_secs(5 * 60);
const MOST_KEPT: usize = 100;

/// Oldest first.
#[derive(Default)]
pub struct Downloads(Mutex<VecDeque<(FeedUrl, Arc<Download>)>>);

impl Downloads {
    pub fn get(&self, url: &FeedUrl) -> Option<Arc<Download>> {
        let kept = self.0.lock();
        let (_, download) = kept.iter().find(|(key, _)| key == url)?;
        Some(download.clone())
    }

    pub fn keep(self: &Arc<Self>, url: FeedUrl, download: Arc<Download>) {
        let mut kept = self.0.lock();
        kept.push_back((url.clone(), download));
        while kept.len() > MOST_KEPT
            || kept.iter().map(|(_, it)| it.bytes).sum::<usize>() > MAX_FEED_BYTES
        {
            kept.pop_front();
        }
        let downloads = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            downloads.forget(&url);
        });
    }

    pub fn forget(&self, url: &FeedUrl) {
        self.0.lock().retain(|(key, _)| key != url);
    }
}
