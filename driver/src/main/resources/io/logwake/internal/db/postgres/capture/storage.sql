-- What a source stores follows from what its subscriptions and views want.

-- Whether a subscription's records have a column.
CREATE OR REPLACE FUNCTION logwake.shows(p logwake.subscription, k logwake.source_column) RETURNS boolean LANGUAGE sql STABLE
RETURN p.column_names IS NULL OR (k.name = ANY (p.column_names)) <> p.excepts
  OR (SELECT key_columns::jsonb @> to_jsonb(k.place) FROM logwake.source_def WHERE id = k.source_id) IS TRUE;

-- Whether a column need not be stored, given one more subscription or NULL. Without a list of columns, nothing new is withheld.
CREATE OR REPLACE FUNCTION logwake.is_unwanted(k logwake.source_column, coming logwake.subscription) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
  readers logwake.subscription[] := ARRAY(SELECT p FROM logwake.subscription p JOIN logwake.holder h ON h.id = holder_id WHERE source_id = k.source_id AND kind <> 'VIEW'
    UNION ALL SELECT coming WHERE coming.source_id IS NOT NULL);
BEGIN
  RETURN (k.withheld OR readers <> '{}') AND logwake.view_of(k.source_id) IS NULL
    AND (SELECT key_columns::jsonb @> to_jsonb(k.place) FROM logwake.source_def WHERE id = k.source_id) IS NOT TRUE
    AND NOT EXISTS (SELECT FROM unnest(readers) p WHERE logwake.shows(p, k) OR 'c' || k.slot = ANY (logwake.test_columns(p.test_after)))
    AND NOT EXISTS (SELECT FROM logwake.views_over(k.source_id) v
                    WHERE to_regclass(format('logwake.view_%s_source_%s', v, k.source_id)) IS NULL OR logwake.reads_any(v, k.source_id, ARRAY[k.attnum]));
END $$;

-- The indexes by which a change table is searched. A view's key may be too long for a B-tree.
CREATE OR REPLACE FUNCTION logwake.index_history(source integer) RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  key record;
BEGIN
  EXECUTE format('DROP INDEX IF EXISTS logwake.log_%1$s_by_key, logwake.log_%1$s_by_time, logwake.log_%1$s_resets', source);
  IF NOT (SELECT keeps_history FROM logwake.source_def WHERE id = source) THEN
    RETURN;
  END IF;
  EXECUTE format('CREATE INDEX log_%1$s_by_time ON logwake.log_%1$s(written); CREATE INDEX log_%1$s_resets ON logwake.log_%1$s(pos) WHERE op = ''RESET''', source);
  SELECT string_agg('c' || slot, ', ' ORDER BY place) FILTER (WHERE typlen > 0 OR logwake.view_of(source) IS NULL) AS fitting, min('c' || slot) AS other INTO key
  FROM logwake.copies(source) c JOIN pg_type t ON t.oid = c.type WHERE (SELECT key_columns::jsonb @> to_jsonb(place) FROM logwake.source_def WHERE id = source);
  BEGIN
    EXECUTE coalesce(format('CREATE INDEX log_%1$s_by_key ON logwake.log_%1$s ', source) || coalesce('(' || key.fitting || ')', 'USING hash (' || key.other || ')'), '');
  EXCEPTION WHEN undefined_object OR program_limit_exceeded THEN
    -- The type has no such index, or a record from before the key has a longer value than a key can.
    NULL;
  END;
END $$;

-- Has a source store what is wanted, with "coming" by one more subscription too, which may be a change table's. Unless it is "patient",
-- it only stores less, and returns false if others are in the way.
CREATE OR REPLACE FUNCTION logwake.set_storage(source integer, patient boolean, coming logwake.subscription, history boolean)
RETURNS boolean LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  was logwake.source_def := (SELECT d FROM logwake.source_def d WHERE id = source AND phase = 'ACTIVE');
  root regclass := (SELECT relation FROM logwake.source_table WHERE source_id = source);
  wanted record;
  gained integer[];
  lost integer[];
  own boolean;
  others boolean;
