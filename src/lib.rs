//! Roarfeed's server. `docs/architecture.md` has the map. What is public here is so for the binary,
//! the demo, the tests and the benchmarks.

mod accounts;
pub mod api;
pub mod app;
mod cache;
pub mod cli;
pub mod error;
mod greader_ids;
mod html;
pub mod ids;
mod moving;
mod names;
pub mod polling;
mod quota;
pub mod reader;
pub mod store;
pub mod time;
mod traffic;
mod upkeep;
