-- Views that read the clock. Most cases set the time that views take for the present.

-- case: rows age in and out with no write, and give ordinary records
CREATE TABLE sale(id INT PRIMARY KEY, sold DATE, amount INT);
CREATE BOOKMARK sales FOR sale;
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-31 23:59:59';
INSERT INTO sale VALUES (1, DATE '2030-01-01', 1), (2, DATE '2030-01-20', 10), (3, DATE '2030-02-01', 100), (4, NULL, 1000);
CREATE MATERIALIZED VIEW v AS SELECT SUM(amount) AS total FROM sale WHERE sold BETWEEN CURRENT_DATE - 30 AND CURRENT_DATE;
CREATE MATERIALIZED VIEW twice AS SELECT 2 * total AS total FROM v;
CREATE MATERIALIZED VIEW later REFRESH ON READ AS SELECT id FROM sale WHERE sold > CURRENT_DATE;
CREATE MATERIALIZED VIEW asked REFRESH DEFERRED AS SELECT id FROM sale WHERE sold > CURRENT_DATE;
CREATE BOOKMARK b FOR v;
SELECT total FROM v;
-- expect: 11
UPDATE logwake.setting SET clock = TIMESTAMP '2030-02-01 00:00:00';
SELECT _op, total, _old_total FROM CHANGES('v', b, wait_ms => 10000);
-- expect: UPDATE,110,11
SELECT total FROM twice;
-- expect: 220
SELECT COUNT(*) FROM later;
-- eventually: 0
SELECT id FROM asked;
-- expect: 3
SELECT name FROM logwake.views WHERE refreshed = TIMESTAMP '2030-02-01 00:00:00';
-- expect: V;LATER
REFRESH MATERIALIZED VIEW asked;
SELECT COUNT(*) FROM asked;
-- expect: 0
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-20 00:00:00';
SELECT total FROM v;
-- eventually: 11

-- case: by the real clock, a due time is a timer that a reader can wait on
CREATE TABLE task(id INT PRIMARY KEY, due TIMESTAMP WITH TIME ZONE);
CREATE MATERIALIZED VIEW overdue AS SELECT id, due FROM task WHERE due < now();
CREATE BOOKMARK b FOR overdue;
INSERT INTO task VALUES (1, CURRENT_TIMESTAMP + INTERVAL '1' SECOND), (2, CURRENT_TIMESTAMP + INTERVAL '1' HOUR);
SELECT _op, id, _time >= due FROM CHANGES('overdue', b, wait_ms => 10000);
-- expect: INSERT,1,TRUE
CHECK MATERIALIZED VIEW overdue;
-- expect: 0,0
SELECT refreshed > CURRENT_TIMESTAMP - INTERVAL '1' SECOND FROM logwake.views;
-- expect: TRUE

-- case: in a join, a CASE, a FILTER and a HAVING, and today's date as a value
CREATE TABLE plan(id INT PRIMARY KEY, starts TIMESTAMP, ends TIMESTAMP);
CREATE TABLE member(id INT PRIMARY KEY, plan INT, joined DATE);
CREATE BOOKMARK plans FOR plan;
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-01 12:00:00';
INSERT INTO plan VALUES (1, TIMESTAMP '2030-01-01 00:00:00', TIMESTAMP '2030-01-02 00:00:00'), (2, TIMESTAMP '2030-01-02 00:00:00', NULL);
INSERT INTO member VALUES (1, 1, DATE '2030-01-01'), (2, 2, DATE '2030-01-02');
CREATE MATERIALIZED VIEW running AS SELECT m.id, p.id AS plan FROM member m
  LEFT JOIN plan p ON p.id = m.plan AND p.starts <= LOCALTIMESTAMP AND (p.ends IS NULL OR LOCALTIMESTAMP < p.ends);
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) FILTER (WHERE starts <= CURRENT_TIMESTAMP) AS begun,
  SUM(CASE WHEN LOCALTIMESTAMP - ends > INTERVAL '1' HOUR THEN 1 ELSE 0 END) AS ended FROM plan;
CREATE MATERIALIZED VIEW quiet AS SELECT plan FROM member GROUP BY plan HAVING MAX(joined) < CURRENT_DATE;
CREATE MATERIALIZED VIEW dated AS SELECT id, CURRENT_DATE AS today FROM member WHERE id = 1;
SELECT id, plan FROM running;
-- expect: 1,1;2,NULL
SELECT begun, ended, (SELECT COUNT(*) FROM quiet), today FROM counted, dated;
-- expect: 1,0,0,2030-01-01
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-02 12:00:00';
SELECT id, plan FROM running ORDER BY id;
-- eventually: 1,NULL;2,2
SELECT begun, ended, (SELECT COUNT(*) FROM quiet), today FROM counted, dated;
-- eventually: 2,1,1,2030-01-02

