-- only: postgres
-- follow: all

-- case: SUM and AVG of an unbounded numeric have the scale that the remaining rows give
CREATE TABLE t(id INT PRIMARY KEY, n NUMERIC);
CREATE MATERIALIZED VIEW v AS SELECT SUM(n) s, AVG(n) a, MAX(n) m FROM t;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 1.5), (2, 0.000000000000000000000001), (3, 1e40);
DELETE FROM t WHERE id > 1;
SELECT s::text FROM v;
-- expect: 1.5
UPDATE t SET n = 1.500;
SELECT s::text, m::text FROM v;
-- expect: 1.500,1.500
SELECT _old_n::text, n::text, _changed FROM CHANGES('t', 'b') WHERE _op = 'UPDATE';
-- expect: 1.5,1.500,["n"]

-- case: NaN and the infinities of numeric come and go
CREATE TABLE t(id INT PRIMARY KEY, n NUMERIC, b NUMERIC(5,2), d DOUBLE PRECISION);
CREATE MATERIALIZED VIEW v AS SELECT SUM(n) s, AVG(n) a, MIN(n) m, SUM(b) b, SUM(d) d FROM t;
CREATE MATERIALIZED VIEW g AS SELECT n, COUNT(*) c FROM t GROUP BY n;
INSERT INTO t VALUES (1, 2.5, 1, 1), (2, 'Infinity', 'NaN', 'Infinity');
INSERT INTO t VALUES (3, '-Infinity', 2, '-Infinity'), (4, 'NaN', NULL, 'NaN'), (5, 'NaN', NULL, NULL);
DELETE FROM t WHERE id IN (2, 4, 5);
DELETE FROM t WHERE id = 3;
SELECT * FROM v;
-- expect: 2.5,2.5,2.5,1,1.0

-- case: a group shows a spelling that one of its rows still has, for every type that has several
CREATE TABLE t(id INT PRIMARY KEY, n NUMERIC, d DOUBLE PRECISION, i INTERVAL, j JSONB);
CREATE MATERIALIZED VIEW g AS SELECT n, d, i, j, COUNT(*) c FROM t GROUP BY n, d, i, j;
CREATE MATERIALIZED VIEW m AS SELECT MAX(n) n, MIN(d) d, MAX(i) i FROM t;
INSERT INTO t VALUES (1, 1.0, 0, '1 day', '[1.0]');
INSERT INTO t VALUES (2, 1.00, '-0', '24 hours', '[1.00]'); DELETE FROM t WHERE id = 1;

-- case: infinite dates and timestamps
CREATE TABLE t(id INT PRIMARY KEY, z TIMESTAMPTZ, d DATE);
CREATE MATERIALIZED VIEW v AS SELECT d, MIN(z) lo, MAX(z) hi FROM t GROUP BY d;
INSERT INTO t VALUES (1, 'infinity', 'infinity'), (2, '-infinity', 'infinity'), (3, '0001-01-01 00:00+00 BC', '-infinity');
DELETE FROM t WHERE id = 1;
SELECT lo::text, hi::text FROM v WHERE d = 'infinity';
-- expect: -infinity,-infinity

-- case: text too long for an index is a group key, a join key, and under MIN and MAX
CREATE TABLE t(id INT PRIMARY KEY, s TEXT);
CREATE MATERIALIZED VIEW g AS SELECT s, COUNT(*) n FROM t GROUP BY s;
CREATE MATERIALIZED VIEW m AS SELECT MIN(s) lo, MAX(s) hi FROM t;
CREATE MATERIALIZED VIEW p AS SELECT s FROM t;
CREATE MATERIALIZED VIEW j AS SELECT t.id, n FROM t JOIN g USING (s);
INSERT INTO t SELECT i, (SELECT STRING_AGG(MD5(x::text), '') FROM GENERATE_SERIES(1, 1000) x) || i % 3 FROM GENERATE_SERIES(1, 5) i;
DELETE FROM t WHERE id IN (2, 3, 5);
UPDATE t SET id = -id;
SELECT RIGHT(lo, 1), RIGHT(hi, 1), LENGTH(hi) FROM m;
-- expect: 1,1,32001

-- case: a domain's NOT NULL and CHECK do not apply to what a record or an empty group lacks
CREATE DOMAIN positive AS INT NOT NULL CHECK (VALUE > 0);
CREATE TABLE t(id positive PRIMARY KEY, x positive);
CREATE MATERIALIZED VIEW v AS SELECT x, MAX(id) m FROM t GROUP BY x;
CREATE MATERIALIZED VIEW w AS SELECT MIN(x) m FROM t;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 2);
SELECT id, _old_id FROM CHANGES('t', 'b', net => TRUE);
-- expect: 1,NULL
ALTER BOOKMARK b RESET WITH SNAPSHOT;
DELETE FROM t;
SELECT _op, x, _old_x FROM CHANGES('t', 'b');
-- ordered: RESET,NULL,NULL;INSERT,2,NULL;DELETE,2,2

-- case: an enum gains a value while it is captured
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE t(m mood);
CREATE MATERIALIZED VIEW v AS SELECT MIN(m) m FROM t;
INSERT INTO t VALUES ('glad');
ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad';
INSERT INTO t VALUES ('calm');
SELECT m FROM v;
-- expect: calm

-- case: a writer's output settings change neither records nor views
-- session: output settings
CREATE TABLE t(id INT PRIMARY KEY, d DOUBLE PRECISION, p POINT, i INTERVAL, b BYTEA);
CREATE MATERIALIZED VIEW v AS SELECT d::text d, i::text i, b::text b, p FROM t;
INSERT INTO t VALUES (1, 0.1, '(0.1,0)', '1 day', 'a');
-- on: plain
SET extra_float_digits = -10; SET IntervalStyle = iso_8601; SET bytea_output = escape;
UPDATE t SET d = 0.1000000000001;
UPDATE t SET p = '(0.1000000000001,0)';
DELETE FROM t;
