-- Compares what PostgreSQL's catalog says with what Logwake has stored, and mends the difference.

-- Stores the facts against which logwake.drift compares next time.
CREATE OR REPLACE FUNCTION logwake.store_facts(source integer, d record) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  parts logwake.source_part[] := d.parts;
  columns logwake.source_column[] := d.columns;
  changed boolean;
BEGIN
  DELETE FROM logwake.source_part k WHERE source_id = source AND ROW(k.*)::text NOT IN (SELECT unnest(parts)::text);
  INSERT INTO logwake.source_part SELECT * FROM unnest(parts) EXCEPT SELECT * FROM logwake.source_part WHERE source_id = source;
  changed := FOUND;
  UPDATE logwake.source_column k SET attnum = n.attnum, version = n.version, default_id = n.default_id, labels = n.labels
  FROM unnest(columns) n WHERE k.source_id = source AND k.slot = n.slot AND k IS DISTINCT FROM n;
  changed := changed OR FOUND;
  UPDATE logwake.source_table t SET owner = pg_get_userbyid(relowner) FROM pg_class c
  WHERE source_id = source AND c.oid = d.target AND t.owner IS DISTINCT FROM pg_get_userbyid(relowner);
  PERFORM logwake.grant_triggers(source, d.target) WHERE FOUND;
  changed := changed OR FOUND;
  UPDATE logwake.source_table SET identity = logwake.identity(source, d.target) WHERE source_id = source AND identity IS DISTINCT FROM coalesce(logwake.identity(source, d.target), identity);
  IF changed OR FOUND THEN
    PERFORM logwake.begin_define(), logwake.define_capture(source);
  END IF;
  UPDATE logwake.source_table SET stamp = d.stamp, failure = NULL, retry_at = NULL WHERE source_id = source;
END $$;