-- case: the present time as a value needs a schedule
CREATE TABLE t(id INT PRIMARY KEY, made TIMESTAMP);
INSERT INTO t VALUES (1, TIMESTAMP '2030-01-01 00:00:00');
CREATE MATERIALIZED VIEW v AS SELECT id, LOCALTIMESTAMP - made AS age FROM t;
-- error: 0A000 REFRESH DEFERRED EVERY
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT id, CURRENT_TIMESTAMP AS seen FROM t;
-- error: 0A000 REFRESH DEFERRED EVERY
CREATE MATERIALIZED VIEW v REFRESH DEFERRED EVERY 1 SECOND AS SELECT id, LOCALTIMESTAMP AS seen FROM t;
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-02 12:00:00';
SELECT seen FROM v;
-- eventually: 2030-01-02 12:00:00

-- case: a view keeps the day of its creator's time zone
CREATE TABLE t(d DATE);
CREATE BOOKMARK b FOR t;
UPDATE logwake.setting SET clock = TIMESTAMP WITH TIME ZONE '2030-01-01 20:00:00+00';
SET TIME ZONE 'Asia/Tokyo';
CREATE MATERIALIZED VIEW v AS SELECT d FROM t WHERE d = CURRENT_DATE;
SET TIME ZONE 'America/Denver';
INSERT INTO t VALUES (DATE '2030-01-01'), (DATE '2030-01-02'), (DATE '2030-01-03');
SELECT d FROM v;
-- expect: 2030-01-02
UPDATE logwake.setting SET clock = TIMESTAMP WITH TIME ZONE '2030-01-02 15:00:00+00';
SELECT d FROM v;
-- eventually: 2030-01-03

-- case: a row that fails the query once its time has come breaks the view, and no writer
CREATE TABLE t(id INT PRIMARY KEY, d DATE, x INT);
CREATE BOOKMARK b FOR t;
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-01 12:00:00';
INSERT INTO t VALUES (1, DATE '2030-01-02', 0);
CREATE MATERIALIZED VIEW v AS SELECT id, 10 / x AS q FROM t WHERE d <= CURRENT_DATE;
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-02 12:00:00';
SELECT LOWER(error) LIKE '%division by zero%' FROM logwake.views;
-- eventually: TRUE
INSERT INTO t VALUES (2, DATE '2030-01-01', 5);
UPDATE t SET x = 1 WHERE id = 1;
REFRESH MATERIALIZED VIEW v;
SELECT id, q FROM v;
-- expect: 1,10;2,2

-- case: EXPLAIN says what a tick costs
CREATE TABLE t(id INT PRIMARY KEY, due TIMESTAMP);
CREATE MATERIALIZED VIEW v AS SELECT id FROM t WHERE due < LOCALTIMESTAMP;
SELECT strategy FROM logwake.view_step WHERE strategy LIKE '%cross%' OR strategy LIKE '%scan%';
-- expect: look up the rows that have crossed the line

-- case: the time in a subquery or a CTE, and a row's value that changes once a day
CREATE TABLE t(id INT PRIMARY KEY, due TIMESTAMP);
CREATE BOOKMARK b FOR t;
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-01 12:00:00';
INSERT INTO t VALUES (1, TIMESTAMP '2030-01-01 00:00:00'), (2, NULL);
CREATE MATERIALIZED VIEW wrapped AS SELECT id FROM t WHERE due > (SELECT LOCALTIMESTAMP - INTERVAL '1' DAY);
CREATE MATERIALIZED VIEW named AS WITH c AS (SELECT LOCALTIMESTAMP - INTERVAL '1' DAY AS cut) SELECT id FROM t WHERE due > (SELECT cut FROM c);
CREATE MATERIALIZED VIEW days AS SELECT id, CAST(COALESCE(due, LOCALTIMESTAMP) AS DATE) AS ended FROM t;
CREATE MATERIALIZED VIEW ages AS SELECT DATEDIFF(DAY, due, LOCALTIMESTAMP) AS n FROM t WHERE id = 1;
-- only: h2
CREATE MATERIALIZED VIEW ages AS SELECT 2 * COUNT(*) AS n FROM t WHERE tsrange(due + INTERVAL '1 day', NULL) @> LOCALTIMESTAMP AND id = 1;
-- only: postgres
SELECT (SELECT COUNT(*) FROM wrapped), (SELECT COUNT(*) FROM named), (SELECT MAX(ended) FROM days), n FROM ages;
-- expect: 1,1,2030-01-01,0
UPDATE logwake.setting SET clock = TIMESTAMP '2030-01-03 12:00:00';
SELECT (SELECT COUNT(*) FROM wrapped), (SELECT COUNT(*) FROM named), (SELECT MAX(ended) FROM days), n FROM ages;
-- eventually: 0,0,2030-01-03,2
