-- An administrator is a member of the role that owns Logwake's objects. Other users reach rows only
-- through row security, which also holds against default privileges and pg_read_all_data.

-- Within a definer function, the role that the session acts as.
CREATE FUNCTION logwake.caller() RETURNS name LANGUAGE sql STABLE
RETURN CASE current_setting('role') WHEN 'none' THEN session_user ELSE current_setting('role')::name END;

-- Each read calls this and the next few. PostgreSQL would plan an SQL function anew for each statement.
CREATE FUNCTION logwake.owner() RETURNS name LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = 'logwake.format'::regclass);
END $$;

-- Whether one role has the rights of another. Either may have been dropped.
CREATE FUNCTION logwake.acts_as(who text, other text) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN EXISTS (SELECT FROM pg_roles w, pg_roles o
                 WHERE w.rolname = who AND o.rolname = other AND pg_has_role(w.oid, o.oid, 'USAGE'));
END $$;

-- Whether a role can read every row and column of a relation.
CREATE FUNCTION logwake.reads_whole(who name, relation regclass) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM pg_class c, pg_roles r
    WHERE c.oid = relation AND r.rolname = who
      AND has_table_privilege(r.oid, c.oid, 'SELECT') AND has_schema_privilege(r.oid, c.relnamespace, 'USAGE')
      AND (NOT c.relrowsecurity OR r.rolsuper OR r.rolbypassrls
           OR (pg_has_role(r.oid, c.relowner, 'USAGE') AND NOT c.relforcerowsecurity)));
END $$;

CREATE FUNCTION logwake.may_read(who name, source integer) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN EXISTS (SELECT FROM logwake.source_table WHERE source_id = source AND logwake.reads_whole(who, relation));
END $$;

CREATE FUNCTION logwake.require_read(who name, source integer) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF logwake.may_read(who, source) THEN
    RETURN true;
  END IF;
  RETURN logwake.fail('42501', 'User ' || who || ' may not read the changes of '
    || coalesce(logwake.source_name(source), 'that source') || '; that needs SELECT on all of its rows');
END $$;

-- Takes back what PUBLIC and default privileges give on a function.
CREATE FUNCTION logwake.withhold(routine regprocedure) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  holder oid;
BEGIN
  EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', routine);
  FOR holder IN SELECT a.grantee FROM pg_proc p, aclexplode(p.proacl) a WHERE p.oid = routine AND a.grantee <> p.proowner LOOP
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s', routine, holder::regrole);
  END LOOP;
END $$;

-- The same for a relation. Row security does not cover TRUNCATE, TRIGGER, sequences or views.
CREATE FUNCTION logwake.withhold_relation(relation regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  holder oid;
BEGIN
  FOR holder IN SELECT DISTINCT a.grantee FROM pg_class c, aclexplode(c.relacl) a WHERE c.oid = relation AND a.grantee <> c.relowner LOOP
    EXECUTE format('REVOKE ALL ON %s FROM %s', relation, CASE holder WHEN 0 THEN 'PUBLIC' ELSE holder::regrole::text END);
  END LOOP;
END $$;

-- Gives the owner what another administrator has created, since definer functions run as the owner.
CREATE FUNCTION logwake.adopt() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  object text;
BEGIN
  FOR object IN
    SELECT 'TABLE ' || oid::regclass FROM pg_class
    WHERE relnamespace = 'logwake'::regnamespace AND relkind IN ('r', 'v') AND pg_get_userbyid(relowner) <> logwake.owner()
    UNION ALL
    SELECT 'FUNCTION ' || oid::regprocedure FROM pg_proc
    WHERE pronamespace = 'logwake'::regnamespace AND pg_get_userbyid(proowner) <> logwake.owner()
  LOOP
    EXECUTE format('ALTER %s OWNER TO %I', object, logwake.owner());
  END LOOP;
END $$;

-- Whoever may create in the schema could overload a function that a definer function calls.
DO $$
DECLARE
  holder oid;
BEGIN
  FOR holder IN SELECT DISTINCT a.grantee FROM pg_namespace n, aclexplode(n.nspacl) a
                WHERE n.nspname = 'logwake' AND pg_get_userbyid(n.nspowner) = current_user AND a.grantee <> n.nspowner LOOP
    EXECUTE format('REVOKE ALL ON SCHEMA logwake FROM %s', CASE holder WHEN 0 THEN 'PUBLIC' ELSE holder::regrole::text END);
  END LOOP;
END $$;
GRANT USAGE ON SCHEMA logwake TO PUBLIC;

SELECT logwake.withhold_relation(oid) FROM pg_class WHERE relnamespace = 'logwake'::regnamespace;

-- Definitions are public, as PostgreSQL's own are.
DO $$
DECLARE
  t name;
BEGIN
  FOR t IN SELECT relname FROM pg_class WHERE relnamespace = 'logwake'::regnamespace AND relkind = 'r' LOOP
    EXECUTE format('ALTER TABLE logwake.%I ENABLE ROW LEVEL SECURITY', t);
    IF t NOT IN ('due', 'lease') THEN
      EXECUTE format('CREATE POLICY anyone ON logwake.%1$I FOR SELECT USING (true); GRANT SELECT ON logwake.%1$I TO PUBLIC', t);
    END IF;
  END LOOP;
END $$;

GRANT INSERT, UPDATE(acknowledged, lock_token, capacity, overflowed), DELETE ON logwake.holder TO PUBLIC;
CREATE POLICY own ON logwake.holder
USING (logwake.acts_as(current_user, owner) AND kind IN ('BOOKMARK', 'WATCH') AND schema_name IS NULL
       -- An id that is not given out yet would make every later CREATE fail on it.
       AND id <= (SELECT last_id FROM logwake.format));

GRANT INSERT, DELETE ON logwake.subscription TO PUBLIC;
CREATE POLICY own ON logwake.subscription
USING (EXISTS (SELECT FROM logwake.holder h WHERE h.id = holder_id AND logwake.acts_as(current_user, h.owner)))
WITH CHECK (EXISTS (SELECT FROM logwake.holder h WHERE h.id = holder_id AND logwake.acts_as(current_user, h.owner))
            AND logwake.require_read(current_user, source_id));
