//! Caches that are bounded by the memory that their entries take.

use std::{hash::Hash, sync::Arc};

/// What an entry takes besides its value.
const ENTRY_BYTES: u64 = 128;

pub type Cache<K, V> = quick_cache::sync::Cache<K, V, ByBytes>;

pub trait Weight {
    /// An estimate of the memory that it holds on to.
    fn bytes(&self) -> usize;
}

pub fn of_bytes<K: Eq + Hash, V: Clone + Weight>(bytes: u64) -> Cache<K, V> {
    // So few expected entries give one shard, in which one value may take much of the room.
    Cache::with_weighter(32, bytes, ByBytes)
}

#[derive(Clone)]
pub struct ByBytes;

impl<K, V: Weight> quick_cache::Weighter<K, V> for ByBytes {
    fn weight(&self, _: &K, value: &V) -> u64 {
        ENTRY_BYTES + value.bytes() as u64
    }
}

impl<T: Weight + ?Sized> Weight for Arc<T> {
    fn bytes(&self) -> usize {
        T::bytes(self)
    }
}

impl Weight for [i64] {
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}
