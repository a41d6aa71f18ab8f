PRAGMA user_version = 1;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO _sqlite_migrations VALUES (1, 'newsfilterd', 'format_1', '2027-01-04 06:05:39.469085+00:00');
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB NOT NULL);
INSERT INTO meta VALUES ('secret', X'C420772F234D0E5AEB25F4C304CC98496DEEC635CFB2525C3EEED0B7DCF6752C4307');
INSERT INTO meta VALUES ('analysis', X'01');
INSERT INTO meta VALUES ('last_pruned', X'CE6AB13B80');
INSERT INTO meta VALUES ('explored news', X'03');
INSERT INTO meta VALUES ('last_cycle', X'CE6AB13BBC');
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
INSERT INTO channels VALUES (1, 'source', 'fguqy4dhb2nszzlowfevreomse', 'feed.xml', 1, 1, NULL, 1790000060.0, 1790000060.0, NULL, 0, NULL, NULL, 0);
INSERT INTO channels VALUES (2, 'sink', 'olswsnyhu275bpgrfgpprqjt2u', 'news', 1, 0, NULL, 1790000060.0, 1790000060.0, NULL, 0, NULL, NULL, 0);
INSERT INTO channels VALUES (3, 'sink', '2kqlmwj5g3er7ii753xcibtkry', 'hook', 1, 0, NULL, 1790000060.0, 1790000000.0, NULL, 1, 1790000060.0, '127.0.0.1:36795 answered 503 Service Unavailable; it will be tried again', 0);
INSERT INTO channels VALUES (4, 'feedback', 'olswsnyhu275bpgrfgpprqjt2u', 'from sink news', 1, 0, NULL, 1790000060.0, 1790000060.0, NULL, 0, NULL, NULL, 0);
INSERT INTO channels VALUES (5, 'profile', 'news', 'news', 1, 0, NULL, 1790000060.0, 1790000060.0, NULL, 0, NULL, NULL, 0);
CREATE TABLE cursors (channel INTEGER PRIMARY KEY REFERENCES channels, value BLOB NOT NULL);
INSERT INTO cursors VALUES (1, X'83A766657463686564CE6AB13BBCA6646967657374D9203063383236343434376163643536616363656439393733383661306332313837A46D656D6F83B066393664333436313564383639393966B065316537356637393133643361376165B039333561636631313462303939316332B036663061613361356362373566323030B030326339333037373165353063346132B066656666333735623138353636613761');
INSERT INTO cursors VALUES (4, X'81A77368656C76657383A44C65737392D95F323239343237333A313739393034323733393534353030303130383A3137393930343237333935343530303031303820323239343237343A313739393034323733393534353030303130383A31373939303432373339353435303030313038A0A44D6F726592A0B145394C58676B4C4D6A36644B34654D572DA46E65777392A0B17A78626674744B4B4A4976367A3072382D');
CREATE TABLE memory (
            channel INTEGER NOT NULL REFERENCES channels,
            key TEXT NOT NULL,
            value BLOB NOT NULL,
            PRIMARY KEY (channel, key)
        );
INSERT INTO memory VALUES (3, 'posted', X'92BA7A34333662707237757461673579656F776572736E7373733563BA6C6A733274747672766374376C6B6474336E6C77667433647234');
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
INSERT INTO items VALUES (1, 'nqtjnff23hza', 1, 0, NULL, 'feed-0-news', 'https://example.org/feed/0', 'feed', 1790000000.0, 1790000000.0);
INSERT INTO items VALUES (2, 'nsiznoely5r6', 1, 0, NULL, 'feed-1-news', 'https://example.org/feed/1', 'feed', 1790000000.0, 1790000000.0);
INSERT INTO items VALUES (3, 'bbndgyohrms4', 1, 0, NULL, 'feed-2-news', 'https://example.org/feed/2', 'feed', 1790000000.0, 1790000060.0);
CREATE INDEX items_by_seen ON items (seen);
CREATE INDEX items_by_story ON items (story) WHERE story IS NOT NULL;
CREATE TABLE seen_keys (hash INTEGER PRIMARY KEY);
INSERT INTO seen_keys VALUES (-8092424571032115401);
INSERT INTO seen_keys VALUES (-1947215397854869955);
INSERT INTO seen_keys VALUES (-1681517105748347300);
INSERT INTO seen_keys VALUES (230866855822602024);
INSERT INTO seen_keys VALUES (5578505853408682843);
INSERT INTO seen_keys VALUES (7680565083841612402);
INSERT INTO seen_keys VALUES (7694264930217366316);
INSERT INTO seen_keys VALUES (7893540144002677147);
INSERT INTO seen_keys VALUES (8347871759413931841);
CREATE TABLE contents (
            item INTEGER PRIMARY KEY REFERENCES items, details BLOB NOT NULL, text TEXT NOT NULL
        );
INSERT INTO contents VALUES (1, X'DE0002A97075626C6973686564CB41DAAC4EE0000000A47365656ECB41DAAC4EE0000000', 'Story of feedword0 and others');
INSERT INTO contents VALUES (2, X'DE0002A97075626C6973686564CB41DAAC4EE0000000A47365656ECB41DAAC4EE0000000', 'Story of feedword1 and others');
INSERT INTO contents VALUES (3, X'DE0002A97075626C6973686564CB41DAAC4EE0000000A47365656ECB41DAAC4EEF000000', 'Story of feedword2 and others');
CREATE TABLE originals (
            item INTEGER PRIMARY KEY REFERENCES items, raw BLOB NOT NULL, html TEXT NOT NULL
        );
