//! Roarfeed's server. Dependencies point one way: `api` and `cli` → `reader` and `accounts` → `store`.

pub mod accounts;
pub mod api;
pub mod app;
mod cache;
pub mod cli;
pub mod error;
pub mod html;
pub mod ids;
pub mod moving;
mod names;
pub mod polling;
pub mod quota;
pub mod reader;
pub mod store;
pub mod time;
pub mod traffic;
pub mod upkeep;
