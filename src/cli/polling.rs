use std::time::Duration;

use tokio::time::timeout;

use super::{print, progress_bar, signals::stop_on_signal};
use crate::{app::App, reader::search::indexer};

/// The pages that `refresh` does not reach in this time stay queued.
const FULL_TEXT_TIME: Duration = Duration::from_secs(60);

pub async fn work(app: &App) -> anyhow::Result<()> {
    stop_on_signal(app.stopping.clone())?;
    print("Polling feeds as they fall due.\n")?;
    let indexer = indexer::spawn(app.store.clone(), app.stopping.clone());
    app.polling.work(&app.stopping).await?;
    indexer.await?;
    Ok(())
}

pub async fn refresh(app: &App) -> anyhow::Result<()> {
    stop_on_signal(app.stopping.clone())?;
    let bar = progress_bar("Polling");
    let progress = |polled, total| {
        bar.set_length(total);
        bar.set_position(polled);
    };
    let tally = app.polling.poll_all(&app.stopping, progress).await;
    bar.finish_and_clear();
    let tally = tally?;
    let indexed = app
        .stopping
        .run_until_cancelled(indexer::catch_up(&app.store));
    indexed.await.transpose()?;
    let pages = timeout(FULL_TEXT_TIME, app.polling.fetch_queued_full_texts());
    if let Some(Ok(fetched)) = app.stopping.run_until_cancelled(pages).await {
        fetched?;
    }
    print(&format!(
        "Feeds polled: {}\nFailed: {}\n",
        tally.polled, tally.failed
    ))?;
    anyhow::ensure!(!app.stopping.is_cancelled(), "stopped before the end");
    Ok(())
}
