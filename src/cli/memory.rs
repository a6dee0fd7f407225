//! Hands freed memory back to the system. glibc would keep all that the busiest moment needed.

use std::{thread, time::Duration};

const EVERY: Duration = Duration::from_secs(1);

pub fn keep_trimmed() {
    thread::spawn(|| {
        loop {
            thread::sleep(EVERY);
            trim();
        }
    });
}

#[allow(unsafe_code)]
fn trim() {
    // SAFETY: it takes the allocator's own locks, and touches only free memory.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
