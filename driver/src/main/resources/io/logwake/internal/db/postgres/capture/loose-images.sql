-- Images of a table that no longer has the shape for which its trigger was written. Each value that fits no slot is
-- kept as text in the image's "loose", until ddl/column-changes.sql has made one. All of this reads the catalog's
-- cache, since above READ COMMITTED a query would show the table as it was.

-- A restore gives the same table and the same source other ids, and its columns other numbers.
CREATE OR REPLACE FUNCTION logwake.identity(source integer, relation oid) RETURNS text LANGUAGE sql STABLE
RETURN relation || ' ' || to_regclass('logwake.pending_' || source)::oid;

-- What a trigger knows of its source.
CREATE OR REPLACE FUNCTION logwake.layout(source integer) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('source', source, 'identity', t.identity, 'name', format('%I.%I', d.schema_name, d.table_name),
    'key', (SELECT jsonb_agg(slot) FROM logwake.source_column WHERE source_id = source AND d.key_columns::jsonb @> to_jsonb(place)),
    'withheld', (SELECT coalesce(jsonb_object_agg(slot, jsonb_build_array(attnum, name)), '{}') FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL AND withheld),
    'columns', (
    SELECT jsonb_agg(jsonb_build_object('slot', slot, 'name', name, 'number', attnum, 'textual', enum_type IS NOT NULL, 'reading', reading) ORDER BY place)
    FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL))
  FROM logwake.source_table t JOIN logwake.source_def d ON d.id = t.source_id WHERE t.source_id = source);

-- A table's columns. "base" is the type beneath any domains. The types are NULL if its schema may not be used.
CREATE OR REPLACE FUNCTION logwake.live_columns(relation oid) RETURNS TABLE(number integer, name text, type regtype, base regtype)
LANGUAGE plpgsql STABLE AS $$
DECLARE
  numbers integer[] := '{}';
  names text[] := '{}';
  types regtype[];
BEGIN
  FOR n IN 1..1600 LOOP
    name := (pg_identify_object_as_address('pg_class'::regclass, relation, n)).object_names[3];
    EXIT WHEN name IS NULL;
    -- That is NULL for a dropped column.
    IF has_column_privilege(relation, n::smallint, 'SELECT') IS NOT NULL THEN
      numbers := numbers || n;
      names := names || name;
    END IF;
  END LOOP;
  IF names <> '{}' AND has_schema_privilege((pg_identify_object_as_address('pg_class'::regclass, relation, 0)).object_names[1], 'USAGE') THEN
    EXECUTE (SELECT format('SELECT ARRAY[%s]', string_agg(
      format('pg_typeof((NULL::%1$s).%2$I), pg_typeof(coalesce((NULL::%1$s).%2$I, NULL))', relation::regclass, c), ', ')) FROM unnest(names) c) INTO types;
  END IF;
  RETURN QUERY SELECT numbers[i], names[i], types[2 * i - 1], types[2 * i] FROM generate_subscripts(numbers, 1) i;
END $$;

