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
RETURN (SELECT string_agg(CASE WHEN withheld THEN 'NULL' ELSE logwake.copy_of(format(CASE WHEN enum_type IS NULL THEN '%1$I' ELSE 'CASE num_nulls(%1$I) WHEN 0 THEN format(''%%s'', %1$I) END' END, name), reading, source) END
                          || ' AS c' || slot, ', ' ORDER BY place)
        FROM logwake.source_column WHERE source_id = source AND place IS NOT NULL);

-- A select list of the log's columns, in which the copies have their columns' types. With "enums", other copies of an enum than those stay text.
CREATE OR REPLACE FUNCTION logwake.typed_records(source integer, enums text[] DEFAULT NULL) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT 'pos, op, txn, txn_end, is_first, is_last, snapshot_id, written, origin, changed, bytes, login, '
          || string_agg(coalesce(CASE WHEN enums IS NULL OR side || slot = ANY (enums) THEN 'CAST(' || side || slot || ' AS ' || enum_type || ') AS ' END,
               format(reading, side || slot) || ' AS ', '') || side || slot, ', ' ORDER BY place, side)
        FROM logwake.source_column, unnest('{c,o}'::text[]) side WHERE source_id = source AND (place IS NOT NULL OR lingers_for IS NOT NULL));

-- Drops Logwake's functions whose names match, with what depends on them. A session would keep the plans of a dropped PL/pgSQL
-- function for life. It frees them when it compiles a new body, so each is first offered one that does not compile.
CREATE OR REPLACE FUNCTION logwake.drop_functions(pattern text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET check_function_bodies = on SET client_min_messages = warning SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  f record;
BEGIN
  FOR f IN SELECT p.oid::regprocedure::text AS signature, CASE WHEN lanname = 'plpgsql' THEN format(
        'CREATE OR REPLACE FUNCTION logwake.%I(%s) RETURNS %s LANGUAGE plpgsql AS ''gone''', proname, pg_get_function_arguments(p.oid), pg_get_function_result(p.oid)) END AS offer
      FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE pronamespace = 'logwake'::regnamespace AND proname ~ pattern LOOP
    BEGIN
      EXECUTE coalesce(f.offer, '');
    EXCEPTION WHEN syntax_error THEN
      NULL;
    END;
    EXECUTE 'DROP FUNCTION IF EXISTS ' || f.signature || ' CASCADE';
  END LOOP;
END $$;
