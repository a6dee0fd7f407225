-- What all users share. Columns called `seqs`, `live`, `listed` or `read` hold roaring bitmaps of
-- seqs in the portable format; an empty blob is an empty bitmap.

CREATE TABLE counters (
    one           INTEGER PRIMARY KEY CHECK (one = 1),
    -- The highest post id given out, and when. Neither ever falls.
    last_id       INTEGER NOT NULL,
    last_arrived  INTEGER NOT NULL,
    -- The highest `feeds.version`.
    feeds_version INTEGER NOT NULL
) STRICT;

INSERT INTO counters VALUES (1, 0, 0, 0);

CREATE TABLE feeds (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The identity: the exact address that was subscribed to. Null for an archive feed.
    url           TEXT UNIQUE,
    -- Whose imported posts an archive feed holds.
    owner_id      INTEGER REFERENCES users ON DELETE CASCADE,
    -- Where a permanent redirect leads. Null: the feed is fetched from `url`.
    moved_to      TEXT,
    -- Null until a document names it.
    title         TEXT,
    site_url      TEXT,

    next_seq      INTEGER NOT NULL DEFAULT 0,
    -- The posts that exist, and those of them that the last document listed.
    live          BLOB NOT NULL DEFAULT x'',
    listed        BLOB NOT NULL DEFAULT x'',
    -- The id of the last post to arrive.
    last_id       INTEGER NOT NULL DEFAULT 0,
    -- Bounds on the posts' published times, so that a page opens only feeds that can reach it.
    oldest        INTEGER,
    newest        INTEGER,
    -- Rises whenever a post is added, edited or pruned.
    revision      INTEGER NOT NULL DEFAULT 0,
    -- Kept by the trigger below.
    version       INTEGER NOT NULL DEFAULT 0,

    -- Null: not tried yet; never answered.
    last_poll     INTEGER,
    last_success  INTEGER,
    next_poll     INTEGER NOT NULL DEFAULT 0,
    -- The last poll's fault in plain words. Null: none.
    error         TEXT,
    -- The publisher answered 410.
    gone          INTEGER NOT NULL DEFAULT 0 CHECK (gone IN (0, 1)),
    -- Failed polls in a row.
    failures      INTEGER NOT NULL DEFAULT 0,
    -- When the last "refresh now" took or takes effect, and whether its poll is still to start.
    refreshed     INTEGER NOT NULL DEFAULT 0,
    urgent        INTEGER NOT NULL DEFAULT 0 CHECK (urgent IN (0, 1)),

    -- Of the last document that was stored whole.
    etag          TEXT,
    last_modified TEXT,
    body_hash     INTEGER,
    -- When it was asked for, in milliseconds, so that a slower poll cannot put an older one back.
    requested_ms  INTEGER NOT NULL DEFAULT 0,
    -- In seconds.
    ttl           INTEGER,
    icon_url      TEXT,

    CHECK ((url IS NULL) <> (owner_id IS NULL))
) STRICT;

-- "Which feeds changed since version n?", asked by caches and event streams.
CREATE INDEX feeds_by_version ON feeds (version);

-- "Which feeds are due?"
CREATE INDEX feeds_by_next_poll ON feeds (next_poll) WHERE url IS NOT NULL AND NOT gone;

CREATE TRIGGER feed_changed AFTER UPDATE ON feeds
WHEN (new.revision, new.title, new.site_url, new.moved_to, new.error, new.last_poll IS NULL)
    IS NOT (old.revision, old.title, old.site_url, old.moved_to, old.error, old.last_poll IS NULL)
BEGIN
    UPDATE counters SET feeds_version = feeds_version + 1;
    UPDATE feeds SET version = (SELECT feeds_version FROM counters) WHERE id = new.id;
END;

-- Polls under way. A worker renews its leases for as long as it lives.
CREATE TABLE leases (
    feed_id INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
    -- A random number.
    worker  INTEGER NOT NULL,
    host    TEXT NOT NULL,
    until   INTEGER NOT NULL
) STRICT;

CREATE INDEX leases_by_host ON leases (host, until);

-- Hosts that answered 429 or 503.
CREATE TABLE paused_hosts (
    host  TEXT PRIMARY KEY,
    until INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE icons (
    feed_id    INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
    -- When to look again.
    expires    INTEGER NOT NULL,
    -- Both null: the site has none.
    media_type TEXT,
    bytes      BLOB,
    CHECK ((media_type IS NULL) = (bytes IS NULL))
) STRICT;

-- The narrow rows that timelines scan.
CREATE TABLE posts (
    feed_id   INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    seq       INTEGER NOT NULL,
    -- The id that the post's first arrival gave it, which keys its text.
    id        INTEGER NOT NULL,
    -- The feed's claim when first seen, never later than its arrival.
    published INTEGER NOT NULL,
    PRIMARY KEY (feed_id, seq)
) STRICT, WITHOUT ROWID;

-- One feed's posts in date order.
CREATE INDEX posts_by_date ON posts (feed_id, published, id);

CREATE TABLE post_texts (
    id         INTEGER PRIMARY KEY,
    -- How often the publisher has edited the post.
    revision   INTEGER NOT NULL DEFAULT 0,
    title      TEXT NOT NULL,
    url        TEXT,
    author     TEXT,
    -- Null: the body is short, and the excerpt is made from it.
    excerpt    TEXT,
    thumbnail  TEXT,
    -- A JSON array. Null: none.
    enclosures TEXT,
    -- Sanitised HTML, as one zstd frame. Last, so that lists do not read it.
    body       BLOB NOT NULL
) STRICT;

CREATE TRIGGER post_deleted AFTER DELETE ON posts
BEGIN
    DELETE FROM post_texts WHERE id = old.id;
END;

-- What the worker recognises a post by. It outlives the post, which therefore cannot return as new.
CREATE TABLE post_identities (
    feed_id  INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    seq      INTEGER NOT NULL,
    identity BLOB NOT NULL,
    PRIMARY KEY (feed_id, seq)
) STRICT, WITHOUT ROWID;
