-- Every time in this database is in Unix seconds.

CREATE TABLE users (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL UNIQUE COLLATE NOCASE,
    -- Argon2id, as a PHC string. Null: only tokens work.
    password_hash TEXT,
    admin         INTEGER NOT NULL CHECK (admin IN (0, 1)),
    created       INTEGER NOT NULL,
    -- Rises with every change to what this user has. It numbers the journal's entries.
    version       INTEGER NOT NULL DEFAULT 0,
    -- The version of the last change that the journal does not describe, such as a folder's move.
    tree_version  INTEGER NOT NULL DEFAULT 0
) STRICT;

-- API tokens and browser sessions. The secret itself is never stored.
CREATE TABLE credentials (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id    INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    kind       TEXT NOT NULL CHECK (kind IN ('token', 'session')),
    -- A token's name, or a session's User-Agent.
    name       TEXT NOT NULL,
    -- SHA-256 of the secret.
    hash       BLOB NOT NULL UNIQUE,
    -- SHA-256 of a token's Fever key, which can be computed only while the secret is at hand.
    fever_hash BLOB UNIQUE,
    created    INTEGER NOT NULL,
    -- To the hour. Null: never.
    last_used  INTEGER
) STRICT;

CREATE INDEX credentials_by_user ON credentials (user_id);
