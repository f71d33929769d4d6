-- The status relations that depend on how H2 keeps sources and views. The others are in retention.sql.

CREATE OR REPLACE VIEW logwake.sources AS
SELECT s.table_name AS name, s.schema_name,
  CASE WHEN v.id IS NULL THEN 'TABLE' ELSE 'VIEW' END AS kind,
  logwake.log_size(s.id) AS records, l.purged AS retained_after,
  logwake.source_problem(s.id, TRUE) AS error
FROM logwake.source_def s
JOIN logwake.source_log l ON l.source_id = s.id
LEFT JOIN logwake.view_def v
  ON v.schema_name = s.schema_name AND v.name = s.table_name AND v.phase = 'ACTIVE'
WHERE s.phase = 'ACTIVE';

CREATE OR REPLACE VIEW logwake.progress AS SELECT * FROM logwake.progress_rows();

CREATE OR REPLACE VIEW logwake.views AS
SELECT v.name, v.mode,
  CASE WHEN v.mode <> 'IMMEDIATE'
    THEN (SELECT logwake.backlog(h.id, 0, h.acknowledged, 'records') FROM logwake.holder h WHERE h.id = v.id)
    WHEN logwake.may_read(v.schema_name, v.name) THEN CAST(0 AS BIGINT) END AS lag_records,
  CASE WHEN l.moment IS NULL THEN l.refreshed WHEN v.mode = 'DEFERRED' THEN l.moment ELSE logwake.kept_at(v.id, l.moment) END AS refreshed,
  CASE
    WHEN logwake.view_table(v.table_id) IS NULL
      THEN COALESCE(logwake.view_unloaded(v.table_id), 'Its table was dropped outside Logwake; create the view again')
    WHEN v.id IN (SELECT view_id FROM logwake.view_repair)
      THEN 'It missed a commit that bypassed Logwake, and is being recomputed'
    WHEN l.failure IS NOT NULL THEN l.failure
    ELSE (SELECT MIN(logwake.source_problem(CAST(p.input AS INTEGER), FALSE))
          FROM logwake.view_step p WHERE p.view_id = v.id AND p.kind IN ('INPUT', 'RECORDS'))
  END AS error,
  v.schema_name, v.query, v.method, CAST(v.every_ms / 1000.0 AS NUMERIC(18, 3)) AS every_seconds, v.time_zone,
  CASE WHEN v.rewrites THEN logwake.answers(v.id) END AS rewrites
FROM logwake.view_def v
JOIN logwake.view_lock l ON l.id = v.id
WHERE v.phase = 'ACTIVE';
