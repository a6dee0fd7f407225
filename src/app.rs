use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{accounts::Accounts, reader::Reader, store::Store};

/// The parts that requests and commands work with.
pub struct App {
    pub store: Arc<Store>,
    pub reader: Reader,
    pub accounts: Accounts,
    /// Cancelled when the process is asked to stop.
    pub stopping: CancellationToken,
}

impl App {
    pub fn new(store: Store) -> Arc<Self> {
        let store = Arc::new(store);
        Arc::new(Self {
            reader: Reader::new(store.clone()),
            accounts: Accounts::new(store.clone()),
            stopping: CancellationToken::new(),
            store,
        })
    }
}