CREATE TABLE terms (item INTEGER PRIMARY KEY REFERENCES items, packed BLOB NOT NULL);
INSERT INTO terms VALUES (1, X'05000200AB4400005C1401005099030020350800EA950A007716060036710F0003000100030001000100');
INSERT INTO terms VALUES (2, X'05000200AB4400005C14010050990300203508007CA50D007716060036710F0003000100030001000100');
INSERT INTO terms VALUES (3, X'05000200AB4400005C14010050990300C6F40400203508007716060036710F0003000100030001000100');
CREATE TABLE story_keys (
            hash INTEGER NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (hash, item)
        ) WITHOUT ROWID;
INSERT INTO story_keys VALUES (-8985879837507868886, 2);
INSERT INTO story_keys VALUES (-8383633607443103518, 1);
INSERT INTO story_keys VALUES (-5087766252037158163, 1);
INSERT INTO story_keys VALUES (-3011284901710513372, 2);
INSERT INTO story_keys VALUES (-706313754899547906, 2);
INSERT INTO story_keys VALUES (108458533002085198, 3);
INSERT INTO story_keys VALUES (720974309820871124, 3);
INSERT INTO story_keys VALUES (2077346661892535143, 3);
INSERT INTO story_keys VALUES (8005518616088482601, 1);
CREATE VIRTUAL TABLE search USING fts5 (
            title, text, content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2'
        );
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
INSERT INTO decisions VALUES (1, 'news', 'rule', 0.0, 1790000000.0, NULL, 'Your rule says always “story”', 0, 0);
INSERT INTO decisions VALUES (2, 'news', 'rule', 0.0, 1790000000.0, NULL, 'Your rule says always “story”', 0, 0);
INSERT INTO decisions VALUES (3, 'news', 'rule', 1.80596172809600830078e-01, 1790000060.0, NULL, 'Your rule says always “story”', 0, 0);
CREATE INDEX decisions_accepted ON decisions (profile, accepted_at)
            WHERE accepted_at IS NOT NULL;
CREATE INDEX decisions_waiting ON decisions (profile) WHERE waiting;
CREATE TABLE judgements (
            id INTEGER PRIMARY KEY,
            item INTEGER NOT NULL REFERENCES items,
            profile TEXT NOT NULL,
            kind TEXT NOT NULL CHECK (kind IN ('more', 'less', 'undo', 'topic')),
            topic TEXT,
            time REAL NOT NULL,
            position INTEGER NOT NULL
        );
INSERT INTO judgements VALUES (1, 1, 'news', 'more', NULL, 1790000060.0, 2);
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
INSERT INTO outbox VALUES (1, 'vtmsoonskon4sficvkcl5mggwu', 2, 1, 'news', '', 1790000000.0, 'sent', 1, NULL, NULL);
INSERT INTO outbox VALUES (2, 'z436bpr7utag5yeowersnsss5c', 3, 1, 'news', '', 1790000000.0, 'sent', 1, NULL, NULL);
INSERT INTO outbox VALUES (3, 'bkouijprxvd3ylrclogi5bbuwk', 2, 2, 'news', '', 1790000000.0, 'sent', 1, NULL, NULL);
INSERT INTO outbox VALUES (4, 'ljs2ttvrvct7lkdt3nlwft3dr4', 3, 2, 'news', '', 1790000000.0, 'sent', 1, NULL, NULL);
INSERT INTO outbox VALUES (5, 'eba6fmybaur46lnr6l54tbb373', 2, 3, 'news', '', 1790000060.0, 'sent', 1, NULL, NULL);
INSERT INTO outbox VALUES (6, 'rv4ylj5cejaaub32xphs363njv', 3, 3, 'news', '', 1790000060.0, 'waiting', 1, 1790000060.0, '127.0.0.1:36795 answered 503 Service Unavailable; it will be tried again');
CREATE INDEX outbox_waiting ON outbox (channel) WHERE state = 'waiting';
CREATE TABLE cache (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, value BLOB NOT NULL);
INSERT INTO cache VALUES ('background', '3', X'89A776657273696F6E03A473697A6503A57465726D73C7190193A33C75349104C410AB4400005C1401005099030020350800AB6672657175656E63696573C7110193A33C75329104C4080300030003000300AC6C6174656E745F7465726D73C7190193A33C75349104C410AB4400005C1401005099030020350800A86C6F6164696E6773C70A0193A37C6931920400C400A67363616C6573C7190193A33C66349104C41000000000000000000000000000000000A663656E747265C7090193A33C66349100C400AD7061636B65645F73616D706C659393C42A05000200AB4400005C14010050990300C6F40400203508007716060036710F0003000100030001000100AC62626E6467796F68726D73340393C42A05000200AB4400005C1401005099030020350800EA950A007716060036710F0003000100030001000100AC6E71746A6E66663233687A610193C42A05000200AB4400005C14010050990300203508007CA50D007716060036710F0003000100030001000100AC6E73697A6E6F656C7935723602');
INSERT INTO cache VALUES ('filter news', '1d5f282242ba6ffffc97e225126d52a9', X'83A66C6162656C7392A677616E746564A8756E77616E746564A57465726D73C7250193A33C69349107C41CAB4400005C14010050990300C6F4040020350800EA950A007CA50D00A666697474656481A677616E74656492C7250193A33C66349107C41C526F38BEB5C4AFBD526F38BE7FEAEFBFB5C4AFBD349C5E407EEAEFBFCBBF8802E037E207EB');
