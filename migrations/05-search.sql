-- Which posts hold which words, for all users. `store::index` says what a rowid is made of. The
-- words arrive folded and separated; `^`, `@` and `#` tag a field, and `+` joins two characters.
CREATE VIRTUAL TABLE search_index USING fts5 (
    words,
    content = '', contentless_delete = 1, detail = none,
    tokenize = "ascii tokenchars '^@#+'"
);

-- One batch makes one segment, and each word is merged few times.
INSERT INTO search_index (search_index, rank) VALUES ('hashsize', 8388608), ('automerge', 8);

-- Posts that are new or edited since they were indexed. Searches read their texts instead.
CREATE TABLE unindexed (
    feed_id INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
    seqs    BLOB NOT NULL
) STRICT;

CREATE TRIGGER post_unindexed AFTER DELETE ON posts
BEGIN
    DELETE FROM search_index
    WHERE rowid = (old.seq >> 10 << 41) | (old.feed_id << 10) | (old.seq & 1023);
END;

CREATE TABLE searches (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id   INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    -- The folder that it is shown in. Null, or one that the user no longer has: the top level.
    parent_id INTEGER,
    -- Orders the user's saved searches.
    position  INTEGER NOT NULL,
    name      TEXT NOT NULL,
    query     TEXT NOT NULL
) STRICT;

CREATE INDEX searches_by_user ON searches (user_id, position);

CREATE TABLE rules (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    query   TEXT NOT NULL,
    action  TEXT NOT NULL CHECK (action IN ('read', 'star', 'label')),
    -- A name, as a label comes into being only when it is first used.
    label   TEXT CHECK ((label IS NOT NULL) = (action = 'label')),
    enabled INTEGER NOT NULL CHECK (enabled IN (0, 1))
) STRICT;

CREATE INDEX rules_by_user ON rules (user_id, enabled);

CREATE TRIGGER label_renamed AFTER UPDATE OF name ON labels
BEGIN
    UPDATE rules SET label = new.name WHERE user_id = new.user_id AND label = old.name;
END;