CREATE OR REPLACE FUNCTION logwake.note_facts(source integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.store_facts(source, d) FROM logwake.drift(source) d;
END $$;

-- Whether a view reads one of some columns of a source, by their numbers. NULL stands for all.
CREATE OR REPLACE FUNCTION logwake.reads_any(view integer, source integer, columns integer[]) RETURNS boolean LANGUAGE sql STABLE
RETURN columns IS NULL OR EXISTS (SELECT FROM pg_rewrite r JOIN pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid
  WHERE ev_class = to_regclass(format('logwake.view_%s_source_%s', view, source)) AND refobjid <> ev_class AND refobjsubid = ANY (columns));

-- Gives a source's readers a RESET and a snapshot at the next sealing, and has its views computed anew, or those that read some columns.
CREATE OR REPLACE FUNCTION logwake.mark_missed(source integer, cause text, only_in integer[] DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.outdate_view(v, logwake.source_name(source) || ' ' || cause, false) FROM logwake.views_over(source) v
  WHERE logwake.reads_any(v, source, only_in);
  INSERT INTO logwake.owed_reset SELECT id FROM logwake.source_def WHERE id = source AND logged;
END $$;

-- Waits until nothing else uses a source's images and records, and raises lock_not_available if it cannot. Their readers
-- are waited for first, so that writers are not held up in vain. LOCK on a change table would lock all that it reads.
CREATE OR REPLACE FUNCTION logwake.lock_source(source integer, target regclass, rearms boolean, patient boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  records text[] := ARRAY(
    SELECT format('ALTER VIEW %s RESET (check_option)', h.relation) FROM logwake.change_tables(source) h JOIN pg_class c ON c.oid = h.relation
    WHERE pg_has_role(relowner, 'USAGE')) || format('LOCK TABLE logwake.log_%s', source);
  tables text[] := ARRAY(
    SELECT format('LOCK TABLE %s IN %s MODE', oid::regclass, CASE WHEN rearms THEN 'ACCESS EXCLUSIVE' ELSE 'SHARE ROW EXCLUSIVE' END) FROM pg_class
    WHERE (oid = target OR oid IN (SELECT tgrelid FROM pg_trigger WHERE tgfoid = to_regproc('logwake.capture_' || source) AND tgparentid = 0 AND rearms))
      AND has_table_privilege(oid, 'UPDATE') AND has_schema_privilege(relnamespace, 'USAGE'));
  deadline timestamptz := clock_timestamp() + coalesce(nullif(current_setting('lock_timeout'), '0'), '10 s')::interval;
BEGIN
  LOOP
    BEGIN
      BEGIN
        IF logwake.acquire(records, patient) THEN
          RAISE SQLSTATE 'LW999';
        END IF;
        RAISE lock_not_available;
      EXCEPTION WHEN SQLSTATE 'LW999' THEN
      END;
      -- Whoever waits for the table meanwhile must not come to look for a deadlock.
      EXIT WHEN logwake.acquire(tables, patient) AND logwake.hide_from_sealer(source, false)
        AND logwake.acquire(records || format('LOCK TABLE logwake.pending_%s', source), false);
      RAISE lock_not_available;
    EXCEPTION WHEN lock_not_available THEN
      IF NOT patient OR clock_timestamp() > deadline THEN
        RAISE;
      END IF;
    END;
  END LOOP;
END $$;

-- CASCADE has dropped the queries of the views that read a table or a column, and would have dropped the views.
CREATE OR REPLACE FUNCTION logwake.discard_views(source integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  v record;
BEGIN
  FOR v IN SELECT id, c.oid::regclass AS visible FROM logwake.views_over(source) id LEFT JOIN pg_class c ON c.oid = logwake.view_table(id)
           WHERE to_regclass('logwake.view_' || id || '_query') IS NULL AND pg_has_role(relowner, 'USAGE') IS NOT FALSE
             AND id NOT IN (SELECT view_id FROM logwake.view_basis WHERE set_aside) ORDER BY id DESC LOOP
    PERFORM logwake.remove_view(v.id);
    IF v.visible IS NOT NULL AND EXISTS (SELECT FROM pg_class WHERE oid = v.visible) THEN
      EXECUTE format('DROP TABLE %s CASCADE', v.visible);
    END IF;
  END LOOP;
END $$;

-- A source outlives its table for as long as it has holders, since a table of that name may come again.
CREATE OR REPLACE FUNCTION logwake.lose_table(source integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.absorb_loose(source, identity) FROM logwake.source_table WHERE source_id = source;
  UPDATE logwake.source_def SET phase = replace(phase, 'ACTIVE', 'DROPPED'), dropped_at = (SELECT last_position FROM logwake.log_end) WHERE id = source;
  UPDATE logwake.source_table SET relation = 0, former_name = NULL WHERE source_id = source;
  DELETE FROM logwake.owed_reset WHERE source_id = source;
  PERFORM logwake.discard_views(source), logwake.grant_triggers(source, NULL);
  -- The table's types and collations may be dropped next.
  EXECUTE format('DROP VIEW IF EXISTS logwake.masked_%s', source);
  PERFORM logwake.drop_slots(source, ARRAY(SELECT slot FROM logwake.source_column JOIN pg_attribute ON attrelid = ('logwake.log_' || source)::regclass
    AND attname = ('c' || slot)::name WHERE source_id = source AND greatest(atttypid, attcollation) >= 16384));
END $$;

-- The name, the columns and the key that a source has stored.
CREATE OR REPLACE FUNCTION logwake.shape(source integer, OUT name text[], OUT columns text, OUT numbers integer[], OUT key integer[], OUT key_numbers integer[]) LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT ARRAY[schema_name, table_name], string_agg(ROW(slot, k.name, enum_type)::text, '' ORDER BY place), array_agg(attnum),
    array_agg(slot ORDER BY place) FILTER (WHERE key_columns::jsonb @> to_jsonb(place)), array_agg(attnum ORDER BY place) FILTER (WHERE key_columns::jsonb @> to_jsonb(place))
  FROM logwake.source_def d JOIN logwake.source_column k ON k.source_id = d.id WHERE d.id = source AND place IS NOT NULL GROUP BY d.id;
END;

-- Gives a locked source the name, the columns and the key of a table. Returns whether all its values did convert.
CREATE OR REPLACE FUNCTION logwake.reshape(source integer, root regclass, rearms boolean) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  was record := logwake.shape(source);
  name text[] := parse_ident(logwake.qualified(root));
  replaced boolean := (SELECT relation <> root FROM logwake.source_table WHERE source_id = source);
  old_key text := (SELECT key_columns FROM logwake.source_def WHERE id = source);
  masked boolean := to_regclass('logwake.masked_' || source) IS NOT NULL;
  now record;
  whole boolean;
BEGIN
  EXECUTE format('DROP VIEW IF EXISTS logwake.masked_%s', source);
  UPDATE logwake.source_def SET schema_name = name[1], table_name = name[2], key_columns = logwake.present_key(root), phase = replace(phase, 'DROPPED', 'ACTIVE'),
    dropped_at = CASE WHEN phase = 'ACTIVE' AND NOT EXISTS (SELECT FROM logwake.source_table t JOIN pg_class c ON c.oid = t.relation WHERE source_id = source)
      THEN (SELECT last_position FROM logwake.log_end) ELSE dropped_at END WHERE id = source;
  whole := logwake.take_columns(source, root, old_key);
  UPDATE logwake.source_table SET relation = root, identity = logwake.identity(source, root) WHERE source_id = source;
  -- The rest of a transaction that has renamed the table may give its name to another.
  UPDATE logwake.source_table SET former_name = was.name, renamed_by = txid_current()
  WHERE source_id = source AND was.name <> name AND renamed_by IS DISTINCT FROM txid_current();
  UPDATE logwake.source_table SET former_name = NULL, renamed_by = NULL WHERE source_id = source AND replaced;
  now := logwake.shape(source);
  IF replaced OR NOT was.numbers <@ now.numbers THEN
    PERFORM logwake.discard_views(source);
  END IF;
  PERFORM logwake.outdate_view(v, logwake.source_name(source) || ' has another key, or is another table', true) FROM logwake.views_over(source) v
  WHERE replaced OR (was.key IS NOT NULL AND (now.key <@ was.key) IS NOT TRUE);
  -- A * in their queries may have come to mean more.
  UPDATE logwake.view_basis SET stamp = NULL WHERE view_id IN (SELECT logwake.views_over(source));
  PERFORM logwake.limit_width(source), logwake.define_sealing(source), logwake.drop_slots(source, '{}');
  PERFORM logwake.define_masked_log(source) FROM logwake.subscription WHERE source_id = source HAVING masked OR bool_or(column_names IS NOT NULL);
  IF was.key IS DISTINCT FROM now.key THEN
    PERFORM logwake.index_history(source);
    -- Records that were netted by another key cannot be undone by this one.
    UPDATE logwake.source_log SET history_from = last_position, history_since = clock_timestamp() FROM logwake.log_end
    WHERE source_id = source AND was.key_numbers IS DISTINCT FROM now.key_numbers;
  END IF;
  IF rearms THEN
    PERFORM logwake.arm(source, root);
  ELSE
    PERFORM logwake.define_capture(source);
  END IF;
  INSERT INTO logwake.shape_log(source_id, written, column_list, txid)
  SELECT source, clock_timestamp(), '[' || string_agg(format('{"name":%s,"type":%s}', to_json(attname), to_json(format_type(atttypid, atttypmod))), ',' ORDER BY attnum) || ']', txid_current()
  FROM pg_attribute WHERE attrelid = root AND attnum > 0 AND NOT attisdropped
  HAVING (was.name, was.columns) <> (now.name, now.columns) AND (SELECT logged FROM logwake.source_def WHERE id = source);
  RETURN whole;
END $$;

CREATE OR REPLACE FUNCTION logwake.has_values(root regclass, columns text[]) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  found_any boolean := columns IS NOT NULL;
BEGIN
  IF found_any AND logwake.reads_whole(current_user, root) THEN
    EXECUTE (SELECT format('SELECT EXISTS (SELECT FROM %s WHERE %s)', root, string_agg(format('num_nonnulls(%I) > 0', c), ' OR ')) FROM unnest(columns) c) INTO found_any;
  END IF;
  RETURN found_any;
END $$;

-- Until it can be followed, reading the source or a view over it fails.
CREATE OR REPLACE FUNCTION logwake.fail_source(source integer, cause text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  problem text := CASE WHEN cause ^@ 'Cannot capture' THEN cause ELSE 'Cannot capture ' || logwake.source_name(source) || ': ' || cause END;
BEGIN
  IF (SELECT failure FROM logwake.source_table WHERE source_id = source) IS NULL THEN
    PERFORM logwake.mark_missed(source, 'could not be captured');
  END IF;
  UPDATE logwake.source_table t SET failure = problem, stamp = logwake.source_stamp(t), retry_at = clock_timestamp() + interval '30 s' WHERE source_id = source;
  UPDATE logwake.source_def SET phase = 'ACTIVE' WHERE id = source AND phase = 'DROPPED';
  PERFORM logwake.begin_define(), logwake.warn('capture invalid', logwake.source_name(source), problem);
END $$;

-- Follows a source's table. With "forced" it trusts the table's owner, and takes it that changes were missed. Returns
-- whether it has locked the table. The caller has the lock on Logwake's DDL.
CREATE OR REPLACE FUNCTION logwake.follow_source(source integer, patient boolean, alerts boolean, forced boolean DEFAULT false) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning SET jit = off AS $$
DECLARE
  d record := logwake.drift(source);
  seen record := d;
  zone jsonb;
BEGIN
  IF (d.rearms OR d.target IS NULL) AND NOT forced AND logwake.is_being_loaded() THEN
    RETURN false;
  ELSIF d.obstacle IS NOT NULL THEN
    PERFORM logwake.require(NOT forced, 'LW005', 'Cannot repair ' || logwake.source_name(source) || ': ' || d.obstacle), logwake.fail_source(source, d.obstacle);
    RETURN false;
  ELSIF NOT d.reshapes AND NOT forced THEN
    PERFORM logwake.store_facts(source, d);
  ELSE
    PERFORM logwake.begin_define(), logwake.lock_source(source, d.target, d.rearms OR forced, patient);
    d := logwake.drift(source);
    IF (d.target, d.rearms, d.obstacle) IS DISTINCT FROM (seen.target, seen.rearms, seen.obstacle) THEN
      RAISE lock_not_available;
    ELSIF d.target IS NULL THEN
      PERFORM logwake.lose_table(source);
    ELSE
      d.missed := coalesce(d.missed, CASE WHEN logwake.has_values(d.target, d.filled) THEN 'was given a column with values' END);
      -- Only in UTC does a time gain or lose its zone without a rewrite.
      zone := logwake.swap_settings(CASE WHEN d.missed IS NULL THEN '{"TimeZone": "UTC"}' END::jsonb);
      IF NOT logwake.reshape(source, d.target, d.rearms OR forced) THEN
        d.missed := coalesce(d.missed, 'was given a type that some of its records do not fit, or a column that a reader did not get before');
      END IF;
      PERFORM logwake.swap_settings(zone);
    END IF;
    PERFORM logwake.note_facts(source);
  END IF;
  IF d.missed IS NOT NULL OR forced THEN
    PERFORM logwake.mark_missed(source, coalesce(d.missed, 'was repaired'), CASE WHEN NOT forced THEN d.only_in END);
    PERFORM logwake.raise_alert('capture invalid', logwake.source_name(source), 'Table ' || logwake.source_name(source) || ' ' || d.missed
      || ', so its readers get a RESET and a snapshot' || CASE WHEN d.only_in IS NULL THEN ', and its views are computed anew' ELSE '' END) WHERE alerts;
  END IF;
  -- A migration's own later writes should follow the RESET. Other snapshots are left to the sealer, which holds up no writer.
  IF NOT alerts AND (d.reshapes OR forced) AND source IN (TABLE logwake.owed_reset) AND logwake.reads_whole(current_user, d.target)
      AND NOT (current_setting('logwake.commits_next', true) IS NOT DISTINCT FROM 'on' AND logwake.is_large(d.target)) THEN
    PERFORM logwake.maintain_due_views(), logwake.copy_locked(source);
  END IF;
  PERFORM logwake.save_definitions();
  RETURN d.reshapes;
END $$;

-- Whether this transaction has locks that keep any other from following a source.
CREATE OR REPLACE FUNCTION logwake.is_in_the_way() RETURNS boolean LANGUAGE sql
RETURN EXISTS (
  WITH own AS MATERIALIZED (SELECT relation, mode FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation')
  SELECT FROM logwake.source_table t WHERE CASE WHEN EXISTS (
    SELECT FROM own l WHERE (l.relation = to_regclass('logwake.log_' || source_id)
      OR l.relation = to_regclass('logwake.pending_' || source_id) OR (l.relation = t.relation AND mode NOT IN ('AccessShareLock', 'RowShareLock'))))
    THEN logwake.source_state(source_id) <> 'failed' END);

-- With "alone", the call is a transaction of its own. That ends after the first table that it has locked, and returns true.
-- Another leaves alone what has not changed in substance, since it may stay open for long.
CREATE OR REPLACE FUNCTION logwake.reconcile_sources(patient boolean, alone boolean, alerts boolean) RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' SET jit = off AS $$
DECLARE
  s logwake.source_table;
  state text;
BEGIN
  FOR s IN SELECT * FROM logwake.source_table ORDER BY source_id LOOP
    CONTINUE WHEN s.stamp = logwake.source_stamp(s) AND (s.retry_at <= clock_timestamp()) IS NOT TRUE;
    EXIT WHEN current_setting('transaction_read_only')::boolean OR logwake.is_paused() OR logwake.is_disturbed() OR NOT logwake.sees_present();
    BEGIN
      state := logwake.source_state(s.source_id);
      CONTINUE WHEN state IS NULL AND NOT alone;
      EXIT WHEN NOT logwake.may_define(patient AND state IS NOT NULL);
      CONTINUE WHEN logwake.source_name(s.source_id) IS NULL;
      IF logwake.follow_source(s.source_id, patient, alerts) AND alone THEN
        RETURN true;
      END IF;
    EXCEPTION WHEN transaction_rollback OR lock_not_available OR object_in_use THEN
      NULL;
    WHEN OTHERS THEN
      IF SQLSTATE ~ '^5[378]' OR NOT logwake.may_define(false) THEN
        RAISE;
      END IF;
      PERFORM logwake.fail_source(s.source_id, CASE WHEN SQLSTATE ~ '^(22|23|P0)' THEN 'SQLSTATE ' || SQLSTATE ELSE SQLERRM END);
    END;
  END LOOP;
  RETURN false;
END $$;

-- Each step is cheap when nothing differs, and leaves for later what others are in the way of. Any user may run it.
-- Without "deep" it does not look for changes to the functions, types and ordinary views that views and filters use.
-- Returns true if it is to be run again at once, in a new transaction.
CREATE OR REPLACE FUNCTION logwake.reconcile(patient boolean, alone boolean DEFAULT false, alerts boolean DEFAULT true, deep boolean DEFAULT true)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET client_min_messages = warning SET jit = off AS $$
DECLARE
  looks boolean := deep AND alone AND logwake.reads_committed();
  settled boolean;
BEGIN
  IF pg_is_in_recovery() OR current_setting('transaction_read_only')::boolean OR NOT logwake.reconcile_catalog() THEN
    RETURN false;
  END IF;
  settled := looks AND logwake.look(true, NOT patient AND logwake.lacks_sentinel());
  IF NOT settled AND logwake.reconcile_sources(patient, alone, alerts) THEN
    RETURN true;
  END IF;
  PERFORM logwake.cover_new_tables(patient);
  PERFORM logwake.reconcile_change_tables(patient), logwake.reconcile_views(patient, deep AND NOT settled);
  PERFORM logwake.reconcile_readers(patient) WHERE deep;
  PERFORM logwake.save_definitions();
  PERFORM logwake.look(true, NOT patient AND logwake.lacks_sentinel()) WHERE looks AND NOT settled;
  RETURN false;
END $$;

-- REPAIR SOURCE.
CREATE OR REPLACE FUNCTION logwake.repair(source integer) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  name text := logwake.source_name(source);
  root regclass := (SELECT logwake.target(t) FROM logwake.source_table t WHERE source_id = source);
BEGIN
  PERFORM logwake.require(logwake.acts_as(logwake.caller(), current_user), '42501', 'Only an administrator may repair ' || name),
    logwake.require(root IS NOT NULL, 'LW005', 'Cannot repair ' || name || ', because there is no such table; create it again, or drop what uses it'),
    logwake.require(logwake.sees_present(), '40001', 'Cannot repair ' || name || ', because this transaction''s snapshot is old; try again, or use READ COMMITTED');
  PERFORM logwake.begin_define();
  UPDATE logwake.source_table SET owner = (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = root) WHERE source_id = source;
  PERFORM logwake.follow_source(source, true, false, true);
  UPDATE logwake.view_fault SET fails_from = least(fails_from, logwake.end_of_grace()) WHERE view_id IN (SELECT logwake.views_over(source));
  UPDATE logwake.view_basis SET retry_at = NULL WHERE view_id IN (SELECT logwake.views_over(source));
EXCEPTION WHEN lock_not_available THEN
  PERFORM logwake.busy(name || ' or its records');
END $$;
