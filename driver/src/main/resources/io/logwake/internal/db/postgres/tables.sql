-- What PostgreSQL needs beside the common catalog. There are no foreign keys; see catalog/cascades.sql.

-- kept: whether its writers run maintenance when they commit. always: whether its triggers were set to
-- ENABLE ALWAYS, which disabling and enabling them again undoes. replica: whether it has the triggers
-- of capture/logical-replication.sql. relation is 0 while there is no such table. identity, stamp and owner:
-- as of the last look; see ddl/drift.sql. former_name: the one that it had before transaction renamed_by.
-- failure: why it cannot be followed, which is tried again at retry_at.
CREATE TABLE logwake.source_table(
  source_id integer PRIMARY KEY,
  relation regclass NOT NULL,
  kept boolean NOT NULL,
  always boolean NOT NULL DEFAULT false,
  replica boolean NOT NULL DEFAULT false,
  identity text,
  stamp text,
  owner text,
  former_name text[],
  renamed_by bigint,
  failure text,
  retry_at timestamptz);

-- As of the last look. version: of the column's row in pg_attribute. labels: an enum's, by their places.
ALTER TABLE logwake.source_column ADD attnum integer, ADD version text, ADD default_id oid, ADD labels jsonb;

-- A source's table and each of its partitions, as of the last look. armed and guarded are the states of its triggers
-- for writes and for TRUNCATE. A row without a file is a trigger's note of a write to a partition that it did not know.
CREATE TABLE logwake.source_part(
  source_id integer NOT NULL,
  relation regclass NOT NULL,
  file oid,
  armed text,
  guarded text);
CREATE INDEX source_parts ON logwake.source_part(source_id, relation);

-- The sources whose readers get a RESET and a snapshot at the next sealing.
CREATE TABLE logwake.owed_reset(source_id integer NOT NULL);

-- txid: the transaction that wrote it, which must have ended before it is sealed.
ALTER TABLE logwake.shape_log ADD txid bigint;

-- unsealed: the transaction ids that no sealer has covered. sealer: the one that wrote this row.
ALTER TABLE logwake.log_end ADD unsealed int8multirange, ADD sealer bigint, SET (fillfactor = 10);
INSERT INTO logwake.log_end
VALUES (1, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, '{}', 0);

-- The positions after "start" that the sealer has kept for some transactions; see log/reservations.sql. complete: the log's end before.
CREATE TABLE logwake.reserved(start bigint PRIMARY KEY, complete bigint NOT NULL, sources integer[] NOT NULL, txids int8multirange NOT NULL);
-- A position after which a source's log has no record. A source without a row may have some anywhere.
CREATE TABLE logwake.log_tail(source_id integer PRIMARY KEY, position bigint NOT NULL) WITH (fillfactor = 50);
-- See log/large-values.sql. txid: the transaction that stored the value, or has images with it. through: their records are at or before this position.
CREATE TABLE logwake.large_value(digest text, txid bigint, characters text, bytes bytea, PRIMARY KEY(digest, txid));
CREATE TABLE logwake.large_use(digest text, source_id integer, txid bigint, through bigint, PRIMARY KEY(digest, txid, source_id));
CREATE INDEX large_users ON logwake.large_use(txid);
-- timeline: the server's at its last recovery. unsealed_until: see logwake.maintain.
ALTER TABLE logwake.setting ADD timeline text, ADD unsealed_until timestamptz;

-- PostgreSQL empties an unlogged table when it recovers from a crash or a physical backup, and when a
-- standby is promoted.
CREATE UNLOGGED TABLE logwake.run(id integer PRIMARY KEY);
INSERT INTO logwake.run VALUES (1);

-- A row for each open transaction that owes maintenance for its row images from "since" on, with the tag
-- of its last write.
CREATE UNLOGGED TABLE logwake.due(
  txid bigint PRIMARY KEY,
  since pg_lsn NOT NULL,
  sources integer[] NOT NULL,
  origin text);

-- The same for the moment in which a table is truncated; see capture/logical-replication.sql.
CREATE UNLOGGED TABLE logwake.truncating(txid bigint NOT NULL, since pg_lsn NOT NULL, sources integer[] NOT NULL);

