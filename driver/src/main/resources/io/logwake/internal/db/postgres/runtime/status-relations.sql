-- The status relations that depend on how PostgreSQL keeps sources and views. The others are in retention.sql.

CREATE OR REPLACE FUNCTION logwake.log_size(source integer) RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  records bigint;
BEGIN
  IF (logwake.acts_as(logwake.caller(), current_user) OR logwake.may_read(logwake.caller(), source)) AND logwake.pin(source) THEN
    EXECUTE format('SELECT count(*) FROM logwake.log_%s', source) INTO records;
  END IF;
  RETURN records;
END $$;

CREATE OR REPLACE VIEW logwake.sources AS
SELECT s.table_name AS name, s.schema_name,
  CASE WHEN logwake.view_of(s.id) IS NULL THEN 'TABLE' ELSE 'VIEW' END::varchar AS kind,
  logwake.log_size(s.id) AS records, least(l.purged, (SELECT last_position FROM logwake.log_end)) AS retained_after,
  logwake.source_problem(s.id)::varchar AS error
FROM logwake.source_def s JOIN logwake.source_log l ON l.source_id = s.id
WHERE s.phase = 'ACTIVE' AND EXISTS (SELECT FROM logwake.source_table t WHERE t.source_id = s.id
  AND (t.failure IS NOT NULL OR EXISTS (SELECT FROM pg_class WHERE oid = t.relation)));

CREATE OR REPLACE VIEW logwake.views AS
SELECT v.name, v.mode,
  CASE WHEN v.mode <> 'IMMEDIATE' THEN (
    SELECT CASE WHEN EXISTS (SELECT FROM logwake.subscription WHERE holder_id = h.id) THEN logwake.backlog(h.id, 0, h.acknowledged, 'records') ELSE 0 END
    FROM logwake.holder h WHERE h.id = v.id)
  WHEN logwake.acts_as(current_user, logwake.owner()) OR logwake.reads_whole(current_user, logwake.view_table(v.id))
    THEN 0::bigint END AS lag_records,
  coalesce(logwake.kept_at(v.id), greatest((SELECT refreshed FROM logwake.view_lock WHERE id = v.id),
    (SELECT max(refreshed) FROM logwake.view_version WHERE view_id = v.id))) AS refreshed,
  coalesce(
    CASE WHEN logwake.view_table(v.id) IS NULL THEN 'Its table was dropped outside Logwake; create the view again' END,
    logwake.view_problem(v.id), logwake.unnoticed_problem(v.id),
    (SELECT min(logwake.source_problem(input::integer)) FROM logwake.view_step WHERE view_id = v.id AND kind IN ('INPUT', 'RECORDS')),
    (SELECT failure FROM logwake.view_lock WHERE id = v.id))::varchar AS error,
  v.schema_name, v.query, v.method, (v.every_ms / 1000.0)::numeric(18, 3) AS every_seconds, v.time_zone,
  CASE WHEN v.rewrites THEN coalesce((SELECT answers FROM logwake.view_use WHERE view_id = v.id), 0) END AS rewrites
FROM logwake.view_def v
WHERE v.phase = 'ACTIVE';
