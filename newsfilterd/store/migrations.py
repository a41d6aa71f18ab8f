"""The database's formats. Append a migration for each new one, and never edit a released one."""

import os

from msgspec import msgpack
from sqlite_utils import Database, Migrations

FORMAT = 1
"""How many migrations there are. A database holds its own number in `user_version`."""

migrations = Migrations("newsfilterd")


@migrations()
def format_1(db: Database) -> None:
    db.executescript("""
        CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB NOT NULL);

        -- Each source, sink, triage, feedback channel and profile that was ever configured.
        CREATE TABLE channels (
            id INTEGER PRIMARY KEY,
            role TEXT NOT NULL,
            key TEXT NOT NULL,
            name TEXT NOT NULL,
            active INTEGER NOT NULL DEFAULT 1,
            started INTEGER NOT NULL DEFAULT 0,  -- its first poll is over
            restored REAL,                       -- when; until its next poll is over
            last_attempt REAL,
            last_success REAL,
            not_before REAL,
            failures INTEGER NOT NULL DEFAULT 0,
            failing_since REAL,
            error TEXT,
            reported INTEGER NOT NULL DEFAULT 0,
            UNIQUE (role, key)
        );
        CREATE TABLE cursors (channel INTEGER PRIMARY KEY REFERENCES channels, value BLOB NOT NULL);
        CREATE TABLE memory (
            channel INTEGER NOT NULL REFERENCES channels,
            key TEXT NOT NULL,
            value BLOB NOT NULL,
            PRIMARY KEY (channel, key)
        );

        -- Kept for ever. `seq` is the place in the stream, `id` what the user sees.
        CREATE TABLE items (
            seq INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            source INTEGER REFERENCES channels,  -- NULL for the user's own examples
            private INTEGER NOT NULL,
            story INTEGER,                       -- the first item of the same story, if another
            title TEXT NOT NULL,
            url TEXT,
            publisher TEXT NOT NULL,
            published REAL,
            seen REAL NOT NULL
        );
        CREATE INDEX items_by_seen ON items (seen);
        CREATE INDEX items_by_story ON items (story) WHERE story IS NOT NULL;
        CREATE TABLE seen_keys (hash INTEGER PRIMARY KEY);

        -- Kept for a while; `contents` for ever if the item was judged.
        CREATE TABLE contents (
            item INTEGER PRIMARY KEY REFERENCES items, details BLOB NOT NULL, text TEXT NOT NULL
        );
        CREATE TABLE originals (
            item INTEGER PRIMARY KEY REFERENCES items, raw BLOB NOT NULL, html TEXT NOT NULL
        );
        CREATE TABLE terms (item INTEGER PRIMARY KEY REFERENCES items, packed BLOB NOT NULL);
        CREATE TABLE story_keys (
            hash INTEGER NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (hash, item)
        ) WITHOUT ROWID;
        CREATE VIRTUAL TABLE search USING fts5 (
            title, text, content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2'
        );

        -- What awaits a decision, and the mail that is set aside if all decisions go against it.
        CREATE TABLE arrivals (
            item INTEGER NOT NULL, profile TEXT NOT NULL, backlog INTEGER NOT NULL,
            PRIMARY KEY (item, profile)
        ) WITHOUT ROWID;
        CREATE TABLE triage (
            item INTEGER NOT NULL, channel INTEGER NOT NULL, location TEXT NOT NULL,
            PRIMARY KEY (item, channel)
        ) WITHOUT ROWID;

        CREATE TABLE decisions (
            item INTEGER NOT NULL,
            profile TEXT NOT NULL,
            reason TEXT NOT NULL,
            score REAL NOT NULL,
            accepted_at REAL,
            topic TEXT,
            note TEXT NOT NULL,
            waiting INTEGER NOT NULL,    -- wanted, and waiting for room under per_day
            requested INTEGER NOT NULL,  -- accepted only because the user asked for it
            PRIMARY KEY (item, profile)
        ) WITHOUT ROWID;
        CREATE INDEX decisions_accepted ON decisions (profile, accepted_at)
            WHERE accepted_at IS NOT NULL;
        CREATE INDEX decisions_waiting ON decisions (profile) WHERE waiting;

        -- A log, never edited but for a profile's new name.
        CREATE TABLE judgements (
            id INTEGER PRIMARY KEY,
            item INTEGER NOT NULL REFERENCES items,
            profile TEXT NOT NULL,
            kind TEXT NOT NULL CHECK (kind IN ('more', 'less', 'undo', 'topic')),
            topic TEXT,
            time REAL NOT NULL,
            position INTEGER NOT NULL
        );
        CREATE INDEX judgements_by_item ON judgements (item, profile);
        CREATE INDEX judgements_by_profile ON judgements (profile);
        CREATE VIEW votes AS
            SELECT * FROM judgements j WHERE kind IN ('more', 'less') AND NOT EXISTS (
                SELECT 1 FROM judgements later INDEXED BY judgements_by_item
                WHERE later.item = j.item AND later.profile = j.profile AND later.id > j.id
                    AND later.kind != 'topic');
        CREATE VIEW corrections AS
            SELECT * FROM judgements j WHERE kind = 'topic' AND NOT EXISTS (
                SELECT 1 FROM judgements later INDEXED BY judgements_by_item
                WHERE later.item = j.item AND later.profile = j.profile AND later.id > j.id
                    AND later.kind IN ('topic', 'undo'));

        CREATE TABLE outbox (
            id INTEGER PRIMARY KEY,
            token TEXT NOT NULL UNIQUE,
            channel INTEGER NOT NULL REFERENCES channels,
            item INTEGER REFERENCES items,  -- NULL for a notice
            profile TEXT NOT NULL,
            payload TEXT NOT NULL,          -- a notice's text, or where triaged mail lies
            queued REAL NOT NULL,
            state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'sent', 'refused')),
            attempts INTEGER NOT NULL DEFAULT 0,
            not_before REAL,
            problem TEXT
        );
        CREATE INDEX outbox_waiting ON outbox (channel) WHERE state = 'waiting';

        -- Models and stream statistics: all of it can be rebuilt.
        CREATE TABLE cache (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, value BLOB NOT NULL);
    """)
    db.table("meta").insert({"key": "secret", "value": msgpack.encode(os.urandom(32))})
