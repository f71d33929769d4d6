-- Gives Logwake's tables what they need among other tools, where they lack it.
CREATE OR REPLACE FUNCTION logwake.equip_tables() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  t record;
BEGIN
  FOR t IN SELECT oid::regclass AS id, relname,
      relpersistence = 'p' AND relreplident = 'd' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary) AS anonymous,
      relname IN (SELECT name FROM logwake.saved_tables()) OR relname IN ('log_end', 'reserved', 'secret', 'run', 'view_version', 'large_value', 'large_use')
        OR (relname ~ '[0-9]' AND relpersistence = 'p') AS needed,
      relname <> 'due' AND (relname !~ '[0-9]' OR relpersistence = 'p') AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'note_removal') AS unwatched,
      relname !~ E'^(pending_\\d+|view_\\d+_.*|view_version|due|truncating)$'
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND conname = 'make_room') AS cramped
    FROM pg_class c WHERE relnamespace = 'logwake'::regnamespace AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
  LOOP
    -- Without a replica identity, a published table refuses UPDATE and DELETE. This one costs nothing below wal_level = logical.
    IF t.anonymous THEN
      EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', t.id);
    END IF;
    IF t.unwatched THEN
      EXECUTE format('CREATE TRIGGER note_removal BEFORE %2$s TRUNCATE ON %1$s EXECUTE FUNCTION logwake.note_removal(%3$s);'
        ' ALTER TABLE %1$s ENABLE ALWAYS TRIGGER note_removal', t.id, CASE WHEN t.needed THEN 'DELETE OR' END, CASE WHEN NOT t.needed THEN 'spare' END);
    END IF;
    -- A whole dump creates a constraint that is NOT VALID after its rows, so it disturbs nothing. The tables
    -- that writers write have no key to protect, and are spared the test.
    IF t.cramped THEN
      EXECUTE format('ALTER TABLE %s ADD CONSTRAINT make_room CHECK (current_setting(''search_path'') = ''pg_catalog, pg_temp'''
        ' OR logwake.make_room(tableoid, %L)) NOT VALID', t.id, t.relname);
    END IF;
  END LOOP;
END $$;
