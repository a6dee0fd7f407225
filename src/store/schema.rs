//! Opening the file: its settings and its migrations.

use std::{path::Path, thread, time::Duration};

use anyhow::{Context, ensure};
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior, config::DbConfig};

use super::{backup::Backup, file};
use crate::{error::Error, time::Timestamp};

const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/01-accounts.sql"),
    include_str!("../../migrations/02-feeds.sql"),
    include_str!("../../migrations/03-reading.sql"),
    include_str!("../../migrations/04-groups.sql"),
    include_str!("../../migrations/05-search.sql"),
    include_str!("../../migrations/06-timelines.sql"),
];

/// For the write lock, while another process has it.
pub const TRY_EVERY: Duration = Duration::from_micros(500);

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Roar");

/// Opens the writing connection, on an up-to-date schema.
pub fn open(path: &Path) -> anyhow::Result<Connection> {
    file::create_private(path)?;
    file::refuse_stray_log(path)?;
    let mut conn = connect(path)?;
    // Before anything is written, so that a file which is refused stays as it was.
    let version = applied_migrations(&conn)?;
    // SQLite would go on reading, but would never write again.
    ensure!(
        !conn.is_readonly(MAIN_DB)?,
        "it is read-only, or its disk is"
    );
    file::make_private(path);
    if version == 0 {
        // Both are fixed by the first write. Posts of a kilobyte or two fill smaller pages poorly.
        conn.pragma_update(None, "page_size", 8192)?;
        // Lets pruning give space back.
        conn.pragma_update(None, "auto_vacuum", "INCREMENTAL")?;
    }
    enable_wal(&conn)?;
    conn.execute_batch(
        "PRAGMA synchronous = FULL;
         PRAGMA foreign_keys = ON;
         PRAGMA secure_delete = FAST;
         PRAGMA wal_autocheckpoint = 0;
         PRAGMA journal_size_limit = 33554432;",
    )?;
    if version < MIGRATIONS.len() {
        migrate(&mut conn, path)?;
    }
    Ok(conn)
}

pub fn open_as_it_is(path: &Path) -> anyhow::Result<(Connection, bool)> {
    ensure!(path.try_exists()?, "it does not exist");
    file::refuse_stray_log(path)?;
    let conn = connect(path)?;
    let version = applied_migrations(&conn)?;
    ensure!(version > 0, "it is empty");
    Ok((conn, version == MIGRATIONS.len()))
}

pub fn open_reader(path: &Path) -> rusqlite::Result<Connection> {
    let conn = connect(path)?;
    conn.pragma_update(None, "query_only", true)?;
    Ok(conn)
}

pub fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut conn = Connection::open_with_flags(path, flags)?;
    wait_for_other_processes(&mut conn)?;
    // Otherwise SQLite plans a statement anew whenever a bound limit changes.
    conn.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    conn.set_prepared_statement_cache_capacity(128);
    conn.pragma_update(None, "temp_store", "MEMORY")?;
    Ok(conn)
}

pub fn wait_for_other_processes(conn: &mut Connection) -> rusqlite::Result<()> {
    conn.busy_handler(Some(wait_for_other_process))
}

/// Tries often, for 30 seconds: SQLite's own back-off would miss the gaps between a worker's commits.
fn wait_for_other_process(attempts: i32) -> bool {
    thread::sleep(TRY_EVERY);
    attempts < 60_000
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
    let header = conn.query_one(sql, (), |row| row.try_into());
    let code = header.as_ref().err().and_then(|it| it.sqlite_error_code());
    ensure!(
        !matches!(code, Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly)),
        "its side files cannot be made: its directory or its disk is read-only to this user"
    );
    let (version, application, has_tables): (u32, i32, bool) = header.map_err(Error::from)?;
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
fn migrate(conn: &mut Connection, path: &Path) -> anyhow::Result<()> {
    let transaction = conn.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version = applied_migrations(&transaction)?;
    let backup = (1..MIGRATIONS.len()).contains(&version).then(|| {
        let time = String::from(Timestamp::now()).replace([':', '-'], "");
        let name = file::beside(path, &format!(".schema-{version}-{time}.backup"));
        Backup::write(&connect(path)?, &name)
    });
    let not_backed_up = "it must be migrated, but cannot be backed up first";
    let backup = backup.transpose().context(not_backed_up)?;
    for migration in &MIGRATIONS[version..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    // Kept only now, so that a migration which fails at every restart does not fill the disk.
    if let Some(backup) = backup {
        let kept = backup.keep().context(not_backed_up)?;
        tracing::info!("migrating; the database as it was is in {}", kept.display());
    }
    Ok(transaction.commit()?)
}
