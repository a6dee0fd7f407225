//! Running other programs, and what Linux says that they use.

use std::fs;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// `USER_HZ`, the unit of the times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

/// A running program, killed when dropped.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.spawn();
        Ok(Self(child.with_context(|| describe(command))?))
    }

    /// User and system time so far, with that of its children, living or dead.
    pub fn cpu_time(&self) -> Result<Duration> {
        let mut ticks = 0;
        for stat in self.read_family("stat")? {
            let (_, fields) = stat.rsplit_once(") ").context("a process has no name")?;
            // utime, stime, cutime and cstime.
            for field in fields.split(' ').skip(11).take(4) {
                ticks += field.parse::<u32>()?;
            }
        }
        Ok(TICK * ticks)
    }

    /// Resident bytes, with its children's, that no file backs. A shared page counts once.
    pub fn memory(&self) -> Result<u64> {
        let mut kibibytes = 0;
        for line in self.read_family("smaps_rollup")?.concat().lines() {
            if let Some(("Pss_Anon" | "Pss_Shmem", size)) = line.split_once(':') {
                kibibytes += size.trim_end_matches("kB").trim().parse::<u64>()?;
            }
        }
        Ok(kibibytes * 1024)
    }

    fn read_family(&self, file: &str) -> Result<Vec<String>> {
        let pid = self.0.id();
        let children = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children"))?;
        let mut texts = vec![fs::read_to_string(format!("/proc/{pid}/{file}"))?];
        // A child may have ended since it was listed.
        let read = |child| fs::read_to_string(format!("/proc/{child}/{file}")).ok();
        texts.extend(children.split_whitespace().filter_map(read));
        Ok(texts)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs a program to its end and gives what it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| describe(command))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{}: {complaint}",
        describe(command)
    );
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// Tries for a minute, while a server starts.
pub fn once_ready<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(_) if start.elapsed().as_secs() < 60 => sleep(Duration::from_millis(100)),
            outcome => return outcome,
        }
    }
}

fn describe(command: &Command) -> String {
    format!("running {}", command.get_program().display())
}
