-- For AS_OF.

-- The images that the calling statement sees. "shape" is a row of the source's pending table.
CREATE OR REPLACE FUNCTION logwake.unsealed_images(shape anyelement, source integer) RETURNS SETOF anyelement LANGUAGE plpgsql STABLE ROWS 1
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
  PERFORM logwake.require_read(logwake.caller(), source), logwake.require_sound(source),
    logwake.require(NOT logwake.awaits_filling(ARRAY[source], NULL) AND source NOT IN (TABLE logwake.owed_reset), '40001',
      'The records of ' || logwake.source_name(source) || ' were not yet complete for this statement; try it again');
  RETURN QUERY EXECUTE format('SELECT p.* FROM logwake.log_end, unnest(unsealed) ids, LATERAL (SELECT * FROM logwake.pending_%s'
    ' WHERE txid >= lower(ids) AND txid < upper(ids) AND snapshot_id = 0 OFFSET 0) p', source);
END $$;

-- A RESET for all readers shows that changes were missed, so the history starts again after it.
CREATE OR REPLACE FUNCTION logwake.history_start(source integer, OUT "position" bigint, OUT since timestamptz) LANGUAGE plpgsql STABLE AS $$
BEGIN
  EXECUTE format($f$SELECT greatest(history_from, r.txn_end), greatest(history_since, r.written) FROM logwake.source_log LEFT JOIN LATERAL (
    SELECT txn_end, written FROM logwake.log_%1$s WHERE op = 'RESET' AND snapshot_id = -1 ORDER BY pos DESC LIMIT 1) r ON true WHERE source_id = %1$s$f$, source) INTO "position", since;
END $$;