BEGIN
  SELECT (bool_or(each_operation) AND (patient OR was.keeps_operations) OR (patient AND coming.each_operation)) IS TRUE AS operations,
    (bool_or(with_user) AND (patient OR was.keeps_users) OR (patient AND coming.with_user)) IS TRUE AS users,
    (bool_or(kind = 'CHANGE_TABLE') OR history) IS TRUE AS history
  INTO wanted FROM logwake.subscription JOIN logwake.holder ON id = holder_id WHERE source_id = source;
  SELECT array_agg(slot) FILTER (WHERE withheld AND NOT unwanted AND patient), array_agg(slot) FILTER (WHERE unwanted AND NOT withheld) INTO gained, lost
  FROM logwake.source_column k, logwake.is_unwanted(k, CASE WHEN patient THEN coming END) unwanted WHERE source_id = source AND place IS NOT NULL;
  IF was.id IS NULL OR (coalesce(gained, lost) IS NULL AND (was.keeps_operations, was.keeps_users, was.keeps_history) = (wanted.operations, wanted.users, wanted.history)) THEN
    PERFORM logwake.define_masked_log(source) WHERE patient AND coming.column_names IS NOT NULL AND to_regclass('logwake.masked_' || source) IS NULL;
    RETURN true;
  END IF;
  PERFORM logwake.begin_define(), logwake.lock_source(source, root, false, patient);
  IF NOT logwake.sees_present() OR logwake.source_state(source) IS NOT NULL THEN
    RAISE lock_not_available;
  END IF;
  PERFORM logwake.maintain_due_views();
  EXECUTE format('SELECT bool_or(txid = txid_current()), bool_or(txid <> txid_current()) FROM logwake.pending_%s', source) INTO own, others;
  PERFORM logwake.require(gained IS NULL OR own IS NOT TRUE, '0A000',
    format('This transaction has written %s while some of its columns were not stored; commit, and then ask for those', root));
  IF others AND logwake.seal() IS NULL THEN
    RAISE lock_not_available;
  END IF;
  EXECUTE coalesce((SELECT 'UPDATE logwake.pending_' || source || ' SET ' || string_agg(format('c%s = NULL', slot), ', ') FROM unnest(lost) slot), '');
  -- What was stored for a passing reader must not last as long as another's records.
  EXECUTE coalesce((SELECT format('UPDATE logwake.log_%s SET %s WHERE pos > %s', source, string_agg(format('c%1$s = NULL, o%1$s = NULL', slot), ', '), whole_from)
                    FROM unnest(lost) slot, logwake.source_log WHERE source_id = source AND whole_from > 0 GROUP BY whole_from), '');
  UPDATE logwake.source_column SET withheld = NOT withheld WHERE source_id = source AND slot = ANY (gained || lost);
  UPDATE logwake.source_log SET whole_from = last_position
  FROM logwake.log_end WHERE source_id = source AND gained IS NOT NULL;
  UPDATE logwake.source_def SET keeps_operations = wanted.operations, keeps_users = wanted.users, keeps_history = wanted.history WHERE id = source;
  EXECUTE format('ALTER TABLE logwake.pending_%s ALTER login SET DEFAULT %s', source, CASE WHEN wanted.users THEN 'SESSION_USER' ELSE 'NULL' END);
  PERFORM logwake.index_history(source) WHERE was.keeps_history <> wanted.history;
  PERFORM logwake.define_capture(source), logwake.define_sealing(source);
  PERFORM logwake.define_masked_log(source) WHERE patient AND coming.column_names IS NOT NULL;
  RETURN true;
EXCEPTION WHEN lock_not_available THEN
  RETURN patient AND logwake.busy(logwake.source_name(source) || ' or its records');
END $$;

-- For the driver: with "subscribes", for a subscription that is not stored yet. Nobody can have a column stored that they may not read.
CREATE OR REPLACE FUNCTION logwake.fit_storage(source integer, subscribes boolean, names varchar[], excepts boolean, operations boolean, users boolean, test text, history boolean)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  administers boolean := logwake.acts_as(logwake.caller(), current_user);
  hidden integer[] := ARRAY(SELECT slot FROM logwake.source_column JOIN logwake.source_table USING (source_id) WHERE source_id = source AND withheld AND place IS NOT NULL
    AND NOT administers AND NOT has_column_privilege(logwake.caller(), relation, attnum::smallint, 'SELECT'));
BEGIN
  PERFORM logwake.require_some(logwake.caller(), source) WHERE NOT administers;
  PERFORM logwake.set_storage(source, true, CASE WHEN subscribes THEN jsonb_populate_record(NULL::logwake.subscription, jsonb_build_object(
    'source_id', source, 'column_names', names, 'excepts', excepts, 'each_operation', operations, 'with_user', users, 'test_after', test)) END, history AND administers);
  PERFORM logwake.fail('42501', format('User %s may not read column %s of %s', logwake.caller(), name, logwake.source_name(source)))
  FROM logwake.source_column WHERE source_id = source AND slot = ANY (hidden) AND NOT withheld;
END $$;

-- Whether a source may store more than is wanted, or lacks a change table's indexes.
CREATE OR REPLACE FUNCTION logwake.may_misfit(source integer) RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT bool_or(column_names IS NOT NULL) OR bool_or(keeps_operations) > bool_or(each_operation) OR bool_or(keeps_users) > bool_or(with_user)
          OR bool_or(keeps_history) <> bool_or(kind = 'CHANGE_TABLE')
        FROM logwake.source_def d JOIN logwake.subscription ON source_id = d.id JOIN logwake.holder h ON h.id = holder_id WHERE d.id = source) IS TRUE;

-- For a table whose columns have changed, which its caller has locked. A list follows a renaming, and an EXCEPT keeps the old name
-- too. Returns false if a reader now gets a column that had values before, and that it has not had.
CREATE OR REPLACE FUNCTION logwake.follow_lists(source integer, was logwake.source_column[], now logwake.source_column[], old_key text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  had text[] := ARRAY(SELECT holder_id || ' ' || i FROM logwake.subscription, generate_subscripts(was, 1) i WHERE source_id = source
    AND (was[i].slot IS NULL OR column_names IS NULL OR (was[i].name = ANY (column_names)) <> excepts OR old_key::jsonb @> to_jsonb(was[i].place)));
BEGIN
  UPDATE logwake.subscription SET column_names = ARRAY(
    SELECT coalesce((SELECT now[i].name FROM generate_subscripts(was, 1) i WHERE was[i].name = listed), listed) FROM unnest(column_names) listed
    UNION SELECT unnest(column_names) WHERE excepts)
  WHERE source_id = source AND column_names IS NOT NULL;
  UPDATE logwake.source_column k SET withheld = NOT withheld WHERE source_id = source AND place IS NOT NULL
    AND CASE WHEN withheld THEN NOT logwake.is_unwanted(k, NULL) ELSE slot <> ALL (ARRAY(SELECT now[i].slot FROM generate_subscripts(was, 1) i WHERE was[i].slot IS NOT NULL))
      AND logwake.is_unwanted(k, NULL) END;
  RETURN NOT EXISTS (SELECT FROM logwake.subscription p, generate_subscripts(now, 1) i WHERE source_id = source AND logwake.shows(p, now[i]) AND holder_id || ' ' || i <> ALL (had));
END $$;
