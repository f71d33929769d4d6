-- An administrator is a member of the role that owns Logwake's objects. Other users reach rows only
-- through row security, which also holds against default privileges and pg_read_all_data.

-- Within a definer function, the role that the session acts as.
CREATE OR REPLACE FUNCTION logwake.caller() RETURNS name LANGUAGE sql STABLE
RETURN CASE current_setting('role') WHEN 'none' THEN session_user ELSE current_setting('role')::name END;

-- Each read calls this and the next few. PostgreSQL would plan an SQL function anew for each statement.
CREATE OR REPLACE FUNCTION logwake.owner() RETURNS name LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = 'logwake.format'::regclass);
END $$;

-- Whether one role has the rights of another. Either may have been dropped.
CREATE OR REPLACE FUNCTION logwake.acts_as(who text, other text) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN EXISTS (SELECT FROM pg_roles w, pg_roles o
                 WHERE w.rolname = who AND o.rolname = other AND pg_has_role(w.oid, o.oid, 'USAGE'));
END $$;

-- Whether a role can read every row and column of a relation.
CREATE OR REPLACE FUNCTION logwake.reads_whole(who name, relation regclass) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM pg_class c, pg_roles r
    WHERE c.oid = relation AND r.rolname = who
      AND has_table_privilege(r.oid, c.oid, 'SELECT') AND has_schema_privilege(r.oid, c.relnamespace, 'USAGE')
      AND (NOT c.relrowsecurity OR r.rolsuper OR r.rolbypassrls
           OR (pg_has_role(r.oid, c.relowner, 'USAGE') AND NOT c.relforcerowsecurity)));
END $$;

-- The same for at least one column.
CREATE OR REPLACE FUNCTION logwake.reads_some(who name, relation regclass) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM pg_class c, pg_roles r WHERE c.oid = relation AND r.rolname = who
      AND has_any_column_privilege(r.oid, c.oid, 'SELECT') AND has_schema_privilege(r.oid, c.relnamespace, 'USAGE')
      AND (NOT c.relrowsecurity OR r.rolsuper OR r.rolbypassrls OR (pg_has_role(r.oid, c.relowner, 'USAGE') AND NOT c.relforcerowsecurity)));
END $$;

CREATE OR REPLACE FUNCTION logwake.require_some(who name, source integer) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN logwake.reads_some(who, (SELECT relation FROM logwake.source_table WHERE source_id = source)) OR logwake.require_read(who, source);
END $$;

CREATE OR REPLACE FUNCTION logwake.may_read(who name, source integer) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN EXISTS (SELECT FROM logwake.source_table WHERE source_id = source AND logwake.reads_whole(who, relation));
END $$;

CREATE OR REPLACE FUNCTION logwake.require_read(who name, source integer) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF logwake.may_read(who, source) THEN
    RETURN true;
  END IF;
  RETURN logwake.fail('42501', 'User ' || who || ' may not read the changes of '
    || coalesce(logwake.source_name(source), 'that source') || '; that needs SELECT on all of its rows');
END $$;

-- The role that has the id, or NULL once it is dropped. The name that it had is for H2.
CREATE OR REPLACE FUNCTION logwake.owner_name(was varchar, id regrole) RETURNS varchar LANGUAGE sql STABLE
RETURN (SELECT rolname::varchar FROM pg_roles WHERE oid = id);
