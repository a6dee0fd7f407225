use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{
    accounts::Accounts,
    moving::Jobs,
    polling::{self, Polling},
    reader::Reader,
    store::Store,
    traffic::Traffic,
};

/// The parts that requests and commands work with.
pub struct App {
    pub store: Arc<Store>,
    pub reader: Reader,
    pub accounts: Accounts,
    pub polling: Arc<Polling>,
    pub traffic: Traffic,
    pub imports: Jobs,
    /// Cancelled when the process is asked to stop.
    pub stopping: CancellationToken,
}

impl App {
    pub fn new(store: Store, polling: polling::Settings) -> Arc<Self> {
        let store = Arc::new(store);
        Arc::new(Self {
            reader: Reader::new(store.clone()),
            accounts: Accounts::new(store.clone()),
            polling: Polling::new(store.clone(), polling),
            traffic: Traffic::default(),
            imports: Jobs::default(),
            stopping: CancellationToken::new(),
            store,
        })
    }
}
