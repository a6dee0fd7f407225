//! Logs go to standard error. They name things by id, never by an address that was given.

use std::io::{self, IsTerminal};

use clap::{Args, ValueEnum};
use tracing_subscriber::EnvFilter;

#[derive(Args)]
#[group(id = "logging")]
pub struct Settings {
    /// What to log: error, warn, info or debug
    #[arg(long, env = "ROARFEED_LOG", global = true, value_name = "LEVEL")]
    #[arg(default_value = "info")]
    log: tracing::Level,

    /// How to write each line of the log
    #[arg(
        long,
        env = "ROARFEED_LOG_FORMAT",
        global = true,
        value_name = "FORMAT"
    )]
    #[arg(default_value = "text", ignore_case = true)]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn start(settings: &Settings) {
    // Libraries log whole addresses, which may hold secrets, so only Roarfeed's own lines are kept.
    let log = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(format!("off,roarfeed={}", settings.log)))
        .with_target(false)
        // Reporting that the log cannot be written, as on a full disk, would panic.
        .log_internal_errors(false)
        .with_writer(io::stderr);
    match settings.log_format {
        Format::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        Format::Json => log.json().flatten_event(true).init(),
    }
    // A panic's message can quote the text that it was working on, unless it is a constant.
    std::panic::set_hook(Box::new(|panic| {
        let at = panic.location().map(ToString::to_string);
        let cause = panic.payload().downcast_ref::<&str>().copied();
        tracing::error!(at, cause, "a bug in Roarfeed stopped a task");
    }));
}
