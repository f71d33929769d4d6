-- PostgreSQL tells nobody of DDL. While a Logwake process keeps looking for it, readers and writers rely on that.
-- Otherwise they look for themselves, so that no immediate view is out of date in silence.

-- Whether all sources and views are as they were last seen.
CREATE OR REPLACE FUNCTION logwake.is_settled() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN NOT EXISTS (SELECT FROM logwake.source_table s WHERE stamp IS DISTINCT FROM logwake.source_stamp(s) OR retry_at <= clock_timestamp())
    AND NOT EXISTS (SELECT FROM logwake.view_def LEFT JOIN logwake.view_basis ON view_id = id
                    WHERE CASE phase WHEN 'ACTIVE' THEN stamp IS DISTINCT FROM logwake.view_stamp(id) END);
END $$;

-- The same, noted in logwake.last_look. That lasts until a process's next look is overdue. Readers rely only on a look that
-- "vouches", since another will follow it. A process that has no sentinel says so; see view/kept-plans.sql.
CREATE OR REPLACE FUNCTION logwake.look(vouches boolean DEFAULT true, lacks_sentinel boolean DEFAULT false) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  settled boolean := logwake.is_settled();
BEGIN
  IF settled OR logwake.look_lasts(false) IS NOT TRUE THEN
    PERFORM setval('logwake.last_look'::text::regclass, (settled AND vouches)::integer + 2 * lacks_sentinel::integer
      + 4 * (floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint + 4000));
  END IF;
  RETURN settled;
EXCEPTION WHEN internal_error THEN
  -- A standby that is promoted soon after an unlogged sequence was created can be left with an empty page for it.
  DROP SEQUENCE logwake.last_look;
  CREATE UNLOGGED SEQUENCE logwake.last_look;
  PERFORM logwake.withhold_relation('logwake.last_look'::text::regclass);
  RETURN settled;
END $$;

-- Whether the last look is recent, and if "settled", has found no difference. A standby cannot read the sequence.
CREATE OR REPLACE FUNCTION logwake.look_lasts(settled boolean) RETURNS boolean LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF pg_is_in_recovery() THEN
    RETURN false;
  END IF;
  RETURN (SELECT last_value % 2 >= settled::integer AND last_value / 4 - extract(epoch FROM clock_timestamp()) * 1000 BETWEEN 0 AND 4000 FROM logwake.last_look);
EXCEPTION WHEN internal_error THEN
  RETURN false;
END $$;

-- What a process would find to have made a view's rows wrong, or NULL.
CREATE OR REPLACE FUNCTION logwake.unnoticed_cause(view integer) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  s logwake.source_table;
  restored boolean := false;
  cause text;
BEGIN
  IF NOT EXISTS (SELECT FROM logwake.view_def JOIN logwake.view_basis ON view_id = id
                 WHERE id = view AND phase = 'ACTIVE' AND NOT set_aside) THEN
    RETURN NULL;
  ELSIF to_regclass('logwake.view_' || view || '_query') IS NULL THEN
    RETURN 'something that its query uses was dropped';
  END IF;
  FOR s IN SELECT * FROM logwake.source_table WHERE source_id::text IN (SELECT input FROM logwake.view_step WHERE view_id = view AND kind IN ('INPUT', 'RECORDS')) LOOP
    CONTINUE WHEN s.stamp = logwake.source_stamp(s);
    restored := restored OR s.identity IS DISTINCT FROM logwake.identity(s.source_id, s.relation);
    SELECT logwake.source_name(s.source_id) || coalesce(' cannot be captured, since ' || obstacle, ' ' || missed) INTO cause
    FROM logwake.drift(s.source_id) WHERE obstacle IS NOT NULL OR logwake.reads_any(view, s.source_id, only_in);
    IF cause IS NOT NULL THEN
      RETURN cause;
    END IF;
  END LOOP;
  RETURN logwake.basis_change(view, restored) || ' has changed';
END $$;

-- The same for people, about an immediate view and those that it reads.
CREATE OR REPLACE FUNCTION logwake.unnoticed_problem(view integer) RETURNS text LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
  IF logwake.look_lasts(true) OR logwake.is_copy() OR NOT logwake.is_complete() THEN
    RETURN NULL;
  END IF;
  RETURN (SELECT format('View %s is out of date, because %s; connect through Logwake as an administrator, or run CALL logwake.maintain()', logwake.view_name(view), cause)
          FROM (SELECT id FROM logwake.view_def WHERE mode = 'IMMEDIATE' AND id IN (SELECT logwake.views_under(view)) OFFSET 0) under,
            logwake.unnoticed_cause(id) cause WHERE cause IS NOT NULL LIMIT 1);
END $$;

-- A writer's look. It marks views broken, which also reaches statements that are already planned. It gives way to any lock.
CREATE OR REPLACE FUNCTION logwake.look_as_writer() RETURNS void LANGUAGE plpgsql SET lock_timeout = '20ms'
SET enable_hashjoin = on SET join_collapse_limit = 8 AS $$
BEGIN
  IF NOT logwake.is_paused() AND NOT logwake.look(false) THEN
    PERFORM logwake.invalidate_view(id, cause, false)
    FROM (SELECT id FROM logwake.view_def WHERE mode = 'IMMEDIATE' OFFSET 0) v, logwake.unnoticed_cause(id) cause WHERE cause IS NOT NULL;
  END IF;
EXCEPTION WHEN OTHERS THEN
  NULL;
END $$;

-- The process that has sent one of Logwake's statements may have yet to take its first look.
CREATE OR REPLACE FUNCTION logwake.look_after_statement() RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
  PERFORM logwake.look() WHERE logwake.reads_committed() AND NOT logwake.look_lasts(true);
END $$;
