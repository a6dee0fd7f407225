//! Hands freed memory back to the system. glibc would keep all that the busiest moment needed.

#![allow(unsafe_code)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn keep_trimmed() {
    use std::{thread, time::Duration};

    // Left alone, both thresholds rise with the largest feed, and each arena keeps that much.
    // SAFETY: these calls take the allocator's own locks, and touch only free memory.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 512 << 10);
    }
    thread::spawn(|| {
        loop {
            thread::sleep(Duration::from_secs(1));
            // SAFETY: as above.
            unsafe { libc::malloc_trim(0) };
        }
    });
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn keep_trimmed() {}
