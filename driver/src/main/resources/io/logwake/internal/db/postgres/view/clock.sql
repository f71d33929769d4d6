-- Views that read the clock. Each run of their steps evaluates them at its own moment. A tick is a run without a change
-- to a table, and takes place only if view_<id>_due finds a row that time has changed.

CREATE OR REPLACE FUNCTION logwake.clock() RETURNS timestamptz LANGUAGE sql
RETURN coalesce((SELECT clock FROM logwake.setting), clock_timestamp());

-- For the holder of a view's lock: the moment of this run.
CREATE OR REPLACE FUNCTION logwake.advance_clock(view integer) RETURNS timestamptz LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  present timestamptz := logwake.clock();
BEGIN
  UPDATE logwake.view_lock SET moment = present WHERE id = view;
  RETURN present;
END $$;

-- Whether a view would have other rows at some moment, or its query fails then.
CREATE OR REPLACE FUNCTION logwake.is_due(view integer, moment timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
  due boolean := false;
BEGIN
  IF to_regproc('logwake.view_' || view || '_due') IS NOT NULL THEN
    EXECUTE format('SELECT logwake.view_%s_due($1)', view) INTO due USING moment;
  END IF;
  RETURN due;
EXCEPTION WHEN data_exception OR raise_exception THEN
  RETURN true;
END $$;

-- The latest moment at which such a view is known to equal its query; NULL for any other.
CREATE OR REPLACE FUNCTION logwake.kept_at(view integer) RETURNS timestamptz LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  last_run timestamptz := (SELECT moment FROM logwake.view_lock WHERE id = view);
  later timestamptz;
BEGIN
  IF last_run IS NOT NULL AND (SELECT mode FROM logwake.view_def WHERE id = view) <> 'DEFERRED' AND NOT EXISTS (SELECT FROM logwake.view_fault WHERE view_id = view) THEN
    FOR later IN SELECT t FROM logwake.clock() present, generate_series(present, present - interval '1 s', '-200 ms') t WHERE t > last_run LOOP
      IF NOT logwake.is_due(view, later) THEN
        RETURN later;
      END IF;
    END LOOP;
  END IF;
  RETURN last_run;
END $$;

-- Any user may run it, as a transaction of its own. Returns whether the view has changed. One whose query fails at the new
-- moment is marked broken, since each writer would fail on it too.
CREATE OR REPLACE FUNCTION logwake.tick(view integer) RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF txid_current_if_assigned() IS NOT NULL OR pg_is_in_recovery() OR EXISTS (SELECT FROM logwake.view_fault WHERE view_id = view)
      OR NOT logwake.is_due(view, logwake.clock()) OR logwake.is_paused() OR logwake.is_disturbed() THEN
    RETURN false;
  ELSIF (SELECT mode FROM logwake.view_def WHERE id = view) <> 'IMMEDIATE' THEN
    RETURN logwake.take_in(view, true) IS TRUE;
  END IF;
  BEGIN
    RETURN logwake.pass_gates(logwake.tables_under(logwake.inputs(view))) AND logwake.keep(ARRAY[-view], txid_current(), logwake.next_seq(), false, false);
  EXCEPTION WHEN data_exception OR raise_exception OR integrity_constraint_violation OR cardinality_violation THEN
    PERFORM logwake.invalidate_view(view, SQLERRM, false);
    RETURN false;
  END;
END $$;
