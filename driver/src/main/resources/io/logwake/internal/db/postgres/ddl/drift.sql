-- How a source's table differs from what Logwake has stored, whoever has changed it.

CREATE OR REPLACE FUNCTION logwake.table_named(space text, name text) RETURNS regclass LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
          WHERE c.relname = name::name AND n.nspname = space::name AND c.relkind IN ('r', 'p'));
END $$;

-- The table that a source should follow: the one that has its name, or else its own under a new name. After a
-- restore, the id of a table that was gone may be any other's.
CREATE OR REPLACE FUNCTION logwake.target(s logwake.source_table) RETURNS regclass LANGUAGE plpgsql STABLE AS $$
DECLARE
  named regclass := (SELECT logwake.table_named(schema_name, table_name) FROM logwake.source_def WHERE id = s.source_id AND phase <> 'STOPPING');
BEGIN
  IF s.former_name IS NOT NULL THEN
    named := coalesce((SELECT c.oid FROM pg_class c JOIN pg_type t ON t.oid = c.reltype WHERE c.oid = logwake.table_named(s.former_name[1], s.former_name[2])
      AND (s.renamed_by = txid_current_if_assigned() OR t.xmin::text::bigint = s.renamed_by % 4294967296)), named);
  END IF;
  RETURN coalesce(named, (SELECT oid FROM pg_class WHERE oid = s.relation AND (s.identity = logwake.identity(s.source_id, oid)
    OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = s.relation AND tgname = ('logwake_insert_' || s.source_id)::name))));
END $$;

-- It changes with each crash, which empties an unlogged table.
CREATE OR REPLACE FUNCTION logwake.run_mark() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF pg_is_in_recovery() THEN
    RETURN NULL;
  END IF;
  RETURN 'unlogged ' || coalesce((SELECT xmin::text FROM logwake.run WHERE id = 1), '');
END $$;

-- A table and those beneath it, as logwake.source_part has them.
CREATE OR REPLACE FUNCTION logwake.parts_now(source integer, root regclass) RETURNS SETOF logwake.source_part LANGUAGE plpgsql STABLE AS $$
DECLARE
  relations oid[] := ARRAY[root];
BEGIN
  IF (SELECT relhassubclass FROM pg_class WHERE oid = root) THEN
    relations := relations || ARRAY(SELECT logwake.partitions(root)::oid);
  END IF;
  RETURN QUERY
  SELECT source, c.oid::regclass, c.relfilenode,
    concat(t.armed, CASE WHEN c.relpersistence = 'u' THEN logwake.run_mark() END, CASE WHEN c.relkind = 'r' AND c.relhassubclass THEN 'parent' END), t.guarded
  FROM pg_class c, LATERAL (
    SELECT string_agg(concat(xmin, tgenabled), '' ORDER BY tgname) FILTER (WHERE strpos(tgname, 'truncate') = 0) AS armed,
      string_agg(concat(xmin, tgenabled), '' ORDER BY tgname) FILTER (WHERE strpos(tgname, 'truncate') > 0) AS guarded
    FROM pg_trigger WHERE tgrelid = c.oid AND tgname LIKE E'logwake\\_%\\_' || source) t
  WHERE c.oid = ANY (relations) ORDER BY c.oid;
END $$;

-- It changes with anything that logwake.drift looks at.
CREATE OR REPLACE FUNCTION logwake.source_stamp(s logwake.source_table) RETURNS text LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
  root regclass := logwake.target(s);
  parts logwake.source_part[] := ARRAY(SELECT logwake.parts_now(s.source_id, root));
BEGIN
  RETURN logwake.digest(concat(logwake.identity(s.source_id, root), root, parts, CASE WHEN NOT s.replica THEN logwake.is_subscribed(root) END,
    (SELECT concat(xmin, ctid) FROM pg_class WHERE oid = root),
    (SELECT string_agg(concat(xmin, ctid), '' ORDER BY attnum) FROM pg_attribute WHERE attrelid = root AND attnum > 0),
    (SELECT string_agg(oid::text, '') FROM pg_constraint WHERE conrelid = root AND contype = 'p'),
    (SELECT string_agg(concat(logwake.column_type(root, attnum, true), logwake.enum_labels(root, attnum)), '' ORDER BY slot)
     FROM logwake.source_column WHERE source_id = s.source_id AND place IS NOT NULL AND enum_type IS NOT NULL),
    EXISTS (SELECT FROM logwake.source_part k WHERE k.source_id = s.source_id AND k.file IS NULL AND k.relation NOT IN (SELECT relation FROM unnest(parts)))));
