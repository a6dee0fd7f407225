//! Moving in and out. Readers of accounts and files turn what they find into `Part`s, and one
//! importer applies those. `docs/moving.md` has the rules as users see them.

mod account;
mod account_tree;
mod adoption;
mod export;
mod files;
mod format;
mod greader;
mod homes;
mod importer;
mod jobs;
mod json;
mod marking;
mod parts;
mod proxied;
mod recognition;
mod session;
mod settings;
mod shelving;
mod starred;
mod strays;

pub use self::{
    account::Account,
    adoption::adopt,
    export::Export,
    files::{MAX_FILE_BYTES, file},
    importer::{Progress, Summary, import},
    jobs::{Job, Jobs},
    parts::Source,
};
