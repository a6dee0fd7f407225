//! Hands the memory that polls have freed back to the system. glibc would keep it.

use std::{sync::Once, time::Duration};

use tokio::sync::Notify;

/// Long enough for idle connections to close and free their buffers.
const DELAY: Duration = Duration::from_secs(2);

pub fn give_back_soon() {
    static STARTED: Once = Once::new();
    static WANTED: Notify = Notify::const_new();
    STARTED.call_once(|| {
        tokio::spawn(async {
            loop {
                WANTED.notified().await;
                tokio::time::sleep(DELAY).await;
                tokio::task::spawn_blocking(trim);
            }
        });
    });
    WANTED.notify_one();
}

#[allow(unsafe_code)]
fn trim() {
    // SAFETY: it takes the allocator's own locks, and touches only free memory.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
