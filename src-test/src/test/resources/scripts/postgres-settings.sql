-- only: postgres

-- case: a writer's time zone does not reach a row comparison or XML
-- session: settings
SET TimeZone = 'UTC';
CREATE TABLE t(id INT PRIMARY KEY, j INT, d DATE, z TIMESTAMPTZ, b BYTEA);
CREATE MATERIALIZED VIEW earlier AS SELECT id FROM t WHERE (d, id) < (z, j);
CREATE MATERIALIZED VIEW marked AS SELECT id, xmlforest(z, b) x FROM t;
-- on: plain
SET TimeZone = 'America/Los_Angeles'; SET xmlbinary = hex;
INSERT INTO t VALUES (1, 1, '2024-01-02', '2024-01-02 03:00Z', 'a');
-- on: main
SELECT id FROM earlier;
-- expect: 1
SELECT x::text FROM marked;
-- expect: <z>2024-01-02T03:00:00+00:00</z><b>YQ==</b>

-- case: a writer's settings do not change how a view's text and arrays are parsed
-- session: settings
CREATE TABLE t(id INT PRIMARY KEY, x INT, s TEXT);
CREATE MATERIALIZED VIEW equal AS SELECT id, x = NULL e FROM t;
CREATE MATERIALIZED VIEW parsed AS SELECT id, s::text[] a FROM t;
CREATE MATERIALIZED VIEW written AS SELECT id, ('{NULL}'::text[])[id] a FROM t;
-- on: plain
SET transform_null_equals = on; SET array_nulls = off;
INSERT INTO t VALUES (1, NULL, '{NULL}');
-- on: main
SELECT e IS NULL, p.a[1] IS NULL, w.a IS NULL FROM equal, parsed p, written w;
-- expect: TRUE,TRUE,TRUE

-- case: a row comparison whose operator is not deterministic is refused
-- on: administrator
CREATE FUNCTION lucky(a INT, b INT) RETURNS BOOLEAN VOLATILE RETURN random() < 0.5;
CREATE OPERATOR <<< (leftarg = INT, rightarg = INT, function = lucky);
CREATE OPERATOR CLASS lucky_ops FOR TYPE INT USING btree AS OPERATOR 1 <<<, FUNCTION 1 btint4cmp(INT, INT);
-- on: main
CREATE TABLE t(a INT, b INT);
CREATE MATERIALIZED VIEW v AS SELECT a FROM t WHERE (a, b) <<< (b, a);
-- error: 0A000 lucky
