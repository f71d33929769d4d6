-- Deferred views. One reads its sources' logs up to the log's end, which is one committed state, and
-- joins only with copies of its own. So it needs no snapshot and no lock on a source. For the views
-- over it, it is a table that each refresh writes.

CREATE OR REPLACE VIEW logwake.schedule WITH (security_invoker) AS
SELECT v.id, v.turn, l.attempted + v.every_ms * interval '1 ms' AS due
FROM logwake.view_def v JOIN logwake.view_lock l ON l.id = v.id WHERE v.every_ms IS NOT NULL;

-- The writers' tag, if all the records that a refresh takes in have the same.
CREATE OR REPLACE FUNCTION logwake.shared_origin(view integer, after bigint, through bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  tags text[];
BEGIN
  EXECUTE (SELECT coalesce('SELECT ARRAY(SELECT DISTINCT origin FROM (' || string_agg(format(
             'SELECT origin FROM logwake.log_%s WHERE pos > $1 AND pos <= $2 AND snapshot_id = 0', source_id), ' UNION ALL ') || ') r LIMIT 2)', 'SELECT NULL')
           FROM logwake.subscription WHERE holder_id = view) INTO tags USING after, through;
  RETURN CASE cardinality(tags) WHEN 1 THEN nullif(tags[1], 'truncate') END;
END $$;

-- The deferred views that a view reads at any depth, upstream ones first.
CREATE OR REPLACE FUNCTION logwake.deferred_under(view integer) RETURNS integer[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT id FROM logwake.view_def WHERE id IN (SELECT logwake.views_under(view)) AND id <> view AND mode = 'DEFERRED' ORDER BY turn, id);

-- The sources of a view whose rows change with a refresh.
CREATE OR REPLACE FUNCTION logwake.refreshed_sources(view integer) RETURNS integer[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT source_id FROM logwake.subscription WHERE holder_id = view AND EXISTS (
  SELECT FROM logwake.view_def WHERE id IN (SELECT logwake.views_under(logwake.view_of(source_id))) AND mode = 'DEFERRED'));

-- Of a source that is a view, a refresh takes the records between these two positions. In a chain of refreshes those of the views
-- upstream come after the position up to which the tables are read.
CREATE OR REPLACE FUNCTION logwake.taken_until(view integer, source integer, after bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN greatest(after, (SELECT since FROM logwake.subscription WHERE holder_id = view AND source_id = source));

CREATE OR REPLACE FUNCTION logwake.taking_through(source integer, through bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN coalesce((nullif(current_setting('logwake.upstream_ends', true), '')::jsonb ->> source::text)::bigint, through);

-- With "tables_at" it reads its tables only up to that position, and fails with 40001 unless all upstream views stand there.
CREATE OR REPLACE FUNCTION logwake.run_refresh(view integer, whole boolean, tables_at bigint DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  after bigint := (SELECT acknowledged FROM logwake.holder WHERE id = view);
  through bigint := logwake.complete_end('{}', view);
  ends jsonb;
  failed text;
  aligned boolean;
  own text := coalesce(current_setting('logwake.local_origin', true), '');
BEGIN
  PERFORM logwake.require(p IS NULL, 'LW005', p) FROM logwake.view_problem(view) p;
  -- What a recent look has missed makes the view stale soon enough.
  PERFORM logwake.require_sound(source_id) FROM logwake.subscription
  WHERE holder_id = view AND (whole OR NOT (logwake.look_lasts(true) AND (SELECT mode FROM logwake.view_def WHERE id = view) = 'ON READ'));
  IF tables_at IS NOT NULL THEN
    SELECT min(logwake.view_name(id)) FILTER (WHERE acknowledged < tables_at AND failure IS NOT NULL), bool_and(acknowledged = tables_at) INTO failed, aligned
    FROM logwake.holder JOIN logwake.view_lock USING (id) WHERE id = ANY (logwake.deferred_under(view));
    PERFORM logwake.require(failed IS NULL, 'LW005', format('View %s is not refreshed while view %s, which it reads, cannot be; logwake.views shows why', logwake.view_name(view), failed));
    IF NOT (aligned AND coalesce(tables_at BETWEEN after AND through, true)) AND aligned IS NOT NULL THEN
      RAISE SQLSTATE '40001' USING MESSAGE = format('Other refreshes keep moving the views that %s reads; try again', logwake.view_name(view));
    END IF;
  END IF;
  IF tables_at BETWEEN after AND through THEN
    ends := (SELECT jsonb_object_agg(source, through) FROM unnest(logwake.refreshed_sources(view)) source);
    through := tables_at;
  END IF;
  PERFORM set_config('logwake.upstream_ends', coalesce(ends::text, ''), true);
  IF NOT whole AND after IS NOT NULL THEN
    PERFORM logwake.retag(logwake.shared_origin(view, after, through));
  END IF;
  PERFORM set_config('logwake.keeping', 'refresh', true);
  EXECUTE format(CASE WHEN whole OR to_regproc('logwake.view_' || view || '_take') IS NULL THEN 'SELECT logwake.view_%s_run(0, $3, false, NULL, $1, $2)'
    ELSE 'SELECT logwake.view_%s_take($1, $2)' END, view) USING after, through, whole OR after IS NULL;
  PERFORM set_config('logwake.keeping', '', true), set_config('logwake.local_origin', own, true);
  IF ends IS NOT NULL THEN
    UPDATE logwake.subscription SET since = (ends ->> source_id::text)::bigint WHERE holder_id = view AND ends ? source_id::text;
  END IF;
  UPDATE logwake.holder SET acknowledged = through WHERE id = view AND acknowledged <> through;
  UPDATE logwake.view_lock SET refreshed = clock_timestamp(), attempted = clock_timestamp(), failure = NULL WHERE id = view;
END $$;

-- The caller has the view's lock. A failure leaves the view as it was, and is noted and returned.
-- With "ends", the transaction is about to commit, so the views
-- over this one are kept here, where their failure can be caught.
CREATE OR REPLACE FUNCTION logwake.try_refresh(view integer, whole boolean, ends boolean, tables_at bigint DEFAULT NULL, OUT state text, OUT message text)
LANGUAGE plpgsql AS $$
DECLARE
  name text := logwake.view_name(view);
BEGIN
  PERFORM FROM logwake.view_lock WHERE id = view FOR UPDATE;
  PERFORM logwake.require(FOUND, 'LW001', 'The view has just been dropped or replaced; try again');
  BEGIN
    PERFORM logwake.run_refresh(view, whole, tables_at);
    IF ends THEN
      PERFORM logwake.maintain_due_views();
    END IF;
  EXCEPTION WHEN transaction_rollback OR lock_not_available THEN
    RAISE;
  WHEN OTHERS THEN
    state := SQLSTATE;
    message := logwake.failure_text(name, SQLSTATE, SQLERRM);
    UPDATE logwake.view_lock SET attempted = clock_timestamp(), failure = message WHERE id = view;
    PERFORM logwake.raise_alert('refresh failed', name, message);
    IF logwake.blames_surroundings(view, SQLSTATE, SQLERRM) THEN
      PERFORM logwake.invalidate_view(view, message, false);
    END IF;
  END;
END $$;

CREATE OR REPLACE FUNCTION logwake.refresh(view integer, whole boolean, ends boolean, tables_at bigint DEFAULT NULL, OUT state text, OUT message text) LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM logwake.require(logwake.acts_as(logwake.caller(), current_user), '42501', 'Only an administrator may refresh a view');
  PERFORM pg_advisory_xact_lock(logwake.lock_key('view', view));
  SELECT r.state, r.message INTO state, message FROM logwake.try_refresh(view, whole, ends, tables_at) r;
END $$;

-- Refreshes a view for the schedule of "scheduled", which is that view or reads it. Any user's process may run it, but only as a
-- transaction of its own. Returns a failure's message.
CREATE OR REPLACE FUNCTION logwake.refresh_if_due(view integer, scheduled integer, tables_at bigint) RETURNS text LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF txid_current_if_assigned() IS NOT NULL OR NOT pg_try_advisory_xact_lock(logwake.lock_key('view', view)) THEN
    RETURN NULL;
  END IF;
  IF NOT EXISTS (SELECT FROM logwake.schedule WHERE id = scheduled AND due <= clock_timestamp())
      OR view <> ALL (logwake.deferred_under(scheduled) || scheduled) OR view IN (SELECT view_id FROM logwake.view_fault WHERE fails_from > clock_timestamp())
      OR EXISTS (SELECT FROM logwake.subscription WHERE CASE WHEN holder_id = view THEN logwake.source_state(source_id) <> 'failed' END) THEN
    RETURN NULL;
  END IF;
  RETURN (SELECT message FROM logwake.try_refresh(view, false, true, tables_at));
END $$;

-- Brings a source's own objects into line with the view that has just taken its table over.
CREATE OR REPLACE FUNCTION logwake.follow_replacement(view integer) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  source integer;
BEGIN
  PERFORM logwake.require(logwake.acts_as(logwake.caller(), current_user), '42501', 'Only an administrator may replace a view');
  FOR source IN SELECT source_id FROM logwake.source_table WHERE relation = logwake.view_table(view) LOOP
    PERFORM logwake.follow_source(source, true, false), logwake.define_capture(source);
  END LOOP;
EXCEPTION WHEN lock_not_available THEN
  PERFORM logwake.busy(logwake.view_name(view) || ' or its records');
END $$;
