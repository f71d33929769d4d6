-- Loads and removes views. A view's own functions are written by the driver, from its program.

-- Computes a view anew, applies the difference, and hands that to the views over it.
CREATE OR REPLACE FUNCTION logwake.recompute(view integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  name text := logwake.view_name(view);
  since pg_lsn;
BEGIN
  IF (SELECT mode FROM logwake.view_def WHERE id = view) <> 'IMMEDIATE' THEN
    BEGIN
      PERFORM logwake.run_refresh(view, true);
      RETURN;
    EXCEPTION WHEN data_exception THEN
      PERFORM logwake.view_failed(name, SQLSTATE, SQLERRM);
    END;
  END IF;
  PERFORM logwake.maintain_due_views();
  since := logwake.next_seq();
  PERFORM set_config('logwake.keeping', 'on', true);
  BEGIN
    PERFORM logwake.lock_view(view);
    EXECUTE format('SELECT logwake.view_%s_run(0, true, false, NULL)', view);
  EXCEPTION WHEN data_exception OR serialization_failure THEN
    PERFORM logwake.view_failed(name, SQLSTATE, SQLERRM);
  END;
  PERFORM logwake.keep(ARRAY(SELECT source_id FROM logwake.source_table WHERE logwake.view_of(source_id) = view),
    txid_current(), since, true, false);
  PERFORM logwake.maintain_due_views();
END $$;

CREATE OR REPLACE FUNCTION logwake.load_view(view integer) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM logwake.require(logwake.acts_as(logwake.caller(), current_user), '42501', 'Only an administrator may refresh view ' || logwake.view_name(view));
  PERFORM logwake.recompute(view);
END $$;

-- Runs a new view's steps on the changes that its creator has put into the inputs' delta tables.
CREATE OR REPLACE FUNCTION logwake.take_deltas(view integer) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM logwake.require(logwake.acts_as(logwake.caller(), current_user), '42501', 'Only an administrator may refresh view ' || logwake.view_name(view));
  PERFORM set_config('logwake.keeping', 'on', true);
  BEGIN
    EXECUTE format('SELECT logwake.view_%s_run(1, false, false, NULL)', view);
  EXCEPTION WHEN data_exception THEN
    PERFORM logwake.view_failed(logwake.view_name(view), SQLSTATE, SQLERRM);
  END;
  PERFORM set_config('logwake.keeping', '', true);
END $$;

-- Removes all of a view but its visible table.
CREATE OR REPLACE FUNCTION logwake.remove_view(view integer) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
  prefix text := 'view_' || view || '_';
  objects text;
BEGIN
  PERFORM logwake.begin_define();
  PERFORM logwake.close_gates(logwake.inputs(view), true);
  PERFORM pg_advisory_xact_lock(logwake.lock_key('view', view));
  DELETE FROM logwake.holder WHERE id = view;
  PERFORM logwake.drop_functions('^' || prefix);
  FOR objects IN
    SELECT CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END || ' IF EXISTS ' || oid::regclass
    FROM pg_class WHERE relnamespace = 'logwake'::regnamespace AND relname ^@ prefix AND relkind IN ('r', 'v')
  LOOP
    EXECUTE 'DROP ' || objects || ' CASCADE';
  END LOOP;
  EXECUTE format('DROP STATISTICS IF EXISTS logwake.%sstate', prefix);
  DELETE FROM logwake.view_basis WHERE view_id = view;
  DELETE FROM logwake.view_fault WHERE view_id = view;
  DELETE FROM logwake.upgrade_task WHERE job = 'RECOMPILE_VIEW' AND id = view;
  DELETE FROM logwake.view_step WHERE view_id = view;
  DELETE FROM logwake.view_inlined WHERE view_id = view;
  DELETE FROM logwake.view_lock WHERE id = view;
  DELETE FROM logwake.view_def WHERE id = view;
  PERFORM logwake.define_keep();
END $$;
