-- follow: all

-- case: IN and NOT IN follow the rules for NULL
CREATE TABLE a(id INT PRIMARY KEY, x INT, y INT);
CREATE TABLE b(x INT, y INT);
INSERT INTO a VALUES (1,1,1),(2,2,NULL),(3,NULL,1);
CREATE MATERIALIZED VIEW v1 AS SELECT id FROM a WHERE x NOT IN (SELECT x FROM b);
CREATE MATERIALIZED VIEW v2 AS SELECT id, x IN (SELECT x FROM b WHERE b.y = a.y) AS found, x + 1 > ALL (SELECT x FROM b) AS above, x <= ANY (SELECT y * 2 FROM b) AS below FROM a;
CREATE MATERIALIZED VIEW v3 AS SELECT id FROM a WHERE (x, y) IN (SELECT x, y FROM b) AND NOT 2 IN (SELECT x FROM b);
INSERT INTO b VALUES (1,1);
SELECT * FROM v1;
-- expect: 2
INSERT INTO b VALUES (NULL,1);
SELECT * FROM v1;
-- expect:
UPDATE b SET x = 2 WHERE x IS NULL;
DELETE FROM b;
SELECT * FROM v1;
-- expect: 1;2;3

-- case: subqueries under OR, in the select list, in HAVING, in ON and in each other
CREATE TABLE a(id INT PRIMARY KEY, k INT, x INT);
CREATE TABLE b(k INT, y INT);
CREATE MATERIALIZED VIEW v1 AS SELECT id FROM a WHERE x > 5 OR NOT EXISTS (SELECT * FROM b WHERE b.k = a.k AND EXISTS (SELECT 1 FROM a p WHERE p.x = b.y AND p.id <> a.id) LIMIT 1);
CREATE MATERIALIZED VIEW v2 AS SELECT id, (SELECT COUNT(*) FROM b WHERE b.k = a.k) AS n, (SELECT y FROM b WHERE b.k = a.k ORDER BY y NULLS LAST LIMIT 1) AS least_y FROM a;
CREATE MATERIALIZED VIEW v3 AS SELECT k, SUM((SELECT MAX(y) FROM b WHERE b.k = a.id)) AS s FROM a GROUP BY k HAVING SUM(x) > (SELECT COUNT(*) FROM b WHERE b.k = a.k);
CREATE MATERIALIZED VIEW v4 AS SELECT a.id, b.y FROM a JOIN b ON b.k = a.k AND b.y = (SELECT MAX(y) FROM b q WHERE q.k = a.k);
CREATE MATERIALIZED VIEW v5 AS SELECT (SELECT COUNT(*) FROM a) AS n, (SELECT MAX(y) FROM b) IN (SELECT x FROM a) AS found;
INSERT INTO a VALUES (1,1,2),(2,1,3),(3,NULL,9),(4,2,NULL);
INSERT INTO b VALUES (1,2),(1,3),(1,3),(NULL,1),(2,NULL);
BEGIN;
UPDATE a SET k = 2 WHERE id = 1;
UPDATE b SET y = y - 1;
COMMIT;
DELETE FROM b WHERE k = 1;

-- case: a second row fails a scalar subquery only where its value is used
CREATE TABLE a(id INT PRIMARY KEY, wanted BOOLEAN);
CREATE TABLE b(k INT, s CHAR(3));
CREATE MATERIALIZED VIEW v1 AS SELECT id, (SELECT s FROM b WHERE k = id) AS s FROM a WHERE wanted;
CREATE MATERIALIZED VIEW v2 AS SELECT id, CASE WHEN wanted THEN (SELECT k FROM b WHERE k = id) END AS k FROM a;
INSERT INTO a VALUES (1,TRUE),(2,FALSE);
INSERT INTO b VALUES (1,'x'),(2,'y'),(2,'z'),(3,'p'),(3,'q');
INSERT INTO b VALUES (1,'x');
-- error: 90053|21000
UPDATE a SET wanted = TRUE;
-- error: 90053|21000