END $$;

-- A table's columns, each with the stored one that it comes from. "type" is that of its copies in the log.
CREATE OR REPLACE FUNCTION logwake.lineage(source integer, root regclass)
RETURNS TABLE(now logwake.source_column, was logwake.source_column, type text, retyped boolean) LANGUAGE plpgsql STABLE AS $$
DECLARE
  log regclass := 'logwake.log_' || source;
  same boolean := (SELECT identity = logwake.identity(source, root) FROM logwake.source_table WHERE source_id = source);
  key jsonb := logwake.present_key(root);
BEGIN
  RETURN QUERY
  SELECT ROW(source, k.slot, row_number() OVER (ORDER BY a.attnum) - 1, a.attname, CASE WHEN textual THEN own END,
      -- The copies that format 1 made go on without markers, since its images have none.
      -- Nor has a key, so that its index in the log finds values.
      CASE WHEN k.slot IS NOT NULL AND NOT retyping THEN k.reading
        WHEN (key @> to_jsonb(row_number() OVER (ORDER BY a.attnum) - 1)) IS NOT TRUE THEN logwake.reading_of(own) END, k.withheld IS TRUE, NULL, a.attnum, concat(a.xmin, ' ', a.cmin),
      (SELECT oid FROM pg_attrdef WHERE adrelid = root AND adnum = a.attnum), CASE WHEN textual THEN spelled END)::logwake.source_column,
    k, CASE WHEN textual THEN 'text' ELSE own END, retyping
  FROM pg_attribute a
    LEFT JOIN logwake.source_column k ON k.source_id = source AND k.place IS NOT NULL AND CASE WHEN same THEN k.attnum = a.attnum ELSE k.name = a.attname::text END,
    logwake.column_type(root, a.attnum, true) own, logwake.column_type(log, logwake.column_number(log, 'c' || k.slot), true) copied,
    logwake.enum_labels(root, a.attnum) spelled,
    -- Format 1 gave the copies an enum's own type, and its views read them so.
    LATERAL (SELECT spelled IS NOT NULL AND own IS DISTINCT FROM copied) t(textual),
    LATERAL (SELECT k.slot IS NOT NULL AND (copied IS NULL OR textual <> (k.enum_type IS NOT NULL) OR (NOT textual AND copied <> own))) r(retyping)
  WHERE a.attrelid = root AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum;
END $$;

CREATE OR REPLACE FUNCTION logwake.loses_labels(was logwake.source_column, now logwake.source_column) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (jsonb_path_query_array(now.labels - 'of' - 'v', '$.*') @> jsonb_path_query_array(was.labels - 'of' - 'v', '$.*')
  AND (now.labels -> 'of' <> was.labels -> 'of' OR now.labels -> 'v' @> (was.labels -> 'v'))) IS FALSE;

-- The key that a source's table has now.
CREATE OR REPLACE FUNCTION logwake.present_key(root regclass) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN logwake.view_in(root) IS NULL THEN logwake.key_of(root) ELSE (SELECT key_columns FROM logwake.view_def WHERE id = logwake.view_in(root)) END;

-- ATTACH updates the catalog row of each column, so one that is as old as those of the system columns
-- shows that a table was created as a partition.
CREATE OR REPLACE FUNCTION logwake.is_born_partition(part regclass) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_attribute a JOIN pg_attribute born ON born.attrelid = part AND born.attnum = -1
               WHERE a.attrelid = part AND a.attnum > 0 AND NOT a.attisdropped AND a.xmin = born.xmin AND a.cmin = born.cmin);

-- Whether a source has lost a partition, or gained one that may have brought rows or been emptied.
CREATE OR REPLACE FUNCTION logwake.partitions_moved(source integer, parts logwake.source_part[]) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT relation FROM logwake.source_part WHERE source_id = source EXCEPT SELECT relation FROM unnest(parts)) OR EXISTS (
  WITH gained AS (SELECT relation FROM unnest(parts) EXCEPT SELECT relation FROM logwake.source_part WHERE source_id = source AND file IS NOT NULL)
  SELECT FROM gained JOIN pg_class c ON c.oid = relation
  WHERE c.relkind = 'r' AND (c.relpersistence = 'u' OR c.relfilenode <> c.oid OR (pg_relation_size(c.oid) > 0
    AND EXISTS (SELECT FROM pg_partition_ancestors(c.oid) a WHERE a IN (TABLE gained) AND NOT logwake.is_born_partition(a)))));

