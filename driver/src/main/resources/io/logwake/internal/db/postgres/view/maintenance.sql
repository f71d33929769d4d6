-- Maintenance runs when a transaction commits, from a deferred trigger on its row in logwake.due.

-- A value above that of each image so far. With wal_level = minimal, writes to a table that the same
-- transaction has created leave no trace in the write-ahead log.
CREATE OR REPLACE FUNCTION logwake.next_seq() RETURNS pg_lsn LANGUAGE sql
RETURN CASE current_setting('wal_level') WHEN 'minimal' THEN pg_logical_emit_message(true, 'logwake', '')
  ELSE pg_current_wal_insert_lsn() END;

-- The statement that notes that a source has images from "start" on, with the tag "_tag". Triggers hold
-- its text, which saves each write a call.
CREATE OR REPLACE FUNCTION logwake.due_statement(source integer) RETURNS text LANGUAGE sql STABLE
RETURN format($f$INSERT INTO logwake.due AS d VALUES (txid_current(), start, '{%1$s}', _tag)
  ON CONFLICT (txid) DO UPDATE SET sources = array_remove(d.sources, %1$s) || %1$s, origin = excluded.origin
  WHERE %1$s <> ALL (d.sources) OR d.origin IS DISTINCT FROM excluded.origin$f$, source);

CREATE OR REPLACE FUNCTION logwake.refuse_within_upkeep(source integer) RETURNS boolean LANGUAGE sql
RETURN logwake.fail('LW005', 'A trigger on a Logwake view may not write to ' || logwake.source_name(source)
  || ', which a view reads; read the first view''s changes instead');

-- Writes logwake.keep, which runs each view that the changed sources reach and that is not broken, upstream ones
-- first, and then deletes the images that no holder wants. All writers take the views' locks in this one order.
-- A view's own id among the sources has it computed anew, and its negation is a tick of the clock.
CREATE OR REPLACE FUNCTION logwake.define_keep() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  -- Small changes are looked up by index, in the compiler's order, however small the tables were when
  -- that was planned. A short cut may meet a user's unique index on the way, a row that the transaction
  -- has removed again, or a view whose surroundings have changed.
  PERFORM logwake.define_function(
    'keep(sources integer[], me bigint, since pg_lsn, early boolean, careful boolean) RETURNS boolean',
    'SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off'
    ' SET join_collapse_limit = 1 SET jit = off SET plan_cache_mode = force_generic_plan SET row_security = off', format($f$
DECLARE
  changed integer[] := sources;
  owed integer[] := sources;
  kept text := set_config('logwake.keeping', 'on', true);
BEGIN
  IF num_nulls(me, 'logwake.view_version'::regclass, logwake.had_rows()) > 0 OR logwake.was_disturbed() THEN
    owed := logwake.restore_catalog();
    changed := CASE WHEN owed IS NOT NULL THEN owed || sources END;
    owed := changed;
  ELSIF NOT early AND NOT logwake.look_lasts(false) AND logwake.reads_committed() THEN
    PERFORM logwake.look_as_writer();
  END IF;
  BEGIN %s
  EXCEPTION WHEN OTHERS OR assert_failure THEN
    IF NOT careful AND SQLSTATE !~ '^(40|53|57|58|55P)' THEN
      RETURN logwake.keep(owed, me, since, early, true);
    END IF;
    PERFORM logwake.view_failed(kept, SQLSTATE, SQLERRM);
  END; %s
  RETURN set_config('logwake.keeping', '', true) = '';
END$f$,
    (SELECT string_agg(format($f$
    IF changed && %L THEN
      kept := %L;
      IF careful OR %3$s = ANY (changed) THEN
        changed := changed || CASE WHEN logwake.keep_carefully(%3$s, kept, changed, me, since, early) THEN %4$L::integer[] END;
      ELSE
        changed := changed || CASE WHEN logwake.view_%3$s_keep(changed, me, since, early, false) THEN %4$L::integer[] END;
      END IF;
    END IF;$f$,
       ARRAY[id, -id] || ARRAY(SELECT input::integer FROM logwake.view_step WHERE view_id = v.id AND kind = 'INPUT'), schema_name || '.' || name, id,
       coalesce(own.sources, '{}')), '' ORDER BY turn, id)
     FROM logwake.view_def v LEFT JOIN (SELECT logwake.view_in(relation) AS view, array_agg(source_id) AS sources FROM logwake.source_table GROUP BY 1) own ON own.view = v.id
     WHERE to_regproc('logwake.view_' || id || '_keep') IS NOT NULL
       AND NOT EXISTS (SELECT FROM logwake.view_fault WHERE view_id = v.id AND fails_from <= clock_timestamp())),
    (SELECT string_agg(format($f$
  IF %1$s = ANY (changed) THEN
    DELETE FROM logwake.pending_%1$s WHERE txid = me AND seq >= since;
    IF current_setting('logwake.has_marked', true) = 'on' THEN
      PERFORM logwake.forget_large_values(%1$s, me);
    END IF;
  END IF;$f$, id), '' ORDER BY id) FROM logwake.source_def WHERE NOT logged)));
