-- REFRESH ON READ: writers only capture, and a query through Logwake gets what the view's query would give.

-- case: a read takes in what is committed, and the view has records
-- follow: all
CREATE TABLE shop(id INT PRIMARY KEY, town VARCHAR(9));
CREATE TABLE sale(id INT PRIMARY KEY, shop INT, amount INT);
INSERT INTO shop VALUES (1, 'a'), (2, 'b');
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT town, SUM(amount) AS total, MAX(amount) AS top FROM sale JOIN shop ON shop.id = sale.shop GROUP BY town;
CREATE CHANGE TABLE history FOR v;
-- follow: none
INSERT INTO sale VALUES (1, 1, 10), (2, 1, 5), (3, 2, 7);
DELETE FROM sale WHERE id = 1;
UPDATE shop SET town = 'a';
SELECT mode, method, every_seconds, lag_records, error FROM logwake.views;
-- expect: ON READ,INCREMENTAL,NULL,0,NULL
SELECT total FROM history WHERE town = 'a' ORDER BY _position DESC LIMIT 1;
-- expect: 12

-- case: its records and its change table do not wait for the background
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT x FROM t;
CREATE BOOKMARK b FOR v;
CREATE CHANGE TABLE history FOR v;
INSERT INTO t VALUES (1);
SELECT _op, x FROM CHANGES('v', 'b');
-- expect: INSERT,1
INSERT INTO t VALUES (2);
SELECT x FROM history;
-- expect: 1;2

-- case: other clients see it a moment later, also through several views
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT x FROM t;
CREATE MATERIALIZED VIEW doubled AS SELECT 2 * x AS x FROM v;
CREATE MATERIALIZED VIEW total REFRESH ON READ AS SELECT SUM(x) AS s FROM doubled;
-- on: plain
INSERT INTO t VALUES (1), (2);
SELECT s FROM total;
-- eventually: 6
INSERT INTO t VALUES (4);
-- on: main
SELECT s FROM total;
-- expect: 14
INSERT INTO t VALUES (1);
SELECT SUM(x) FROM doubled;
-- expect: 16

-- case: a transaction reads its own writes, however it names the view
CREATE TABLE t(k INT, x INT);
CREATE TABLE other(k INT, v INT);
INSERT INTO other VALUES (1, 100), (3, 300);
CREATE MATERIALIZED VIEW v(k, s) REFRESH ON READ AS SELECT k, SUM(x) FROM t GROUP BY k;
CREATE VIEW big(n, amount) AS SELECT v.k, s FROM other, v WHERE other.k = v.k AND s > 1;
CREATE VIEW bigger AS SELECT amount + (SELECT COUNT(*) FROM v) AS amount FROM big;
CREATE MATERIALIZED VIEW above AS SELECT MAX(s) AS m FROM v;
CREATE MATERIALIZED VIEW nested REFRESH ON READ AS SELECT m + amount AS z FROM above, big;
CREATE MATERIALIZED VIEW waits REFRESH DEFERRED AS SELECT COUNT(*) AS n FROM v;
INSERT INTO t VALUES (1, 1);
SET AUTOCOMMIT FALSE;
INSERT INTO t VALUES (1, 2), (2, 5);
SELECT * FROM v;
-- columns: k,s
-- expect: 1,3;2,5
SELECT public.v.s FROM public.v WHERE v.k = 2;
-- expect: 5
TABLE v;
-- expect: 1,3;2,5
SELECT a.s, b.y FROM v a JOIN v AS b(x, y) ON b.x = a.k + 1;
-- expect: 3,5
SELECT other.k, v, s FROM (other LEFT JOIN v ON v.k = other.k) WHERE v IS DISTINCT FROM s ORDER BY other.k, v;
-- ordered: 1,100,3;3,300,NULL
WITH w AS (SELECT s FROM v) SELECT (SELECT MIN(s) FROM w) FROM other WHERE k IN (SELECT k FROM v);
-- expect: 3
SELECT * FROM big;
-- columns: n,amount
-- expect: 1,3
SELECT * FROM bigger;
-- expect: 5
SELECT m, z, n FROM above, nested, waits;
-- expect: 5,8,0
INSERT INTO other SELECT k + 10, s FROM v;
-- count: 2
UPDATE other SET v = (SELECT MAX(s) FROM v) WHERE k = 3;
DELETE FROM other WHERE v IN (SELECT s FROM v);
-- count: 3
SAVEPOINT before_more;
INSERT INTO t VALUES (7, 7); SELECT 1;
SELECT COUNT(*) FROM v;
-- expect: 3
ROLLBACK TO SAVEPOINT before_more;
SELECT COUNT(*) FROM v;
-- expect: 2
-- on: second
SELECT * FROM v;
-- expect: 1,1
-- on: main
ROLLBACK;
SELECT * FROM v;
-- expect: 1,1

