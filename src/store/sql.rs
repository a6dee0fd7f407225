//! What every query uses: cached statements, and bitmaps as blobs.

use roaring::RoaringBitmap;
use rusqlite::{
    Connection, OptionalExtension, Params, Result, Row,
    types::{FromSql, FromSqlError, FromSqlResult, ValueRef},
};

pub trait Sql {
    /// Returns how many rows changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize>;

    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>>;

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>>;

    /// The first column of a query that always gives a row.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        let value = self.first(sql, params, |row| row.get(0))?;
        value.ok_or(rusqlite::Error::QueryReturnedNoRows)
    }
}

impl Sql for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.prepare_cached(sql)?.execute(params)
    }

    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.prepare_cached(sql)?.query_row(params, map).optional()
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.prepare_cached(sql)?.query_map(params, map)?.collect()
    }
}

/// `None` if the statement broke a `UNIQUE` constraint.
pub fn unless_duplicate<T>(result: Result<T>) -> Result<Option<T>> {
    let code = |error: &rusqlite::Error| error.sqlite_error().map(|error| error.extended_code);
    match result {
        Err(error) if code(&error) == Some(rusqlite::ffi::SQLITE_CONSTRAINT_UNIQUE) => Ok(None),
        result => result.map(Some),
    }
}

/// Reads a bitmap column.
pub fn bitmap(row: &Row, column: usize) -> Result<RoaringBitmap> {
    row.get::<_, Bitmap>(column).map(|bitmap| bitmap.0)
}

/// A bitmap as it is stored: run-optimised, in the portable format.
pub fn blob(seqs: &RoaringBitmap) -> Vec<u8> {
    let mut bytes = Vec::new();
    if !seqs.is_empty() {
        let mut seqs = seqs.clone();
        seqs.optimize();
        seqs.serialize_into(&mut bytes)
            .expect("writing to memory cannot fail");
    }
    bytes
}

struct Bitmap(RoaringBitmap);

impl FromSql for Bitmap {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        match value.as_blob()? {
            [] => Ok(RoaringBitmap::new()),
            bytes => RoaringBitmap::deserialize_from(bytes).map_err(FromSqlError::other),
        }
        .map(Self)
    }
}

/// Stores an enum's variants as these words.
macro_rules! stored_as_text {
    ($name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                Ok(match self { $(Self::$variant => $text.into()),* })
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                match value.as_str()? {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(rusqlite::types::FromSqlError::InvalidType),
                }
            }
        }
    };
}

pub(super) use stored_as_text;