END $$;

-- The database's own message may quote a row that the writer has no right to see, so only its known opening words are given.
CREATE OR REPLACE FUNCTION logwake.failure_text(view text, state text, message text) RETURNS text LANGUAGE sql
RETURN CASE
  WHEN state ^@ 'LW' OR message ^@ 'View ' THEN message
  WHEN state = '40001' THEN 'View ' || view || ' was changed after this transaction''s snapshot; try the transaction again'
  WHEN state ~ '^(2[12F]|P0)' THEN concat('View ', view, ' fails on a row',
    (SELECT split_part(risks, E'\n', CASE WHEN state = '22012' THEN 1 WHEN state IN ('22007', '22P02') THEN 2 ELSE 3 END)
     FROM logwake.view_def JOIN logwake.view_lock USING (id) WHERE schema_name || '.' || name = view AND state <> '21000' ORDER BY id DESC LIMIT 1), ': ',
    coalesce(substring(message FROM '^(division by zero|invalid input (?:syntax|value) for (?:type|enum) [a-z_ ]+(?=:|$)|more than one row returned by a subquery'
      || '|(?:smallint|integer|bigint|date|timestamp|interval|value|date/time field value) out of range|numeric field overflow|value too long'
      || '|cannot take (?:square root|logarithm) of (?:a negative number|zero)|cannot cast jsonb [a-z]+|invalid regular expression|malformed [a-z]+ literal)'),
      CASE WHEN state = '22003' THEN 'a value is out of range' WHEN state ^@ 'P0' THEN 'a function has raised an error' END, 'the error with SQLSTATE ' || state),
    '; mend the row, or drop the view')
  WHEN state ~ '^(23|3F|40|42|5)' THEN 'View ' || view || ' cannot be kept: ' || message
  ELSE 'View ' || view || ' cannot be kept, for the reason that the SQLSTATE gives' END;

CREATE OR REPLACE FUNCTION logwake.view_failed(view text, state text, message text) RETURNS boolean LANGUAGE sql
RETURN logwake.fail(state, logwake.failure_text(view, state, message));

CREATE OR REPLACE FUNCTION logwake.pass_gates(sources integer[]) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  source integer;
  passed boolean;
BEGIN
  IF cardinality(sources) > 1 THEN
    sources := ARRAY(SELECT s FROM unnest(sources) s ORDER BY s);
  END IF;
  FOREACH source IN ARRAY sources LOOP
    passed := pg_advisory_xact_lock_shared(logwake.lock_key('gate', source)) IS NULL;
  END LOOP;
  RETURN logwake.see_new_objects();
END $$;

-- The trigger fires twice. For the row's insertion it only deletes the row, which puts the second
-- firing behind the transaction's other deferred work, since that may wait for rows or write more.
-- If the second comes at once, from within the first, then SET CONSTRAINTS has made it immediate. A
-- statement may then be half captured, so it defers itself again.
CREATE OR REPLACE FUNCTION logwake.at_commit() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
  done boolean;