-- Whether a source's triggers would miss a write now.
CREATE OR REPLACE FUNCTION logwake.is_disarmed(s logwake.source_table, relations regclass[]) RETURNS boolean LANGUAGE sql STABLE
RETURN (NOT s.replica AND logwake.view_in(s.relation) IS NULL AND logwake.is_subscribed(s.relation)) OR (
  SELECT count(*) FILTER (WHERE tgrelid = s.relation) < CASE WHEN s.replica THEN 7 ELSE 5 END
    OR bool_or(tgenabled <> CASE WHEN tgname ^@ 'logwake_replica' THEN 'R' ELSE 'A' END::"char"
               AND (tgenabled <> 'O' OR (s.always AND (tgrelid = s.relation OR tgparentid <> 0))))
    -- A statement trigger does not fire for what is written through a parent.
    OR bool_or(tgname ^@ 'logwake_insert' AND tgtype & 1 = 0 AND EXISTS (SELECT FROM pg_inherits WHERE inhrelid = tgrelid))
  FROM pg_trigger WHERE tgrelid = ANY (relations::oid[]) AND tgname ~ ('^logwake_(insert|update|delete|truncated?|replica[a-z]+)_' || s.source_id || '$'));

-- Why no trigger of Logwake's could see all of a table's changes, or NULL.
CREATE OR REPLACE FUNCTION logwake.obstacle(s logwake.source_table, root regclass, rearms boolean) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  c record;
BEGIN
  SELECT relkind, pg_get_userbyid(relowner) AS owner INTO c FROM pg_class WHERE oid = root;
  IF EXISTS (SELECT FROM logwake.partitions(root) p JOIN pg_class ON oid = p WHERE c.relkind = 'r' OR relkind = 'f') THEN
    RETURN CASE c.relkind WHEN 'r' THEN 'a table inherits from it' ELSE 'one of its partitions is a foreign table' END
      || ', whose writes are not captured; undo that';
  ELSIF root <> s.relation AND c.owner IS DISTINCT FROM s.owner AND NOT logwake.acts_as(c.owner, current_user) THEN
    RETURN format('the table that now has its name belongs to %I; if that is to be trusted, run REPAIR SOURCE %s', c.owner, root);
  END IF;
  PERFORM logwake.require_capturable(root, rearms);
  RETURN NULL;
EXCEPTION WHEN insufficient_privilege OR program_limit_exceeded OR feature_not_supported THEN
  RETURN SQLERRM;
END $$;

