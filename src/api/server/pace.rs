//! A request's body may take as long as its size needs, but may neither stall nor trickle.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use axum::body::Body;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, timeout};

/// The waiting that each byte pays for, so 1,000 bytes a second keep a body going.
const PER_BYTE: Duration = Duration::from_millis(1);

#[derive(Clone, Default)]
pub struct Pace {
    too_slow: Arc<AtomicBool>,
}

impl Pace {
    pub fn was_too_slow(&self) -> bool {
        self.too_slow.load(Ordering::Relaxed)
    }
}

/// The body fails once it has fallen `patience` behind. Only time spent waiting for it counts.
pub fn keep(body: Body, patience: Duration) -> (Body, Pace) {
    let start = (body.into_data_stream(), patience);
    let chunks = stream::try_unfold(start, move |(mut chunks, credit)| async move {
        let asked = Instant::now();
        let chunk = timeout(credit, chunks.try_next()).await??;
        Ok(chunk.map(|chunk| {
            let earned = PER_BYTE * chunk.len() as u32;
            let credit = (credit + earned).saturating_sub(asked.elapsed());
            (chunk, (chunks, credit.min(patience)))
        }))
    });
    let pace = Pace::default();
    let too_slow = pace.too_slow.clone();
    let chunks = chunks.inspect_err(move |error: &axum::BoxError| {
        too_slow.store(error.is::<tokio::time::error::Elapsed>(), Ordering::Relaxed);
    });
    (Body::from_stream(chunks.fuse()), pace)
}
