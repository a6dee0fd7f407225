//! Runs heavy work off the async threads, no more of it at once than there are cores.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use tokio::sync::Semaphore;

static CORES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(available_parallelism().map_or(1, usize::from)));

pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let core = CORES.acquire().await;
    let task = tokio::task::spawn_blocking(move || {
        let _core = core;
        work()
    });
    match task.await.map_err(|error| error.try_into_panic()) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this future.
        Err(Err(_)) => std::future::pending().await,
    }
}
