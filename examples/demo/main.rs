//! A throwaway Roarfeed with sample feeds, which needs no network:
//! `cargo run --release --example demo`.

mod samples;

use std::sync::Arc;

use anyhow::Result;
use axum::{
    Router,
    http::header::SET_COOKIE,
    response::Redirect,
    routing::{MethodRouter, get},
};
use chrono::Utc;
use roarfeed::{
    api::{self, auth::SESSION_COOKIE},
    app::App,
    error::Error,
    ids::UserId,
    polling,
    reader::opml,
    store::Store,
};
use tempfile::TempDir;
use tokio::net::TcpListener;

use self::samples::Samples;

const USER: &str = "demo";

#[tokio::main]
async fn main() -> Result<()> {
    let directory = TempDir::with_prefix("roarfeed-demo-")?;
    let polling = polling::Settings {
        allow_networks: vec!["127.0.0.1/32".parse()?],
        ..Default::default()
    };
    let app = App::new(Store::open(&directory.path().join("roarfeed.db"))?, polling);
    let password = secret()?;
    let user = app.accounts.add(USER, Some(&password), true).await?;

    let (listener, reader) = listen().await?;
    let (samples_listener, site) = listen().await?;
    let login = format!("/login/{}", secret()?);
    let link = format!("{site}{login}");
    let samples = Samples {
        site,
        now: Utc::now(),
    };
    opml::import(&app.reader, user.id, samples.opml().as_bytes()).await?;
    let beside = Router::new()
        .route(&login, log_in(app.clone(), user.id, reader.clone()))
        .merge(samples.router());
    tokio::spawn(axum::serve(samples_listener, beside).into_future());

    app.polling.poll_all(&app.stopping, |_, _| {}).await?;
    let worker = app.clone();
    let worker = tokio::spawn(async move { worker.polling.work(&worker.stopping).await });

    println!("Open this link, which logs you in:\n\n    {link}\n");
    println!("Or log in at {reader}/ as {USER}, with the password {password}.");
    println!("Ctrl-C stops the demo and deletes its database.");

    let stopping = app.stopping.clone();
    tokio::spawn(async move {
        let _ = tokio::signal::ctrl_c().await;
        stopping.cancel();
    });
    api::serve(&app, listener, api::Settings::default()).await;
    worker.await?
}

/// A listener on a free port of loopback, and its address.
async fn listen() -> Result<(TcpListener, String)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = format!("http://{}", listener.local_addr()?);
    Ok((listener, address))
}

/// Sets the session cookie, which holds for every port of this host, and goes on to the reader.
fn log_in(app: Arc<App>, user: UserId, reader: String) -> MethodRouter {
    get(async move || {
        let secret = app.accounts.start_session(user, "Demo link").await?.secret;
        let cookie = format!("{SESSION_COOKIE}={secret}; Path=/api/v1; HttpOnly; SameSite=Strict");
        Ok::<_, Error>(([(SET_COOKIE, cookie)], Redirect::to(&reader)))
    })
}

fn secret() -> Result<String> {
    let mut bytes = [0; 12];
    getrandom::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}
