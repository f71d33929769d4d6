-- The start and the end of a source's capture.

-- One whose columns are "listed" starts with only its key stored.
CREATE OR REPLACE FUNCTION logwake.add_source(relation regclass, kept boolean, listed boolean) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
  source integer := logwake.next_id();
BEGIN
  INSERT INTO logwake.source_def(id, schema_name, table_name, key_columns)
  SELECT source, nspname, relname, logwake.present_key(relation)
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = relation;
  INSERT INTO logwake.source_log(source_id, purged) VALUES (source, 1::bigint << 53);
  INSERT INTO logwake.log_tail VALUES (source, 0) ON CONFLICT DO NOTHING;
  PERFORM logwake.create_storage(source);
  INSERT INTO logwake.source_table(source_id, relation, kept, identity, owner)
  SELECT source, relation, kept, logwake.identity(source, relation), pg_get_userbyid(relowner) FROM pg_class WHERE oid = relation;
  INSERT INTO logwake.source_column SELECT (now).* FROM (SELECT jsonb_populate_record(now, jsonb_build_object('slot', (now).place,
    'withheld', listed AND logwake.view_in(relation) IS NULL AND (logwake.present_key(relation)::jsonb @> to_jsonb((now).place)) IS NOT TRUE)) FROM logwake.lineage(source, relation)) c(now);
  PERFORM logwake.add_slots(source, array_agg(slot), array_agg(CASE WHEN enum_type IS NULL THEN logwake.column_type(relation, attnum, true) ELSE 'text' END))
  FROM logwake.source_column WHERE source_id = source;
  PERFORM logwake.limit_width(source), logwake.define_sealing(source), logwake.arm(source, relation);
  INSERT INTO logwake.source_part SELECT * FROM logwake.parts_now(source, relation) EXCEPT SELECT * FROM logwake.source_part WHERE source_id = source;
  PERFORM logwake.define_capture(source) WHERE EXISTS (SELECT FROM logwake.partitions(relation));
  UPDATE logwake.source_table t SET stamp = logwake.source_stamp(t) WHERE source_id = source;
  RETURN source;
END $$;

-- Fails if Logwake cannot hold a table's rows, or with "arms" cannot give it triggers.
CREATE OR REPLACE FUNCTION logwake.require_capturable(relation regclass, arms boolean) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
  PERFORM logwake.require(logwake.reads_whole(current_user, relation) AND has_table_privilege(relation, 'TRIGGER')
      AND has_table_privilege(relation, 'UPDATE'), '42501',
    format('Cannot capture %1$s, because Logwake works as %2$I, who lacks rights on it or on some of its rows; GRANT ALL ON %1$s TO %2$I',
      relation, current_user)) WHERE arms;
  PERFORM logwake.require(pg_has_role(relowner, 'USAGE') OR NOT logwake.is_subscribed(relation) OR oid IN (SELECT t.relation FROM logwake.source_table t WHERE replica),
    '42501', format('Cannot capture %s, because a subscription fills it, and only its owner can make triggers fire for that; GRANT %s TO %I',
      relation, relowner::regrole, current_user))
  FROM pg_class WHERE oid = relation AND arms;
  PERFORM logwake.require(count(*) BETWEEN 1 AND 794, '54000',
    format('Cannot capture %s, because a source has from 1 to 794 columns', relation)),
    logwake.require(count(*) FILTER (WHERE attgenerated = 'v') = 0, '0A000',
      format('Cannot capture %s, because triggers do not see a virtual generated column; make it STORED', relation))
  FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped;
END $$;

