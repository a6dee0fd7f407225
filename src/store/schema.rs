//! Opening the file: its settings and its migrations.

use std::{fs, path::Path, thread, time::Duration};

use anyhow::ensure;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior, config::DbConfig};

const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/01-accounts.sql"),
    include_str!("../../migrations/02-feeds.sql"),
    include_str!("../../migrations/03-reading.sql"),
    include_str!("../../migrations/04-groups.sql"),
    include_str!("../../migrations/05-search.sql"),
    include_str!("../../migrations/06-timelines.sql"),
];

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Roar");

/// Opens the writing connection, on an up-to-date schema.
pub fn open(path: &Path) -> anyhow::Result<Connection> {
    create_private(path)?;
    let mut conn = connect(path)?;
    // Before anything is written, so that a file which is refused stays as it was.
    let version = applied_migrations(&conn)?;
    enable_wal(&conn)?;
    conn.execute_batch(
        "PRAGMA synchronous = FULL;
         PRAGMA foreign_keys = ON;
         PRAGMA journal_size_limit = 8388608;",
    )?;
    if version < MIGRATIONS.len() {
        migrate(&mut conn)?;
    }
    Ok(conn)
}

pub fn open_reader(path: &Path) -> rusqlite::Result<Connection> {
    let conn = connect(path)?;
    conn.pragma_update(None, "query_only", true)?;
    Ok(conn)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut conn = Connection::open_with_flags(path, flags)?;
    conn.busy_handler(Some(wait_for_other_process))?;
    // Otherwise SQLite plans a statement anew whenever a bound limit changes.
    conn.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    conn.set_prepared_statement_cache_capacity(128);
    conn.pragma_update(None, "temp_store", "MEMORY")?;
    Ok(conn)
}

/// Tries often, for 30 seconds: SQLite's own back-off would miss the gaps between a worker's commits.
fn wait_for_other_process(attempts: i32) -> bool {
    thread::sleep(Duration::from_micros(500));
    attempts < 60_000
}

/// The file holds private addresses and reading habits. SQLite gives its side files the same mode.
fn create_private(path: &Path) -> std::io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    if let Some(directory) = path.parent() {
        fs::create_dir_all(directory)?;
    }
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).map(drop)
}

/// SQLite does not call the busy handler here when two processes switch a new file at once.
fn enable_wal(conn: &Connection) -> rusqlite::Result<()> {
    let mut attempts = 0;
    loop {
        match conn.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && wait_for_other_process(attempts) =>
            {
                attempts += 1;
            }
            result => return result,
        }
    }
}

fn applied_migrations(conn: &Connection) -> anyhow::Result<usize> {
    let sql = "SELECT user_version, application_id, EXISTS (SELECT 1 FROM sqlite_schema)
               FROM pragma_user_version, pragma_application_id";
    let (version, application, has_tables): (u32, i32, bool) =
        conn.query_one(sql, (), |row| row.try_into())?;
    ensure!(
        application == APPLICATION_ID || (version == 0 && !has_tables),
        "it belongs to another program, and was left untouched"
    );
    let known = MIGRATIONS.len();
    ensure!(
        version as usize <= known,
        "it was written by a newer Roarfeed (schema version {version}; this one knows up to \
         {known}) and was left untouched. Upgrade Roarfeed to open it"
    );
    Ok(version as usize)
}

/// Reads the version under the write lock, as a server and a worker may be starting together.
fn migrate(conn: &mut Connection) -> anyhow::Result<()> {
    let transaction = conn.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for migration in &MIGRATIONS[applied_migrations(&transaction)?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
}
