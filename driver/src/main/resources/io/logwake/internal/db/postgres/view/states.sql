-- A view without a row in logwake.view_fault is current. With one it is stale, and from the row's "fails_from"
-- on broken: writers pass it by, and reading it fails. view/reconcile-views.sql makes it current again.

-- The Logwake views that a view reads, at any depth, and itself.
CREATE OR REPLACE FUNCTION logwake.views_under(view integer) RETURNS SETOF integer LANGUAGE sql STABLE
BEGIN ATOMIC
  WITH RECURSIVE under(id) AS (
    SELECT view
    UNION
    SELECT next.id FROM under u, LATERAL (
      SELECT logwake.view_of(input::integer) FROM logwake.view_step WHERE view_id = u.id AND kind IN ('INPUT', 'RECORDS')
      UNION ALL SELECT v.id FROM logwake.view_inlined i JOIN logwake.view_def v USING (schema_name, name) WHERE i.view_id = u.id) next(id)
    WHERE next.id IS NOT NULL)
  SELECT id FROM under;
END;

CREATE OR REPLACE FUNCTION logwake.view_name(view integer) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT schema_name || '.' || name FROM logwake.view_def WHERE id = view);

-- Why a view cannot be read at some moment, or NULL.
CREATE OR REPLACE FUNCTION logwake.view_problem(view integer, moment timestamptz DEFAULT clock_timestamp()) RETURNS text LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM logwake.view_fault) THEN
    RETURN NULL;
  END IF;
  RETURN (
    SELECT format('View %s %s broken until Logwake can compute it anew, which it tries by itself: %s', logwake.view_name(view),
        CASE f.view_id WHEN view THEN 'is' ELSE 'reads ' || name || ', which is' END, replace(cause, 'View ' || name || ' cannot be kept: ', ''))
      || CASE WHEN EXISTS (SELECT FROM logwake.upgrade_task WHERE job = 'RECOMPILE_VIEW' AND id = f.view_id AND attempted IS NULL)
         THEN '; any Logwake process that runs as an administrator will compile it' ELSE '' END
    FROM logwake.view_fault f, logwake.view_name(f.view_id) name
    WHERE fails_from <= moment AND f.view_id IN (SELECT logwake.views_under(view)) ORDER BY f.view_id, fails_from LIMIT 1);
END $$;

-- Fails the planning of a read. ANALYZE and the building of an index evaluate it too. Like a native view's refresh, they are restricted operations.
CREATE OR REPLACE FUNCTION logwake.is_lost(problem text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN current_setting('application_name') = 'pg_dump' OR (NOT logwake.may_defer() AND coalesce(current_query(), '') !~* E'\\mmaterialized\\M')
    OR logwake.fail('LW005', problem);
END $$;

-- Fails if a view is broken or out of date. Each view's table has a statistics object on this call, which the planner
-- evaluates for each plan over the table, whoever asks. COPY plans nothing, so a dump still works.
CREATE OR REPLACE FUNCTION logwake.readable(view integer) RETURNS boolean LANGUAGE plpgsql IMMUTABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  problem text;
  callers text;
BEGIN
  IF current_setting('logwake.keeping', true) <> '' OR (NOT EXISTS (SELECT FROM logwake.view_fault) AND logwake.may_keep_plans()) THEN
    RETURN true;
  END IF;
  problem := coalesce(logwake.view_problem(view), logwake.unnoticed_problem(view));
  GET DIAGNOSTICS callers = PG_CONTEXT;
  IF problem IS NULL OR current_setting('logwake.replacing', true) = view::text THEN
    RETURN logwake.look_again_next_time(view, callers);
  END IF;
  -- A cleaner may empty it.
  IF concat(current_query(), ' ', callers) ~* E'\\mdelete\\M'
      AND EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND relation = logwake.view_table(view) AND mode = 'RowExclusiveLock') THEN
    RETURN true;
  END IF;
  RETURN logwake.is_lost(problem);
END $$;

-- Gives a view's table that statistics object, which only its owner can.
CREATE OR REPLACE FUNCTION logwake.guard_reads(view integer) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
  target regclass := logwake.view_table(view);
BEGIN
  IF pg_has_role((SELECT relowner FROM pg_class WHERE oid = target), 'USAGE') AND logwake.guarded_table(view) IS NULL THEN
    EXECUTE format('CREATE STATISTICS logwake.view_%1$s_state ON (logwake.readable(%1$s)) FROM %2$s;'
      ' ALTER STATISTICS logwake.view_%1$s_state SET STATISTICS 0; ALTER STATISTICS logwake.view_%1$s_state OWNER TO %3$I',
      view, target, logwake.owner());
  END IF;
