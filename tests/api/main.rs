//! The real binary, driven over HTTP and the command line, with publishers on loopback.

mod accounts;
mod cli;
mod data;
mod duplicates;
mod events;
mod fair;
mod folders;
mod folders_model;
mod full_text;
mod groups;
mod groups_model;
mod harness;
mod isolation;
mod labels;
mod marks;
mod moving;
mod opml;
mod polling;
mod posts_model;
mod requests;
mod running;
mod search;
mod subscriptions;
mod sync;
mod timelines;
