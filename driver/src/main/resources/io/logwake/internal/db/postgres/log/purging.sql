-- What holders keep, and the removal of the rest.

-- A condition that an update called r has changed a column. No record lists a dropped one.
CREATE OR REPLACE FUNCTION logwake.changes_column(k logwake.source_column) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN k.place IS NULL THEN format('r.c%1$s::text COLLATE "C" IS DISTINCT FROM r.o%1$s::text', k.slot)
  ELSE format($f$strpos(',' || substr(r.changed, 2, length(r.changed) - 2) || ',', %L) > 0$f$, ',' || to_json(k.name) || ',') END;

-- A condition that a subscription delivers a record called r, or with "filtered" false that it may. Subscription.java has the same rules.
CREATE OR REPLACE FUNCTION logwake.delivers(p logwake.subscription, filtered boolean) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  audience text := format('r.snapshot_id IN (-1, %s, %s)', CASE WHEN p.each_operation THEN -2 ELSE 0 END, coalesce(nullif(p.snapshot_id, 0), -1));
  shown text;
BEGIN
  IF p.column_names IS NOT NULL THEN
    shown := (SELECT '(' || concat_ws(' OR ', string_agg(logwake.changes_column(k), ' OR '), 'false') || ')' FROM logwake.shown_columns(p) k);
  END IF;
  IF p.subset IS NULL THEN
    RETURN audience || coalesce($f$ AND (r.op <> 'UPDATE' OR $f$ || shown || ')', '');
  END IF;
  RETURN audience || CASE WHEN filtered THEN format($f$ AND CASE r.op WHEN 'RESET' THEN true WHEN 'UPDATE' THEN CASE WHEN %3$s THEN %1$s OR %2$s ELSE %1$s <> %2$s END ELSE %1$s END$f$,
    logwake.unescaped(logwake.bound_test(p.source_id, p.test_after, p.settings)), logwake.unescaped(logwake.bound_test(p.source_id, p.test_before, p.settings)), coalesce(shown, 'true')) ELSE '' END;
END $$;

-- The columns that a subscription's records have. A change table's include some dropped ones.
CREATE OR REPLACE FUNCTION logwake.shown_columns(p logwake.subscription) RETURNS SETOF logwake.source_column LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY SELECT * FROM logwake.source_column k WHERE source_id = p.source_id AND logwake.shows(p, k)
    AND (place IS NOT NULL OR (lingers_for >= p.holder_id AND (SELECT kind FROM logwake.holder WHERE id = p.holder_id) = 'CHANGE_TABLE')) ORDER BY place, slot;
END $$;

-- FROM and WHERE clauses for the records up to $1 that wait for a holder. The owner's rights evaluate
-- only an administrator's filter.
CREATE OR REPLACE FUNCTION logwake.waiting_for(holder integer, source integer, filtered boolean) RETURNS text LANGUAGE sql STABLE
RETURN (
  SELECT format(' FROM (SELECT %s FROM logwake.log_%s) r WHERE r.pos > %s AND r.pos <= $1 AND %s',
    CASE WHEN filtered AND p.subset IS NOT NULL THEN logwake.typed_records(source) ELSE '*' END, source, greatest(h.acknowledged, p.since),
    logwake.delivers(p, filtered AND p.subset IS NOT NULL AND logwake.acts_as(logwake.owner_name(h.owner, h.owner_id), logwake.owner())))
  FROM logwake.holder h JOIN logwake.subscription p ON p.holder_id = h.id WHERE h.id = holder AND p.source_id = source);

-- A number about those records. If the filter fails on one, all count, so that none is overlooked.
CREATE OR REPLACE FUNCTION logwake.measure(holder integer, source integer, filtered boolean, what text, rest text,
  through bigint DEFAULT 9007199254740992) RETURNS bigint LANGUAGE plpgsql SET standard_conforming_strings = on AS $$
DECLARE
  result bigint;
  records text;
BEGIN
  -- It is NULL if the holder has just been dropped.
  records := logwake.waiting_for(holder, source, filtered);
  IF records IS NOT NULL THEN
    EXECUTE 'SELECT ' || what || records || ' ' || rest INTO result USING through;
  END IF;
  RETURN result;
EXCEPTION WHEN OTHERS THEN
  IF NOT filtered THEN
    RAISE;
  END IF;
  RETURN logwake.measure(holder, source, false, what, rest, through);
END $$;

-- Removes a prefix of a source's log, in whole transactions, and returns whether there may be more.
CREATE OR REPLACE FUNCTION logwake.purge(source integer) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  step CONSTANT integer := 20000;
  log text := format(' FROM logwake.log_%s WHERE pos > %s', source, (SELECT purged FROM logwake.source_log WHERE source_id = source));
  complete bigint := logwake.complete_end(ARRAY[source]);
  edge bigint;
  through bigint;
  held bigint;
  h record;
  gone record;
  removed bigint := 0;
BEGIN
  EXECUTE 'SELECT pos, txn_end' || log || ' ORDER BY pos OFFSET $1 LIMIT 1' INTO edge, through USING step;
  IF edge IS NULL THEN
    EXECUTE 'SELECT max(pos)' || log INTO through;
  END IF;
  through := CASE WHEN through > complete THEN complete ELSE through END;
  FOR h IN SELECT d.* FROM logwake.holder d JOIN logwake.subscription p ON p.holder_id = d.id
           WHERE p.source_id = source AND NOT d.overflowed AND through IS NOT NULL LOOP
    IF h.kind = 'CHANGE_TABLE' THEN
      EXECUTE 'SELECT txn' || log || ' AND pos <= $1 AND written > $2 ORDER BY pos LIMIT 1' INTO held
      USING through, clock_timestamp() - h.capacity * interval '1 ms';
    ELSE
      held := logwake.measure(h.id, source, true, 'r.txn', 'ORDER BY r.pos LIMIT 1', through);
    END IF;
    through := least(through, held - 1);
  END LOOP;
  FOR gone IN EXECUTE format('WITH gone AS (DELETE %s AND pos <= $1 RETURNING pos, snapshot_id, written)
      SELECT snapshot_id, max(pos) AS pos, max(written) AS written, count(*) AS records FROM gone GROUP BY snapshot_id', log)
      USING least(edge, coalesce(through, 0)) LOOP
    removed := removed + gone.records;
    UPDATE logwake.source_log SET purged = gone.pos, purged_time = gone.written WHERE source_id = source AND gone.snapshot_id IN (-1, 0) AND purged < gone.pos;
    UPDATE logwake.source_log SET operations_purged = gone.pos WHERE source_id = source AND gone.snapshot_id = -2;
    UPDATE logwake.subscription SET snapshot_purged = gone.pos
    WHERE source_id = source AND snapshot_id = gone.snapshot_id AND gone.snapshot_id > 0;
  END LOOP;
  -- A DDL record goes once no bookmark waits for it, and no record is left before it.
  IF EXISTS (SELECT FROM logwake.shape_log WHERE source_id = source) THEN
    EXECUTE 'SELECT min(pos)' || log INTO held;
    DELETE FROM logwake.shape_log WHERE source_id = source AND pos <= coalesce(held, pos)
      AND pos <= ALL (SELECT after_position FROM logwake.awaited_ddl WHERE source_id = source);
  END IF;
  RETURN removed > step;
END $$;