-- case: a CTE of the view's name is not the view
-- only: postgres
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT x FROM t WHERE '{"a": 1}'::jsonb ?? 'a';
CREATE SCHEMA sales;
CREATE TABLE sales.sales(total INT);
CREATE MATERIALIZED VIEW sales.total REFRESH ON READ AS SELECT SUM(total) AS n FROM sales.sales;
CREATE VIEW report AS SELECT 'FROM sales.total' AS label, sales.total, n FROM sales.sales, ONLY sales.total;
BEGIN;
INSERT INTO t VALUES (1);
WITH v AS (SELECT x + 10 AS x FROM v) SELECT x FROM v UNION ALL SELECT x FROM ONLY public.v;
-- expect: 11;1
SELECT EXTRACT(YEAR FROM v), to_json(w.*)::text FROM (SELECT DATE '2020-01-01' AS v) d, v w;
-- expect: 2020,{"x":1}
CREATE TEMP TABLE copied AS SELECT x FROM v;
CREATE VIEW kept AS SELECT x FROM v;
SELECT x, pg_get_viewdef('kept') ~ 'FROM v;' FROM copied;
-- expect: 1,TRUE
INSERT INTO sales.sales VALUES (4);
SELECT * FROM report;
-- expect: FROM sales.total,4,4
COMMIT;

-- case: an older snapshot gets the view as of that snapshot
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT SUM(x) AS s FROM t;
INSERT INTO t VALUES (1);
-- on: reader
SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SNAPSHOT;
SET AUTOCOMMIT FALSE;
COMMIT;
-- on: main
INSERT INTO t VALUES (2);
-- on: reader
SELECT SUM(x) FROM t;
-- expect: 3
-- on: main
INSERT INTO t VALUES (4);
SELECT s FROM v;
-- expect: 7
-- on: reader
SELECT s FROM v;
-- expect: 3
INSERT INTO t VALUES (8);
SELECT s FROM v;
-- expect: 11
COMMIT;
SELECT s FROM v;
-- expect: 15
COMMIT;

