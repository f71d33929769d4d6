-- Rankings, running windows and spreads, which are kept without reading a whole partition or group.
-- follow: all

-- case: the first rows of each group
CREATE TABLE t(id INT PRIMARY KEY, k INT, x INT, s VARCHAR);
INSERT INTO t VALUES (1, 1, 5, 'e'), (2, 1, 4, 'd'), (3, 1, 4, 'c'), (4, 1, 1, NULL), (5, NULL, 2, 'b'), (6, 2, NULL, 'a');
CREATE MATERIALIZED VIEW numbered AS SELECT * FROM (SELECT id, k, ROW_NUMBER() OVER (PARTITION BY k ORDER BY x DESC, id) AS n FROM t) r WHERE n <= 2;
CREATE MATERIALIZED VIEW ranked AS SELECT * FROM (SELECT id, k, RANK() OVER (PARTITION BY k ORDER BY x DESC) AS n FROM t) r WHERE n < 3;
CREATE MATERIALIZED VIEW latest AS SELECT DISTINCT ON (k) k, id, s FROM t ORDER BY k, s DESC, id;
CREATE MATERIALIZED VIEW names AS SELECT id FROM t ORDER BY s, id LIMIT 2;
SELECT COUNT(*) FROM logwake.view_step WHERE strategy LIKE '%all rows%' AND strategy NOT LIKE 'first load%';
-- expect: 0
DELETE FROM t WHERE id = 1;
INSERT INTO t VALUES (7, 1, 4, REPEAT('a', 5000)), (8, 1, 0, REPEAT('z', 5000)), (9, 3, 1, '');
UPDATE t SET k = 2 WHERE id IN (2, 5);
DELETE FROM t WHERE id IN (6, 9);
DELETE FROM t WHERE k = 1;

-- case: running totals, ranks and neighbours
CREATE TABLE t(id INT PRIMARY KEY, k INT, at INT, x DECIMAL(5, 2));
INSERT INTO t VALUES (1, 1, 10, 1), (2, 1, 20, 2), (3, 1, 20, NULL), (4, 1, 40, 4), (5, 2, 10, 5);
CREATE MATERIALIZED VIEW sums AS SELECT id, SUM(x) OVER w AS total, RANK() OVER w AS place, DENSE_RANK() OVER w AS dense, COUNT(x) OVER w AS n
  FROM t WINDOW w AS (PARTITION BY k ORDER BY at);
CREATE MATERIALIZED VIEW near AS SELECT id, LAG(x) OVER (ORDER BY at DESC, id) AS earlier, LEAD(x, 2) OVER (ORDER BY at DESC, id) AS later,
  AVG(x) OVER (ORDER BY at DESC, id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) AS moving FROM t;
SELECT COUNT(*) FROM logwake.view_step WHERE strategy LIKE '%all rows%' AND strategy NOT LIKE 'first load%';
-- expect: 0
INSERT INTO t VALUES (6, 1, 50, 6);
INSERT INTO t VALUES (7, 1, 5, 7), (8, 1, 30, 8);
UPDATE t SET at = 40 WHERE id = 2;
INSERT INTO t VALUES (9, 1, NULL, 9);
DELETE FROM t WHERE id = 4;
DELETE FROM t WHERE id = 9;
UPDATE t SET k = 2 WHERE id = 7;
DELETE FROM t WHERE at >= 30;

-- case: truth values and spreads follow from totals
CREATE TABLE t(id INT PRIMARY KEY, k INT, x INT, ok BOOLEAN);
CREATE MATERIALIZED VIEW v AS SELECT k, BOOL_OR(ok) AS some_ok, BOOL_AND(ok) AS all_ok, VAR_POP(x) AS spread, VAR_SAMP(x) AS sampled, STDDEV_POP(x) AS deviation FROM t GROUP BY k;
SELECT COUNT(*) FROM logwake.view_step WHERE strategy LIKE '%all rows%' AND strategy NOT LIKE 'first load%';
-- expect: 0
INSERT INTO t VALUES (1, 1, 2, TRUE), (2, 2, NULL, NULL);
INSERT INTO t VALUES (3, 1, 4, FALSE), (4, 2, 1000000000, TRUE);
INSERT INTO t VALUES (5, 2, 1000000002, TRUE);
DELETE FROM t WHERE id = 1;

-- case: like aggregates share their tables
CREATE TABLE t(id INT, field VARCHAR(9), val VARCHAR(9));
CREATE MATERIALIZED VIEW one AS SELECT id, MAX(CASE WHEN field = 'a' THEN val END) AS a, MAX(CASE WHEN field = 'b' THEN val END) AS b FROM t GROUP BY id;
CREATE MATERIALIZED VIEW four AS SELECT id, MAX(CASE WHEN field = 'a' THEN val END) AS a, MAX(CASE WHEN field = 'b' THEN val END) AS b,
  MIN(CASE WHEN field = 'c' THEN val END) AS c, MAX(CASE WHEN field = 'd' THEN val END) AS d FROM t GROUP BY id;
SELECT COUNT(DISTINCT n) FROM (SELECT COUNT(*) AS n FROM logwake.view_step GROUP BY view_id) steps;
-- expect: 1
INSERT INTO t VALUES (1, 'a', 'x'), (1, 'a', 'y'), (1, 'c', 'x'), (1, 'c', 'y'), (2, 'd', NULL);
DELETE FROM t WHERE val = 'y';

-- case: many subqueries over one table
CREATE TABLE m(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT (SELECT SUM(x + 1) FROM m) a, (SELECT SUM(x + 2) FROM m) b, (SELECT SUM(x + 3) FROM m) c,
  (SELECT MAX(x) FROM m) d, (SELECT SUM(x + 5) FROM m) e, (SELECT COUNT(*) FROM m) f;
INSERT INTO m VALUES (1, 1);
INSERT INTO m VALUES (2, 5), (3, NULL);
DELETE FROM m;
