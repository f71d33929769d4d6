-- The catalog's definitions are also kept in functions, one for each table, where a schema-only dump has
-- them and a test cleaner cannot reach them. A function returns a line of JSON for each row.

-- The tables, parents first. "state" has the columns that are not saved, with the values that a restored
-- row gets if the log goes on after "start".
CREATE OR REPLACE FUNCTION logwake.saved_tables(start bigint DEFAULT 0) RETURNS TABLE(name text, state jsonb) LANGUAGE sql STABLE
BEGIN ATOMIC
  VALUES ('format', '{"changed": null, "saved": null}'::jsonb),
    ('setting', '{"timeline": null, "unsealed_until": null}'),
    ('secured', '{}'),
    ('source_def', '{}'),
    ('source_column', '{"version": null, "default_id": null}'),
    ('source_table', '{"stamp": null, "former_name": null, "renamed_by": null, "failure": null, "retry_at": null}'),
    ('source_log', jsonb_build_object('purged', start, 'purged_time', NULL, 'row_count', 0, 'operations_purged', 0, 'whole_from', 0, 'history_from', start, 'history_since', NULL)),
    ('holder', '{"acknowledged": 0, "overflowed": false, "lock_token": null, "keeps_place": false, "owes_reset": false}'),
    ('subscription', jsonb_build_object('since', start, 'snapshot_id', 0, 'snapshot_purged', 0, 'earliest', 0)),
    ('view_def', '{}'),
    ('view_step', '{}'),
    ('view_inlined', '{}'),
    ('view_lock', '{"loaded": true, "version": 0, "refreshed": null, "moment": null, "attempted": "2000-01-01", "failure": null}');
END;

-- An expression for what is saved of a row called t.
CREATE OR REPLACE FUNCTION logwake.definition_of(state jsonb) RETURNS text LANGUAGE sql STABLE
RETURN format('(to_jsonb(t) - %L::text[])', ARRAY(SELECT jsonb_object_keys(state)));

CREATE OR REPLACE FUNCTION logwake.saved_text(name text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  lines text;
BEGIN
  IF to_regproc('logwake.saved_' || name || '_rows') IS NOT NULL THEN
    EXECUTE format('SELECT logwake.%I()', 'saved_' || name || '_rows') INTO lines;
  END IF;
  RETURN lines;
END $$;

-- Saves what has changed. It fails if that was decided on rows that a cleaner had removed meanwhile.
CREATE OR REPLACE FUNCTION logwake.save_definitions() RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET jit = off AS $$
DECLARE
  t record;
  lines text;
BEGIN
  IF NOT (logwake.is_defining() OR EXISTS (SELECT FROM logwake.format WHERE saved IS DISTINCT FROM changed))
      OR NOT pg_try_advisory_xact_lock(logwake.lock_key('define')) THEN
    RETURN;
  END IF;
  UPDATE logwake.format SET saved = changed;
  FOR t IN SELECT * FROM logwake.saved_tables() LOOP
    EXECUTE format('SELECT coalesce(string_agg(line, chr(10) ORDER BY line COLLATE "C"), '''') FROM (SELECT %s::text FROM logwake.%I t OFFSET 0) d(line)',
      logwake.definition_of(t.state), t.name) INTO lines;
    IF lines IS DISTINCT FROM logwake.saved_text(t.name) THEN
      PERFORM logwake.define_function(format('saved_%s_rows() RETURNS text', t.name), '', format('BEGIN RETURN %L; END', lines));
    END IF;
  END LOOP;
  PERFORM logwake.require(logwake.see_new_objects() AND NOT logwake.is_disturbed(), '40001',
    'Another transaction is emptying or loading the tables of schema logwake; try again when it has ended');
END $$;

-- Between these two the driver writes the catalog, which is then no disturbance.
CREATE OR REPLACE FUNCTION logwake.start_statement() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.begin_define(), pg_catalog.set_config('logwake.defining', 'on', true);
END $$;

CREATE OR REPLACE FUNCTION logwake.end_statement() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.save_definitions(), logwake.look_after_statement(), logwake.end_progress();
  PERFORM pg_catalog.set_config('logwake.defining', '', true);
END $$;

-- A table's saved rows. A relation or a role that has gone since becomes 0. A source's table may have been
-- renamed, but is known by its trigger.
CREATE OR REPLACE FUNCTION logwake.saved_rows(name text) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY
  SELECT r || coalesce((
    SELECT jsonb_object_agg(attname, CASE WHEN atttypid = 'regrole'::regtype THEN coalesce(to_regrole(was), 0)::text
      ELSE coalesce((SELECT min(tgrelid)::regclass FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid AND pronamespace = 'logwake'::regnamespace
                     WHERE name = 'source_table' AND tgname = 'logwake_insert_' || (r ->> 'source_id') AND tgparentid = 0),
                    CASE WHEN was !~ E'^(-|\\d+)$' THEN to_regclass(was) END, 0)::text END)
    FROM pg_attribute, LATERAL (SELECT r ->> attname) saved(was)
    WHERE attrelid = ('logwake.' || name)::regclass AND atttypid IN ('regclass'::regtype, 'regrole'::regtype) AND was IS NOT NULL), '{}')
  FROM string_to_table(logwake.saved_text(name), chr(10)) line, CAST(line AS jsonb) r;
END $$;

-- Makes the tables hold the saved definitions and no others. A row that is there keeps its state.
CREATE OR REPLACE FUNCTION logwake.restore_definitions(start bigint) RETURNS void LANGUAGE plpgsql SET TimeZone = 'UTC' AS $$
DECLARE
  t record;
BEGIN
  FOR t IN SELECT * FROM logwake.saved_tables(start) WHERE logwake.saved_text(name) IS NOT NULL LOOP
    EXECUTE format('DELETE FROM logwake.%1$I t WHERE %2$s NOT IN (SELECT logwake.saved_rows(%1$L))', t.name, logwake.definition_of(t.state));
    EXECUTE format('INSERT INTO logwake.%1$I SELECT n.* FROM (SELECT logwake.saved_rows(%1$L) EXCEPT SELECT %2$s FROM logwake.%1$I t) missing(r),'
      ' jsonb_populate_record(NULL::logwake.%1$I, r || $1) n ON CONFLICT DO NOTHING', t.name, logwake.definition_of(t.state)) USING t.state;
  END LOOP;
END $$;
