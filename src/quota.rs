//! Bounds how many of something each holder has at once.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::Mutex;

pub struct Quota<K> {
    held: Arc<Mutex<HashMap<K, usize>>>,
}

/// Given back when dropped.
pub struct Share<K: Hash + Eq> {
    held: Arc<Mutex<HashMap<K, usize>>>,
    holder: K,
}

impl<K: Hash + Eq + Copy> Quota<K> {
    /// `None` if the holder has `most` already.
    pub fn take(&self, holder: K, most: usize) -> Option<Share<K>> {
        let mut held = self.held.lock();
        let count = held.entry(holder).or_default();
        (*count < most).then(|| {
            *count += 1;
            Share {
                held: self.held.clone(),
                holder,
            }
        })
    }

    pub fn total(&self) -> usize {
        self.held.lock().values().sum()
    }
}

impl<K> Default for Quota<K> {
    fn default() -> Self {
        Self {
            held: Arc::default(),
        }
    }
}

impl<K: Hash + Eq> Drop for Share<K> {
    fn drop(&mut self) {
        let mut held = self.held.lock();
        match held.get_mut(&self.holder) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(held.remove(&self.holder)),
        }
    }
}
