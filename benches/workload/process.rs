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
        let stats = self.read_family("stat")?;
        stats.iter().map(|stat| cpu_time_in(stat)).sum()
    }

    /// Resident bytes, with its children's, that no file backs. A shared page counts once.
    pub fn memory(&self) -> Result<u64> {
        self.bytes_in("smaps_rollup", ["Pss_Anon", "Pss_Shmem"])
    }

    /// The same for a process that shares nothing, from counters that cost it nothing to read.
    pub fn unshared_memory(&self) -> Result<u64> {
        self.bytes_in("status", ["RssAnon", "RssShmem"])
    }

    fn bytes_in(&self, file: &str, fields: [&str; 2]) -> Result<u64> {
        let mut kibibytes = 0;
        for line in self.read_family(file)?.concat().lines() {
            if let Some((field, size)) = line.split_once(':')
                && fields.contains(&field)
            {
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

pub fn own_cpu_time() -> Result<Duration> {
    cpu_time_in(&fs::read_to_string("/proc/self/stat")?)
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

fn cpu_time_in(stat: &str) -> Result<Duration> {
    let (_, fields) = stat.rsplit_once(") ").context("a process has no name")?;
    // utime, stime, cutime and cstime.
    let times = fields.split(' ').skip(11).take(4);
    times.map(|ticks| Ok(TICK * ticks.parse::<u32>()?)).sum()
}

fn describe(command: &Command) -> String {
    format!("running {}", command.get_program().display())
}
