-- Hashes of each post's link and title, by which its twins in other feeds are found. They are only
-- hints: a collision, an edit or a pruned post is caught by reading the text.
CREATE TABLE story_keys (
    -- 32 bits of hash, then 16 that are 0 for a link and the day of publication for a title.
    key     INTEGER NOT NULL,
    feed_id INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    PRIMARY KEY (key, feed_id, seq)
) STRICT, WITHOUT ROWID;

-- Polls append here, as each key would dirty a page of its own above. Rows move there in bulk.
CREATE TABLE new_story_keys (
    key     INTEGER NOT NULL,
    feed_id INTEGER NOT NULL,
    seq     INTEGER NOT NULL
) STRICT;

-- What came of fetching a post's page.
CREATE TABLE full_texts (
    text_id INTEGER PRIMARY KEY REFERENCES post_texts ON DELETE CASCADE,
    -- Null: the post has no link.
    url     TEXT,
    fetched INTEGER NOT NULL,
    -- Why the feed's text stands, in plain words. Null: `body` is the full text.
    error   TEXT,
    -- The page's article: sanitised HTML, as one zstd frame.
    body    BLOB,
    CHECK (error IS NOT NULL OR body IS NOT NULL)
) STRICT;

-- "Was this page fetched for another post?"
CREATE INDEX full_texts_by_url ON full_texts (url, fetched) WHERE body IS NOT NULL;

CREATE TRIGGER link_changed AFTER UPDATE OF url ON post_texts WHEN new.url IS NOT old.url
BEGIN
    DELETE FROM full_texts WHERE text_id = new.id;
END;

-- Pages that some process is fetching now.
CREATE TABLE page_leases (
    url   TEXT PRIMARY KEY,
    until INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Posts whose pages a worker is to fetch.
CREATE TABLE full_text_queue (
    feed_id  INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    due      INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (feed_id, seq),
    FOREIGN KEY (feed_id, seq) REFERENCES posts ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- "Does anybody want this feed's pages?"
CREATE INDEX subscriptions_with_full_text ON subscriptions (feed_id) WHERE full_text AND active;

CREATE TRIGGER queue_full_texts AFTER UPDATE OF next_seq ON feeds
WHEN EXISTS (SELECT 1 FROM subscriptions WHERE feed_id = new.id AND full_text AND active)
BEGIN
    INSERT INTO full_text_queue (feed_id, seq)
    SELECT feed_id, seq FROM posts WHERE feed_id = new.id AND seq >= old.next_seq;
END;