END $$;

-- Makes all sessions plan their prepared statements again, as any change to an operator does. It locks
-- no table, and neither waits nor fails; logwake.announce repeats it.
CREATE OR REPLACE FUNCTION logwake.discard_plans() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF pg_try_advisory_xact_lock(19543, hashtext('plans')) THEN
    CREATE OPERATOR logwake.=== (FUNCTION = int4eq, LEFTARG = integer, RIGHTARG = integer);
    DROP OPERATOR logwake.=== (integer, integer);
  END IF;
EXCEPTION WHEN OTHERS THEN
  NULL;
END $$;

-- Whether a view has a fault that is as grave as this. The lock makes sure that the fault outlasts
-- the transaction, so that whoever then mends the view sees its writes.
CREATE OR REPLACE FUNCTION logwake.has_fault(view integer, compiles boolean, moment timestamptz) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM logwake.view_fault WHERE view_id = view AND needs_compile >= compiles AND fails_from <= moment LIMIT 1 FOR KEY SHARE;
  RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION logwake.add_fault(view integer, why text, compiles boolean, moment timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF NOT logwake.has_fault(view, compiles, moment) THEN
    INSERT INTO logwake.view_fault AS f VALUES (view, txid_current(), why, compiles, moment)
    ON CONFLICT (view_id, txid) DO UPDATE SET cause = why, needs_compile = f.needs_compile OR compiles, fails_from = least(f.fails_from, moment);
    PERFORM logwake.discard_plans() WHERE moment <= clock_timestamp();
  END IF;
END $$;

-- Until when a view that is about to be mended may still be read. No process may be about to, if logwake.maintain is the caller.
CREATE OR REPLACE FUNCTION logwake.end_of_grace() RETURNS timestamptz LANGUAGE sql
RETURN clock_timestamp() + CASE current_setting('logwake.maintaining', true) WHEN 'on' THEN interval '0' ELSE interval '5 s' END;

-- Says that a view's rows, or with "needs_compile" its functions too, can no longer be trusted.
CREATE OR REPLACE FUNCTION logwake.invalidate_view(view integer, cause text, needs_compile boolean) RETURNS void LANGUAGE sql
RETURN logwake.add_fault(view, cause, needs_compile, CASE WHEN needs_compile THEN logwake.end_of_grace() ELSE clock_timestamp() END);

-- The same where the view is not at fault, and may be read meanwhile. Only REFRESH changes a deferred view that has no schedule.
CREATE OR REPLACE FUNCTION logwake.outdate_view(view integer, cause text, needs_compile boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.add_fault(view, cause, needs_compile, CASE WHEN mode = 'DEFERRED' AND every_ms IS NULL THEN 'infinity' ELSE logwake.end_of_grace() END)
  FROM logwake.view_def WHERE id = view;
END $$;

-- Whether a failure to keep a view is due to the view's surroundings, and not to the rows that it was given.
CREATE OR REPLACE FUNCTION logwake.blames_surroundings(view integer, state text, message text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  RETURN CASE WHEN state ~ '^(40|53|57|58|55P)' THEN false
    WHEN state ~ '^(42(501|P01|703|704|725|804|809|846|883)|3F000|55000)$' OR (state = 'LW005' AND message ~ '^View .* lacks a row') THEN true
    ELSE EXISTS (SELECT FROM logwake.view_fault WHERE view_id = view) OR logwake.basis_change(view) IS NOT NULL END;
END $$;

-- A view's maintenance, after the first attempt has failed for some view, or when its tables were emptied. Returns whether the view has changed.
CREATE OR REPLACE FUNCTION logwake.keep_carefully(view integer, name text, changed integer[], me bigint, since pg_lsn, early boolean)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  applied boolean := false;
BEGIN
  IF logwake.has_fault(view, false, clock_timestamp()) THEN
    NULL;
  ELSIF view = ANY (changed) THEN
    PERFORM logwake.lock_view(view);
    EXECUTE format('SELECT logwake.view_%s_run(0, true, false, NULL)', view) INTO applied;
  ELSE
    EXECUTE format('SELECT logwake.view_%s_keep($1, $2, $3, $4, true)', view) INTO applied USING changed, me, since, early;
  END IF;
  RETURN applied;
EXCEPTION WHEN OTHERS OR assert_failure THEN
  IF NOT (logwake.blames_surroundings(view, SQLSTATE, SQLERRM) OR (view = ANY (changed) AND SQLSTATE !~ '^(40|53|57|58|55P)')) THEN
    RAISE;
  END IF;
  PERFORM logwake.invalidate_view(view, logwake.failure_text(name, SQLSTATE, SQLERRM), false);
  RETURN false;
END $$;
