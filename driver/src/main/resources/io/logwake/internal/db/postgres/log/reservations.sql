-- The sealer does not copy a large run of transactions. It only reserves their positions, so that the readers of other sources need not
-- wait. Whoever needs the records then fills those in, and until then the log ends before them for the run's sources.

-- The fewest images for which that is done.
CREATE OR REPLACE FUNCTION logwake.fewest_reserved() RETURNS integer LANGUAGE sql STABLE
RETURN coalesce(nullif(current_setting('logwake.reserve_from', true), '')::integer, 10000);

-- The position up to which the log has all the records of some sources, and of those that a holder has.
CREATE OR REPLACE FUNCTION logwake.complete_end(sources integer[], holder integer DEFAULT NULL) RETURNS bigint LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN least((SELECT last_position FROM logwake.log_end WHERE id = 1), (
    SELECT min(complete) FROM logwake.reserved r
    WHERE r.sources && (complete_end.sources || ARRAY(SELECT source_id FROM logwake.subscription WHERE holder_id = holder))));
END $$;

CREATE OR REPLACE FUNCTION logwake.awaits_filling(sources integer[], holder integer) RETURNS boolean LANGUAGE sql STABLE
RETURN logwake.complete_end(sources, holder) < (SELECT last_position FROM logwake.log_end WHERE id = 1);

-- The transactions whose images have positions already.
CREATE OR REPLACE FUNCTION logwake.reserved_ids() RETURNS int8multirange LANGUAGE sql STABLE
RETURN (SELECT coalesce(range_agg(ids), '{}') FROM logwake.reserved, unnest(txids) ids);

-- Nets some transactions' images into the log after a position, and removes them. Returns the last position given.
CREATE OR REPLACE FUNCTION logwake.log_images(sources integer[], txids int8multirange, start bigint, restored boolean) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  source integer;
  last bigint;
BEGIN
  IF cardinality(sources) = 1 AND NOT restored AND NOT (SELECT keeps_operations FROM logwake.source_def WHERE id = sources[1]) THEN
    EXECUTE format('SELECT logwake.move_%s($1, $2)', sources[1]) INTO last USING txids, start;
  END IF;
  IF last IS NULL THEN
    last := logwake.merge_sources(sources, txids, start, restored);
  END IF;
  INSERT INTO logwake.log_tail AS t SELECT id, last FROM unnest(sources) id
  ON CONFLICT (source_id) DO UPDATE SET position = excluded.position WHERE t.position < excluded.position;
  FOREACH source IN ARRAY sources LOOP
    EXECUTE format('SELECT logwake.forget_%s($1)', source) USING txids;
  END LOOP;
  RETURN last;
END $$;

-- Some transactions in the order of their positions, cut where those that write a large source begin and end. No rows if a
-- transaction has both a holder's snapshot and changes, since those are placed apart.
CREATE OR REPLACE FUNCTION logwake.runs_of(sources integer[], large integer[], finished int8multirange)
RETURNS TABLE(written integer[], txids int8multirange, images bigint, reserves boolean) LANGUAGE plpgsql SET enable_hashjoin = on AS $$
BEGIN
  RETURN QUERY EXECUTE format($f$
    WITH txn AS MATERIALIZED (
      SELECT txid, array_agg(id) AS written, bool_or(id = ANY ($2)) AS large, sum(n) AS n, min(low) < max(high) AS mixed,
        row_number() OVER (ORDER BY max(high) = 0, max(high), max(seq), txid) AS place
      FROM (%s) share GROUP BY txid),
    run AS (SELECT *, place - row_number() OVER (PARTITION BY large ORDER BY place) AS run FROM txn WHERE NOT EXISTS (SELECT FROM txn WHERE mixed)),
    judged AS (SELECT *, large AND sum(n) OVER (PARTITION BY large, run) >= logwake.fewest_reserved() AS reserves FROM run),
    piece AS (SELECT *, place - row_number() OVER (PARTITION BY reserves ORDER BY place) AS piece FROM judged)
    SELECT array_agg(DISTINCT id), range_agg(int8range(txid, txid + 1)), sum(n) FILTER (WHERE id = written[1])::bigint, reserves
    FROM piece, unnest(written) id GROUP BY reserves, piece, place / 50000 ORDER BY min(place)$f$,
    (SELECT string_agg(format('SELECT %1$s AS id, t.* FROM unnest($1) ids, LATERAL (SELECT txid, count(*) AS n, max(seq) AS seq,'
       ' greatest(min(snapshot_id), 0) AS low, greatest(max(snapshot_id), 0) AS high'
       ' FROM logwake.pending_%1$s WHERE txid >= lower(ids) AND txid < upper(ids) GROUP BY txid) t', id), ' UNION ALL ') FROM unnest(sources) id))
  USING finished, large;
END $$;

-- For the sealer: gives some transactions the positions after "start". Returns the log's end afterwards.
CREATE OR REPLACE FUNCTION logwake.place(sources integer[], finished int8multirange, log_end bigint, start bigint, restored boolean)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  source integer;
  many boolean;
  large integer[] := '{}';
  run record;
  placed boolean := false;
  last bigint;
BEGIN
  FOREACH source IN ARRAY CASE WHEN restored THEN '{}' ELSE sources END LOOP
    EXECUTE format('SELECT logwake.has_many_%s($1)', source) INTO many USING finished;
    large := large || CASE WHEN many THEN ARRAY[source] END;
  END LOOP;
  IF large <> '{}' THEN
    FOR run IN SELECT * FROM logwake.runs_of(sources, large, finished) LOOP
      placed := true;
      IF run.reserves THEN
        INSERT INTO logwake.reserved VALUES (start, log_end, run.written, run.txids);
        -- An image may be in a net record and in an operation's.
        last := start + 2 * run.images;
      ELSE
        last := logwake.log_images(run.written, run.txids, start, false);
      END IF;
      log_end := CASE WHEN last > start THEN last ELSE log_end END;
      start := last;
    END LOOP;
  END IF;
  IF NOT placed THEN
    last := logwake.log_images(sources, finished, start, restored);
    log_end := CASE WHEN last > start THEN last ELSE log_end END;
  END IF;
  RETURN log_end;
END $$;

-- Writes the reserved records of some sources and of a holder's, or with NULL those of all. Returns false if some must wait for
-- logwake.reconcile. Whoever also seals must take the sealer's lock first.
CREATE OR REPLACE FUNCTION logwake.fill(wanted integer[] DEFAULT NULL, holder integer DEFAULT NULL) RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '16MB' SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  r logwake.reserved;
  live integer[];
BEGIN
  FOR r IN SELECT * FROM logwake.reserved WHERE wanted IS NULL
      OR sources && (wanted || ARRAY(SELECT source_id FROM logwake.subscription WHERE holder_id = holder)) ORDER BY start LOOP
    live := ARRAY(SELECT id FROM logwake.source_def WHERE id = ANY (r.sources) AND logged ORDER BY id);
    IF logwake.is_copy() OR EXISTS (SELECT FROM unnest(live) id WHERE CASE WHEN logwake.pin(id) THEN logwake.source_state(id) = 'reshapes' ELSE true END) THEN
      RETURN false;
    END IF;
    DELETE FROM logwake.reserved WHERE start = r.start;
    IF FOUND THEN
      PERFORM logwake.log_images(logwake.salvaged(live, r.txids), r.txids, r.start, false), logwake.commit_to_disk();
    END IF;
  END LOOP;
  RETURN true;
END $$;
