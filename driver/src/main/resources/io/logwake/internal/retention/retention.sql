-- What holds the log, how far it lags, and what follows from that, for every database. A backend supplies
--   logwake.waiting(holder, source, after, measure): the 'records', 'bytes' or 'age' in milliseconds of what waits;
--   logwake.backlog, the same for any user: NULL unless they may read the source, and source 0 stands for all.

-- The rules, for background work. A bookmark expires past its MAX LAG, and gets a warning halfway there,
-- or without one after a day.
CREATE OR REPLACE VIEW logwake.bookmark_lag AS
SELECT id, name, acknowledged, lag_ms, warning_ms, expiry_ms,
  CASE WHEN lag_ms > expiry_ms THEN CONCAT('Bookmark ', name, ' fell further behind than its MAX LAG, so it has expired; run ALTER BOOKMARK "',
    REPLACE(name, '"', '""'), '" RESET WITH SNAPSHOT') END AS expiry,
  CASE WHEN lag_ms > warning_ms THEN CONCAT('Bookmark ', name, ' is more than ',
    CASE WHEN expiry_ms IS NULL THEN 'a day' ELSE 'half of its MAX LAG' END, ' behind, and holds the log; run its reader, or drop it') END AS warning
FROM (SELECT h.id, h.name, h.acknowledged, MAX(logwake.waiting(h.id, p.source_id, h.acknowledged, 'age')) AS lag_ms,
        CASE h.capacity WHEN 0 THEN 86400000 ELSE h.capacity / 2 END AS warning_ms, NULLIF(h.capacity, 0) AS expiry_ms
      FROM logwake.holder h JOIN logwake.subscription p ON p.holder_id = h.id
      WHERE h.kind = 'BOOKMARK' AND NOT h.overflowed
      GROUP BY h.id, h.name, h.acknowledged, h.capacity) b;

CREATE OR REPLACE VIEW logwake.log_limit AS
SELECT log_warning AS records, CONCAT('The log holds more than ', log_warning,
  ' records; logwake.retention shows who keeps them, and SET CHANGE LOG WARNING moves this threshold') AS warning
FROM logwake.setting WHERE log_warning > 0;

-- An alert about a lasting condition is not raised again while it is here.
CREATE OR REPLACE VIEW logwake.recent_alert AS
SELECT kind, subject, message FROM logwake.alerts WHERE last_raised > CURRENT_TIMESTAMP - INTERVAL '10' MINUTE;

-- For each source, the position after which a bookmark waits for its DDL records.
CREATE OR REPLACE VIEW logwake.awaited_ddl AS
SELECT p.source_id, GREATEST(h.acknowledged, p.since) AS after_position
FROM logwake.holder h JOIN logwake.subscription p ON p.holder_id = h.id
WHERE h.kind = 'BOOKMARK' AND NOT h.overflowed;

-- Status relations, which anyone may read.
CREATE OR REPLACE VIEW logwake.bookmarks AS
SELECT h.name, h.acknowledged, logwake.backlog(h.id, 0, h.acknowledged, 'records') AS lag_records,
  CAST(logwake.backlog(h.id, 0, h.acknowledged, 'age') / 1000.0 AS NUMERIC(18, 3)) AS lag_seconds,
  CASE WHEN NOT h.all_tables AND h.id NOT IN (SELECT holder_id FROM logwake.subscription JOIN logwake.source_def s ON s.id = source_id WHERE phase <> 'DROPPED') THEN 'ORPHANED'
    WHEN h.overflowed THEN 'EXPIRED' WHEN h.capacity = 0 THEN 'ACTIVE'
    WHEN EXISTS (SELECT 1 FROM logwake.subscription p WHERE p.holder_id = h.id AND logwake.backlog(h.id, p.source_id, h.acknowledged, 'age') > h.capacity)
    THEN 'EXPIRED' ELSE 'ACTIVE' END/* as text */ AS state,
  CAST(NULLIF(h.capacity, 0) / 1000.0 AS NUMERIC(18, 3)) AS max_lag_seconds,
  logwake.owner_name(h.owner, h.owner_id) AS owner
FROM logwake.holder h
WHERE h.kind = 'BOOKMARK';

CREATE OR REPLACE VIEW logwake.retention AS
SELECT CASE WHEN h.kind <> 'WATCH' THEN h.name END AS name, REPLACE(h.kind, '_', ' ')/* as text */ AS kind,
  CONCAT(s.schema_name, '.', s.table_name)/* as text */ AS source,
  logwake.backlog(h.id, s.id, h.acknowledged, 'records') AS records,
  logwake.backlog(h.id, s.id, h.acknowledged, 'bytes') AS bytes,
  CAST(logwake.backlog(h.id, s.id, h.acknowledged, 'age') / 1000.0 AS NUMERIC(18, 3)) AS age_seconds
FROM logwake.holder h
JOIN logwake.subscription p ON p.holder_id = h.id
JOIN logwake.source_def s ON s.id = p.source_id
WHERE NOT h.overflowed;

CREATE OR REPLACE VIEW logwake.columns AS
SELECT s.schema_name, s.table_name AS source, c.name, c.place + 1 AS ordinal,
  COALESCE(REPLACE(REPLACE(s.key_columns, '[', ','), ']', ',') LIKE CONCAT('%,', c.place, ',%'), FALSE) AS is_key
FROM logwake.source_def s JOIN logwake.source_column c ON c.source_id = s.id AND c.place IS NOT NULL
WHERE s.phase = 'ACTIVE';

CREATE OR REPLACE VIEW logwake.subscriptions AS
SELECT h.name AS bookmark, h.acknowledged, s.schema_name, s.table_name AS source, p.subset
FROM logwake.holder h
JOIN logwake.subscription p ON p.holder_id = h.id
JOIN logwake.source_def s ON s.id = p.source_id
WHERE h.kind = 'BOOKMARK' AND s.phase <> 'DROPPED';

CREATE OR REPLACE VIEW logwake.log AS
SELECT last_position, NULLIF(log_warning, 0) AS warning_records FROM logwake.log_end, logwake.setting;