CREATE OR REPLACE FUNCTION logwake.admit(relation regclass, listed boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.require(logwake.reads_whole(logwake.caller(), relation) OR (listed AND logwake.reads_some(logwake.caller(), relation)), '42501',
    format('User %s may not read the changes of %s; that needs SELECT on all of its rows', logwake.caller(), relation));
  PERFORM logwake.require(relkind IN ('r', 'p') AND relpersistence = 'p' AND relnamespace <> 'logwake'::regnamespace,
    'LW001', format('Cannot capture %s; a source is a table or a Logwake view', relation))
  FROM pg_class WHERE oid = relation;
  -- A table's owner can make whoever reads it run their code, as in an index's expression.
  PERFORM logwake.require(logwake.acts_as(pg_get_userbyid(relowner), current_user) OR logwake.acts_as(logwake.caller(), current_user)
      OR oid IN (SELECT t.relation FROM logwake.source_table t), '42501',
    format('Only an administrator may start to capture %s, because no administrator owns it; have one create a bookmark for it', relation))
  FROM pg_class WHERE oid = relation;
  PERFORM logwake.require_capturable(relation, true);
END $$;

-- Captures relations, for a holder of their records or else for a view, and returns their ids.
CREATE OR REPLACE FUNCTION logwake.start_capture(relations regclass[], for_holder boolean, listed regclass[]) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
  target regclass;
  source integer;
  sources integer[] := '{}';
  unready regclass[];
  affected integer[];
BEGIN
  -- A table's open writers have passed a trigger that did less than is needed now, or none.
  unready := ARRAY(SELECT r FROM unnest(relations) r WHERE NOT EXISTS (
    SELECT FROM logwake.source_table WHERE source_id = (SELECT min(source_id) FROM logwake.source_table WHERE relation = r) AND (kept OR for_holder)));
  PERFORM logwake.lock_out_writers(ARRAY(SELECT r FROM unnest(unready) r
    WHERE NOT logwake.is_immediate(r)));
  affected := ARRAY(
    SELECT source_id FROM logwake.source_table t JOIN logwake.source_def d ON d.id = t.source_id
    WHERE relation = ANY (relations) AND NOT (for_holder AND logged)
    UNION
    SELECT p.input::integer FROM pg_trigger t JOIN logwake.view_step p ON t.tgname = 'logwake_guard_' || p.view_id
    WHERE t.tgrelid = ANY (unready) AND p.kind = 'INPUT');
  IF affected <> '{}' OR NOT for_holder THEN
    PERFORM logwake.close_gates(affected, true);
    PERFORM logwake.maintain_due_views();
  END IF;
  FOREACH target IN ARRAY relations LOOP
    source := (SELECT min(source_id) FROM logwake.source_table WHERE relation = target);
    IF source IS NULL THEN
      source := logwake.add_source(target, NOT for_holder, target = ANY (listed));
    ELSIF target = ANY (unready) THEN
      UPDATE logwake.source_table SET kept = true WHERE source_id = source;
      PERFORM logwake.define_capture(source);
    END IF;
    UPDATE logwake.source_log SET purged = (SELECT last_position FROM logwake.log_end), purged_time = NULL, history_since = clock_timestamp()
    WHERE source_id = source AND for_holder AND NOT (SELECT logged FROM logwake.source_def WHERE id = source);
    UPDATE logwake.source_def SET phase = 'ACTIVE', logged = logged OR for_holder WHERE id = source;
    sources := sources || source;
  END LOOP;
  IF affected <> '{}' OR unready <> '{}' THEN
    PERFORM logwake.define_keep();
  END IF;
  RETURN sources;
END $$;

-- The same for the driver.
CREATE OR REPLACE FUNCTION logwake.capture(relations regclass[], for_holder boolean, listed regclass[]) RETURNS integer[] LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM logwake.begin_define();
  PERFORM logwake.admit(r, r = ANY (listed)) FROM unnest(relations) r;
  PERFORM logwake.require(for_holder OR logwake.acts_as(logwake.caller(), current_user), '42501', 'Only an administrator may create a Logwake view');
  RETURN logwake.start_capture(relations, for_holder, listed);
END $$;

-- Whether reading these tables would hold their writers up, and a new view or holder can avoid that.
CREATE OR REPLACE FUNCTION logwake.are_large(relations regclass[]) RETURNS boolean LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN coalesce(current_setting('logwake.replacing', true), '') = ''
  AND (SELECT bool_or(logwake.is_large(r)) AND bool_and(logwake.view_in(r) IS NULL) FROM unnest(relations) r);

-- Whether a view can be loaded from copies of these tables, since all their writers both keep views and leave records.
-- It notes the answer for the load.
CREATE OR REPLACE FUNCTION logwake.choose_copies(relations regclass[]) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.begin_define();
  RETURN set_config('logwake.loads_copies', (count(*) = cardinality(relations) AND bool_and(kept AND logged))::text, true) = 'true'
  FROM logwake.source_use WHERE relation = ANY (relations);
END $$;

-- Lets the sealer pass over a source until this transaction ends. That is safe only while the source
-- has no committed images, so otherwise the sealer has to wait. Its writers must be locked out.
CREATE OR REPLACE FUNCTION logwake.hide_from_sealer(source integer, patient boolean) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  waiting boolean := true;
BEGIN
  -- This shows the sealer that the transaction is still open; see logwake.pin.
  UPDATE logwake.source_table SET kept = kept WHERE source_id = source;
  IF logwake.reads_committed() AND to_regclass('logwake.pending_' || source) IS NOT NULL THEN
    EXECUTE format('SELECT EXISTS (SELECT FROM logwake.pending_%s WHERE txid <> txid_current())', source) INTO waiting;
  END IF;
  RETURN logwake.acquire(ARRAY(SELECT format('SELECT pg_advisory_xact_lock(%s)', k)
    FROM unnest(ARRAY[CASE WHEN waiting THEN logwake.lock_key('seal') END, logwake.lock_key('storage', source)]) k
    WHERE k IS NOT NULL), patient);
END $$;

-- Moves the log's end past a source's records, so that no position among them passes for one of a later
-- capture. Its writers must be locked out. False if the sealer is in the way.
CREATE OR REPLACE FUNCTION logwake.end_log(source integer, patient boolean) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF NOT (SELECT logged FROM logwake.source_def WHERE id = source) THEN
    RETURN true;
  ELSIF NOT logwake.acquire(ARRAY[format('SELECT pg_advisory_xact_lock(%s)', logwake.lock_key('seal'))], patient) THEN
    RETURN false;
  END IF;
  -- After a restore or a crash, the sealer must first note where the log ended.
  IF (logwake.seal_state()).restored OR logwake.has_recovered() THEN
    PERFORM logwake.seal();
  END IF;
  PERFORM logwake.store_end(greatest(last_position + 1, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint), unsealed)
  FROM logwake.log_end WHERE id = 1;
  RETURN true;
END $$;

-- Removes a source that has no user. False if other transactions are in the way.
CREATE OR REPLACE FUNCTION logwake.remove_source(source integer, patient boolean) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF NOT (logwake.acquire(ARRAY(SELECT format('LOCK TABLE %s', relation) FROM logwake.source_table t
                                JOIN pg_class c ON c.oid = t.relation WHERE source_id = source), patient)
      AND logwake.close_gates(ARRAY[source], patient)
      AND logwake.end_log(source, patient)
      AND logwake.hide_from_sealer(source, patient)
      AND logwake.acquire(ARRAY(SELECT format('LOCK TABLE %s', t) FROM unnest('{pending_,log_}'::text[]) p,
                                to_regclass('logwake.' || p || source) t WHERE t IS NOT NULL), patient)) THEN
    RAISE lock_not_available;
  END IF;
  PERFORM logwake.drop_storage(source);
  PERFORM logwake.define_keep();
  RETURN true;
EXCEPTION WHEN lock_not_available THEN
  RETURN false;
END $$;

-- Stops keeping the records of a source that only views use. False if others are in the way.
CREATE OR REPLACE FUNCTION logwake.stop_logging(source integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF NOT (logwake.close_gates(ARRAY[source], false) AND logwake.end_log(source, false) AND logwake.hide_from_sealer(source, false)
      AND logwake.acquire(ARRAY[format('LOCK TABLE logwake.log_%s', source)], false)) THEN
    RAISE lock_not_available;
  END IF;
  EXECUTE format('DELETE FROM logwake.pending_%1$s; TRUNCATE logwake.log_%1$s', source);
  UPDATE logwake.source_def SET logged = false WHERE id = source;
  PERFORM logwake.set_storage(source, false, NULL, false);
  DELETE FROM logwake.shape_log WHERE source_id = source;
  DELETE FROM logwake.owed_reset WHERE source_id = source;
  UPDATE logwake.source_log SET purged = 1::bigint << 53, purged_time = NULL WHERE source_id = source;
  PERFORM logwake.define_keep();
  RETURN true;
EXCEPTION WHEN lock_not_available THEN
  RETURN false;
END $$;

CREATE OR REPLACE VIEW logwake.source_use AS
SELECT d.id, d.phase, d.logged, t.kept, t.relation,
  EXISTS (SELECT FROM logwake.subscription WHERE source_id = d.id) AS held,
  EXISTS (SELECT FROM logwake.view_step WHERE kind = 'INPUT' AND input = d.id::text) AS viewed
FROM logwake.source_def d JOIN logwake.source_table t ON t.source_id = d.id;

-- Retires what has no user, and returns whether all is done. Dropping takes strong locks, so that is
-- left to a transaction that is about to commit and has written nothing of the user's.
CREATE OR REPLACE FUNCTION logwake.retire_unused(drops boolean) RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  s record;
  done boolean := true;
BEGIN
  PERFORM pg_advisory_xact_lock(logwake.lock_key('define'));
  FOR s IN SELECT id FROM logwake.view_def WHERE to_regclass('logwake.view_' || id || '_rows') IS NULL AND logwake.guarded_table(id) IS NULL ORDER BY id DESC LOOP
    PERFORM logwake.remove_view(s.id);
  END LOOP;
  PERFORM logwake.note_change_tables();
  PERFORM logwake.drop_tests();
  drops := drops AND logwake.reads_committed() AND NOT EXISTS (SELECT FROM logwake.due);
  FOR s IN SELECT * FROM logwake.source_use WHERE NOT (held OR viewed) OR logged <> held OR kept <> viewed ORDER BY id DESC LOOP
    PERFORM logwake.begin_define();
    IF NOT s.held AND NOT s.viewed THEN
      UPDATE logwake.source_def SET phase = 'STOPPING' WHERE id = s.id AND phase <> 'STOPPING';
      done := CASE WHEN drops THEN logwake.remove_source(s.id, false) ELSE false END AND done;
    ELSIF s.viewed THEN
      done := CASE WHEN drops THEN logwake.stop_logging(s.id) ELSE false END AND done;
    ELSE
      UPDATE logwake.source_table SET kept = false WHERE source_id = s.id;
      PERFORM logwake.define_capture(s.id);
    END IF;
  END LOOP;
  FOR s IN SELECT id FROM logwake.source_def WHERE phase = 'ACTIVE' AND logged AND logwake.may_misfit(id) LOOP
    done := CASE WHEN drops THEN logwake.set_storage(s.id, false, NULL, false) ELSE false END AND done;
  END LOOP;
  RETURN done;
END $$;
