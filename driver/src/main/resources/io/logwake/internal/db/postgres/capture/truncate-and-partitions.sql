-- Changes to whole tables, for which no row trigger fires.

-- Captures each row of one table, which the caller has locked, as added or as removed.
CREATE OR REPLACE FUNCTION logwake.capture_rows(layout jsonb, part regclass, added boolean, origin text, kept boolean) RETURNS void
LANGUAGE plpgsql SET row_security = off AS $$
DECLARE
  source integer := layout -> 'source';
  start pg_lsn := pg_current_wal_insert_lsn();
  formats jsonb;
BEGIN
  -- An old snapshot may lack some of the rows, and row security may hide some.
  IF NOT (logwake.sees_present() AND logwake.reads_whole(current_user, part)) THEN
    PERFORM logwake.require_current_definitions(), logwake.mark_missed(source, 'was emptied');
    PERFORM logwake.invalidate_view(v, logwake.source_name(source) || ' was emptied', false) FROM logwake.views_over(source) v
    WHERE source = ANY (logwake.inputs(v));
    RETURN;
  END IF;
  formats := logwake.swap_settings(logwake.fixed_formats());
  EXECUTE logwake.loose_images(layout, part, CASE WHEN NOT added THEN 'ONLY ' || part END, CASE WHEN added THEN 'ONLY ' || part END) USING 0, 0, origin;
  PERFORM logwake.swap_settings(formats);
  IF kept THEN
    PERFORM logwake.refuse_within_upkeep(source) WHERE current_setting('logwake.keeping', true) = 'on';
    PERFORM logwake.schedule_maintenance(ARRAY[source], start, origin IS NOT DISTINCT FROM 'truncate');
  END IF;
END $$;

-- The partitions of a source that lack a trigger for TRUNCATE, which PostgreSQL does not hand down.
CREATE OR REPLACE FUNCTION logwake.partitions_without_trigger(source integer, root regclass) RETURNS SETOF regclass LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT leaf FROM logwake.leaves(root) leaf
  WHERE leaf <> root AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = leaf AND tgname = 'logwake_truncate_' || source);
END;

-- TRUNCATE fires on a parent and on each partition, so the parent takes only those without a trigger. A partition that
-- has been detached may still have its own.
CREATE OR REPLACE FUNCTION logwake.capture_truncate(layout jsonb, target regclass, kept boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF target = logwake.root_of(layout) OR logwake.root_of(layout) IN (SELECT pg_partition_ancestors(target))
      OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = target AND tgname = 'logwake_insert_' || (layout ->> 'source')) THEN
    PERFORM logwake.capture_rows(layout, part, false, 'truncate', kept) FROM (
      SELECT logwake.partitions_without_trigger((layout -> 'source')::integer, target) UNION ALL SELECT target WHERE target IN (SELECT logwake.leaves(target))) p(part);
  END IF;
END $$;

-- For the first write to a partition that a trigger does not know. If the transaction has just created that, a TRUNCATE would
-- leave no trace, so it gets its triggers now. While it is being written they cannot be set to ENABLE ALWAYS.
CREATE OR REPLACE FUNCTION logwake.note_partition(source integer, part regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO logwake.source_part VALUES (source, part);
  IF EXISTS (SELECT FROM pg_trigger WHERE tgrelid = part AND tgname = 'logwake_truncate_' || source)
      OR NOT EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND relation = part AND mode = 'AccessExclusiveLock') THEN
    RETURN;
  ELSIF has_table_privilege(part, 'TRIGGER') AND has_schema_privilege((SELECT relnamespace FROM pg_class WHERE oid = part), 'USAGE') THEN
    EXECUTE format('CREATE TRIGGER logwake_truncate_%1$s BEFORE TRUNCATE ON %2$s EXECUTE FUNCTION logwake.capture_%1$s();'
      ' CREATE TRIGGER logwake_truncated_%1$s AFTER TRUNCATE ON %2$s EXECUTE FUNCTION logwake.capture_%1$s()', source, part);
  ELSE
    PERFORM logwake.mark_missed(source, 'has a new partition of another owner');
  END IF;
