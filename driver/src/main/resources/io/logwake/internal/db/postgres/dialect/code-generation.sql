CREATE OR REPLACE FUNCTION logwake.define_function(signature text, options text, body text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE OR REPLACE FUNCTION logwake.%s LANGUAGE plpgsql %s AS %L', signature, options, body);
END $$;

-- A pattern once for each of a source's columns: %1$s is its slot, and %2$I its name.
CREATE OR REPLACE FUNCTION logwake.each_column(source integer, pattern text, separator text DEFAULT ', ')
RETURNS text LANGUAGE sql STABLE
RETURN (SELECT string_agg(format(pattern, slot, name), separator ORDER BY place)
        FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL);

-- A select list of a table's columns, as the source's copies hold them.
CREATE OR REPLACE FUNCTION logwake.stored_values(source integer) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT string_agg(logwake.copy_of(format(CASE WHEN enum_type IS NULL THEN '%1$I' ELSE 'CASE num_nulls(%1$I) WHEN 0 THEN format(''%%s'', %1$I) END' END, name), reading, source)
                          || ' AS c' || slot, ', ' ORDER BY place)
        FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL);

-- A select list of the log's columns, in which the copies have their columns' types.
CREATE OR REPLACE FUNCTION logwake.typed_records(source integer) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT 'pos, op, txn, is_first, is_last, snapshot_id, written, origin, changed, bytes, '
          || string_agg(coalesce('CAST(' || side || slot || ' AS ' || enum_type || ') AS ', format(reading, side || slot) || ' AS ', '') || side || slot, ', ' ORDER BY place, side)
        FROM logwake.source_column, unnest('{c,o}'::text[]) side WHERE source_id = source AND place IS NOT NULL);
