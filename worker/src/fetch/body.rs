//! Reads bodies within a bound on memory.
//!
//! Bodies come in three sizes. A small one is simply read; a medium or a large one needs one of a
//! few places for its size, so that no size can crowd out a smaller one.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::{Fault, Halt};

const SMALL_BYTES: usize = 64 << 10;
const MEDIUM_BYTES: usize = 2 << 20;
const MEDIUM_PLACES: usize = 24;
/// More than one host can fill.
const LARGE_PLACES: usize = super::CONNECTIONS_PER_HOST + 1;

/// A body's share of memory. Keep it for as long as what was made from the body.
#[derive(Default)]
pub struct Room {
    medium: Option<OwnedSemaphorePermit>,
    large: Option<OwnedSemaphorePermit>,
}

pub(super) struct Memory {
    medium: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

impl Memory {
    pub fn new() -> Self {
        Self {
            medium: Arc::new(Semaphore::new(MEDIUM_PLACES)),
            large: Arc::new(Semaphore::new(LARGE_PLACES)),
        }
    }

    pub async fn large_room(&self) -> Room {
        let large = self.large.clone().acquire_owned().await.ok();
        let medium = None;
        Room { medium, large }
    }

    pub async fn read(
        &self,
        mut response: reqwest::Response,
        max_bytes: usize,
        mut deadline: Instant,
        room: &mut Room,
    ) -> Result<Vec<u8>, Halt> {
        let announced = usize::try_from(response.content_length().unwrap_or(0));
        let announced = announced.unwrap_or(usize::MAX);
        let mut body = Vec::new();
        while let Some(chunk) = timeout_at(deadline, response.chunk()).await?? {
            let size = announced.max(body.len() + chunk.len());
            if size > max_bytes {
                return Err(Fault::TooLarge(max_bytes).into());
            }
            if size > MEDIUM_BYTES && room.large.is_none() {
                let place = self.large.clone().try_acquire_owned();
                room.large = Some(place.map_err(|_| Halt::NoRoom)?);
                room.medium = None;
            } else if size > SMALL_BYTES && room.large.is_none() && room.medium.is_none() {
                let since = Instant::now();
                room.medium = self.medium.clone().acquire_owned().await.ok();
                // The wait is not the publisher's fault.
                deadline += since.elapsed();
            }
            body.reserve(size - body.len());
            body.extend_from_slice(&chunk);
            // A decompressor can stay ready for a long time without touching the socket.
            tokio::task::coop::consume_budget().await;
        }
        Ok(body)
    }
}
