-- What each user has of their own.

CREATE TABLE subscriptions (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id     INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    feed_id     INTEGER NOT NULL REFERENCES feeds,
    -- The user's own title. Null: the feed's.
    title       TEXT,
    -- The user's own grant, which alone reveals the address; and whether they ever had it.
    direct      INTEGER NOT NULL DEFAULT 0 CHECK (direct IN (0, 1)),
    ever_direct INTEGER NOT NULL DEFAULT 0 CHECK (ever_direct IN (direct, 1)),
    -- Held directly or through a group. Otherwise retired: it keeps its state and stars.
    active      INTEGER NOT NULL DEFAULT 0 CHECK (active IN (direct, 1)),
    -- The user always wants the text of the posts' own pages.
    full_text   INTEGER NOT NULL DEFAULT 0 CHECK (full_text IN (0, 1)),
    -- `counters.last_id` when it was last retired. Rules have seen the posts up to it.
    retired_at  INTEGER NOT NULL DEFAULT 0,
    read        BLOB NOT NULL,
    -- For an archive feed: the subscription whose imported posts it holds, and as which it is shown.
    -- It has no grant or folder of its own. An archive that is part of none stays retired.
    part_of     INTEGER UNIQUE REFERENCES subscriptions ON DELETE CASCADE,
    UNIQUE (user_id, feed_id)
) STRICT;

CREATE TRIGGER archive_follows AFTER UPDATE OF active ON subscriptions
BEGIN
    UPDATE subscriptions SET active = new.active WHERE part_of = new.id;
END;

-- "Does anybody follow this feed, and who?"
CREATE INDEX subscriptions_by_feed ON subscriptions (feed_id, active, user_id);
-- A user's own subscriptions match on the address that a feed has moved to, too.
CREATE INDEX feeds_by_new_address ON feeds (moved_to) WHERE moved_to IS NOT NULL;

-- Where post ids come from: the nth of `seqs` has the id `first_id + n`. A poll makes one row per
-- commit, for everybody. Joining a feed that is already held makes one more, for that subscription
-- alone, so that its backlog lies above every id that the user's apps have seen.
CREATE TABLE arrivals (
    first_id        INTEGER PRIMARY KEY,
    feed_id         INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    -- Null: a poll.
    subscription_id INTEGER REFERENCES subscriptions ON DELETE CASCADE,
    -- Never falls as `first_id` rises.
    arrived         INTEGER NOT NULL,
    seqs            BLOB NOT NULL
) STRICT;

CREATE INDEX arrivals_by_feed ON arrivals (feed_id, subscription_id);
CREATE INDEX arrivals_by_subscription ON arrivals (subscription_id) WHERE subscription_id IS NOT NULL;

-- Trees. A user's root stands for their top level and is never shown; a group's root is its
-- shared folder. A mount is an empty row in a member's tree that gives that folder its place.
CREATE TABLE folders (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    -- A root's is its own id.
    root_id   INTEGER REFERENCES folders ON DELETE CASCADE,
    -- Null: a root.
    parent_id INTEGER REFERENCES folders,
    -- The sibling keys of its ancestors, then its own, each ending in '/'. A root's is empty.
    path      TEXT NOT NULL,
    name      TEXT NOT NULL,
    -- Set on a user's root.
    user_id   INTEGER UNIQUE REFERENCES users ON DELETE CASCADE,
    -- Set on a group's root and on its mounts.
    group_id  INTEGER REFERENCES groups ON DELETE CASCADE,
    UNIQUE (root_id, path),
    UNIQUE (parent_id, name)
) STRICT;

CREATE UNIQUE INDEX mounts ON folders (group_id, root_id) WHERE group_id IS NOT NULL;
CREATE UNIQUE INDEX group_roots ON folders (group_id) WHERE group_id IS NOT NULL AND parent_id IS NULL;

