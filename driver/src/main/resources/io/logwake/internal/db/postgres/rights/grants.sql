-- Who may use the objects that all sources and views share. Those of one source or view have a number in
-- their names, and get their grants when they are created.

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

SELECT logwake.withhold_relation(oid) FROM pg_class WHERE relnamespace = 'logwake'::regnamespace AND relname !~ '[0-9]';

-- Definitions are public, as PostgreSQL's own are.
DO $$
DECLARE
  t record;
BEGIN
  FOR t IN SELECT oid::regclass AS id, relname FROM pg_class
           WHERE relnamespace = 'logwake'::regnamespace AND relkind = 'r' AND relname !~ '[0-9]' AND NOT relrowsecurity LOOP
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', t.id);
    IF t.relname NOT IN ('due', 'truncating', 'lease', 'run', 'secret', 'large_value', 'large_use') THEN
      EXECUTE format('CREATE POLICY anyone ON %s FOR SELECT USING (true)', t.id);
    END IF;
  END LOOP;
  FOR t IN SELECT polrelid::regclass AS id FROM pg_policy JOIN pg_class c ON c.oid = polrelid
           WHERE polname = 'anyone' AND relnamespace = 'logwake'::regnamespace LOOP
    EXECUTE format('GRANT SELECT ON %s TO PUBLIC', t.id);
  END LOOP;
  -- Default privileges may have taken this away.
  FOR t IN SELECT oid::regprocedure AS id FROM pg_proc WHERE pronamespace = 'logwake'::regnamespace AND proname !~ '[0-9]' LOOP
    EXECUTE format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', t.id);
  END LOOP;
END $$;

-- PostgreSQL can write through some of these, which must not be with their owner's rights.
DO $$
DECLARE
  name text;
BEGIN
  FOREACH name IN ARRAY '{bookmarks, views, columns, subscriptions, log}'::text[] LOOP
    EXECUTE format('ALTER VIEW logwake.%I SET (security_invoker)', name);
  END LOOP;
END $$;
GRANT SELECT ON logwake.sources, logwake.bookmarks, logwake.views, logwake.retention TO PUBLIC;
GRANT SELECT ON logwake.columns, logwake.subscriptions, logwake.log, logwake.schedule, logwake.progress TO PUBLIC;

GRANT INSERT(id, kind, schema_name, name, owner, owner_id, acknowledged, capacity),
  UPDATE(acknowledged, lock_token, capacity, overflowed, keeps_place, owner, owner_id), DELETE ON logwake.holder TO PUBLIC;
DROP POLICY IF EXISTS own ON logwake.holder;
CREATE POLICY own ON logwake.holder
USING (logwake.acts_as(current_user, logwake.owner_name(owner, owner_id)) AND kind IN ('BOOKMARK', 'WATCH') AND schema_name IS NULL
       -- An id that is not given out yet would make every later CREATE fail on it.
       AND id <= (SELECT last_id FROM logwake.format));

GRANT INSERT, DELETE ON logwake.subscription TO PUBLIC;
DROP POLICY IF EXISTS own ON logwake.subscription;
CREATE POLICY own ON logwake.subscription
USING (EXISTS (SELECT FROM logwake.holder h WHERE h.id = holder_id AND logwake.acts_as(current_user, logwake.owner_name(h.owner, h.owner_id))))
WITH CHECK (EXISTS (SELECT FROM logwake.holder h WHERE h.id = holder_id AND logwake.acts_as(current_user, logwake.owner_name(h.owner, h.owner_id)))
            AND CASE WHEN column_names IS NULL THEN logwake.require_read(current_user, source_id) ELSE logwake.require_some(current_user, source_id) END);
