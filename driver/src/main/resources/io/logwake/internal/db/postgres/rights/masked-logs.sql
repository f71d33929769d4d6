-- A user who may read only some columns of a table reads its log through a view, in which the other columns fail.

CREATE OR REPLACE FUNCTION logwake.require_column(source integer, slot integer) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN slot IN (SELECT k.slot FROM logwake.readable_columns(source) k)
    OR logwake.fail('42501', format('User %s may not read that column of %s', current_user, logwake.source_name(source)));
END $$;

CREATE OR REPLACE FUNCTION logwake.readable_columns(source integer) RETURNS SETOF logwake.source_column LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY SELECT k.* FROM logwake.source_column k JOIN logwake.source_table t USING (source_id)
  WHERE source_id = source AND place IS NOT NULL AND t.identity = logwake.identity(source, relation) AND has_column_privilege(relation, attnum::smallint, 'SELECT');
END $$;

-- The list of changed columns and the size tell nothing of the other columns either.
CREATE OR REPLACE FUNCTION logwake.define_masked_log(source integer) RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  log regclass := 'logwake.log_' || source;
BEGIN
  EXECUTE format($f$
    DROP VIEW IF EXISTS logwake.masked_%1$s;
    CREATE VIEW logwake.masked_%1$s AS SELECT pos, op, txn, txn_end, is_first, is_last, snapshot_id, written, origin, login,
      CASE WHEN changed IS NOT NULL THEN '[' || array_to_string(ARRAY(SELECT to_json(n)::text FROM json_array_elements_text(changed::json) n
        WHERE n = ANY (ARRAY(SELECT name FROM logwake.readable_columns(%1$s)))), ',') || ']' END::varchar AS changed, least(%2$s, 2147483647)::integer AS bytes, %3$s
    FROM logwake.log_%1$s WHERE (SELECT logwake.require_some(current_user, %1$s))$f$, source,
    (SELECT '0::bigint' || string_agg(format(' + coalesce(CASE WHEN (SELECT %1$s IN (SELECT slot FROM logwake.readable_columns(%2$s))) THEN pg_column_size(c%1$s) END, 0)', slot, source), '')
     FROM logwake.copies(source)),
    (SELECT string_agg(format('CAST(CASE WHEN (SELECT logwake.require_column(%1$s, %2$s)) THEN %3$s END AS %4$s) AS %3$s', source, slot, side || slot,
       regexp_replace(logwake.column_type(log, logwake.column_number(log, side || slot), true), ' COLLATE .*', '')), ', ')
     FROM logwake.copies(source), unnest('{c,o}'::text[]) side));
  PERFORM logwake.withhold_relation(('logwake.masked_' || source)::regclass);
  EXECUTE format('GRANT SELECT ON logwake.masked_%s TO PUBLIC', source);
END $$;
