//! HTTP. Handlers only translate: the rules are in `reader` and `accounts`.

mod apps;
mod assets;
pub mod auth;
mod extract;
mod fever;
mod greader;
mod metrics;
mod problem;
mod server;
mod settings;
pub(crate) mod v1;
mod visitor;

use std::{sync::Arc, time::Instant};

use axum::{
    Extension, Router,
    extract::{MatchedPath, Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::{Next, from_fn, map_response},
    response::Response,
    routing::get,
};
use tokio::net::TcpListener;
use tower_http::{CompressionLevel, catch_panic::CatchPanicLayer, compression::CompressionLayer};

pub use self::settings::Settings;
use self::{auth::Admin, problem::Problem, visitor::Visitor};
use crate::app::App;

/// Serves the reader and the APIs until the app is stopping.
pub async fn serve(app: &Arc<App>, listener: TcpListener, settings: Settings) {
    let mut router = router(app.clone());
    if tracing::enabled!(tracing::Level::DEBUG) {
        router = router.layer(from_fn(log_request));
    }
    server::run(app, listener, router, settings.into()).await;
}

/// Serves the metrics alone, to whoever can reach the listener.
pub async fn serve_metrics(app: Arc<App>, listener: TcpListener) {
    let report = get(async |app: State<Arc<App>>| metrics::report(&app).await);
    let router = Router::new().route("/metrics", report);
    server::run(
        &app,
        listener,
        router.with_state(app.clone()),
        Arc::default(),
    )
    .await;
}

fn router(app: Arc<App>) -> Router {
    let metrics = get(async |_: Admin, app: State<Arc<App>>| metrics::report(&app).await);
    let apis = Router::new()
        .nest("/api/v1", v1::routes())
        .merge(apps::routes())
        .route("/metrics", metrics)
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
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

/// Gives the route's pattern and not the address, whose path and query may hold secrets.
async fn log_request(
    Extension(visitor): Extension<Visitor>,
    request: Request,
    next: Next,
) -> Response {
    let (started, from) = (Instant::now(), visitor.address(request.headers()));
    let method = request.method().clone();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let response = next.run(request).await;
    tracing::debug!(
        %from,
        %method,
        route = route.as_ref().map(MatchedPath::as_str),
        status = response.status().as_u16(),
        microseconds = started.elapsed().as_micros() as u64,
        "answered"
    );
    response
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
