-- Query rewrite. logwake.views counts the answers, so each case shows which queries a view took.

-- case: a view answers its own query however that is spelled, and coarser and narrower ones
CREATE TABLE customers(id INT PRIMARY KEY, region VARCHAR(9));
CREATE TABLE orders(id INT PRIMARY KEY, customer INT, status VARCHAR(9), amount INT);
INSERT INTO customers VALUES (1, 'north'), (2, 'south');
INSERT INTO orders VALUES (1, 1, 'paid', 10), (2, 1, 'open', 20), (3, 2, 'paid', 60);
CREATE MATERIALIZED VIEW revenue ENABLE QUERY REWRITE AS SELECT region, status, SUM(amount) AS total, COUNT(amount) AS known, COUNT(*) AS n, MAX(amount) AS most
  FROM orders JOIN customers ON customers.id = customer WHERE amount > 0 GROUP BY region, status;
select c1_0.region, o1_0.status, sum(o1_0.amount), count(o1_0.id) from customers c1_0, orders o1_0 where (0<o1_0.amount and o1_0.customer=c1_0.id) group by o1_0.status, c1_0.region;
-- expect: north,paid,10,1;north,open,20,1;south,paid,60,1
SELECT region, AVG(amount) = 15, MAX(amount) + 1 FROM orders o JOIN customers c ON c.id = o.customer WHERE amount > 0 GROUP BY region HAVING COUNT(*) > 1 ORDER BY 2 LIMIT 5;
-- expect: north,TRUE,21
SELECT COUNT(*), SUM(amount) FROM orders o JOIN customers c ON c.id = o.customer WHERE amount > 0 AND status = 'lost';
-- expect: 0,NULL
SELECT t.total FROM (SELECT region, SUM(amount) AS total FROM orders o JOIN customers c ON c.id = o.customer WHERE amount > 0 GROUP BY region) t WHERE region = 'south';
-- expect: 60
SELECT rewrites FROM logwake.views;
-- expect: 4
EXPLAIN REWRITE SELECT region, SUM(amount) FROM orders o JOIN customers c ON c.id = o.customer GROUP BY region;
-- expect: PUBLIC.REVENUE,FALSE,NULL,the query lacks the view's condition on AMOUNT
SELECT region, SUM(amount) FROM orders o LEFT JOIN customers c ON c.id = o.customer WHERE amount > 0 GROUP BY region;
-- expect: north,30;south,60
ALTER MATERIALIZED VIEW revenue REFRESH ON READ;
INSERT INTO orders VALUES (4, 2, 'paid', 1);
SELECT SUM(amount) FROM orders o JOIN customers c ON c.id = o.customer WHERE amount > 0;
-- expect: 91
SELECT rewrites FROM logwake.views;
-- expect: 1
ALTER MATERIALIZED VIEW revenue DISABLE QUERY REWRITE;
EXPLAIN REWRITE SELECT 1;
-- expect: NULL,FALSE,NULL,no view is ENABLE QUERY REWRITE

-- case: a transaction sees its own writes, and a failed rewrite leaves it whole
CREATE TABLE t(k INT, x INT);
INSERT INTO t VALUES (1, 1), (0, 2);
CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT k, SUM(x) AS total FROM t GROUP BY k;
BEGIN;
SELECT SUM(x) FROM t;
-- expect: 3
INSERT INTO t VALUES (1, 10);
SELECT SUM(x) FROM t;
-- expect: 13
ROLLBACK;
SELECT SUM(x) / k FROM t GROUP BY k;
-- error: 22012
INSERT INTO t VALUES (1, 0);
BEGIN;
INSERT INTO t VALUES (1, 0);
COMMIT;
SELECT SUM(x) FROM t;
-- expect: 3
SELECT rewrites FROM logwake.views;
-- expect: 2
BEGIN;
-- on: plain
DROP TABLE v CASCADE;
-- on: main
SELECT SUM(x) FROM t;
-- expect: 3
COMMIT;

