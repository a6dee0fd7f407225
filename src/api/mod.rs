//! HTTP. Handlers only translate: the rules are in `reader` and `accounts`.

mod apps;
mod assets;
pub mod auth;
mod extract;
mod fever;
mod greader;
mod problem;
pub mod v1;

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{ConnectInfo, Request},
    http::{HeaderValue, StatusCode, header},
    middleware::{map_request, map_response},
    response::Response,
    routing::get,
    serve::ListenerExt,
};
use futures_util::FutureExt;
use tokio::net::TcpListener;
use tower_http::{CompressionLevel, catch_panic::CatchPanicLayer, compression::CompressionLayer};

use self::problem::Problem;
use crate::app::App;

/// How long a stop waits for the requests under way, so that a stalled client cannot prevent it.
const GRACE: Duration = Duration::from_secs(5);

pub fn router(app: Arc<App>) -> Router {
    let apis = Router::new()
        .nest("/api/v1", v1::routes())
        .merge(apps::routes())
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(map_request(spare_local_clients_compression))
        .layer(map_response(keep_private));
    Router::new()
        .merge(apis)
        .merge(assets::routes())
        .route("/healthz", get(async || "ok\n"))
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "This address does not take that method.",
            )
        })
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "There is nothing at this address."))
        .layer(CatchPanicLayer::new())
        .with_state(app)
}

/// Serves until the app is stopping and the requests under way are answered.
pub async fn serve(app: &App, listener: TcpListener, router: Router) -> io::Result<()> {
    let listener = listener.tap_io(|connection| {
        if let Err(error) = connection.set_nodelay(true) {
            tracing::debug!("cannot set TCP_NODELAY: {error}");
        }
    });
    let service = router.into_make_service_with_connect_info::<SocketAddr>();
    let serving = axum::serve(listener, service)
        .with_graceful_shutdown(app.stopping.clone().cancelled_owned());
    tokio::select! {
        served = serving => served,
        () = app.stopping.cancelled().then(|()| tokio::time::sleep(GRACE)) => Ok(()),
    }
}

/// Over loopback, compressing takes longer than sending. A local proxy's clients are further away.
async fn spare_local_clients_compression(
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
) -> Request {
    if peer.ip().to_canonical().is_loopback() && !request.headers().contains_key("x-forwarded-for")
    {
        request.headers_mut().remove(header::ACCEPT_ENCODING);
    }
    request
}

async fn keep_private(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    response
}
