-- Keeps the sources' writers from committing, so that a snapshot can be taken within a transaction.
CREATE OR REPLACE FUNCTION logwake.block_commits(sources integer[]) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM logwake.require_some(logwake.caller(), s) FROM unnest(sources) s;
  PERFORM logwake.lock_out_writers(ARRAY(SELECT relation FROM logwake.source_table WHERE source_id = ANY (sources) AND NOT kept
                             AND NOT logwake.is_immediate(relation)));
  PERFORM logwake.close_gates(sources, true);
END $$;

-- Writes the images of a snapshot: the sources' rows as of the log's end, which is each table less its
-- unsealed images. Either the sources are frozen and sealed, and those are this transaction's own, or else
-- no other may seal until this one commits.
CREATE OR REPLACE FUNCTION logwake.copy_sources(sources integer[], id bigint, reset boolean, frozen boolean, writer bigint) RETURNS void
LANGUAGE plpgsql SET row_security = off AS $$
DECLARE
  source integer;
BEGIN
  FOREACH source IN ARRAY CASE WHEN reset THEN sources ELSE '{}' END LOOP
    EXECUTE format('%s 0, ''snapshot'', %s', replace(logwake.images_into(source, id), 'txid_current()', '$1'), logwake.each_column(source, 'NULL')) USING writer;
  END LOOP;
  FOREACH source IN ARRAY sources LOOP
    EXECUTE format($f$%1$s w, 'snapshot', %3$s FROM (
        SELECT CASE WHEN row_number() OVER () %% 10000 > 0 THEN 1 WHEN logwake.add_progress(10000) THEN 1 END AS w, %4$s FROM %5$s
        UNION ALL
        SELECT -w, %3$s FROM logwake.pending_%2$s
        WHERE snapshot_id = 0 AND (txid = txid_current() OR NOT ($2 OR txid <@ (SELECT logwake.reserved_ids())))) r$f$,
      replace(logwake.images_into(source, id), 'txid_current()', '$1'), source, logwake.each_column(source, 'c%1$s'),
      logwake.stored_values(source), (SELECT relation FROM logwake.source_table WHERE source_id = source)) USING writer, frozen;
  END LOOP;
END $$;

-- The same for all readers, amid a transaction that has the table locked. The sealer tells transactions apart by
-- "began" too: what this one has written so far comes first, then the snapshot, then the rest.
CREATE OR REPLACE FUNCTION logwake.copy_locked(source integer) RETURNS void LANGUAGE plpgsql SET row_security = off AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  images text := replace(logwake.images_into(source, -1), 'now()', '$1');
BEGIN
  EXECUTE format('UPDATE logwake.pending_%s SET began = $1 WHERE txid = txid_current() AND began = now() AND snapshot_id = 0', source) USING moment;
  EXECUTE format('%s 0, ''snapshot'', %s', images, logwake.each_column(source, 'NULL')) USING moment;
  EXECUTE format('%s 1, ''snapshot'', %s FROM %s', images, logwake.stored_values(source),
    (SELECT relation FROM logwake.source_table WHERE source_id = source)) USING moment;
  DELETE FROM logwake.owed_reset WHERE source_id = source;
END $$;

-- The same for one holder. It returns the snapshot's id.
CREATE OR REPLACE FUNCTION logwake.snapshot(sources integer[], reset boolean, frozen boolean) RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  id bigint := logwake.next_id();
BEGIN
  PERFORM logwake.require_some(logwake.caller(), s) FROM unnest(sources) s;
  EXECUTE (SELECT format('LOCK TABLE %s IN ACCESS SHARE MODE', string_agg(relation::text, ', ')) FROM logwake.source_table WHERE source_id = ANY (sources));
  PERFORM logwake.require_sound(s) FROM unnest(sources) s;
  PERFORM logwake.require(logged, 'LW001', logwake.source_name(d.id) || ' has no holder')
  FROM logwake.source_def d WHERE d.id = ANY (sources);
  PERFORM logwake.copy_sources(sources, id, reset, frozen, txid_current());
  RETURN id;
END $$;