-- The same, each with the slot that can hold it, if there is one.
CREATE OR REPLACE FUNCTION logwake.live_slots(layout jsonb, root oid) RETURNS TABLE(number integer, name text, type regtype, slot integer, textual boolean, reading text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
  same boolean := layout ->> 'identity' = logwake.identity((layout -> 'source')::integer, root);
BEGIN
  RETURN QUERY
  SELECT c.number, c.name, c.type, CASE WHEN p.base = c.base OR (k.textual AND p.base IS NOT NULL) THEN k.slot END, k.textual, k.reading
  FROM logwake.live_columns(root) c
    LEFT JOIN jsonb_to_recordset(layout -> 'columns') k(slot integer, name text, number integer, textual boolean, reading text)
      ON CASE WHEN same THEN k.number::text ELSE k.name END = CASE WHEN same THEN c.number::text ELSE c.name END
    LEFT JOIN logwake.live_columns(to_regclass('logwake.pending_' || (layout ->> 'source'))) p ON p.name = 'c' || k.slot;
END $$;

-- This and the next are IMMUTABLE, so that a trigger's plan holds their answers. With the table's id among its
-- constants, that plan is made anew after each change to the table.
CREATE OR REPLACE FUNCTION logwake.root_of(layout jsonb) RETURNS regclass LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  known oid := split_part(layout ->> 'identity', ' ', 1);
BEGIN
  RETURN CASE WHEN layout ->> 'identity' = logwake.identity((layout -> 'source')::integer, known) THEN known
    WHEN has_schema_privilege(to_regnamespace(quote_ident((parse_ident(layout ->> 'name'))[1])), 'USAGE') THEN to_regclass(layout ->> 'name') END;
END $$;

-- True if the table's columns are those of the layout and have these types, else NULL.
CREATE OR REPLACE FUNCTION logwake.fits(layout jsonb, types text[], by_name boolean) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN (
    SELECT true FROM logwake.live_slots(layout, logwake.root_of(layout)) c
    HAVING array_agg(c.type::text ORDER BY number) = types AND array_agg(slot || CASE WHEN by_name THEN ' ' || name ELSE '' END ORDER BY number) = ARRAY(
      SELECT (k ->> 'slot') || CASE WHEN by_name THEN ' ' || (k ->> 'name') ELSE '' END FROM jsonb_array_elements(layout -> 'columns') k));
END $$;

-- A statement that stores the rows of two FROM items as removed and as added, with the tag $3. Either may be NULL. It must
-- run with logwake.fixed_formats.
CREATE OR REPLACE FUNCTION logwake.loose_images(layout jsonb, part oid, old_rows text, new_rows text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  source integer := layout -> 'source';
  root oid := coalesce((SELECT a FROM pg_partition_ancestors(part) a WHERE a = logwake.root_of(layout)), part);
  c record;
BEGIN
  -- An edited dump may have given the triggers to another table.
  IF root <> logwake.root_of(layout) THEN
    RETURN 'SELECT WHERE false';
  END IF;
  SELECT string_agg('c' || slot || ', ', '' ORDER BY number) FILTER (WHERE wanted) AS slots,
    string_agg(CASE WHEN textual THEN spelled ELSE logwake.copy_of(format('r.%I', name), reading, source) END || ', ', '' ORDER BY number) FILTER (WHERE slot IS NOT NULL AND wanted) AS copies,
    string_agg(format('''%s'', %s', number, spelled), ', ') FILTER (WHERE slot IS NULL AND wanted) AS loose,
    count(slot) < jsonb_array_length(layout -> 'columns')
      AND (count(type) = 0 OR layout ->> 'identity' IS DISTINCT FROM logwake.identity(source, root)) AS blind
  -- A cast to text could be a function of the table's owner.
  INTO c FROM logwake.live_slots(layout, root), format('CASE num_nulls(r.%1$I) WHEN 0 THEN format(''%%s'', r.%1$I) END', name) spelled,
    LATERAL (SELECT NOT EXISTS (SELECT FROM jsonb_each(layout -> 'withheld')
      WHERE value @> CASE WHEN layout ->> 'identity' = logwake.identity(source, root) THEN to_jsonb(number) ELSE to_jsonb(name) END)) t(wanted);
  -- Otherwise PostgreSQL keeps the columns that a view reads in their slots.
  PERFORM logwake.invalidate_view(v, 'the columns of ' || logwake.source_name(source) || ' have changed', true)
  FROM logwake.views_over(source) v WHERE c.blind;
  RETURN format('INSERT INTO logwake.pending_%s(txid, seq, began, written, snapshot_id, origin, step, w, %s loose)'
      ' SELECT txid_current(), pg_current_wal_insert_lsn(), now(), clock_timestamp(), 0, $3, %s, * FROM (%s) r', source, c.slots,
    CASE WHEN old_rows || new_rows IS NULL THEN 'NULL' ELSE '(SELECT pg_current_wal_insert_lsn())' END, (
    SELECT string_agg(format('SELECT %s, %s %s FROM %s r', w, c.copies,
      coalesce('jsonb_object(ARRAY[''of'', ' || quote_literal(logwake.identity(source, root)) || ', ' || c.loose || '])', 'NULL::jsonb'), item), ' UNION ALL ' ORDER BY w)
    FROM (VALUES (-1, old_rows), (1, new_rows)) sides(w, item) WHERE item IS NOT NULL));
END $$;
