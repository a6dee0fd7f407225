//! Prometheus metrics. They are totals, and name no user or feed.

use anyhow::Context;
use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use prometheus_client::{encoding::text::encode, metrics::gauge::ConstGauge, registry::Registry};

use crate::{app::App, error::Result, store::census, time::Timestamp};

pub const NO_API: &str = "other";
const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// What is known of polling comes from the database, so it covers a separate worker too.
pub async fn report(app: &App) -> Result<Response> {
    let census = app
        .store
        .read(|conn| Ok(census::take(conn, Timestamp::now())?));
    let (census, traffic) = (census.await?, &app.traffic);
    let connections = traffic.connections.total() as i64;
    let streams = traffic.event_streams.total() as i64;
    let mut registry = Registry::with_prefix("roarfeed");
    for (name, help, value) in [
        ("users", "Accounts", census.users),
        ("posts", "Posts stored", census.posts),
        ("feeds", "Feeds that somebody follows", census.feeds),
        (
            "feeds_failing",
            "Feeds whose last poll failed",
            census.failing_feeds,
        ),
        (
            "poll_delay_seconds",
            "How long the most overdue feed has waited",
            census.poll_delay,
        ),
        ("database_bytes", "The database's size", census.bytes),
        ("http_connections", "Open connections", connections),
        ("event_streams", "Open event streams", streams),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
    registry.register(
        "http_requests",
        "Requests answered",
        traffic.replies.clone(),
    );
    registry.register(
        "http_request_duration_seconds",
        "Time until a reply began",
        traffic.durations.clone(),
    );
    let mut text = String::new();
    encode(&mut text, &registry).context("cannot write the metrics")?;
    Ok(([(header::CONTENT_TYPE, MEDIA_TYPE)], text).into_response())
}

/// The label for a request's path. There are few, so no client can multiply the series.
pub fn api_of(path: &str) -> &'static str {
    let mut segments = path.trim_start_matches('/').split('/');
    match (segments.next(), segments.next()) {
        (Some("api"), Some("v1")) => "v1",
        (Some("accounts" | "reader"), _) | (Some("api"), Some("greader.php")) => "greader",
        (Some("fever"), _) | (Some("api"), Some("fever.php")) => "fever",
        _ => NO_API,
    }
}