-- case: equal values that are spelled differently have their own answers
-- only: h2
CREATE TABLE a(s VARCHAR_IGNORECASE(3));
CREATE TABLE b(code INT);
CREATE MATERIALIZED VIEW v1 AS SELECT s, (SELECT COUNT(*) FROM b WHERE code = ASCII(s)) n FROM a;
CREATE MATERIALIZED VIEW v2 AS SELECT s, code FROM a LEFT JOIN b ON code = ASCII(s);
INSERT INTO a VALUES ('a'),('A');
INSERT INTO b VALUES (65);
UPDATE b SET code = 97;

-- case: rows with NULL in NOT IN, and literals that take their type from a subquery
-- only: postgres
CREATE TABLE a(x INT, y INT);
CREATE TABLE b(x INT, y INT, d DATE);
CREATE MATERIALIZED VIEW v1 AS SELECT x, y, (x, y) NOT IN (SELECT x, y FROM b) AS absent, '2020-01-01' IN (SELECT d FROM b) AS found FROM a;
CREATE MATERIALIZED VIEW v2 AS SELECT x, (SELECT count FROM (SELECT COUNT(*) FROM b WHERE b.x = a.x) c) AS n FROM a;
INSERT INTO a VALUES (1,1),(1,NULL),(2,2),(NULL,NULL);
INSERT INTO b VALUES (1,NULL,NULL);
INSERT INTO b VALUES (2,2,'2020-01-01');
DELETE FROM b WHERE x = 1;

-- case: rows of several values are compared with a subquery by the database's own rules for NULL
CREATE TABLE l(a INT, b INT);
CREATE TABLE r(a INT, b INT);
INSERT INTO l VALUES (1,1),(1,NULL),(NULL,2),(NULL,NULL),(2,1),(3,3);
CREATE MATERIALIZED VIEW v AS SELECT a, b, (a, b) IN (SELECT a, b FROM r) AS among, (a, b) <> ALL (SELECT a, b FROM r) AS apart,
  (a, 1) NOT IN (SELECT a, b FROM r WHERE r.a >= l.b) AS correlated FROM l;
CREATE MATERIALIZED VIEW w AS SELECT a, b FROM l WHERE (a, b) < ANY (SELECT a, b FROM r);
INSERT INTO r VALUES (2,1);
SELECT * FROM w;
-- expect: 1,1
-- only: h2
SELECT * FROM w;
-- expect: 1,1;1,NULL
-- only: postgres
INSERT INTO r VALUES (1,NULL);
SELECT among, apart FROM v WHERE a = 3;
-- expect: NULL,TRUE
-- only: h2
SELECT among, apart FROM v WHERE a = 3;
-- expect: FALSE,TRUE
-- only: postgres
INSERT INTO l VALUES (5,NULL);
DELETE FROM l WHERE a IS NULL;
UPDATE r SET a = NULL WHERE b IS NULL;
DELETE FROM r WHERE b IS NULL;
DELETE FROM r;

-- case: arrays that hold a NULL, as each database compares them
CREATE TABLE t(id INT PRIMARY KEY, a INT ARRAY);
CREATE TABLE u(a INT ARRAY);
CREATE MATERIALIZED VIEW outside AS SELECT id FROM t WHERE a NOT IN (SELECT a FROM u);
CREATE MATERIALIZED VIEW tests AS SELECT id, a IN (SELECT a FROM u) i, a < ANY (SELECT a FROM u) l,
  a <> ALL (SELECT a FROM u) n FROM t;
INSERT INTO t VALUES (1, ARRAY[1, NULL]), (2, ARRAY[1, 2]), (3, ARRAY[5]), (4, NULL);
INSERT INTO u VALUES (ARRAY[5]);
INSERT INTO u VALUES (ARRAY[1, NULL]);
DELETE FROM u WHERE a[1] = 5;
DELETE FROM u;