-- case: names, rights and settings are the session's
-- session: a temporary table
CREATE TABLE t(k INT, x INT, at TIMESTAMP WITH TIME ZONE);
INSERT INTO t VALUES (1, 1, TIMESTAMP WITH TIME ZONE '2020-01-01 23:00:00+00');
SET TIME ZONE 'UTC';
CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT k, SUM(x) AS total FROM t WHERE x > 0 GROUP BY k;
CREATE MATERIALIZED VIEW days ENABLE QUERY REWRITE AS SELECT CAST(at AS DATE) AS d, COUNT(*) AS n FROM t GROUP BY CAST(at AS DATE);
SELECT CAST(at AS DATE) FROM t GROUP BY CAST(at AS DATE);
-- expect: 2020-01-01
SET TIME ZONE 'Asia/Tokyo';
SELECT CAST(at AS DATE) FROM t GROUP BY CAST(at AS DATE);
-- expect: 2020-01-02
SELECT SUM(x) FROM t WHERE x > 0;
-- expect: 1
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON v TO guest;
-- on: guest
SELECT SUM(x) FROM t WHERE x > 0;
-- error: 90096|42501
-- on: main
REVOKE SELECT ON v FROM guest;
GRANT SELECT ON t TO guest;
-- on: guest
SELECT SUM(x) FROM t WHERE x > 0;
-- expect: 1
-- on: main
GRANT SELECT ON v TO guest;
-- on: guest
SELECT SUM(x) FROM t WHERE x > 0;
-- expect: 1
-- on: main
CREATE SCHEMA other;
CREATE TABLE other.t AS SELECT 1 AS k, 50 AS x;
SET SCHEMA other;
-- only: h2
SET search_path = other;
-- only: postgres
SELECT SUM(x) FROM t WHERE x > 0;
-- expect: 50
SELECT SUM(x) FROM public.t WHERE x > 0;
-- expect: 1
SELECT LOWER(name), rewrites FROM logwake.views;
-- eventually: v,3;days,1

-- case: a temporary table, row security and a disabled trigger are noticed at once
-- only: postgres
-- session: a temporary table
CREATE TABLE t(x INT);
INSERT INTO t VALUES (1), (2);
CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT SUM(x) AS total FROM t;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t, v TO guest;
-- on: guest
SELECT SUM(x) FROM t;
-- expect: 3
CREATE TEMPORARY TABLE t AS SELECT 7 AS x;
SELECT SUM(x) FROM t;
-- expect: 7
DROP TABLE t;
-- on: plain
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY small ON t USING (x < 2);
-- on: guest
SELECT SUM(x) FROM t;
-- expect: 1
-- on: plain
ALTER TABLE t DISABLE TRIGGER USER;
INSERT INTO t VALUES (10);
-- on: main
SELECT SUM(x) FROM t;
-- expect: 13

-- case: columns that exchange their names, and a view that is replaced
CREATE TABLE t(a INT, b INT);
INSERT INTO t VALUES (1, 20);
CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT SUM(a) AS total FROM t;
SELECT SUM(a) FROM t;
-- expect: 1
-- on: plain
ALTER TABLE t RENAME COLUMN a TO c;
ALTER TABLE t RENAME COLUMN b TO a;
-- on: main
SELECT SUM(a) FROM t;
-- expect: 20
CREATE OR REPLACE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT SUM(a) AS total FROM t WHERE a < 5;
SELECT SUM(a) FROM t;
-- expect: 20
SELECT SUM(a) FROM t WHERE a < 5;
-- expect: NULL
SELECT rewrites FROM logwake.views;
-- expect: 1

-- case: a locking read is sent as it is
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1, 1);
CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT id, x FROM t WHERE x > 0;
SELECT x FROM t WHERE x > 0 FOR UPDATE;
-- expect: 1
SELECT x FROM (SELECT x FROM t WHERE x > 0) d FOR UPDATE;
-- only: postgres
SELECT rewrites FROM logwake.views;
-- expect: 0

-- case: a view that could give a stale answer is refused
CREATE TABLE t(d DATE);
CREATE MATERIALIZED VIEW v REFRESH DEFERRED ENABLE QUERY REWRITE AS SELECT d FROM t;
-- error: 0A000 stale
CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT d FROM t WHERE d < CURRENT_DATE;
-- error: 0A000 the clock
CREATE MATERIALIZED VIEW v AS SELECT d, COUNT(*) AS n FROM t GROUP BY d;
ALTER MATERIALIZED VIEW v ENABLE QUERY REWRITE;
ALTER MATERIALIZED VIEW v REFRESH DEFERRED;
-- error: 0A000 stale
SELECT COUNT(*) FROM t WHERE d > CURRENT_DATE - 30;
-- expect: 0
SELECT rewrites FROM logwake.views;
-- expect: 1

-- case: the operands of a union, an average of decimals, and no CHAR that might be padded otherwise
CREATE TABLE t(c CHAR(5), x DECIMAL(9, 2));
INSERT INTO t VALUES ('a', 1), ('a', 2), ('bb', 6);
CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT c, SUM(x) AS total, COUNT(x) AS n FROM t GROUP BY c;
SELECT ROUND(AVG(x) * 3, 1) AS y FROM t GROUP BY c HAVING AVG(x) < 5 UNION ALL SELECT SUM(x) FROM t ORDER BY 1 DESC;
-- ordered: 9;4.5
SELECT AVG(x) FROM t;
-- expect: 3
SELECT rewrites FROM logwake.views;
-- expect: 2
SELECT LENGTH(MAX(c)) FROM t;
-- expect: 2
