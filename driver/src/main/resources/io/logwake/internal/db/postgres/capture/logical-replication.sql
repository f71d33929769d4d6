-- Writes under session_replication_role = replica, as a logical-replication subscription makes them. Its
-- worker fires statement triggers for the first copy and not afterwards, so in that role only row triggers
-- capture, and the usual ones stand back.
--
-- From PostgreSQL 16 on, the worker may run as the table's owner in a security-restricted operation, where no
-- trigger can be deferred. Maintenance then runs as soon as each changed row has been captured. To tell, a trigger's
-- WHEN counts the rows as they change, and the trigger counts them off. The worker undoes all settings after
-- each change, so none of them has to last longer.

CREATE OR REPLACE FUNCTION logwake.is_subscribed(relation regclass) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = relation
                 OR srrelid IN (SELECT logwake.partitions(relation)) OR srrelid IN (SELECT pg_partition_ancestors(relation)));
END $$;

-- UNLISTEN does nothing here, but is refused wherever a deferred trigger is.
CREATE OR REPLACE FUNCTION logwake.may_defer() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  UNLISTEN logwake_probe;
  RETURN true;
EXCEPTION WHEN insufficient_privilege THEN
  RETURN false;
END $$;

CREATE OR REPLACE FUNCTION logwake.uncaptured() RETURNS integer LANGUAGE sql STABLE
RETURN coalesce(nullif(current_setting('logwake.uncaptured', true), ''), '0')::integer;

-- For a row that moves to another partition, PostgreSQL also asks without a table, and then fires nothing.
CREATE OR REPLACE FUNCTION logwake.row_changed(changed oid) RETURNS boolean LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF changed = 0 OR current_setting('session_replication_role') <> 'replica' OR logwake.is_copy() THEN
    RETURN false;
  END IF;
  RETURN logwake.may_defer() OR set_config('logwake.uncaptured', (logwake.uncaptured() + 1)::text, true) IS NOT NULL;
END $$;

-- Sees to the maintenance for some images: at the commit if it can, and otherwise now. For a TRUNCATE that is
-- decided once it is over.
CREATE OR REPLACE FUNCTION logwake.schedule_maintenance(changed integer[], start pg_lsn, truncates boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  me bigint := txid_current();
  defers boolean := EXISTS (SELECT FROM logwake.due WHERE txid = me);
BEGIN
  IF NOT defers AND (truncates OR EXISTS (SELECT FROM logwake.truncating WHERE txid = me)) THEN
    INSERT INTO logwake.truncating VALUES (me, start, changed);
  ELSIF defers OR (NOT logwake.is_cleaning() AND (logwake.may_defer() OR current_setting('session_replication_role') <> 'replica')) THEN
    INSERT INTO logwake.due AS d VALUES (me, start, changed, logwake.origin())
    ON CONFLICT (txid) DO UPDATE SET since = least(d.since, start), origin = excluded.origin,
      sources = ARRAY(SELECT DISTINCT unnest(d.sources || changed));
  ELSE
    BEGIN
      PERFORM logwake.maintain_early(changed, start, logwake.origin());
    EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN
      IF logwake.is_cleaning() THEN
        RAISE;
      END IF;
      RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, HINT = 'This subscription keeps views after each row, so the rows may be amid a transaction.'
        ' Set its run_as_owner = true, or make the view deferred.';
    END;
  END IF;
END $$;

-- Counts a row off. "source" is NULL if no view reads it.
CREATE OR REPLACE FUNCTION logwake.row_captured(source integer, start pg_lsn) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  open integer := set_config('logwake.uncaptured', (logwake.uncaptured() - 1)::text, true);
  owed integer[] := coalesce(nullif(current_setting('logwake.owed', true), ''), '{}');
BEGIN
  IF source <> ALL (owed) AND source IS NOT NULL THEN
    PERFORM set_config('logwake.owed_since', start::text, true) WHERE owed = '{}';
    owed := set_config('logwake.owed', (owed || source)::text, true);
  END IF;
  IF open = 0 AND owed <> '{}' THEN
    PERFORM set_config('logwake.owed', '', true);
    PERFORM logwake.schedule_maintenance(owed, current_setting('logwake.owed_since')::pg_lsn, false);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION logwake.truncated() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  changed integer[];
  start pg_lsn;
BEGIN
  WITH owed AS (DELETE FROM logwake.truncating WHERE txid = txid_current() RETURNING *)
  SELECT array_agg(DISTINCT source), min(since) INTO changed, start FROM owed, unnest(sources) source;
  -- A cleaner may have emptied that table too.
  PERFORM logwake.schedule_maintenance(coalesce(changed, '{}'), coalesce(start, logwake.next_seq()), false)
  WHERE changed IS NOT NULL OR (logwake.was_disturbed() AND coalesce(current_setting('logwake.keeping', true), '') = '');
END $$;

-- The trigger function.
CREATE OR REPLACE FUNCTION logwake.define_replica(source integer, kept boolean, by_name boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.define_function(format('replica_%s() RETURNS trigger', source),
    'SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan', format($f$
#variable_conflict use_column
DECLARE
  _tag text := logwake.origin();
  start pg_lsn := pg_current_wal_insert_lsn();
BEGIN
  %2$s
  %5$s
  IF %3$L AND current_setting('logwake.keeping', true) = 'on' THEN
    PERFORM logwake.refuse_within_upkeep(%1$s);
  ELSIF logwake.uncaptured() > 0 THEN
    PERFORM logwake.row_captured(CASE WHEN %3$L THEN %1$s END, start);
  ELSIF %3$L THEN
    %4$s;
  END IF;
  RETURN NULL;
END$f$, source, logwake.storing_block(source, '(SELECT OLD.*)', '(SELECT NEW.*)', by_name, NULL, NULL), kept, logwake.due_statement(source), logwake.operations_block(source)));
END $$;

CREATE OR REPLACE FUNCTION logwake.create_replica_trigger(source integer, relation regclass, job text, events text, rest text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF (SELECT replica FROM logwake.source_table WHERE source_id = source) AND pg_has_role((SELECT relowner FROM pg_class WHERE oid = relation), 'USAGE') THEN
    EXECUTE format('CREATE TRIGGER logwake_replica%2$s_%1$s AFTER %3$s ON %4$s %5$s EXECUTE FUNCTION logwake.replica_%1$s();'
      ' ALTER TABLE %4$s ENABLE REPLICA TRIGGER logwake_replica%2$s_%1$s', source, job, events, relation, rest);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION logwake.create_replica_triggers(source integer, relation regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.create_replica_trigger(source, relation, 'write', 'INSERT OR UPDATE', 'FOR EACH ROW WHEN (logwake.row_changed(NEW.tableoid))');
  PERFORM logwake.create_replica_trigger(source, relation, 'delete', 'DELETE', 'FOR EACH ROW WHEN (logwake.row_changed(OLD.tableoid))');
END $$;
