-- Sealing moves the images of finished transactions to the log. It finds them by transaction id, so
-- it reads neither an open transaction's images nor the dead rows that earlier runs have left.

CREATE OR REPLACE FUNCTION logwake.net(source integer, finished int8multirange) RETURNS SETOF logwake.change LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format('SELECT * FROM logwake.net_%s($1)', source) USING finished;
  IF (SELECT keeps_operations FROM logwake.source_def WHERE id = source) THEN
    RETURN QUERY EXECUTE format('SELECT * FROM logwake.operations_%s($1)', source) USING finished;
  END IF;
END $$;

-- The log's end, the ids that are not sealed, and those of them that have finished. A dump and restore
-- writes the row anew, and brings images whose ids mean nothing here.
CREATE OR REPLACE FUNCTION logwake.seal_state(OUT log_end bigint, OUT restored boolean, OUT unsealed int8multirange, OUT finished int8multirange)
LANGUAGE plpgsql AS $$
BEGIN
  SELECT e.last_position, e.xmin::text::bigint <> e.sealer % 4294967296, e.unsealed INTO log_end, restored, unsealed
  FROM logwake.log_end e WHERE e.id = 1;
  IF restored THEN
    unsealed := int8multirange(int8range(-(1::bigint << 62), 1::bigint << 62));
  END IF;
  SELECT unsealed - range_agg(ids) INTO finished FROM (
    SELECT int8range(x, x + 1) FROM txid_snapshot_xip(txid_current_snapshot()) x
    UNION ALL SELECT int8range(txid_snapshot_xmax(txid_current_snapshot()), NULL)
    UNION ALL SELECT int8range(x, x + 1) FROM txid_current_if_assigned() x WHERE x IS NOT NULL) open(ids);
END $$;

-- The sources with images of these transactions, which it pins. One that is being dropped has none. The others' locks are given
-- back as it goes, since the server has room for only some thousands.
CREATE OR REPLACE FUNCTION logwake.waiting_sources(finished int8multirange) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
  logged integer[] := ARRAY(SELECT id FROM logwake.source_def d WHERE d.logged ORDER BY id);
  sources integer[] := '{}';
BEGIN
  WHILE cardinality(logged) > 50 LOOP
    BEGIN
      sources := sources || logwake.waiting_among(logged[:50], finished);
      RAISE SQLSTATE 'LW999';
    EXCEPTION WHEN SQLSTATE 'LW999' THEN
      logged := logged[51:];
    END;
  END LOOP;
  RETURN logwake.waiting_among(sources || logged, finished);
END $$;

CREATE OR REPLACE FUNCTION logwake.waiting_among(candidates integer[], finished int8multirange) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
  source integer;
  waits boolean;
  sources integer[] := '{}';
BEGIN
  FOREACH source IN ARRAY candidates LOOP
    IF logwake.pin(source) THEN
      EXECUTE format('SELECT logwake.waits_%s($1)', source) INTO waits USING finished;
      sources := sources || CASE WHEN waits THEN ARRAY[source] END;
    END IF;
  END LOOP;
  RETURN sources;
END $$;

