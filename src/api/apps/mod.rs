//! What the Google Reader and Fever APIs share. Neither ever looks at a cookie.

mod feeds;
mod labels;
mod params;

use std::sync::Arc;

use axum::{Router, routing::any};
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

pub(super) use self::{
    feeds::{ShownFeed, feed_id_of, feed_stream, shown_feeds},
    labels::FlatLabels,
    params::Params,
};
use super::{fever, greader};
use crate::app::App;

/// The most posts that one request may name. RSS Guard names 9,999.
pub(super) const MAX_IDS: usize = 10_000;

/// At the root, as Miniflux has them, and at FreshRSS's paths.
pub fn routes() -> Router<Arc<App>> {
    let greader = [
        "/accounts/{*rest}",
        "/reader/{*rest}",
        "/api/greader.php",
        "/api/greader.php/",
        "/api/greader.php/{*rest}",
        // From an address that was typed with a slash at its end.
        "//accounts/{*rest}",
        "//reader/{*rest}",
        "//api/greader.php/{*rest}",
    ];
    let fever = [
        "/fever",
        "/fever/",
        "/fever//",
        "/api/fever.php",
        "/api/fever.php/",
        "//api/fever.php",
    ];
    let greader = greader.map(|path| (path, any(greader::serve)));
    let fever = fever.map(|path| (path, any(fever::serve)));
    let any_page = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(Any)
        .allow_headers(AllowHeaders::mirror_request());
    let routes = greader.into_iter().chain(fever);
    routes.fold(Router::new(), |router, (path, handler)| {
        router.route(path, handler.layer(any_page.clone()))
    })
}
