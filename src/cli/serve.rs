use std::{net::SocketAddr, path::Path, sync::Arc};

use anyhow::Context;
use clap::{Args, builder::BoolishValueParser};
use tokio::net::TcpListener;

use super::{print, signals::stop_on_signal};
use crate::{api, app::App, reader::search::indexer};

#[derive(Args)]
pub struct Settings {
    /// The address and port to listen on
    #[arg(
        long,
        env = "ROARFEED_LISTEN",
        global = true,
        default_value = "127.0.0.1:8080",
        value_name = "ADDRESS"
    )]
    listen: String,

    /// Also serve /metrics here, without a login, such as 127.0.0.1:9464
    #[arg(
        long,
        env = "ROARFEED_METRICS_LISTEN",
        global = true,
        value_name = "ADDRESS"
    )]
    metrics_listen: Option<String>,

    #[command(flatten)]
    http: api::Settings,

    /// Fetch nothing in the background
    #[arg(long, env = "ROARFEED_NO_WORKER", global = true, value_parser = BoolishValueParser::new())]
    no_worker: bool,
}

pub async fn run(app: Arc<App>, database: &Path, settings: Settings) -> anyhow::Result<()> {
    stop_on_signal(app.stopping.clone())?;
    let listener = listen(&settings.listen, "ROARFEED_LISTEN").await?;

    let address = link_to(listener.local_addr()?);
    let mut greeting = format!("Database: {}\nListening on {address}\n", database.display());
    if let Some(address) = settings.metrics_listen.filter(|it| !it.is_empty()) {
        let listener = listen(&address, "ROARFEED_METRICS_LISTEN").await?;
        greeting += &format!("Metrics: {}metrics\n", link_to(listener.local_addr()?));
        tokio::spawn(api::serve_metrics(app.clone(), listener));
    }
    if let Some(secret) = app.accounts.offer_setup().await? {
        let public = settings.http.public_url.as_ref();
        let address = public.map_or(address, |public| format!("{public}/"));
        greeting += &format!("Create the first account: {address}#/setup?secret={secret}\n");
    }
    print(&greeting)?;

    // A task of its own, as its waits for the database would hold up new connections.
    let worker = (!settings.no_worker).then(|| {
        let (polling, stopping) = (app.polling.clone(), app.stopping.clone());
        tokio::spawn(async move {
            let _stop_serving_too = stopping.drop_guard_ref();
            polling.work(&stopping).await
        })
    });
    let indexer = indexer::spawn(app.store.clone(), app.stopping.clone());
    api::serve(&app, listener, settings.http).await;
    indexer.await?;
    match worker {
        Some(worker) => worker.await?,
        None => Ok(()),
    }
}

async fn listen(address: &str, variable: &str) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(address).await;
    listener.with_context(|| format!("cannot listen on {address} (see {variable})"))
}

/// Browsers do not open 0.0.0.0.
fn link_to(address: SocketAddr) -> String {
    match address.ip().is_unspecified() {
        true => format!("http://localhost:{}/", address.port()),
        false => format!("http://{address}/"),
    }
}