BEGIN
  IF TG_OP = 'INSERT' AND TG_RELID = 'logwake.due'::regclass THEN
    DELETE FROM logwake.due WHERE txid = NEW.txid;
    RETURN NULL;
  END IF;
  PERFORM FROM logwake.due WHERE txid = OLD.txid;
  IF TG_RELID <> 'logwake.due'::regclass THEN
    RETURN NULL;
  ELSIF FOUND OR (pg_trigger_depth() > 1 AND NOT logwake.is_cleaning()) THEN
    SET CONSTRAINTS logwake.keep_views DEFERRED;
    INSERT INTO logwake.due AS d VALUES (OLD.*)
    ON CONFLICT (txid) DO UPDATE SET since = OLD.since, sources = d.sources || OLD.sources;
  ELSIF (CASE cardinality(OLD.sources) WHEN 1
      THEN pg_advisory_xact_lock_shared(logwake.lock_key('gate', OLD.sources[1])) IS NOT NULL AND logwake.see_new_objects()
      ELSE logwake.pass_gates(OLD.sources) END) THEN
    IF OLD.origin IS DISTINCT FROM logwake.origin() THEN
      PERFORM logwake.retag(OLD.origin);
    END IF;
    done := logwake.keep(OLD.sources, OLD.txid, OLD.since, false, false);
  END IF;
  RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS keep_views ON logwake.due;
CREATE CONSTRAINT TRIGGER keep_views AFTER INSERT OR DELETE ON logwake.due
DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION logwake.at_commit();
ALTER TABLE logwake.due ENABLE ALWAYS TRIGGER keep_views;

-- Runs the maintenance that the transaction owes so far, before it reads a view. It must be the whole
-- statement: within one that writes, rows may have changed that are not captured yet.
CREATE OR REPLACE FUNCTION logwake.catch_up() RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF current_query() IS DISTINCT FROM 'SELECT logwake.catch_up()' THEN
    PERFORM logwake.require(logwake.acts_as(logwake.caller(), current_user), '42501',
      'Only an administrator may call logwake.catch_up() within another statement; send SELECT logwake.catch_up() by itself');
  END IF;
  PERFORM logwake.maintain_due_views();
END $$;