-- Keeps a source's tables from being dropped or altered. False if they are being, or are gone. A
-- transaction keeps its locks for a moment after it has ended, and then its images must not be passed over.
CREATE OR REPLACE FUNCTION logwake.pin(source integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  WHILE NOT pg_try_advisory_xact_lock_shared(logwake.lock_key('storage', source)) LOOP
    IF NOT EXISTS (SELECT FROM logwake.source_table WHERE source_id = source
                   AND (xmax::text = '0' OR txid_status(logwake.whole_id(xmax)) = 'aborted')) THEN
      RETURN false;
    END IF;
    PERFORM pg_sleep(0.002);
  END LOOP;
  RETURN logwake.see_new_objects() AND to_regclass('logwake.pending_' || source) IS NOT NULL;
END $$;

-- The DDL records that wait for a position.
CREATE OR REPLACE VIEW logwake.unsealed_shapes WITH (security_invoker) AS
SELECT * FROM logwake.shape_log WHERE pos IS NULL AND txid IS DISTINCT FROM txid_current_if_assigned();

-- Tells logwake.await_records that this session has its reads sealed for.
CREATE OR REPLACE FUNCTION logwake.note_sealing() RETURNS boolean LANGUAGE sql
RETURN NOT pg_is_in_recovery() AND set_config('logwake.sealed_at', extract(epoch FROM clock_timestamp())::text, false) IS NOT NULL;

-- The log's end if all that is committed has been sealed, else NULL. It writes nothing. Nor does it keep a
-- source pinned behind a transaction that has locked its images, and may be about to repair it.
CREATE OR REPLACE FUNCTION logwake.sealed_end() RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms'
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  state record := logwake.seal_state();
  noted boolean := logwake.note_sealing();
BEGIN
  IF NOT pg_is_in_recovery() AND (state.restored OR logwake.is_disturbed() OR logwake.has_recovered() OR logwake.waiting_sources(state.finished) <> '{}'
      OR EXISTS (SELECT FROM logwake.unsealed_shapes) OR logwake.owes_resets()) THEN
    RETURN NULL;
  END IF;
  -- The end is read last, in case another sealer has just taken the images. The block's locks end
  -- with it, so that they do not outlast the question in a caller's open transaction.
  state.log_end := (SELECT last_position FROM logwake.log_end WHERE id = 1);
  RAISE SQLSTATE 'LW999';
EXCEPTION WHEN SQLSTATE 'LW999' THEN
  RETURN state.log_end;
WHEN lock_not_available THEN
  RETURN NULL;
END $$;

-- Waits for the transaction that is sealing, where PostgreSQL can see a deadlock.
CREATE OR REPLACE FUNCTION logwake.await_sealer() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_catalog.pg_advisory_xact_lock_shared(logwake.lock_key('seal'));
  RAISE SQLSTATE 'LW999';
EXCEPTION WHEN SQLSTATE 'LW999' THEN
END $$;

-- Logs the net changes of any transactions after a position, and returns the last position given.
-- Transactions are ordered by their last image: one that waited for another's row wrote it after
-- that one had ended. A holder's snapshot comes first, since it shows the sources as of the log's end.
-- Within each SELECT, one window's order is the start of the other's, so that they share a sort.
CREATE OR REPLACE FUNCTION logwake.merge_sources(sources integer[], finished int8multirange, start bigint, restored boolean) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  batch record;
  last bigint := start;
BEGIN
  FOR batch IN
    SELECT id, array_agg(ROW(pos, txn, txn + records - 1, is_first, is_last, snapshot_id, written, old_at, new_at)::logwake.entry) AS entries,
      max(pos) AS last
    FROM (
      SELECT id, snapshot_id, written, old_at, new_at, records, number = 1 AS is_first, is_last,
        start + rank() OVER (ORDER BY era, snapshot_id <= 0, greatest(snapshot_id, 0), last_seq, txid, began) AS txn,
        start + row_number() OVER (ORDER BY era, snapshot_id <= 0, greatest(snapshot_id, 0), last_seq, txid, began, first_seq, number) AS pos
      FROM (
        SELECT id, txid, began, snapshot_id, first_seq, old_at, new_at,
          row_number() OVER part AS number, lead(false, 1, true) OVER part AS is_last,
          count(*) OVER own AS records, max(last_seq) OVER own AS last_seq, max(written) OVER own AS written,
          -- Images from before a restore are ordered by another cluster's write-ahead log.
          CASE WHEN restored AND snapshot_id <= 0 THEN max(written) OVER own ELSE '-infinity' END AS era
        FROM unnest(sources) id, logwake.net(id, finished) c
        WINDOW own AS (PARTITION BY txid, began, snapshot_id = -1, greatest(snapshot_id, 0)),
          part AS (PARTITION BY txid, began, snapshot_id = -1, greatest(snapshot_id, 0), snapshot_id, id ORDER BY first_seq, old_at)) netted) placed
    GROUP BY id, pos / 8192 ORDER BY id, pos / 8192
  LOOP
    EXECUTE format('SELECT logwake.append_%s($1)', batch.id) USING batch.entries;
    last := greatest(last, batch.last);
  END LOOP;
  RETURN last;
END $$;

-- A position or a record that a reader has seen must survive a crash.
CREATE OR REPLACE FUNCTION logwake.commit_to_disk() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off';
END $$;

-- For the holder of the sealer's lock. It returns the end.
CREATE OR REPLACE FUNCTION logwake.store_end(last bigint, rest int8multirange) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  UPDATE logwake.log_end SET last_position = last, unsealed = rest, sealer = txid_current() WHERE id = 1;
  -- Within a savepoint, the row is written under another id.
  UPDATE logwake.log_end SET sealer = xmin::text::bigint WHERE id = 1 AND xmin::text::bigint <> sealer % 4294967296;
  PERFORM logwake.commit_to_disk();
  RETURN last;
END $$;

-- Gives positions to all that is committed, and returns the log's end; NULL if another is sealing and this one is not to wait,
-- or if logwake.reconcile must first follow a table whose images wait. Some positions may be only reserved.
CREATE OR REPLACE FUNCTION logwake.give_positions(waits boolean) RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '16MB' SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  state record;
  sources integer[];
  source integer;
  batch record;
  start bigint;
  resets boolean;
  owed tid[];
BEGIN
  IF waits THEN
    PERFORM pg_advisory_xact_lock(logwake.lock_key('seal'));
  ELSIF NOT pg_try_advisory_xact_lock(logwake.lock_key('seal')) THEN
    RETURN NULL;
  END IF;
  IF NOT logwake.reads_committed() THEN
    PERFORM FROM logwake.log_end FOR UPDATE;
  END IF;
  owed := ARRAY(SELECT ctid FROM logwake.owed_reset);
  state := logwake.seal_state();
  IF state.restored IS NOT FALSE OR logwake.is_disturbed() THEN
    IF NOT logwake.reconcile_catalog() THEN
      RETURN coalesce(state.log_end, 0);
    END IF;
    owed := ARRAY(SELECT ctid FROM logwake.owed_reset);
    state := logwake.seal_state();
  END IF;
  IF state.restored AND NOT logwake.fill() THEN
    RETURN NULL;
  END IF;
  PERFORM logwake.note_gap(state.log_end, state.restored);
  FOR source IN SELECT id FROM logwake.source_def WHERE state.restored AND logged AND logwake.pin(id) LOOP
    EXECUTE format('UPDATE logwake.pending_%s SET txid = -txid WHERE NOT txid_visible_in_snapshot(txid, txid_current_snapshot())
      AND txid > 0 AND (txid, began) IS DISTINCT FROM (txid_current_if_assigned(), now())', source);
  END LOOP;
  IF state.restored THEN
    UPDATE logwake.large_use SET txid = -txid WHERE txid > 0 AND NOT txid_visible_in_snapshot(txid, txid_current_snapshot()) AND txid <> txid_current();
  END IF;
  sources := logwake.waiting_sources(state.finished);
  resets := logwake.note_sealing() AND logwake.owes_resets();
  IF sources = '{}' AND NOT state.restored AND NOT resets AND NOT EXISTS (SELECT FROM logwake.unsealed_shapes) THEN
    RETURN state.log_end;
  END IF;

  IF EXISTS (SELECT FROM unnest(sources) id WHERE logwake.source_state(id) = 'reshapes') THEN
    RETURN NULL;
  END IF;
  sources := logwake.salvaged(sources, state.finished);
  -- Positions follow the clock, so that a restore does not bring one back.
  start := greatest(state.log_end, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint);
  -- DDL leads, since the images that wait have been given the new shape.
  FOR batch IN SELECT ctid AS at FROM logwake.shape_log WHERE pos IS NULL AND txid IS DISTINCT FROM txid_current_if_assigned() ORDER BY written LOOP
    start := start + 1;
    state.log_end := start;
    UPDATE logwake.shape_log SET pos = start WHERE ctid = batch.at;
  END LOOP;
  state.log_end := logwake.place(sources, state.finished, state.log_end, start, state.restored);
  IF resets THEN
    state.log_end := logwake.deliver_resets(state.log_end, owed);
  END IF;
  RETURN logwake.store_end(state.log_end, state.unsealed - state.finished);
END $$;

-- The same with all the records written, in one transaction.
CREATE OR REPLACE FUNCTION logwake.seal(waits boolean DEFAULT true) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  log_end bigint := logwake.give_positions(waits);
BEGIN
  RETURN CASE WHEN log_end IS NULL THEN NULL WHEN logwake.fill() THEN log_end END;
END $$;

-- Like sealed_end, for a statement that is a transaction of its own. It seals at once, if that needs
-- no wait and none of the session's defaults is in the way.
CREATE OR REPLACE FUNCTION logwake.try_seal() RETURNS bigint LANGUAGE sql
RETURN coalesce(
  CASE WHEN logwake.reads_committed() AND current_setting('transaction_read_only') = 'off'
    AND current_setting('statement_timeout') = '0' AND current_setting('lock_timeout') = '0' THEN logwake.give_positions(false) END,
  logwake.sealed_end());