-- case: a reader needs rights on the view alone, and gets no more than those
CREATE TABLE t(x INT, secret INT);
CREATE TABLE own(x INT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT SUM(x) AS s FROM t;
CREATE MATERIALIZED VIEW hidden REFRESH ON READ AS SELECT x, secret FROM t;
CREATE MATERIALIZED VIEW above REFRESH ON READ AS SELECT MAX(secret) AS m FROM hidden;
CREATE VIEW shown AS SELECT x FROM hidden WHERE x > 1;
CREATE USER guest PASSWORD 'guest';
GRANT INSERT ON t TO guest;
GRANT SELECT ON v TO guest;
GRANT SELECT ON above TO guest;
GRANT SELECT ON shown TO guest;
-- on: guest
INSERT INTO t VALUES (1, 1);
SELECT s FROM v;
-- expect: 1
SET AUTOCOMMIT FALSE;
INSERT INTO t VALUES (2, 9);
SELECT s, x, m FROM v, shown, above;
-- expect: 3,2,9
SELECT a.s FROM (SELECT s FROM v WHERE s > 0) a LEFT JOIN v b ON a.s = b.s;
-- expect: 3
SELECT * FROM hidden;
-- error: 90096|42501
SELECT * FROM t;
-- error: 90096|42501
COMMIT;

-- case: column rights, row security and views that depend on their reader
-- only: postgres
CREATE TABLE t(x INT, secret INT, who TEXT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT * FROM t;
CREATE VIEW mine AS SELECT x FROM v WHERE who = current_user;
CREATE USER guest PASSWORD 'guest';
GRANT INSERT ON t TO guest;
GRANT SELECT (x) ON v TO guest;
GRANT SELECT ON mine TO guest;
-- on: guest
BEGIN;
INSERT INTO t VALUES (1, 9, 'guest');
SELECT x FROM v;
-- expect: 1
SELECT secret FROM logwake.rows_for_caller(NULL::v);
-- expect: NULL
SAVEPOINT s;
SELECT secret FROM v;
-- error: 42501
ROLLBACK TO s;
SELECT * FROM logwake.rows_of(NULL::v);
-- error: 42501
ROLLBACK TO s;
SELECT * FROM logwake.rows_for_caller(NULL::t);
-- error: LW001
ROLLBACK TO s;
SELECT x FROM mine;
-- error: LW007 depends on its reader
ROLLBACK TO s;
COMMIT;
SELECT x FROM mine;
-- expect: 1
-- on: main
ALTER TABLE v ENABLE ROW LEVEL SECURITY;
-- on: guest
BEGIN;
INSERT INTO t VALUES (2, 9, 'guest');
SELECT x FROM v;
-- error: LW007 row security
ROLLBACK;

-- case: the query is computed in the view's time zone
-- session: it sets the time zone
CREATE TABLE t(moment TIMESTAMP WITH TIME ZONE);
SET TIME ZONE 'Asia/Tokyo';
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT CAST(CAST(moment AS TIMESTAMP) AS DATE) AS d FROM t;
SET TIME ZONE 'America/Lima';
SET AUTOCOMMIT FALSE;
INSERT INTO t VALUES (TIMESTAMP WITH TIME ZONE '2024-01-01 20:00:00+00');
SELECT d, CAST(CAST(moment AS TIMESTAMP) AS DATE) FROM v, t;
-- expect: 2024-01-02,2024-01-01
COMMIT;

-- case: a row that fails the query fails its readers and no writer
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT 10 / x AS y FROM t;
INSERT INTO t VALUES (0), (5);
SELECT y FROM v;
-- error: 22012
DELETE FROM t WHERE x = 0;
SELECT y FROM v;
-- expect: 2
SELECT error FROM logwake.views;
-- eventually: NULL

-- case: ALTER leads to the mode and away from it, and keeps the view's readers
-- follow: all
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) AS s FROM t;
INSERT INTO t VALUES (1);
ALTER MATERIALIZED VIEW v REFRESH ON READ;
INSERT INTO t VALUES (2);
REFRESH MATERIALIZED VIEW v FULL;
ALTER TABLE t RENAME COLUMN x TO y;
ALTER TABLE t ALTER COLUMN y SET DATA TYPE BIGINT;
INSERT INTO t VALUES (4);
TRUNCATE TABLE t;
INSERT INTO t VALUES (8);
CREATE OR REPLACE MATERIALIZED VIEW v REFRESH ON READ AS SELECT SUM(y + 1) AS s FROM t;
ALTER MATERIALIZED VIEW v REFRESH IMMEDIATE;
INSERT INTO t VALUES (16);
SELECT s, mode FROM v, logwake.views;
-- expect: 26,IMMEDIATE

-- case: made deferred, it waits for REFRESH
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT COUNT(*) AS n FROM t;
SELECT n FROM v;
ALTER MATERIALIZED VIEW v REFRESH DEFERRED;
INSERT INTO t VALUES (1);
SELECT n FROM v;
-- expect: 0
ALTER MATERIALIZED VIEW v REFRESH ON READ;
INSERT INTO t VALUES (1);
SELECT n FROM v;
-- expect: 2
CREATE MATERIALIZED VIEW w REFRESH ON READ EVERY 1 SECOND AS SELECT x FROM t;
-- error: 42601

-- case: an ordinary view that another driver puts over it is current, as is a refresh over it
CREATE TABLE t(x INT);
INSERT INTO t VALUES (1);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT COUNT(*) AS n FROM t;
CREATE MATERIALIZED VIEW later REFRESH DEFERRED AS SELECT n FROM v;
CREATE VIEW shown AS SELECT COUNT(*) AS n FROM t;
SELECT n FROM shown;
-- expect: 1
-- on: plain
CREATE OR REPLACE VIEW shown AS SELECT n FROM v;
-- on: main
INSERT INTO t VALUES (2);
SELECT n FROM shown;
-- expect: 2
INSERT INTO t VALUES (3);
REFRESH MATERIALIZED VIEW later;
SELECT n FROM later;
-- expect: 3
SET AUTOCOMMIT FALSE;
INSERT INTO t VALUES (4);
SELECT x, n FROM t, v WHERE x = 1 FOR UPDATE;
-- expect: 1,4

-- case: SQL's PREPARE is refused, since EXECUTE does not name the view
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT SUM(x) AS s FROM t;
PREPARE p AS SELECT s FROM v;
-- error: 0A000 use a PreparedStatement