-- Runs maintenance in a transaction that goes on. The views' records get the tag of the writes.
CREATE OR REPLACE FUNCTION logwake.maintain_early(sources integer[], since pg_lsn, origin text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  own text := logwake.retag(origin);
BEGIN
  IF logwake.pass_gates(sources) THEN
    PERFORM logwake.keep(sources, txid_current(), since, true, false);
  END IF;
  PERFORM set_config('logwake.local_origin', own, true);
END $$;

CREATE OR REPLACE FUNCTION logwake.maintain_due_views() RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off AS $$
DECLARE
  owed logwake.due;
  me bigint := txid_current_if_assigned();
BEGIN
  -- A standby cannot even plan the query.
  IF me IS NULL THEN
    RETURN;
  END IF;
  SELECT * INTO owed FROM logwake.due WHERE txid = me;
  IF FOUND THEN
    IF owed.sources <> '{}' THEN
      PERFORM logwake.maintain_early(owed.sources, owed.since, owed.origin);
    END IF;
    UPDATE logwake.due SET since = logwake.next_seq(), sources = '{}' WHERE txid = me;
  END IF;
END $$;

-- Takes a view's lock, and returns false: it is not shared. Above READ COMMITTED the transaction sees
-- the sources as of its snapshot, which is right only if no other has kept the view since. If one has,
-- locking all version rows fails.
CREATE OR REPLACE FUNCTION logwake.lock_view(view integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(logwake.lock_key('view', view));
  IF NOT logwake.reads_committed() THEN
    PERFORM FROM logwake.view_version WHERE view_id = view FOR SHARE;
  END IF;
  -- A subscription may come here for each row, and a reader after each write. Every version of this row would slow the next lookup.
  IF pg_trigger_depth() = 0 OR current_setting('session_replication_role') = 'replica' THEN
    IF EXISTS (SELECT FROM logwake.view_version WHERE view_id = view AND slot = pg_backend_pid() % 32
               AND CASE WHEN refreshed >= now() THEN txid_status(logwake.whole_id(xmin)) = 'in progress' END) THEN
      RETURN false;
    END IF;
  END IF;
  UPDATE logwake.view_version SET refreshed = clock_timestamp() WHERE view_id = view AND slot = pg_backend_pid() % 32;
  IF NOT FOUND THEN
    RAISE serialization_failure;
  END IF;
  RETURN false;
END $$;

-- The same at READ COMMITTED, for a writer who needs only to claim some groups. It returns true.
CREATE OR REPLACE FUNCTION logwake.share_view(view integer) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  locked boolean := pg_advisory_xact_lock_shared(logwake.lock_key('view', view)) IS NOT NULL;
BEGIN
  UPDATE logwake.view_version SET refreshed = clock_timestamp() WHERE view_id = view AND slot = pg_backend_pid() % 32;
  RETURN locked;
END $$;

-- The same above READ COMMITTED, for a view whose rows each come from one source row. Other writers do not matter there, but a load
-- since the snapshot does; it writes the last version row.
CREATE OR REPLACE FUNCTION logwake.share_rows(view integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(logwake.lock_key('view', view));
  PERFORM FROM logwake.view_version WHERE view_id = view AND slot = 32 FOR SHARE;
  IF NOT FOUND THEN
    RAISE serialization_failure;
  END IF;
  BEGIN
    UPDATE logwake.view_version SET refreshed = clock_timestamp() WHERE ctid = (
      SELECT ctid FROM logwake.view_version WHERE view_id = view AND slot = pg_backend_pid() % 32 FOR UPDATE SKIP LOCKED);
  EXCEPTION WHEN serialization_failure THEN
    NULL;
  END;
  RETURN true;
END $$;

-- Whether so many images cost more than reading all of a view's sources. Unlike the planner's count of
-- rows, the number of pages is never out of date. The caller has the view's lock, so it must not wait for
-- a table or partition that the images alone would not make it read.
CREATE OR REPLACE FUNCTION logwake.outweighs(view integer, images bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  sources integer[] := ARRAY(SELECT input::integer FROM logwake.view_step WHERE view_id = view AND kind IN ('INPUT', 'RECORDS'));
BEGIN
  IF sources = '{}' THEN
    RETURN false;
  END IF;
  EXECUTE (SELECT format('LOCK TABLE %s IN ACCESS SHARE MODE NOWAIT', string_agg(relation::text, ', '))
           FROM logwake.source_table WHERE source_id = ANY (sources));
  RETURN images > 25 * (SELECT sum(pg_relation_size(leaf)) FROM logwake.source_table, logwake.leaves(relation) leaf
                        WHERE source_id = ANY (sources)) / current_setting('block_size')::integer;
EXCEPTION WHEN lock_not_available THEN
  RETURN false;
END $$;

-- Whether maintenance that has stored so many rows should give way to a load. That reads all rows of the sources, which costs a tenth
-- of storing them, and stores all the view's own. A page has about 100 rows. The caller must not wait for a source.
CREATE OR REPLACE FUNCTION logwake.is_dearer_than_load(view integer, stored bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  own bigint := pg_relation_size(logwake.view_table(view)) + (
    SELECT coalesce(sum(pg_relation_size(to_regclass('logwake.' || output))), 0)
    FROM (SELECT DISTINCT output FROM logwake.view_step WHERE view_id = view AND kind = 'APPLY' AND output <> '') s);
  left_over bigint := stored - 100 * own / current_setting('block_size')::integer;
BEGIN
  RETURN left_over > 0 AND logwake.outweighs(view, 5 * left_over / 2);
END $$;
