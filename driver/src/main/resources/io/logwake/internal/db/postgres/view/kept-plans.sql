-- A read is checked when it is planned, so a plan may be kept only while a process would discard it on finding DDL. The process leaves a
-- sentinel in its session, a temporary operator. That goes with the session, even after kill -9, and its going makes all sessions plan again.

-- The visibility test reads the catalog cache, and so is NULL for one that only an old snapshot shows.
CREATE OR REPLACE FUNCTION logwake.has_sentinel() RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_operator WHERE oprname = '=#=#=' AND pg_operator_is_visible(oid) IS NOT NULL);

CREATE OR REPLACE FUNCTION logwake.lacks_sentinel() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (SELECT FROM logwake.view_def WHERE mode = 'IMMEDIATE') AND NOT logwake.has_sentinel();
END $$;

CREATE OR REPLACE FUNCTION logwake.leave_sentinel() RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF has_database_privilege(current_database(), 'TEMPORARY') AND logwake.lacks_sentinel() THEN
    CREATE OPERATOR pg_temp.=#=#= (FUNCTION = int4eq, LEFTARG = integer, RIGHTARG = integer);
  END IF;
END $$;

-- A process that cannot have a sentinel is trusted without one, since planning every read would be in the way of all its users.
CREATE OR REPLACE FUNCTION logwake.may_keep_plans() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF NOT logwake.look_lasts(true) THEN
    RETURN false;
  END IF;
  RETURN logwake.has_sentinel() OR (SELECT last_value & 2 = 2 FROM logwake.last_look);
END $$;

-- If the session would keep the plan that is being made, as that of a prepared statement or a routine, and may not, it is made to
-- plan again. "callers" is the stack. A standby is told by its primary, and ANALYZE may discard nothing.
CREATE OR REPLACE FUNCTION logwake.look_again_next_time(view integer, callers text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF NOT pg_is_in_recovery() AND NOT logwake.may_keep_plans() AND (SELECT mode FROM logwake.view_def WHERE id = view) = 'IMMEDIATE'
      AND (strpos(callers, E'\n') > 0 OR current_query() ~* E'\\mexecute\\M' OR current_query() IN (SELECT statement FROM pg_prepared_statements))
      AND logwake.may_defer() THEN
    DISCARD PLANS;
  END IF;
  RETURN true;
END $$;
