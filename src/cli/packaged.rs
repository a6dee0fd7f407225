//! Makes the Debian package's `roarfeed` work on the service's database, with its settings.

use std::{
    env, fs,
    io::ErrorKind,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::Path,
    process::Command,
};

use anyhow::{Context, Result};

const PROGRAM: &str = "/usr/bin/roarfeed";
const SETTINGS: &str = "/etc/roarfeed/roarfeed.env";
const STATE: &str = "/var/lib/roarfeed";

/// For a command that names no database. If this is the packaged program, it starts over with the
/// service's variables beneath its own, and so does not return.
///
/// A command that `fetches` also becomes the service's user. The others stay root, so as to reach
/// the admin's files; SQLite gives its side files the database's owner.
pub fn join_service(fetches: bool) -> Result<()> {
    if !env::current_exe().is_ok_and(|program| program == Path::new(PROGRAM)) {
        return Ok(());
    }
    let settings = match fs::read_to_string(SETTINGS) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        read => read.with_context(|| {
            format!(
                "use sudo to work on the service's database, or --database to name another: \
                 cannot read {SETTINGS}"
            )
        })?,
    };
    let mut command = Command::new(PROGRAM);
    command
        .args(env::args_os().skip(1))
        .env("ROARFEED_DATABASE", format!("{STATE}/roarfeed.db"))
        .envs(variables(&settings))
        .envs(env::vars_os());
    if fetches {
        let owner = fs::metadata(STATE).with_context(|| format!("cannot find {STATE}"))?;
        command.uid(owner.uid()).gid(owner.gid());
    }
    Err(command.exec()).context("cannot start as the service's user")
}

/// systemd's `EnvironmentFile`, without escapes. Unlike a shell or dotenv, it expands no `$`.
fn variables(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = file.lines().map(str::trim);
    let lines = lines.filter(|line| !line.starts_with(['#', ';']));
    lines.filter_map(|line| {
        let (name, value) = line.split_once('=')?;
        let value = value.trim();
        let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        Some((name.trim(), inside('"').or(inside('\'')).unwrap_or(value)))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn settings_are_read_as_systemd_reads_them() {
        let file = "#A=1\r\n\r\n B = x, y \r\n;C=2\nD=\"a b\"\nE='p$w=#'\nF=";
        let read = [("B", "x, y"), ("D", "a b"), ("E", "p$w=#"), ("F", "")];
        assert_eq!(Vec::from_iter(super::variables(file)), read);
    }
}