-- A feed in a folder. It is in a user's root only when it is in no other folder of theirs.
CREATE TABLE placements (
    folder_id INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    -- A sibling key, ordered together with those of the folder's subfolders.
    key       TEXT NOT NULL,
    feed_id   INTEGER NOT NULL REFERENCES feeds,
    -- The folder's, so that a popular feed's other placements are never read.
    root_id   INTEGER NOT NULL,
    PRIMARY KEY (folder_id, key),
    UNIQUE (feed_id, root_id, folder_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER folder_changed_tree AFTER UPDATE OF root_id ON folders
WHEN new.root_id <> old.root_id
BEGIN
    UPDATE placements SET root_id = new.root_id WHERE folder_id = new.id;
END;

CREATE TABLE labels (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    name    TEXT NOT NULL,
    UNIQUE (user_id, name)
) STRICT;

-- Stars and labels on posts.
CREATE TABLE saves (
    subscription_id INTEGER NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
    -- 0: a star.
    label_id        INTEGER NOT NULL,
    seq             INTEGER NOT NULL,
    -- The text that was saved: `post_texts.id` and its revision then.
    text_id         INTEGER NOT NULL,
    revision        INTEGER NOT NULL,
    at              INTEGER NOT NULL,
    PRIMARY KEY (subscription_id, label_id, seq)
) STRICT, WITHOUT ROWID;

-- "Has anybody saved this text?"
CREATE INDEX saves_by_text ON saves (text_id, revision);

-- Texts that a publisher replaced after somebody had saved them.
CREATE TABLE saved_texts (
    text_id  INTEGER NOT NULL REFERENCES post_texts ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    title    TEXT NOT NULL,
    body     BLOB NOT NULL,
    PRIMARY KEY (text_id, revision)
) STRICT;

CREATE TRIGGER keep_saved_text BEFORE UPDATE OF revision ON post_texts
WHEN EXISTS (SELECT 1 FROM saves WHERE text_id = old.id AND revision = old.revision)
BEGIN
    INSERT INTO saved_texts VALUES (old.id, old.revision, old.title, old.body);
END;

-- What each change of state really changed, for 30 days.
CREATE TABLE journal (
    user_id         INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    -- `users.version` after the change.
    version         INTEGER NOT NULL,
    subscription_id INTEGER NOT NULL,
    -- The label that the posts gained or lost, 0 being the star. Null: read state changed.
    label_id        INTEGER,
    -- 'set' names posts one by one; 'bulk-set' takes a whole selection.
    change          TEXT NOT NULL CHECK (change IN ('set', 'bulk-set', 'clear')),
    at              INTEGER NOT NULL,
    seqs            BLOB NOT NULL,
    PRIMARY KEY (user_id, version, subscription_id)
) STRICT, WITHOUT ROWID;

-- Each user's last bulk actions.
CREATE TABLE undos (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    at      INTEGER NOT NULL,
    -- Null: it changed nothing.
    kind    TEXT,
    posts   INTEGER NOT NULL,
    -- The name of the token that made it. Null: a browser did.
    token   TEXT,
    -- The id of that token, if a sync app made it.
    app     INTEGER,
    -- JSON: the steps that reverse the action.
    steps   TEXT NOT NULL
) STRICT;

CREATE INDEX undos_by_user ON undos (user_id);

-- The subscriptions that an import has touched, whose feeds' polls may bring the same posts.
CREATE TABLE imports (
    subscription_id INTEGER PRIMARY KEY REFERENCES subscriptions ON DELETE CASCADE,
    feed_id         INTEGER NOT NULL,
    -- When it last did.
    at              INTEGER NOT NULL,
    -- The seqs whose state it has set. Null unless an unfinished import began the subscription.
    met             BLOB,
    -- When the newest post that the other reader had was published. Null: unknown.
    read_before     INTEGER
) STRICT;

CREATE INDEX imports_by_feed ON imports (feed_id);

-- Hashes by which imported posts are recognised, made only for the feeds that imports touch. They
-- outlive their posts.
CREATE TABLE post_keys (
    feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    key     INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    PRIMARY KEY (feed_id, key, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE keyed_feeds (
    feed_id  INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
    -- The posts below this have their keys.
    next_seq INTEGER NOT NULL
) STRICT;
