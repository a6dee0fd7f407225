-- People who share a folder. The folder is the root of a tree in `folders`.

CREATE TABLE groups (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL,
    visibility TEXT NOT NULL CHECK (visibility IN ('private', 'listed')),
    -- Rises with every change to the group, its members or its folder.
    version    INTEGER NOT NULL DEFAULT 1,
    -- Set only within a transaction: its folder was edited, and the members have yet to follow.
    edited     INTEGER NOT NULL DEFAULT 0 CHECK (edited IN (0, 1))
) STRICT;

CREATE INDEX edited_groups ON groups (edited) WHERE edited = 1;

CREATE TABLE members (
    -- Rises, so that it orders members by seniority.
    id         INTEGER PRIMARY KEY,
    group_id   INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE,
    user_id    INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    role       TEXT NOT NULL CHECK (role IN ('owner', 'editor', 'reader')),
    status     TEXT NOT NULL CHECK (status IN ('invited', 'active')),
    -- Recommendations above this id are unread.
    read_up_to INTEGER NOT NULL DEFAULT 0,
    UNIQUE (group_id, user_id),
    CHECK (role <> 'owner' OR status = 'active')
) STRICT;

CREATE INDEX members_by_user ON members (user_id);
CREATE UNIQUE INDEX one_owner ON members (group_id) WHERE role = 'owner';

-- The feeds in a group's folder, each once. Every active member is subscribed to them.
CREATE TABLE grants (
    group_id INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE,
    feed_id  INTEGER NOT NULL REFERENCES feeds,
    PRIMARY KEY (group_id, feed_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE recommendations (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    group_id INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE,
    user_id  INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    feed_id  INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    -- Plain text.
    note     TEXT NOT NULL,
    at       INTEGER NOT NULL,
    UNIQUE (feed_id, seq, group_id, user_id),
    FOREIGN KEY (feed_id, seq) REFERENCES posts ON DELETE CASCADE
) STRICT;

CREATE INDEX recommendations_by_group ON recommendations (group_id);
