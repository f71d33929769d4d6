-- Views of running totals are kept in place, by other ways for few rows, for many, and for most.
-- follow: all

-- case: groups last, begin and end within one change
CREATE TABLE c(id INT PRIMARY KEY, region INT);
CREATE TABLE o(id INT PRIMARY KEY, c INT, x DECIMAL(9, 2), note VARCHAR(9));
CREATE INDEX o_c ON o(c);
INSERT INTO c VALUES (1, 1), (2, 2), (3, 3), (4, NULL), (5, 5);
CREATE MATERIALIZED VIEW v AS
  SELECT region, SUM(x) s, COUNT(*) n, AVG(x) a FROM o JOIN c ON c.id = o.c GROUP BY region;
CREATE MATERIALIZED VIEW regions AS SELECT DISTINCT region FROM o JOIN c ON c.id = o.c;
INSERT INTO o VALUES (1, 1, 1, ''), (2, 2, 2, ''), (3, 3, 3, ''), (4, 4, NULL, ''), (5, 1, 5, '');
UPDATE o SET c = CASE id WHEN 3 THEN 5 ELSE c END, x = COALESCE(x, 0) + 1;
UPDATE o SET note = 'unread';
UPDATE o SET x = CASE id WHEN 1 THEN 6 WHEN 5 THEN 2 END WHERE c = 1;
UPDATE c SET region = 2 WHERE id < 5;
SELECT region, s, n FROM v;
-- expect: 2,12,4;5,4,1
DELETE FROM o;
SELECT COUNT(*) FROM v;
-- expect: 0

-- case: totals change places under a unique index
CREATE TABLE t(id INT PRIMARY KEY, k INT, x INT);
INSERT INTO t VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3);
CREATE MATERIALIZED VIEW v AS SELECT k, SUM(x) s FROM t GROUP BY k;
CREATE UNIQUE INDEX v_s ON v(s);
UPDATE t SET x = MOD(x, 3) + 1;
SELECT k, s FROM v;
-- expect: 1,2;2,3;3,1

-- case: a row that would fail the query is gone again before the commit
CREATE TABLE t(id INT PRIMARY KEY, k INT, x INT);
CREATE TABLE numbers(n INT PRIMARY KEY);
-- follow: none
INSERT INTO numbers SELECT x FROM SYSTEM_RANGE(1, 6000);
-- only: h2
INSERT INTO numbers SELECT generate_series(1, 6000);
-- only: postgres
CREATE MATERIALIZED VIEW v AS SELECT k, SUM(100 / x) s FROM t GROUP BY k;
INSERT INTO t VALUES (-1, 1, 1); INSERT INTO t VALUES (-2, 1, 1);
BEGIN;
INSERT INTO t VALUES (0, 1, 0), (1, 1, 5);
DELETE FROM t WHERE id = 0;
COMMIT;
BEGIN;
INSERT INTO t VALUES (0, 1, 0);
INSERT INTO t SELECT n + 1, 2, 100 FROM numbers;
DELETE FROM t WHERE id = 0;
COMMIT;
SELECT k, s FROM v;
-- expect: 1,220;2,6000

-- case: changes of a tenth, a half and all of a table, in few groups and in many
CREATE TABLE c(id INT PRIMARY KEY, region INT);
CREATE TABLE o(id INT PRIMARY KEY, c INT, x INT);
-- follow: none
INSERT INTO c VALUES (0, 1), (1, 1), (2, 2), (3, NULL);
CREATE MATERIALIZED VIEW few AS
  SELECT region, SUM(x) s, COUNT(x) n, SUM(CAST(x AS DOUBLE PRECISION)) d FROM o JOIN c ON c.id = o.c GROUP BY region;
CREATE MATERIALIZED VIEW one AS SELECT SUM(x) s FROM o WHERE c < 3;
CREATE MATERIALIZED VIEW many AS SELECT x, COUNT(*) n FROM o GROUP BY x;
-- follow: none
INSERT INTO o SELECT x, MOD(x, 4), x FROM SYSTEM_RANGE(1, 2400);
-- only: h2
INSERT INTO o SELECT x, MOD(x, 4), x FROM generate_series(1, 2400) x;
-- only: postgres
UPDATE o SET x = x + 1 WHERE id <= 140;
UPDATE o SET x = CASE WHEN c <> 2 THEN -x END WHERE MOD(id, 2) = 0;
UPDATE o SET c = 0;
SELECT region, n FROM few;
-- expect: 1,1800
DELETE FROM o;
SELECT * FROM one;
-- expect: NULL

-- case: more groups than are kept in memory
-- only: h2
-- follow: none
CREATE TABLE t(id INT PRIMARY KEY, k VARCHAR);
CREATE MATERIALIZED VIEW v AS SELECT k, COUNT(*) n FROM t GROUP BY k;
INSERT INTO t SELECT x, RPAD(MOD(x, 300), 10000) FROM SYSTEM_RANGE(1, 600);
SELECT COUNT(*), MIN(n), MAX(n) FROM v;
-- expect: 300,2,2
CHECK MATERIALIZED VIEW v;
-- expect: 0,0

