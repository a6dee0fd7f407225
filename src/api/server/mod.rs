//! Accepts connections, and bounds what they can hold. `docs/running.md` lists the limits.

mod connection;
mod pace;

use std::{sync::Arc, time::Duration};

use axum::{Router, serve::Listener};
use tokio::{net::TcpListener, sync::Semaphore};
use tokio_util::task::TaskTracker;

use self::connection::Connection;
use super::{Settings, visitor::Visitor};
use crate::app::App;

const MAX_CONNECTIONS: u64 = 10_000;
/// How long a stop waits for the requests under way, so that a stalled client cannot prevent it.
const GRACE: Duration = Duration::from_secs(5);

/// Serves until the app is stopping and the requests under way are answered.
pub async fn run(
    app: &Arc<App>,
    mut listener: TcpListener,
    router: Router,
    settings: Arc<Settings>,
) {
    // Half of the process's files are left to the database and the polls.
    let files = rlimit::increase_nofile_limit(1 << 16).unwrap_or(1024);
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS.min(files / 2) as usize));
    let connections = TaskTracker::new();
    let accepting = async {
        while let Ok(place) = room.clone().acquire_owned().await {
            let (socket, peer) = Listener::accept(&mut listener).await;
            let connection = Connection {
                app: app.clone(),
                router: router.clone(),
                visitor: Visitor {
                    peer: peer.ip().to_canonical(),
                    settings: settings.clone(),
                },
            };
            connections.spawn(async move {
                if let Err(error) = connection.serve(socket).await {
                    tracing::debug!(from = %peer, "a connection broke: {error:#}");
                }
                drop(place);
            });
        }
    };
    app.stopping.run_until_cancelled(accepting).await;
    drop(listener);
    connections.close();
    let _ = tokio::time::timeout(GRACE, connections.wait()).await;
}
