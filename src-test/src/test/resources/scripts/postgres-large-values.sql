-- A value of more than 256 kB is stored once, and records hold a marker for it.
-- only: postgres

-- case: each type that has markers comes back whole, in records, views, filters and change tables
CREATE DOMAIN long_text AS TEXT CHECK (length(VALUE) > 1000);
CREATE TABLE t(id INT PRIMARY KEY, n INT, a TEXT, b BYTEA, j JSONB, k JSON, v VARCHAR COLLATE "C", d long_text);
CREATE BOOKMARK b FOR t;
CREATE BOOKMARK long_ones FOR t WHERE length(a) > 1000;
CREATE CHANGE TABLE history FOR t;
CREATE MATERIALIZED VIEW now AS SELECT id, length(a) AS a, length(b) AS b, length(j ->> 'x') AS j, length(k ->> 'x') AS k, md5(v) = md5(d) AS same FROM t;
CREATE MATERIALIZED VIEW later REFRESH ON READ AS SELECT n, SUM(length(a)) AS a FROM t GROUP BY n;
INSERT INTO t SELECT 1, 0, x, convert_to(x, 'UTF8'), jsonb_build_object('x', x), json_build_object('x', x), x, x FROM repeat('é\', 150000) x;
UPDATE t SET n = 1;
UPDATE t SET n = 2, a = a || '!';
SELECT _op, _changed, length(a), length(_old_a), length(b), length(j ->> 'x'), length(_old_k ->> 'x'), length(v), length(d), _bytes > 2700000 FROM CHANGES('t', b);
-- ordered: INSERT,NULL,300000,NULL,450000,300000,NULL,300000,300000,TRUE;UPDATE,["n"],300000,300000,450000,300000,300000,300000,300000,TRUE;UPDATE,["n","a"],300001,300000,450000,300000,300000,300000,300000,TRUE
SELECT COUNT(*) FROM CHANGES('t', long_ones);
-- expect: 3
SELECT length(_row::jsonb ->> 'a') FROM CHANGES('*', b, net => TRUE);
-- expect: 300001
SELECT COUNT(*) FROM history h JOIN t ON (h.b, h.j, h.k::text, h.v, h.d) = (t.b, t.j, t.k::text, t.v, t.d::text);
-- expect: 3
SELECT * FROM now;
-- expect: 1,300001,450000,300000,300000,TRUE
SELECT * FROM later;
-- expect: 2,300001
SELECT COUNT(*) FROM logwake.large_value;
-- expect: 5

-- case: it is stored once for all updates, and goes with the last record that has it
CREATE TABLE t(id INT PRIMARY KEY, n INT, a TEXT);
INSERT INTO t VALUES (1, 0, repeat('x', 300000));
CREATE BOOKMARK b FOR t;
UPDATE t SET n = 1;
SELECT COUNT(through) FROM logwake.large_use;
-- eventually: 1
UPDATE t SET n = 2;
SELECT MIN(_position) AS one, MAX(_position) AS two, (SELECT COUNT(*) FROM logwake.large_value) AS stored FROM CHANGES('t', b);
ACKNOWLEDGE b THROUGH {one};
SELECT COUNT(*) FROM logwake.large_use;
-- eventually: 1
SELECT n, length(a), {stored} FROM CHANGES('t', b);
-- expect: 2,300000,1
ACKNOWLEDGE b THROUGH {two};
SELECT COUNT(*) FROM logwake.large_value;
-- eventually: 0

-- case: a table that only views read leaves none behind
CREATE TABLE t(id INT PRIMARY KEY, a TEXT);
CREATE MATERIALIZED VIEW v AS SELECT id, length(a) AS n FROM t;
BEGIN;
INSERT INTO t VALUES (1, repeat('x', 300000));
SELECT n FROM v;
-- expect: 300000
SELECT (SELECT COUNT(*) FROM logwake.large_value) + (SELECT COUNT(*) FROM logwake.large_use);
-- expect: 0
COMMIT;

-- case: a value that looks like a marker stays as it is
-- follow: all
CREATE TABLE t(id INT PRIMARY KEY, a TEXT, b BYTEA, j JSONB);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, repeat('x', 300000), NULL, '"short"');
INSERT INTO t SELECT 2, m, convert_to(m, 'UTF8'), to_jsonb(m) FROM concat('logwake-large-t', encode(sha256(convert_to(repeat('x', 300000), 'UTF8')), 'hex')) m;
INSERT INTO t VALUES (3, repeat('y', 79), convert_to(repeat('y', 79), 'UTF8'), '{}');
SELECT id, length(a), length(b), length(j::text) FROM CHANGES('t', b);
-- expect: 1,300000,NULL,7;2,79,79,81;3,79,79,2

-- case: images net however they were taken
CREATE TABLE t(id INT PRIMARY KEY, a TEXT, j JSONB) PARTITION BY RANGE (id);
CREATE TABLE t0 PARTITION OF t DEFAULT;
CREATE BOOKMARK b FOR t;
BEGIN;
INSERT INTO t VALUES (1, repeat('x', 300000), to_jsonb(repeat('x', 300000)));
TRUNCATE t;
INSERT INTO t VALUES (2, repeat('y', 300000), to_jsonb(repeat('y', 300000)));
COMMIT;
UPDATE t SET a = a || '', j = j::text::jsonb;
SELECT _op, id FROM CHANGES('t', b);
-- expect: INSERT,2
BEGIN;
UPDATE t SET id = 3;
ALTER BOOKMARK b RESET WITH SNAPSHOT;
COMMIT;
SELECT _op, id, length(a) FROM CHANGES('t', b, net => TRUE);
-- ordered: RESET,NULL,NULL;INSERT,3,300000

-- case: records keep their values through DDL from outside
CREATE TABLE t(id INT PRIMARY KEY, a TEXT);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, repeat('x', 300000));
SELECT COUNT(*) FROM CHANGES('t', b);
-- expect: 1
-- on: plain
BEGIN;
ALTER TABLE t ADD more TEXT;
INSERT INTO t VALUES (2, repeat('y', 300000), repeat('z', 300001));
ALTER TABLE t ALTER a TYPE VARCHAR;
COMMIT;
-- on: main
DELETE FROM t WHERE id = 2;
SELECT _op, id, length(a), length(more) FROM CHANGES('t', b);
-- ordered: INSERT,1,300000,NULL;INSERT,2,300000,300001;DELETE,2,300000,300001
