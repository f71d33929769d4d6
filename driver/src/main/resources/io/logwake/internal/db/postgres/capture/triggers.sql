-- What a trigger needs to know is written into its function, because above READ COMMITTED a writer
-- sees the newest function, but not the newest rows of the catalog.

-- The start of an INSERT of row images; the columns w, origin and the row's own follow. Images are
-- ordered by the end of the write-ahead log, because a sequence would change the writer's lastval().
CREATE OR REPLACE FUNCTION logwake.images_into(source integer, snapshot bigint DEFAULT 0) RETURNS text LANGUAGE sql STABLE
RETURN format('INSERT INTO logwake.pending_%s(txid, seq, began, written, snapshot_id, w, origin, %s)'
  ' SELECT txid_current(), pg_current_wal_insert_lsn(), now(), clock_timestamp(), %s,', source, logwake.each_column(source, 'c%1$s'), snapshot);

-- The part of a trigger function that stores the images: those of two FROM items, or else of OLD and NEW by name. A
-- partition's columns may be in any order, and other tables' may be renamed. It sets FOUND. All that is rare shares one
-- test, since PL/pgSQL prepares each anew in every transaction. "replica" says when to do nothing in that role.
CREATE OR REPLACE FUNCTION logwake.storing_block(source integer, old_rows text, new_rows text, by_name boolean, replica text, truncation text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  copies text := logwake.each_column(source, 'c%1$s');
  stored text := (SELECT string_agg(CASE WHEN withheld THEN 'NULL' ELSE logwake.copy_of('c' || slot, reading, source) END, ', ' ORDER BY place) FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL);
  images text[] := ARRAY(
    SELECT format('SELECT %s AS w, ', w) || CASE WHEN by_name THEN logwake.each_column(source, side || '.%2$I AS c%1$s')
      ELSE format('%1$s FROM %2$s r(%1$s)', copies, item) END
    FROM (VALUES (-1, 'OLD', old_rows), (1, 'NEW', new_rows)) sides(w, side, item) ORDER BY w);
  storing text := logwake.images_into(source) || ' w, _tag, ' || stored || ' FROM ';
  layout jsonb := logwake.layout(source);
  root regclass := (SELECT relation FROM logwake.source_table WHERE source_id = source);
  partitioned boolean := (SELECT relkind = 'p' FROM pg_class WHERE oid = root);
  -- AND would be folded to a constant, and lose the table's id.
  misfit text := format('num_nulls(%s, logwake.fits(%L, %L, %L)) > 0',
    format(CASE WHEN partitioned THEN 'TG_RELID, logwake.root_of(%L)' ELSE 'nullif(TG_RELID = logwake.root_of(%L), false)' END, layout), layout,
    ARRAY(SELECT atttypid::regtype FROM pg_attribute WHERE attrelid = root AND attnum > 0 AND NOT attisdropped ORDER BY attnum), by_name);
  -- A partition may come and go between two looks.
  stranger text := CASE WHEN partitioned THEN format('TG_RELID <> ALL (%L::oid[])',
    ARRAY(SELECT relation::oid FROM logwake.source_part WHERE source_id = source AND file IS NOT NULL ORDER BY 1)) ELSE 'false' END;
  replicates text := CASE WHEN replica IS NULL THEN 'false' ELSE $f$current_setting('session_replication_role') = 'replica'$f$ END;
BEGIN
  RETURN format($f$<<storing>> BEGIN
    IF %5$s OR %6$s OR %7$s THEN
      IF %7$s AND (%8$s) THEN
        RETURN NULL;
      ELSIF %6$s THEN
        PERFORM logwake.note_partition(%4$s, TG_RELID) WHERE TG_LEVEL = 'ROW' AND NOT EXISTS (SELECT FROM logwake.source_part WHERE source_id = %4$s AND relation = TG_RELID);
      END IF;
      IF TG_OP <> 'TRUNCATE' AND %5$s THEN
        DECLARE
          _formats jsonb := logwake.swap_settings(logwake.fixed_formats());
          _rows bigint;
        BEGIN
          EXECUTE logwake.loose_images(%9$L, TG_RELID, CASE WHEN TG_OP <> 'INSERT' THEN %10$L END, CASE WHEN TG_OP <> 'DELETE' THEN %11$L END) USING OLD, NEW, _tag;
          GET DIAGNOSTICS _rows = ROW_COUNT;
          PERFORM WHERE logwake.swap_settings(_formats) IS NOT NULL AND _rows > 0;
          EXIT storing;
        END;
      END IF;
    END IF;
    IF TG_OP = 'INSERT' THEN
      %1$s (%3$s) r;
    ELSIF TG_OP = 'UPDATE' THEN
      %13$s (%2$s UNION ALL %3$s) r;
    ELSIF TG_OP = 'DELETE' THEN
      %1$s (%2$s) r;
    ELSE
      %12$s
      RETURN NULL;
    END IF;
  END;$f$, storing, images[1], images[2], source, misfit, stranger, replicates, coalesce(replica, 'false'), layout,
    CASE WHEN by_name OR old_rows <> 'old_rows' THEN '(SELECT ($1).*)' ELSE old_rows END,
    CASE WHEN by_name OR new_rows <> 'new_rows' THEN '(SELECT ($2).*)' ELSE new_rows END, truncation,
    -- What pairs an update's images.
    CASE WHEN (SELECT keeps_operations FROM logwake.source_def WHERE id = source)
      THEN regexp_replace(storing, '[(]txid, (.*?) SELECT ', E'(step, txid, \\1 SELECT (SELECT pg_current_wal_insert_lsn()), ') ELSE storing END);
END $$;

-- The trigger function. Statement triggers are faster, but miss what is written past a parent table.
CREATE OR REPLACE FUNCTION logwake.define_capture(source integer) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  s record;
BEGIN
  SELECT t.relation, t.replica, t.kept AND NOT logwake.is_immediate(t.relation) AS kept,
    c.relkind = 'p' OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid) AS by_row
  INTO s FROM logwake.source_table t JOIN pg_class c ON c.oid = t.relation WHERE t.source_id = source;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  s.by_row := coalesce((SELECT tgtype & 1 = 1 FROM pg_trigger WHERE tgrelid = s.relation AND tgname = 'logwake_insert_' || source), s.by_row);
  PERFORM logwake.define_function(format('capture_%s() RETURNS trigger', source),
    -- A custom plan would hold the old row's values, and any writer may have their plans printed.
    'SECURITY DEFINER SET search_path = pg_catalog, pg_temp'
      || CASE WHEN s.by_row THEN ' SET plan_cache_mode = force_generic_plan' ELSE '' END, format($f$
#variable_conflict use_column
DECLARE
  _tag text := logwake.origin();
  %3$s
BEGIN
  %2$s
  %5$s
  %4$s
  RETURN NULL;
END$f$, source, logwake.storing_block(source, 'old_rows', 'new_rows', s.by_row,
      CASE WHEN s.replica THEN $f$TG_OP <> 'TRUNCATE' OR $f$ ELSE '' END || 'logwake.is_copy()',
      format($f$PERFORM CASE TG_WHEN WHEN 'BEFORE' THEN logwake.capture_truncate(%L, TG_RELID, %L) ELSE logwake.truncated() END;$f$, logwake.layout(source), s.kept)),
    CASE WHEN s.kept OR logwake.operations_block(source) <> '' THEN 'start pg_lsn := pg_current_wal_insert_lsn();' END,
    CASE WHEN s.kept THEN format($f$IF FOUND AND (current_setting('logwake.keeping', true) IS DISTINCT FROM 'on'
    OR logwake.refuse_within_upkeep(%s)) THEN
    %s;
  END IF;$f$, source, logwake.due_statement(source)) END, logwake.operations_block(source)));
  PERFORM logwake.define_replica(source, s.kept, s.by_row) WHERE s.replica;
