//! What an operator relies on.

mod limits;
mod logs;
mod metrics;
mod proxies;
mod slow_clients;
