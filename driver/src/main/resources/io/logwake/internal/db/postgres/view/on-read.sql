-- Views that are REFRESH ON READ. One is kept as a deferred view is, by the background thread and by its readers.

-- The views whose tables must be current for these to be, upstream ones first. Empty unless one is ON READ.
CREATE OR REPLACE FUNCTION logwake.on_read_basis(views integer[]) RETURNS integer[] LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
  RETURN coalesce((
    WITH RECURSIVE under(id, mode, turn) AS (
      SELECT id, mode, turn FROM logwake.view_def WHERE id = ANY (views) AND mode <> 'DEFERRED'
      UNION
      SELECT v.id, v.mode, v.turn FROM under u JOIN logwake.view_step s ON s.view_id = u.id AND s.kind IN ('INPUT', 'RECORDS'),
        LATERAL (SELECT * FROM logwake.view_def WHERE id = (SELECT logwake.view_of(s.input::integer)) AND mode <> 'DEFERRED' OFFSET 0) v)
    SELECT array_agg(id ORDER BY turn, id) FROM under HAVING bool_or(mode = 'ON READ')), '{}');
END $$;

-- Whether such views equal their queries in the statement's snapshot. If so, this is a text of digits that changes with each
-- refresh. Otherwise it is "behind" where a refresh would help, "query" where not, and "gone" if one no longer exists. It keeps no lock.
CREATE OR REPLACE FUNCTION logwake.freshness(views integer[]) RETURNS text LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms'
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  me bigint := txid_current_if_assigned();
  looked boolean := logwake.look_lasts(true);
  view integer;
  v record;
  lacks text;
  behind boolean := false;
  answer text := '';
BEGIN
  FOREACH view IN ARRAY views LOOP
    SELECT d.mode, h.acknowledged, e.unsealed, e.xmin::text::bigint <> e.sealer % 4294967296 AS restored,
      EXISTS (SELECT FROM logwake.reserved) AS reserves,
      logwake.was_disturbed() OR EXISTS (SELECT FROM logwake.view_fault WHERE view_id = view) AS unsound
    INTO v FROM logwake.view_def d LEFT JOIN logwake.holder h ON h.id = d.id LEFT JOIN logwake.log_end e ON e.id = 1 WHERE d.id = view;
    IF NOT FOUND THEN
      answer := 'gone';
    ELSIF v.unsound OR (NOT looked AND logwake.unnoticed_cause(view) IS NOT NULL) THEN
      answer := 'query';
    ELSIF v.mode = 'ON READ' THEN
      EXECUTE format('SELECT logwake.view_%s_lacks($1, $2, $3)', view) INTO lacks USING v.acknowledged, v.unsealed, me;
      behind := behind OR lacks IS NOT NULL OR v.restored IS NOT FALSE OR (v.reserves AND logwake.awaits_filling('{}', view));
      answer := CASE lacks WHEN 'own' THEN 'query' ELSE answer || v.acknowledged END;
    ELSIF me IS NOT NULL THEN
      answer := CASE WHEN EXISTS (SELECT FROM logwake.due WHERE txid = me AND sources <> '{}') THEN 'query' ELSE answer END;
    END IF;
    EXIT WHEN answer IN ('gone', 'query');
  END LOOP;
  IF behind AND answer NOT IN ('gone', 'query') THEN
    answer := CASE WHEN pg_is_in_recovery() OR logwake.is_copy() THEN 'query' ELSE 'behind' END;
  END IF;
  RAISE SQLSTATE 'LW999';
EXCEPTION WHEN SQLSTATE 'LW999' THEN
  RETURN answer;
WHEN lock_not_available OR undefined_function OR undefined_table THEN
  RETURN 'query';
END $$;

CREATE OR REPLACE FUNCTION logwake.lacks_records(view integer) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  lacks text;
BEGIN
  EXECUTE format('SELECT logwake.view_%s_lacks($1, ''{}'', NULL)', view) INTO lacks USING (SELECT acknowledged FROM logwake.holder WHERE id = view);
  RETURN lacks IS NOT NULL;
END $$;

-- Has a view take in what is sealed. Returns whether there was any, or NULL if it cannot now. Any user may run it, as a transaction
-- of its own. A crash may undo it, since the records are still there. Without "waits" it leaves a view that has just failed.
CREATE OR REPLACE FUNCTION logwake.take_in(view integer, waits boolean) RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
  IF txid_current_if_assigned() IS NOT NULL OR NOT EXISTS (SELECT FROM logwake.view_def WHERE id = view AND phase = 'ACTIVE') THEN
    RETURN NULL;
  ELSIF (SELECT mode FROM logwake.view_def WHERE id = view) <> 'ON READ' THEN
    RETURN false;
  ELSIF waits THEN
    PERFORM pg_advisory_xact_lock(logwake.lock_key('view', view));
  ELSIF NOT pg_try_advisory_xact_lock(logwake.lock_key('view', view)) THEN
    RETURN NULL;
  END IF;
  IF NOT EXISTS (SELECT FROM logwake.view_lock WHERE id = view AND (waits OR failure IS NULL OR attempted < clock_timestamp() - interval '2 s'))
      OR EXISTS (SELECT FROM logwake.view_fault WHERE view_id = view) OR logwake.was_disturbed() THEN
    RETURN NULL;
  ELSIF NOT logwake.lacks_records(view) AND NOT logwake.awaits_filling('{}', view) AND NOT logwake.is_due(view, logwake.clock()) THEN
    RETURN false;
  ELSIF logwake.is_copy() OR NOT logwake.is_complete() THEN
    RETURN NULL;
  END IF;
  PERFORM set_config('synchronous_commit', 'off', true);
  RETURN CASE WHEN NOT logwake.fill('{}', view) THEN NULL WHEN (logwake.try_refresh(view, false, true)).state IS NULL THEN true END;
EXCEPTION WHEN serialization_failure THEN
  -- One of its tables has been altered, and Logwake has yet to follow.
  RETURN NULL;
END $$;
