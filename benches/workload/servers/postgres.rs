//! A scratch PostgreSQL cluster with default settings, reached through a Unix socket.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::process::{Process, once_ready, run};

pub struct Postgres {
    pub process: Process,
    programs: PathBuf,
    directory: TempDir,
}

impl Postgres {
    pub fn start() -> Result<Self> {
        let programs = PathBuf::from(run(Command::new("pg_config").arg("--bindir"))?);
        let directory = TempDir::new()?;
        let path = directory.path();
        // PostgreSQL refuses to run as root.
        if fs::metadata(path)?.uid() == 0 {
            let id = |kind| run(Command::new("id").args([kind, "postgres"]));
            chown(path, Some(id("-u")?.parse()?), Some(id("-g")?.parse()?))?;
        }

        let settings = ["--username=postgres", "--auth=trust", "--encoding=UTF8"];
        run(command(&programs, "initdb", path)?.args(settings))?;
        let process = Process::start(
            command(&programs, "postgres", path)?
                .args(["-h", "", "-k"])
                .arg(path)
                .stderr(File::create(path.join("log"))?),
        )?;
        let postgres = Self {
            process,
            programs,
            directory,
        };
        once_ready(|| postgres.query("SELECT 1"))?;
        Ok(postgres)
    }

    pub fn url(&self) -> String {
        let socket = self.directory.path().display();
        format!("host={socket} user=postgres dbname=postgres sslmode=disable")
    }

    /// A line for each row, with `|` between columns.
    pub fn query(&self, sql: &str) -> Result<String> {
        run(self.command("psql")?.args(["-XAtc", sql, &self.url()]))
    }

    fn command(&self, program: &str) -> Result<Command> {
        command(&self.programs, program, self.directory.path())
    }
}

impl Drop for Postgres {
    /// Killing the first process would leave the others running.
    fn drop(&mut self) {
        if let Ok(mut control) = self.command("pg_ctl") {
            let _ = run(control.args(["stop", "--mode=immediate"]));
        }
    }
}

/// Runs as the directory's owner.
fn command(programs: &Path, program: &str, directory: &Path) -> Result<Command> {
    let owner = fs::metadata(directory)?;
    let mut command = Command::new(programs.join(program));
    command
        .env_clear()
        .env("PGDATA", directory.join("data"))
        .current_dir(directory)
        .uid(owner.uid())
        .gid(owner.gid());
    Ok(command)
}