-- case: equal numbers of different scales are one group
CREATE TABLE a(id INT PRIMARY KEY, n NUMERIC(9,2));
CREATE TABLE b(id INT PRIMARY KEY, n INT);
CREATE MATERIALIZED VIEW v AS SELECT n, COUNT(*) k FROM (SELECT n FROM a UNION ALL SELECT n FROM b) u GROUP BY n;
CREATE MATERIALIZED VIEW w AS SELECT n FROM a UNION SELECT n FROM b;
INSERT INTO a VALUES (1, 1);
INSERT INTO b VALUES (1, 1);
SELECT k, (SELECT COUNT(*) FROM w) FROM v;
-- expect: 2,1
BEGIN;
DELETE FROM a;
INSERT INTO b VALUES (2, 1), (3, 2);
INSERT INTO a VALUES (3, 2);
COMMIT;
SELECT k FROM v;
-- expect: 2;2
DELETE FROM b;
DELETE FROM a;

-- case: one column holds a number in two scales ;MODE=Oracle
-- only: h2
-- follow: none
CREATE TABLE t(id INT PRIMARY KEY, n NUMERIC(9,2), list NUMERIC(9,2) ARRAY);
INSERT INTO t VALUES (1, 1.5, ARRAY[1.5]), (2, 1.50, ARRAY[1.50]);
CREATE MATERIALIZED VIEW v AS SELECT n, COUNT(*) k FROM t GROUP BY n;
CREATE MATERIALIZED VIEW w AS SELECT list, COUNT(*) k FROM t GROUP BY list;
INSERT INTO t VALUES (3, 1.50, ARRAY[1.50]), (4, 1.5, ARRAY[1.5]);
SELECT v.k, w.k FROM v, w;
-- expect: 4,4
DELETE FROM t;
SELECT k FROM v UNION ALL SELECT k FROM w;
-- expect:

-- case: a failing row is gone again, a megabyte later
-- only: h2
CREATE TABLE t(id INT PRIMARY KEY, g INT, x INT, pad VARCHAR);
CREATE MATERIALIZED VIEW v AS SELECT g, SUM(CAST(LN(x) AS INT)) s FROM t GROUP BY g;
BEGIN;
INSERT INTO t VALUES (0, 1, 0, '');
INSERT INTO t SELECT x, 1, 3, REPEAT('x', 1000) FROM SYSTEM_RANGE(1, 2000);
DELETE FROM t WHERE id = 0;
COMMIT;
SELECT * FROM v;
-- expect: 1,2000

-- case: a row that fails an assertion is gone again
-- only: postgres
CREATE TABLE t(id INT PRIMARY KEY, g INT, x INT);
CREATE FUNCTION f(x int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN ASSERT x > 0; RETURN x; END $$;
CREATE MATERIALIZED VIEW v AS SELECT g, SUM(f(x)) s FROM t GROUP BY g;
BEGIN;
INSERT INTO t VALUES (1, 1, 0), (2, 1, 2);
DELETE FROM t WHERE id = 1;
COMMIT;
SELECT * FROM v;
-- expect: 1,2

-- case: a function commits, or rolls back, within an autocommitted statement
-- only: h2
-- follow: none
CREATE TABLE t(id INT PRIMARY KEY, g INT, x INT);
CREATE MATERIALIZED VIEW v AS SELECT g, SUM(x) s FROM t GROUP BY g;
CREATE TABLE u(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW w AS SELECT COUNT(*) n FROM u;
CREATE ALIAS commits AS $$ int f(java.sql.Connection c, int x) throws Exception { c.commit(); return x; } $$;
CREATE ALIAS undoes AS $$ int f(java.sql.Connection c, int x) throws Exception { java.sql.Savepoint s = c.setSavepoint(); c.createStatement().execute("INSERT INTO u VALUES (1)"); c.rollback(s); return x; } $$;
INSERT INTO t VALUES (1, 1, 10), (2, 1, commits(20));
SELECT * FROM v;
-- eventually: 1,30
INSERT INTO t VALUES (3, 1, 100), (4, 1, undoes(200));
SELECT * FROM v;
-- eventually: 1,330

-- case: a large write to one partition does not wait for another
-- only: postgres
-- follow: none
CREATE TABLE t(id INT, g INT, x INT) PARTITION BY LIST (g);
CREATE TABLE p1 PARTITION OF t FOR VALUES IN (1);
CREATE TABLE p2 PARTITION OF t FOR VALUES IN (2);
INSERT INTO t VALUES (0, 2, 1);
CREATE MATERIALIZED VIEW v AS SELECT g, SUM(x) s FROM t GROUP BY g;
BEGIN;
TRUNCATE p2;
-- on: other
SET lock_timeout = '2s';
INSERT INTO p1 SELECT i, 1, 1 FROM generate_series(1, 300) i;
-- on: main
COMMIT;
SELECT * FROM v;
-- expect: 1,300