END $$;

CREATE OR REPLACE FUNCTION logwake.follow_partitions(source integer, patient boolean) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  root regclass := (SELECT relation FROM logwake.source_table WHERE source_id = source
                    AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = relation AND tgname = 'logwake_insert_' || source));
  leaf regclass;
BEGIN
  FOR leaf IN SELECT l FROM logwake.partitions_without_trigger(source, root) l WHERE has_table_privilege(l, 'TRIGGER') AND has_table_privilege(l, 'UPDATE') LOOP
    IF logwake.acquire(ARRAY[format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE', leaf)], patient)
        AND leaf IN (SELECT logwake.partitions_without_trigger(source, root)) THEN
      PERFORM logwake.create_truncate_triggers(source, leaf);
      -- It has brought no rows. Noted only after a TRUNCATE, it would look as if that had been missed.
      INSERT INTO logwake.source_part SELECT p.* FROM logwake.parts_now(source, leaf) p JOIN pg_class c ON c.oid = leaf
      WHERE c.relpersistence = 'p' AND c.relfilenode = c.oid AND pg_relation_size(leaf) = 0
        AND NOT EXISTS (SELECT FROM logwake.source_part WHERE source_id = source AND relation = leaf);
    END IF;
  END LOOP;
END $$;

-- The sources of which a table is a partition.
CREATE OR REPLACE FUNCTION logwake.sources_above(part regclass) RETURNS SETOF integer LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT source_id FROM logwake.source_table
  WHERE relation <> part AND relation IN (SELECT pg_partition_ancestors(part));
END;

-- Captures a partition's rows just after it is attached, or just before it is detached or dropped.
CREATE OR REPLACE FUNCTION logwake.move_partition(part regclass, attached boolean) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
  source integer;
  trigger_on regclass;
BEGIN
  FOR source IN SELECT logwake.sources_above(part) LOOP
    PERFORM logwake.require(logwake.acts_as(logwake.caller(), pg_get_userbyid(relowner)), '42501', 'Only its owner may move ' || part)
    FROM pg_class WHERE oid = part;
    IF NOT attached THEN
      -- In the order in which PostgreSQL's own statement will lock them.
      EXECUTE format('LOCK TABLE ONLY %s; LOCK TABLE %s', (SELECT inhparent::regclass FROM pg_inherits WHERE inhrelid = part), part);
    END IF;
    -- What has happened to the source unseen is judged afterwards, as ever.
    PERFORM pg_advisory_xact_lock(logwake.lock_key('define'));
    PERFORM logwake.capture_rows(logwake.layout(source), leaf, attached, logwake.origin(), kept)
    FROM logwake.leaves(part) leaf, logwake.source_table WHERE source_id = source;
    PERFORM logwake.follow_partitions(source, true);
    IF attached THEN
      INSERT INTO logwake.source_part SELECT * FROM logwake.parts_now(source, part) EXCEPT SELECT * FROM logwake.source_part WHERE source_id = source;
    ELSIF logwake.source_state(source) IS NULL THEN
      DELETE FROM logwake.source_part WHERE source_id = source AND relation IN (SELECT relation FROM logwake.parts_now(source, part));
    END IF;
    FOR trigger_on IN SELECT tgrelid FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid WHERE NOT attached AND pg_has_role(relowner, 'USAGE')
                AND tgrelid IN (SELECT logwake.leaves(part)) AND tgname = 'logwake_truncate_' || source LOOP
      EXECUTE format('DROP TRIGGER logwake_truncate_%1$s ON %2$s; DROP TRIGGER IF EXISTS logwake_truncated_%1$s ON %2$s', source, trigger_on);
    END LOOP;
  END LOOP;
END $$;