-- What it takes to follow a source's table, and the facts on which that rests, all from one snapshot.
--   reshapes  the log needs other columns or names, or the table is gone; nothing may be sealed until then
--   rearms    the table needs new triggers
--   missed    why rows may have changed uncaptured
--   only_in   the numbers of the columns that this concerns; NULL for all
--   filled    the new columns that may have come with values
CREATE OR REPLACE FUNCTION logwake.drift(source integer, OUT target regclass, OUT reshapes boolean, OUT rearms boolean, OUT missed text,
  OUT only_in integer[], OUT filled text[], OUT obstacle text, OUT stamp text, OUT parts logwake.source_part[], OUT columns logwake.source_column[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_hashjoin = on SET jit = off AS $$
DECLARE
  s logwake.source_table := (SELECT t FROM logwake.source_table t WHERE source_id = source);
  d logwake.source_def := (SELECT t FROM logwake.source_def t WHERE id = source);
  same boolean;
  p record;
  c record;
BEGIN
  target := logwake.target(s);
  stamp := logwake.source_stamp(s);
  reshapes := target IS DISTINCT FROM nullif(s.relation, 0) OR (target IS NULL AND d.phase = 'ACTIVE');
  rearms := false;
  IF target IS NULL THEN
    RETURN;
  END IF;
  same := s.identity IS NOT DISTINCT FROM logwake.identity(source, target);
  parts := ARRAY(SELECT logwake.parts_now(source, target));
  rearms := reshapes OR logwake.is_disarmed(s, ARRAY(SELECT relation FROM unnest(parts)));
  obstacle := logwake.obstacle(s, target, rearms);
  SELECT bool_or(n.file <> k.file) AND same AS rewritten,
    bool_or(n.armed <> k.armed OR (n.file <> k.file AND (n.guarded = k.guarded) IS NOT TRUE)) AND same AS lapsed
  INTO p FROM unnest(parts) n JOIN logwake.source_part k ON k.source_id = source AND k.relation = n.relation AND k.file IS NOT NULL;
  SELECT array_agg(now) AS columns, bool_or((now).version <> (was).version) AS touched,
    count((was).slot) < (SELECT count(*) FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL) OR bool_or(retyped
      OR ((now).place, (now).name, (now).enum_type) IS DISTINCT FROM ((was).place, (was).name, (was).enum_type) OR logwake.loses_labels(was, now)) AS differ,
    -- A change of type creates the default anew, and VACUUM FULL does not.
    array_agg((now).attnum) FILTER (WHERE (now).version <> (was).version AND ((now).default_id = (was).default_id) IS NOT TRUE AND p.rewritten) AS recomputed,
    array_agg((now).name::text) FILTER (WHERE (was).slot IS NULL AND (p.rewritten OR EXISTS (
      SELECT FROM unnest(parts) t JOIN pg_attribute ON attrelid = t.relation AND attname = (now).name::name WHERE atthasmissing))) AS filled,
    bool_or((now).name IS DISTINCT FROM (was).name AND (now).name IN (SELECT name FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL)) AS reused,
    -- Joining a parent and leaving it again updates all columns at once.
    bool_and((now).version <> (was).version AND (now).name = (was).name AND NOT retyped) AND p.rewritten IS NOT TRUE AND (count(*) = 1 OR count(DISTINCT (now).version) < count(*))
      AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = target AND tgname = ('logwake_insert_' || source)::name AND tgtype & 1 = 0) AS adopted
  INTO c FROM logwake.lineage(source, target);
  columns := c.columns;
  filled := c.filled;
  missed := CASE WHEN reshapes THEN CASE WHEN s.relation = 0 THEN 'was created again' ELSE 'was replaced by another table' END
    WHEN rearms OR p.lapsed THEN 'was out of reach of Logwake''s triggers for a while'
    WHEN logwake.partitions_moved(source, parts) THEN 'had a partition attached, detached, dropped or emptied'
    WHEN NOT same THEN CASE WHEN c.differ THEN 'was restored, and has other columns' END
    WHEN c.adopted THEN 'may have been written through a parent table' END;
  IF missed IS NULL THEN
    missed := CASE WHEN c.recomputed IS NOT NULL THEN 'had the values of a column computed anew' WHEN c.reused THEN 'had the name of one column given to another' END;
    only_in := coalesce(c.recomputed, '{}');
  END IF;
  reshapes := rearms OR c.differ IS NOT FALSE OR format('%I.%I', d.schema_name, d.table_name) <> logwake.qualified(target)
    OR logwake.present_key(target)::jsonb IS DISTINCT FROM d.key_columns::jsonb;
  -- A column may have had another type for a while.
  IF NOT reshapes AND (c.touched OR NOT same) THEN
    EXECUTE format('SELECT EXISTS (SELECT FROM logwake.pending_%s WHERE loose IS NOT NULL)', source) INTO reshapes;
  END IF;
END $$;

-- Where a source stands: NULL if its records tell the whole story, else "reshapes", "missed" or "failed".
CREATE OR REPLACE FUNCTION logwake.source_state(source integer) RETURNS text LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  s logwake.source_table := (SELECT t FROM logwake.source_table t WHERE source_id = source);
BEGIN
  IF s.source_id IS NULL OR s.stamp = logwake.source_stamp(s) THEN
    RETURN CASE WHEN s.failure IS NOT NULL THEN 'failed' END;
  END IF;
  -- A standby or a copy shows what its origin has done, and has yet to do.
  RETURN (SELECT CASE WHEN logwake.is_copy() THEN NULL WHEN reshapes THEN 'reshapes' WHEN coalesce(missed, obstacle, s.failure) IS NOT NULL THEN 'missed' END
          FROM logwake.drift(source));
END $$;

-- The same for people.
CREATE OR REPLACE FUNCTION logwake.source_problem(source integer) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  state text := logwake.source_state(source);
BEGIN
  IF state IS NULL THEN
    RETURN NULL;
  END IF;
  RETURN CASE state WHEN 'failed' THEN (SELECT failure FROM logwake.source_table WHERE source_id = source)
    ELSE 'Table ' || logwake.source_name(source) || ' has been changed, and Logwake has yet to follow; that takes a Logwake process,'
      ' and the end of the open transactions that write it or have read its records' END;
END $$;

-- Fails unless a source's records tell the whole story. With 40001, they soon will.
CREATE OR REPLACE FUNCTION logwake.require_sound(source integer) RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT state IS NULL OR logwake.fail(CASE state WHEN 'failed' THEN 'LW005' ELSE '40001' END, logwake.source_problem(source))
        FROM logwake.source_state(source) state);
