//! What the process does on a signal.

use tokio_util::sync::CancellationToken;

/// Listens from this call on, so that no signal can fall between start-up and the wait for one.
#[cfg(unix)]
pub fn stop_on_signal(stopping: CancellationToken) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signals, stopping) = (signal(kind)?, stopping.clone());
        tokio::spawn(async move {
            signals.recv().await;
            stopping.cancel();
        });
    }
    Ok(())
}

#[cfg(windows)]
pub fn stop_on_signal(stopping: CancellationToken) -> std::io::Result<()> {
    let mut signals = tokio::signal::windows::ctrl_c()?;
    tokio::spawn(async move {
        signals.recv().await;
        stopping.cancel();
    });
    Ok(())
}

/// Makes a write past the limit on file size fail, where it would otherwise end the process.
pub fn survive_file_size_limit() -> std::io::Result<()> {
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(libc::SIGXFSZ.into())?);
    Ok(())
}
