-- Whether a view may answer a query in place of its tables.

-- Whether a transaction that the snapshot does not show may have changed a view's definition, or its tables'.
CREATE OR REPLACE FUNCTION logwake.is_redefined(view integer, relations regclass[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN NOT logwake.reads_committed() AND (EXISTS (SELECT FROM logwake.view_def WHERE id = view AND xmax <> '0')
    OR EXISTS (SELECT FROM pg_class WHERE oid = ANY (relations) AND xmax <> '0')
    OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = ANY (relations) AND xmax <> '0'));
END $$;

-- "=" and a stamp if it may, and otherwise the reason. "meant" is what the session finds for some names that must be those in "wanted".
-- "path" is its search path, and "session_free" tells that the view's query needs no time zone.
CREATE OR REPLACE FUNCTION logwake.rewrite_state(view integer, meant regclass[], wanted text[], path name[], session_free boolean) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  reader name := logwake.caller();
  run regproc := to_regproc('logwake.view_' || view || '_run');
  schemas text := (SELECT coalesce(string_agg('"' || replace(s, '"', '""') || '"', ', '), '') FROM unnest(path) s WHERE NOT s ^@ 'pg_temp_');
  v record;
  tables record;
  other text;
BEGIN
  SELECT d.mode, d.default_schema, d.resolved_query, d.query, l.moment, b.stamp, b.versions, b.relations || logwake.view_table(view) AS relations INTO v
  FROM logwake.view_def d JOIN logwake.view_lock l USING (id) JOIN logwake.view_basis b ON view_id = d.id WHERE d.id = view AND rewrites AND phase = 'ACTIVE';
  IF NOT FOUND OR logwake.is_redefined(view, v.relations) THEN
    RETURN 'it has been dropped, replaced or disabled';
  ELSIF current_setting('transaction_isolation') = 'serializable' THEN
    RETURN 'the transaction is SERIALIZABLE';
  ELSIF v.moment IS NOT NULL THEN
    RETURN 'it reads the clock, so it may be a moment behind its query';
  ELSIF txid_current_if_assigned() IS NOT NULL THEN
    -- A standby could not even plan this.
    IF EXISTS (SELECT FROM logwake.due WHERE txid = txid_current() AND sources <> '{}') THEN
      RETURN 'the transaction has written under an immediate view';
    END IF;
  END IF;
  SELECT name INTO other FROM unnest(meant, wanted) t(relation, name) WHERE relation IS DISTINCT FROM to_regclass(name);
  IF FOUND THEN
    RETURN format('the name of %s means another table in this session', other);
  END IF;
  SELECT relation INTO other FROM unnest(v.relations) relation WHERE NOT logwake.reads_whole(reader, relation)
    AND (SELECT relkind FROM pg_class WHERE oid = relation) IS DISTINCT FROM 'c';
  IF FOUND THEN
    RETURN format('the user lacks SELECT on %s, or is under its row security', coalesce(other, 'the view'));
  END IF;
  SELECT bool_and(stamp = logwake.source_stamp(s)) AS followed, string_agg(stamp, '' ORDER BY source_id) AS stamps INTO tables FROM logwake.source_table s
  WHERE source_id::text IN (SELECT input FROM logwake.view_step WHERE view_id = view AND kind IN ('INPUT', 'RECORDS'));
  IF tables.followed IS FALSE OR logwake.view_problem(view, 'infinity') IS NOT NULL OR logwake.was_disturbed() OR logwake.is_copy()
      OR v.stamp IS DISTINCT FROM logwake.view_stamp(view) THEN
    RETURN 'it is broken, or has yet to follow a change to its tables';
  END IF;
  SELECT key INTO other FROM jsonb_each_text(logwake.pinned_settings(run)) WHERE value <> current_setting(key)
    AND NOT (key = 'TimeZone' AND session_free) AND NOT (key = 'extra_float_digits' AND value > '0' AND current_setting(key) > '0');
  IF FOUND THEN
    RETURN format('the session''s %s is not that of the view', other);
  ELSIF EXISTS (SELECT FROM pg_proc, unnest(proconfig) setting WHERE oid = run AND setting ^@ 'search_path=') THEN
    IF schemas <> v.default_schema THEN
      RETURN 'the session''s search_path is not that of the view';
    ELSIF EXISTS (SELECT FROM logwake.dependencies('pg_class'::regclass, to_regclass('logwake.view_' || view || '_query'), 0, v.default_schema)
                  WHERE class = 'pg_proc'::regclass AND NOT has_function_privilege(reader, id, 'EXECUTE')) THEN
      RETURN 'the user may not call one of its functions';
    END IF;
  ELSIF schemas <> v.default_schema AND EXISTS (
      SELECT * FROM logwake.called_in(v.resolved_query, schemas) EXCEPT SELECT * FROM logwake.called_in(v.resolved_query, v.default_schema)) THEN
    RETURN 'the session''s search_path has another function or operator of a name that the view calls';
  END IF;
  RETURN '=' || logwake.digest(concat(v.stamp, v.query, tables.stamps, schemas,
    (SELECT string_agg(xmin::text, ' ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = logwake.view_table(view))));
END $$;

-- Any user's process reports what it has counted. A crash may lose the last of that.
CREATE OR REPLACE FUNCTION logwake.count_answers(views integer[], counts bigint[]) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM set_config('synchronous_commit', 'off', true);
  DELETE FROM logwake.view_use WHERE view_id NOT IN (SELECT id FROM logwake.view_def);
  INSERT INTO logwake.view_use AS u SELECT id, n FROM unnest(views, counts) t(id, n) JOIN logwake.view_def USING (id) WHERE n BETWEEN 1 AND 1e9 ORDER BY id
  ON CONFLICT (view_id) DO UPDATE SET answers = u.answers + excluded.answers;
END $$;
