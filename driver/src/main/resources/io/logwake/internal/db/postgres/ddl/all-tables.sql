-- Bookmarks for ALL TABLES.

-- Ordinary, lasting tables, apart from those of extensions and of Logwake's consumers.
CREATE OR REPLACE FUNCTION logwake.all_tables(space text) RETURNS TABLE(relation regclass, schema_name text, table_name text) LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT c.oid, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p') AND relpersistence = 'p' AND NOT relispartition AND c.oid >= 16384 AND NOT relname ^@ 'logwake_'
    AND nspname NOT IN ('logwake', 'information_schema') AND coalesce(nspname = space, true)
    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname ^@ 'logwake_guard_')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
  ORDER BY nspname, relname;
END;

-- The tables that such bookmarks lack. One that has a source's name is followed as that source.
CREATE OR REPLACE FUNCTION logwake.uncovered() RETURNS TABLE(holder logwake.holder, relation regclass) LANGUAGE plpgsql STABLE SET jit = off AS $$
BEGIN
  RETURN QUERY SELECT h, a.relation FROM logwake.holder h, logwake.all_tables(all_in) a WHERE h.all_tables AND NOT h.overflowed
    AND a.relation NOT IN (SELECT t.relation FROM logwake.subscription JOIN logwake.source_table t USING (source_id) WHERE holder_id = h.id)
    AND (a.schema_name, a.table_name) NOT IN (SELECT d.schema_name, d.table_name FROM logwake.subscription JOIN logwake.source_def d ON d.id = source_id WHERE holder_id = h.id);
END $$;

-- Why a table cannot be taken in, or NULL. Its owner could have whoever reads it run their code, and so must be trusted already.
CREATE OR REPLACE FUNCTION logwake.refusal_to_cover(root regclass) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  owner name := (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = root);
BEGIN
  IF NOT (logwake.acts_as(owner, current_user) OR owner IN (SELECT t.owner FROM logwake.source_table t)) THEN
    RETURN format('it belongs to %I, who owns no source yet; if that is to be trusted, ADD it with ALTER BOOKMARK, WITH SNAPSHOT', owner);
  END IF;
  RETURN logwake.obstacle(jsonb_populate_record(NULL::logwake.source_table, jsonb_build_object('relation', root::oid)), root, true);
END $$;

CREATE OR REPLACE FUNCTION logwake.lacks_tables(bookmark text) RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM logwake.holder WHERE name = bookmark AND all_tables) THEN
    RETURN false;
  END IF;
  RETURN EXISTS (SELECT FROM logwake.uncovered() WHERE CASE WHEN (holder).name = bookmark THEN logwake.refusal_to_cover(relation) IS NULL END);
END $$;

CREATE OR REPLACE FUNCTION logwake.column_set(source integer) RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT name::text FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL ORDER BY 1);

-- Adds a table to a bookmark, with a snapshot of its rows. Its writers must be locked out. One with the same columns as a
-- table that has a list is taken for its copy, and gets that list.
CREATE OR REPLACE FUNCTION logwake.cover(h logwake.holder, root regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  source integer := (logwake.start_capture(ARRAY[root], true, '{}'))[1];
  p logwake.subscription := jsonb_populate_record(NULL::logwake.subscription, jsonb_build_object('holder_id', h.id, 'source_id', source,
    'excepts', false, 'each_operation', h.all_operations, 'with_user', h.all_users, 'snapshot_id', logwake.next_id(), 'snapshot_purged', 0));
  waits boolean;
BEGIN
  SELECT column_names, excepts INTO p.column_names, p.excepts FROM logwake.subscription s WHERE holder_id = h.id AND column_names IS NOT NULL
    AND logwake.column_set(s.source_id) = logwake.column_set(source) ORDER BY s.source_id LIMIT 1;
  p.excepts := p.excepts IS TRUE;
  PERFORM logwake.set_storage(source, true, p, false);
  EXECUTE format('SELECT EXISTS (SELECT FROM logwake.pending_%s WHERE txid <> txid_current())', source) INTO waits;
  p.since := CASE WHEN waits THEN logwake.seal() ELSE (SELECT last_position FROM logwake.log_end) END;
  IF p.since IS NULL THEN
    RAISE lock_not_available;
  END IF;
  p.earliest := p.since;
  PERFORM logwake.copy_sources(ARRAY[source], p.snapshot_id, false, true, txid_current());
  INSERT INTO logwake.subscription SELECT (p).*;
END $$;

CREATE OR REPLACE FUNCTION logwake.cover_new_tables(patient boolean) RETURNS void LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
  u record;
  refusal text;
BEGIN
  IF NOT EXISTS (SELECT FROM logwake.holder WHERE all_tables) OR NOT logwake.sees_present() OR logwake.is_paused() OR logwake.is_copy() THEN
    RETURN;
  END IF;
  FOR u IN SELECT * FROM logwake.uncovered() LOOP
    BEGIN
      EXIT WHEN logwake.is_being_loaded();
      refusal := logwake.refusal_to_cover(u.relation);
      IF refusal IS NULL THEN
        EXIT WHEN NOT logwake.may_define(patient);
        IF logwake.acquire(ARRAY[format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE', u.relation)], patient)
            AND EXISTS (SELECT FROM logwake.uncovered() WHERE (holder).id = (u.holder).id AND relation = u.relation) THEN
          PERFORM logwake.begin_define(), logwake.cover(u.holder, u.relation);
        END IF;
      END IF;
    EXCEPTION WHEN transaction_rollback OR lock_not_available OR object_in_use OR undefined_table OR syntax_error THEN
      NULL;
    END;
    PERFORM logwake.warn('capture invalid', logwake.qualified(u.relation), format('Bookmark %s is for ALL TABLES, but lacks %s: %s', (u.holder).name, u.relation, refusal))
    WHERE refusal IS NOT NULL;
  END LOOP;
END $$;
