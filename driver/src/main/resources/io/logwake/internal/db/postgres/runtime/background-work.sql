-- One round of background work, which waits for nobody. Returns whether there is more to purge.
CREATE OR REPLACE FUNCTION logwake.expire_and_purge() RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' SET jit = off
-- Without statistics, the planner would sort a whole log to find the end of each step.
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
  source integer;
  more boolean := false;
BEGIN
  IF NOT logwake.reads_committed() OR logwake.is_paused() OR logwake.is_disturbed() OR NOT pg_try_advisory_xact_lock(logwake.lock_key('purge')) THEN
    RETURN false;
  END IF;
  PERFORM logwake.expire_watches();
  PERFORM logwake.expire_bookmarks();
  FOR source IN SELECT id FROM logwake.source_def WHERE logged ORDER BY id LOOP
    more := (logwake.pin(source) AND logwake.purge(source)) OR more;
  END LOOP;
  PERFORM logwake.purge_large_values();
  RETURN more;
END $$;

-- The same for what needs stronger locks, in a transaction of its own so that it holds them briefly.
CREATE OR REPLACE FUNCTION logwake.clean_up_objects() RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' AS $$
BEGIN
  IF NOT logwake.is_paused() AND NOT logwake.is_disturbed() AND pg_try_advisory_xact_lock(logwake.lock_key('define')) THEN
    PERFORM logwake.follow_partitions(source_id, false) FROM logwake.source_table t JOIN pg_class c ON c.oid = t.relation
    WHERE c.relkind = 'p';
    PERFORM logwake.check_size_and_capture();
    PERFORM logwake.secure_views();
    PERFORM logwake.retire_unused(true);
    PERFORM logwake.save_definitions();
  END IF;
END $$;

-- The work of the background thread, for cron or pg_cron. With "allowed_lag", change tables may be read
-- for so long without the records that are not sealed.
CREATE OR REPLACE PROCEDURE logwake.maintain(allowed_lag interval DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
  due integer;
  step integer;
  tables_at bigint;
  failure pg_catalog.text;
BEGIN
  COMMIT;
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  WHILE CASE WHEN pg_catalog.set_config('logwake.maintaining', 'on', true) = 'on' THEN logwake.reconcile(true, true) END LOOP
    COMMIT AND CHAIN;
  END LOOP;
  COMMIT AND CHAIN;
  PERFORM logwake.seal();
  IF allowed_lag IS NOT NULL THEN
    PERFORM logwake.allow_lag(allowed_lag);
  END IF;
  COMMIT AND CHAIN;
  FOREACH due IN ARRAY ARRAY(SELECT id FROM logwake.schedule s WHERE s.due <= pg_catalog.clock_timestamp() ORDER BY turn) LOOP
    tables_at := (SELECT last_position FROM logwake.log_end);
    FOREACH step IN ARRAY logwake.deferred_under(due) || due LOOP
      BEGIN
        failure := COALESCE(logwake.refresh_if_due(step, due, tables_at), failure);
      EXCEPTION WHEN serialization_failure THEN
        -- Another refresh has come between, so this one is left for the next call.
      END;
      COMMIT AND CHAIN;
      PERFORM logwake.seal();
      COMMIT AND CHAIN;
    END LOOP;
  END LOOP;
  FOREACH due IN ARRAY ARRAY(SELECT id FROM logwake.view_def JOIN logwake.view_lock USING (id) WHERE mode = 'ON READ' OR (mode = 'IMMEDIATE' AND moment IS NOT NULL) ORDER BY turn, id) LOOP
    PERFORM logwake.tick(due), logwake.take_in(due, true);
    COMMIT AND CHAIN;
    PERFORM logwake.seal();
    COMMIT AND CHAIN;
  END LOOP;
  WHILE logwake.expire_and_purge() LOOP
    COMMIT AND CHAIN;
  END LOOP;
  COMMIT AND CHAIN;
  PERFORM logwake.clean_up_objects();
  -- Unlike Logwake's driver, this session does not seal before its next read.
  PERFORM pg_catalog.set_config('logwake.sealed_at', '', false);
  IF failure IS NOT NULL THEN
    COMMIT;
    PERFORM logwake.fail('LW005', failure);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION logwake.allow_lag(lag interval) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM logwake.require(logwake.acts_as(logwake.caller(), current_user), '42501', 'Only an administrator may let change tables lag');
  PERFORM logwake.require(lag >= '0', '22023', 'allowed_lag must not be negative');
  UPDATE logwake.setting SET unsealed_until = clock_timestamp() + lag;
END $$;
