use super::{print, progress_bar, serve::stop_on_signal};
use crate::app::App;

pub async fn work(app: &App) -> anyhow::Result<()> {
    stop_on_signal(app.stopping.clone())?;
    print("Polling feeds as they fall due.\n")?;
    app.polling.work(&app.stopping).await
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
    print(&format!(
        "Feeds polled: {}\nFailed: {}\n",
        tally.polled, tally.failed
    ))?;
    anyhow::ensure!(!app.stopping.is_cancelled(), "stopped before the end");
    Ok(())
}