-- The views and change tables that have been seen to show the rows of a table with row security.
CREATE TABLE logwake.secured(relation regclass PRIMARY KEY);

-- What a change table shows to logwake.await_records, and its readers cannot.
CREATE TABLE logwake.secret(value uuid NOT NULL);
INSERT INTO logwake.secret VALUES (gen_random_uuid());

-- Each run of maintenance updates one of its view's rows, so that an older snapshot can tell that it is stale.
CREATE TABLE logwake.view_version(
  view_id integer NOT NULL,
  slot integer NOT NULL,
  refreshed timestamptz NOT NULL) WITH (fillfactor = 10);
-- Not unique, so that a dump's rows can be loaded beside them.
CREATE INDEX view_slots ON logwake.view_version(view_id, slot);

-- How many queries a view has answered; see view/rewrite.sql.
CREATE TABLE logwake.view_use(view_id integer PRIMARY KEY, answers bigint NOT NULL);

-- Why a view is out of date; see view/states.sql. Each transaction adds a row of its own, so none waits.
CREATE TABLE logwake.view_fault(
  view_id integer,
  txid bigint,
  cause text NOT NULL,
  needs_compile boolean NOT NULL,
  fails_from timestamptz NOT NULL,
  PRIMARY KEY(view_id, txid));

-- What a view depended on when it was last looked at; see view/basis.sql. retry_at: when to try again
-- to mend it. announced: the problem for which writers and readers have been made to plan anew. set_aside: see ddl/alterations.sql.
CREATE TABLE logwake.view_basis(
  view_id integer PRIMARY KEY,
  stamp text,
  spellings text[] NOT NULL,
  versions text[] NOT NULL,
  contents text[] NOT NULL,
  relations regclass[] NOT NULL,
  names text[] NOT NULL,
  owners text[] NOT NULL,
  retry_at timestamptz,
  announced text,
  set_aside boolean NOT NULL DEFAULT false);

-- Twice the time, in milliseconds, until which the last look at the catalog lasts, and 1 more if that found no difference; see
-- view/unnoticed-changes.sql. Every snapshot sees a sequence's newest value, and setting this one writes nothing.
CREATE UNLOGGED SEQUENCE logwake.last_look;
-- What a reader's records depend on; see log/reader-basis.sql.
ALTER TABLE logwake.subscription ADD routines text, ADD labels text[];

-- When each connection behind a pooler last showed that it is alive.
CREATE TABLE logwake.lease(token text PRIMARY KEY, renewed timestamptz NOT NULL);

-- A regrole follows a renaming, and is dumped by name. name_cut: whether format 1 may have cut the name.
-- relation: a change table's view. shown: the log's column behind each of its own.
ALTER TABLE logwake.holder ADD owner_id regrole, ADD name_cut boolean NOT NULL DEFAULT false, ADD relation regclass, ADD shown text[];
CREATE INDEX resets_owed ON logwake.holder(id) WHERE owes_reset;
CREATE UNIQUE INDEX bookmark_names ON logwake.holder(name) WHERE kind = 'BOOKMARK';

-- Above READ COMMITTED, its lock alone would let two transactions insert the same alert.
CREATE UNIQUE INDEX alert_subjects ON logwake.alerts(kind, md5(subject));

-- A netted change, with the pending rows that hold its images, and the same with its place in the log.
CREATE TYPE logwake.change AS (
  txid bigint, began timestamptz, snapshot_id bigint, first_seq pg_lsn, last_seq pg_lsn,
  written timestamptz, old_at tid, new_at tid);
CREATE TYPE logwake.entry AS (
  pos bigint, txn bigint, txn_end bigint, is_first boolean, is_last boolean, snapshot_id bigint,
  written timestamptz, old_at tid, new_at tid);

-- last_id gives ids, and changed moves with each of Logwake's DDL statements. saved: what changed was when
-- the definitions were last saved.
CREATE TABLE logwake.format(version integer NOT NULL, last_id integer NOT NULL, changed timestamptz, saved timestamptz);