END $$;

CREATE OR REPLACE FUNCTION logwake.create_trigger(source integer, relation regclass, job text, timing text, rest text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TRIGGER logwake_%2$s_%1$s %3$s ON %4$s %5$s EXECUTE FUNCTION logwake.capture_%1$s()',
    source, job, timing, relation, rest);
  -- So that session_replication_role does not turn it off. Only the table's owner can ask for that.
  IF pg_has_role((SELECT relowner FROM pg_class WHERE oid = relation), 'USAGE') THEN
    EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER logwake_%s_%s', relation, job, source);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION logwake.create_truncate_triggers(source integer, relation regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.create_trigger(source, relation, 'truncate', 'BEFORE TRUNCATE', 'FOR EACH STATEMENT');
  PERFORM logwake.create_trigger(source, relation, 'truncated', 'AFTER TRUNCATE', 'FOR EACH STATEMENT');
END $$;

-- On a table of their own, others could forge records with the trigger functions. A new partition's owner needs them.
CREATE OR REPLACE FUNCTION logwake.grant_triggers(source integer, relation regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  routine regprocedure;
BEGIN
  FOR routine IN SELECT r FROM unnest('{capture_,replica_}'::text[]) job, to_regprocedure(format('logwake.%s%s()', job, source)) r WHERE r IS NOT NULL LOOP
    PERFORM logwake.withhold(routine);
    CONTINUE WHEN relation IS NULL;
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', routine, (SELECT relowner::regrole FROM pg_class WHERE oid = relation));
  END LOOP;
END $$;

-- Gives a table a source's triggers. Dropping the functions takes any earlier ones along, whoever owns their table.
CREATE OR REPLACE FUNCTION logwake.arm(source integer, relation regclass) RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  c record;
BEGIN
  SELECT pg_has_role(relowner, 'USAGE') AS owned, relkind = 'p' OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = relation) AS by_row
  INTO c FROM pg_class WHERE oid = relation;
  PERFORM logwake.drop_functions(format('^%s_%s$', name, source)) FROM unnest('{capture,replica}'::text[]) name;
  -- Only maintenance writes a view, and only a table's owner can make a trigger fire for a replica.
  UPDATE logwake.source_table SET always = c.owned, replica = c.owned AND logwake.view_in(arm.relation) IS NULL WHERE source_id = source;
  PERFORM logwake.define_capture(source), logwake.grant_triggers(source, relation);
  PERFORM logwake.create_trigger(source, relation, t.job, 'AFTER ' || t.job,
    CASE WHEN c.by_row THEN 'FOR EACH ROW' ELSE 'REFERENCING ' || t.tables || ' FOR EACH STATEMENT' END)
  FROM (VALUES ('insert', 'NEW TABLE new_rows'), ('update', 'OLD TABLE old_rows NEW TABLE new_rows'),
               ('delete', 'OLD TABLE old_rows')) t(job, tables);
  PERFORM logwake.create_replica_triggers(source, relation), logwake.create_truncate_triggers(source, relation), logwake.follow_partitions(source, true);
END $$;
