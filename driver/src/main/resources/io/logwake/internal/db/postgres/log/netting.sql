-- The columns that a source's images have. Dropping a type or a collation with CASCADE takes some away.
CREATE OR REPLACE FUNCTION logwake.copies(source integer) RETURNS TABLE(slot integer, place integer, name text, type oid) LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT slot, place, name, atttypid FROM logwake.source_column
    JOIN pg_attribute ON attrelid = to_regclass('logwake.pending_' || source) AND attname = ('c' || slot)::name
  WHERE source_id = source AND place IS NOT NULL;
END;

CREATE OR REPLACE FUNCTION logwake.each_copy(source integer, pattern text) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT string_agg(format(pattern, slot), ', ' ORDER BY place) FROM logwake.copies(source));

-- The same with the dropped columns that change tables still show, which images from before the drop may have.
CREATE OR REPLACE FUNCTION logwake.each_logged(source integer, pattern text) RETURNS text LANGUAGE sql STABLE
RETURN concat_ws(', ', logwake.each_copy(source, pattern),
  (SELECT string_agg(format(pattern, slot), ', ' ORDER BY slot) FROM logwake.source_column WHERE source_id = source AND lingers_for IS NOT NULL));

-- Returns whether the images of a source that is gone, or cannot be followed, fit its log. Otherwise it removes them, since
-- they would hold up all others. Its readers get a RESET before they read on.
CREATE OR REPLACE FUNCTION logwake.salvage(source integer, finished int8multirange) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.merge_sources(ARRAY[source], finished, 1::bigint << 60, false);
  RAISE SQLSTATE 'LW999';
EXCEPTION WHEN SQLSTATE 'LW999' THEN
  RETURN true;
WHEN data_exception OR undefined_column OR program_limit_exceeded THEN
  EXECUTE format('SELECT logwake.forget_%s($1)', source) USING finished;
  RETURN false;
END $$;

-- Those of some sources whose images can be logged.
CREATE OR REPLACE FUNCTION logwake.salvaged(sources integer[], finished int8multirange) RETURNS integer[] LANGUAGE plpgsql AS $$
BEGIN
  RETURN ARRAY(SELECT source_id FROM logwake.source_table WHERE source_id = ANY (sources)
    AND CASE WHEN source_id = ANY (sources) AND (failure IS NOT NULL OR relation = 0) THEN logwake.salvage(source_id, finished) ELSE true END ORDER BY 1);
END $$;

