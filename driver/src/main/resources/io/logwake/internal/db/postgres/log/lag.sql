-- Measures lag, and acts on the rules in retention.sql.

CREATE OR REPLACE FUNCTION logwake.waiting(holder integer, source integer, after bigint, measure text) RETURNS bigint LANGUAGE sql
RETURN CASE WHEN logwake.pin(source) THEN coalesce(logwake.measure(holder, source, true,
  CASE measure WHEN 'records' THEN 'count(*)' WHEN 'bytes' THEN 'sum(r.bytes)'
    ELSE '(extract(epoch FROM clock_timestamp() - r.written) * 1000)::bigint' END,
  'AND r.pos > ' || after || CASE WHEN measure IN ('records', 'bytes') THEN '' ELSE ' ORDER BY r.pos LIMIT 1' END), 0) END;

CREATE OR REPLACE FUNCTION logwake.backlog(holder integer, source integer, after bigint, measure text) RETURNS bigint LANGUAGE sql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (SELECT CASE WHEN count(n) < count(*) THEN NULL WHEN measure = 'age' THEN max(n) ELSE sum(n) END::bigint FROM (
  SELECT CASE WHEN logwake.acts_as(logwake.caller(), current_user) OR logwake.may_read(logwake.caller(), p.source_id)
      OR (p.column_names IS NOT NULL AND measure <> 'bytes' AND logwake.reads_some(logwake.caller(), (SELECT relation FROM logwake.source_table t WHERE t.source_id = p.source_id)))
    THEN logwake.waiting(holder, p.source_id, after, measure) END AS n
  FROM logwake.subscription p WHERE p.holder_id = holder AND source IN (0, p.source_id)
    AND p.source_id NOT IN (SELECT id FROM logwake.source_def WHERE phase = 'DROPPED')) each);

CREATE OR REPLACE FUNCTION logwake.warn(kind text, subject text, message text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF message IS NULL OR (kind, subject, message) IN (SELECT a.kind, a.subject, a.message FROM logwake.recent_alert a) THEN
    RETURN false;
  END IF;
  RETURN logwake.raise_alert(kind, subject, message);
END $$;

-- A bookmark does not expire while a transaction has it locked.
CREATE OR REPLACE FUNCTION logwake.expire_bookmarks() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  b record;
BEGIN
  FOR b IN SELECT * FROM logwake.bookmark_lag WHERE warning IS NOT NULL LOOP
    UPDATE logwake.holder SET overflowed = true WHERE id IN (
      SELECT id FROM logwake.holder WHERE id = b.id AND acknowledged = b.acknowledged AND b.expiry IS NOT NULL FOR UPDATE SKIP LOCKED);
    PERFORM CASE WHEN FOUND THEN logwake.raise_alert('bookmark expired', b.name, b.expiry) ELSE logwake.warn('bookmark lagging', b.name, b.warning) END;
  END LOOP;
END $$;

-- The log's size is taken from the server's statistics, since counting it would cost what it measures.
CREATE OR REPLACE FUNCTION logwake.check_size_and_capture() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.warn('log near its limit', 'log', warning) FROM logwake.log_limit
  WHERE records < (SELECT sum(pg_stat_get_live_tuples(to_regclass('logwake.log_' || id))) FROM logwake.source_def);
  PERFORM logwake.warn('capture invalid', logwake.source_name(source_id), failure) FROM logwake.source_table;
END $$;