-- Writes a source's own functions for the sealer. GROUP BY and PARTITION BY take their equality from the
-- ORDER BY, and the one that goes with *< compares stored forms, for every type.
CREATE OR REPLACE FUNCTION logwake.define_sealing(source integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  images text := format($f$unnest(finished) ids, LATERAL (
      SELECT ctid AS at, * FROM logwake.pending_%s WHERE txid >= lower(ids) AND txid < upper(ids) OFFSET 0) p$f$, source);
  judged_images text := $f$(SELECT txid AS id FROM judged WHERE records %2$s) j, LATERAL (
      SELECT ctid AS at, * FROM logwake.pending_%1$s WHERE txid = j.id OFFSET 0) p$f$;
  all_columns text := logwake.each_copy(source, 'c%1$s');
  key_columns text := (SELECT coalesce((SELECT string_agg('c' || slot, ', ' ORDER BY place) FROM logwake.copies(source)
                                        WHERE d.key_columns::jsonb @> to_jsonb(place)), '0')
                       FROM logwake.source_def d
                       WHERE id = source AND d.key_columns::jsonb <@ (SELECT jsonb_agg(place) FROM logwake.copies(source)));
  into_log text := format('INSERT INTO logwake.log_%s(pos, op, txn, txn_end, is_first, is_last, snapshot_id, written, origin, changed, bytes, login, %s, %s)',
    source, logwake.each_logged(source, 'c%1$s'), logwake.each_logged(source, 'o%1$s'));
  -- These three are over a new image n and an old one o.
  same_key text := coalesce('record_image_eq(ROW(' || replace(key_columns, 'c', 'n.c') || '), ROW(' || replace(key_columns, 'c', 'o.c') || '))', 'false');
  changed text := (
    SELECT '''['' || array_to_string(ARRAY[' || string_agg(
      format('CASE WHEN record_image_ne(ROW(n.c%1$s), ROW(o.c%1$s)) THEN %2$L END', slot, to_json(name)), ', ' ORDER BY place) || '], '','') || '']'''
    FROM logwake.copies(source));
  bytes text := (
    SELECT 'least(0::bigint + ' || string_agg(format('coalesce(%s(%s), 0)',
      CASE WHEN type = ANY ('{text,varchar,bytea}'::regtype[]) THEN 'octet_length' ELSE 'pg_column_size' END, format(coalesce(reading, '%s'), 'n.c' || slot)), ' + ') || ', 2147483647)'
    FROM logwake.copies(source) JOIN logwake.source_column USING (slot) WHERE source_id = source);
BEGIN
  PERFORM logwake.define_function(format('waits_%s(finished int8multirange) RETURNS boolean', source), '',
    format('BEGIN RETURN EXISTS (SELECT FROM %s); END', images));

  PERFORM logwake.define_function(format('has_many_%s(finished int8multirange) RETURNS boolean', source), '',
    format('BEGIN RETURN EXISTS (SELECT FROM %s OFFSET logwake.fewest_reserved() - 1); END', images));
  PERFORM logwake.define_operations(source, images, key_columns, all_columns) WHERE (SELECT keeps_operations FROM logwake.source_def WHERE id = source);
  -- Most transactions need no sort: they only add rows, only remove rows that have a key, or update one.
  PERFORM logwake.define_function(format('net_%s(finished int8multirange) RETURNS SETOF logwake.change', source), '', format($f$
BEGIN
  IF NOT EXISTS (SELECT FROM %1$s WHERE w < 1) THEN
    RETURN QUERY SELECT txid, began, snapshot_id, seq, seq, written, NULL::tid, at FROM %1$s;
    RETURN;
  END IF;
  RETURN QUERY
  WITH judged AS MATERIALIZED (
    SELECT t.*, CASE WHEN low = 1 OR (high = -1 AND %4$L) THEN CASE images WHEN 1 THEN 'one' ELSE 'each' END
      WHEN images = 2 AND low = -1 AND high = 1 AND NOT mixed THEN (
        SELECT CASE WHEN record_image_eq(ROW(%5$s), ROW(%6$s)) THEN 'none' WHEN %7$s THEN 'one' END
        FROM logwake.pending_%8$s o, logwake.pending_%8$s n WHERE o.ctid = old_at AND n.ctid = new_at) END AS records
    FROM unnest(finished) ids, LATERAL (
      SELECT txid, min(began) AS began, min(snapshot_id) AS snapshot_id, min(began) <> max(began) OR min(snapshot_id) <> max(snapshot_id) AS mixed,
        count(*) AS images, min(seq) AS first_seq, max(seq) AS last_seq, max(written) AS written, min(w) AS low, max(w) AS high,
        max(ctid) FILTER (WHERE w < 0) AS old_at, max(ctid) FILTER (WHERE w > 0) AS new_at
      FROM logwake.pending_%8$s WHERE txid >= lower(ids) AND txid < upper(ids) GROUP BY txid) t)
  SELECT txid, began, snapshot_id, first_seq, last_seq, written, old_at, new_at FROM judged WHERE records = 'one'
  UNION ALL
  SELECT txid, began, snapshot_id, seq, seq, written, CASE WHEN w < 0 THEN at END, CASE WHEN w > 0 THEN at END FROM %9$s
  UNION ALL
  SELECT txid, began, snapshot_id, first_seq, last_seq, written,
    CASE WHEN paired THEN removed WHEN w < 0 THEN at END, CASE WHEN w > 0 THEN at END
  FROM (
    SELECT txid, began, snapshot_id, reset, sum(w) AS w, max(at) AS at,
      min(min(seq)) OVER k AS first_seq, max(max(seq)) OVER k AS last_seq, max(max(written)) OVER k AS written,
      max(CASE WHEN sum(w) < 0 THEN max(at) END) OVER k AS removed,
      sum(abs(sum(w))) OVER k = 2 AND max(sum(w)) OVER k = 1 AND min(sum(w)) OVER k = -1 AS paired
    FROM (SELECT txid, began, snapshot_id, at, seq, written, w, w = 0 AS reset, ROW(%2$s) AS key, ROW(%3$s) AS image FROM %10$s OFFSET 0) i
    GROUP BY txid, began, snapshot_id, reset, key, image
    WINDOW k AS (PARTITION BY txid, began, snapshot_id, reset, key ORDER BY txid, began, snapshot_id, reset, key USING *<)
    ORDER BY txid, began, snapshot_id, reset, key USING *<, image USING *<) n,
    generate_series(1, greatest(abs(w), 1))
  WHERE (w <> 0 OR reset) AND NOT (w < 0 AND paired);
END$f$, images, coalesce(key_columns, all_columns), CASE WHEN key_columns IS NULL THEN '0' ELSE all_columns END,
    key_columns IS NOT NULL, logwake.each_logged(source, 'n.c%1$s'), logwake.each_logged(source, 'o.c%1$s'), same_key, source,
    format(judged_images, source, '= ''each'''), format(judged_images, source, 'IS NULL')));

  PERFORM logwake.define_function(format('append_%s(entries logwake.entry[]) RETURNS void', source), '', format($f$
BEGIN
  %2$s
  SELECT e.pos, CASE WHEN n.seq IS NULL THEN 'RESET' WHEN e.old_at IS NULL THEN 'INSERT'
                     WHEN e.new_at IS NULL THEN 'DELETE' ELSE 'UPDATE' END,
    e.txn, e.txn_end, e.is_first, e.is_last, e.snapshot_id, e.written, CASE WHEN n.seq IS NULL THEN 'snapshot' ELSE n.origin END,
    CASE WHEN e.old_at IS NOT NULL AND e.new_at IS NOT NULL THEN %3$s END, %4$s, CASE WHEN e.snapshot_id IN (0, -2) THEN n.login END, %5$s, %6$s
  FROM unnest(entries) e
    LEFT JOIN logwake.pending_%1$s n ON n.ctid = coalesce(e.new_at, e.old_at)
    LEFT JOIN logwake.pending_%1$s o ON o.ctid = e.old_at;
END$f$, source, into_log, changed, bytes, logwake.each_logged(source, 'n.c%1$s'), logwake.each_logged(source, 'o.c%1$s')));

  -- The short way, when no other source waits: if each transaction only adds rows, only removes rows, or
  -- updates one, then only transactions need be sorted. It returns the last position given, else NULL.
  PERFORM logwake.define_function(format('move_%s(finished int8multirange, start bigint) RETURNS bigint', source), '', format($f$
DECLARE
  last bigint;
BEGIN
  WITH judged AS MATERIALIZED (
    SELECT txid, snapshot_id, last_seq, written, high, CASE WHEN low < high THEN old_at END AS old_at, coalesce(new_at, old_at) AS at,
      CASE WHEN mixed THEN NULL WHEN (low >= 0 AND high = 1) OR (high = -1 AND %7$L) THEN images
        WHEN images = 2 AND low = -1 AND high = 1 THEN (
          SELECT CASE WHEN record_image_eq(ROW(%5$s), ROW(%8$s)) THEN 0 WHEN %9$s THEN 1 END
          FROM logwake.pending_%1$s o, logwake.pending_%1$s n WHERE o.ctid = old_at AND n.ctid = new_at) END AS records
    FROM unnest(finished) ids, LATERAL (
      SELECT txid, min(snapshot_id) AS snapshot_id, min(snapshot_id) <> max(snapshot_id) OR min(began) <> max(began) AS mixed, count(*) AS images,
        max(seq) AS last_seq, max(written) AS written, min(w) AS low, max(w) AS high,
        max(ctid) FILTER (WHERE w < 0) AS old_at, max(ctid) FILTER (WHERE w > 0) AS new_at
      FROM logwake.pending_%1$s WHERE txid >= lower(ids) AND txid < upper(ids) GROUP BY txid) t),
  moved AS (
    %2$s
    SELECT t.txn_end - t.records + n.number, CASE WHEN n.w = 0 THEN 'RESET' WHEN t.high < 0 THEN 'DELETE' WHEN t.old_at IS NULL THEN 'INSERT' ELSE 'UPDATE' END,
      t.txn_end - t.records + 1, t.txn_end, n.number = 1, n.number = t.records, t.snapshot_id, t.written, n.origin,
      CASE WHEN t.old_at IS NOT NULL THEN %3$s END, %4$s, CASE WHEN t.snapshot_id = 0 THEN n.login END, %5$s, %6$s
    FROM (SELECT *, start + (sum(records) OVER (ORDER BY snapshot_id <= 0, greatest(snapshot_id, 0), last_seq, txid ROWS UNBOUNDED PRECEDING))::bigint AS txn_end
          FROM judged WHERE records > 0 AND NOT EXISTS (SELECT FROM judged WHERE records IS NULL)) t
      LEFT JOIN logwake.pending_%1$s o ON o.ctid = t.old_at,
      LATERAL (SELECT 1 AS number, * FROM logwake.pending_%1$s WHERE t.records = 1 AND ctid = t.at
        UNION ALL
        SELECT * FROM (SELECT row_number() OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING), * FROM logwake.pending_%1$s p
                       WHERE p.txid = t.txid OFFSET 0) p WHERE t.records > 1) n)
  SELECT CASE count(records) WHEN count(*) THEN start + coalesce(sum(records), 0) END INTO last FROM judged;
  RETURN last;
END$f$, source, into_log, changed, bytes, logwake.each_logged(source, 'n.c%1$s'),
    logwake.each_logged(source, 'CASE WHEN t.high < 0 THEN n.c%1$s ELSE o.c%1$s END'), key_columns IS NOT NULL,
    logwake.each_logged(source, 'o.c%1$s'), same_key));

  PERFORM logwake.define_function(format('forget_%s(finished int8multirange) RETURNS void', source), '', format($f$
DECLARE
  ids int8range;
BEGIN
  FOR ids IN SELECT unnest(finished) LOOP
    DELETE FROM logwake.pending_%s WHERE txid >= lower(ids) AND txid < upper(ids);
  END LOOP;
END$f$, source));
END $$;
