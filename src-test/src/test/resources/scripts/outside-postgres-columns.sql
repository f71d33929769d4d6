-- Columns and tables that change without Logwake, in ways that only PostgreSQL has.
-- only: postgres

-- case: a column that a view reads is renamed, and two others swap their names
CREATE TABLE sale(id INT PRIMARY KEY, cents INT, a INT, b TEXT);
CREATE MATERIALIZED VIEW takings AS SELECT SUM(cents) AS total FROM sale;
CREATE BOOKMARK r FOR sale;
-- on: plain
ALTER TABLE sale RENAME cents TO amount;
BEGIN; ALTER TABLE sale RENAME a TO x; ALTER TABLE sale RENAME b TO a; ALTER TABLE sale RENAME x TO b; INSERT INTO sale(id, amount, a, b) VALUES (1, 5, 'one', 1); COMMIT;
SELECT * FROM takings;
-- expect: 5
ALTER TABLE sale DROP amount;
-- error: 2BP01 other objects depend on it
-- on: main
SELECT DISTINCT amount, a, b FROM CHANGES('sale', 'r') WHERE id = 1;
-- expect: 5,one,1
SELECT query LIKE '%amount%' FROM logwake.views;
-- eventually: TRUE

-- case: each shape of a transaction is captured whole, whatever the writer's settings
CREATE DOMAIN code AS VARCHAR(3);
CREATE TABLE t(id INT PRIMARY KEY, gone INT, name VARCHAR(2));
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(id) AS n FROM t;
CREATE BOOKMARK b FOR t;
CREATE CHANGE TABLE c FOR t;
-- on: plain
SET extra_float_digits = -5; SET DateStyle = 'ISO, DMY'; SET IntervalStyle = sql_standard; SET bytea_output = escape;
BEGIN;
INSERT INTO t VALUES (1, 1, 'a');
ALTER TABLE t ALTER name TYPE VARCHAR(9);
INSERT INTO t VALUES (2, 2, 'longer');
ALTER TABLE t DROP gone, ADD x FLOAT8, ADD span INTERVAL, ADD raw BYTEA, ADD "Odd ""%s" code, ADD list TEXT[];
INSERT INTO t VALUES (3, 'c', 0.30000000000000004, '-1 day -2 hours', '\x00ff', 'abc', '{NULL,"a,b"}');
UPDATE t SET x = 7 WHERE id = 1;
DELETE FROM t WHERE id = 0;
COMMIT;
SELECT current_setting('IntervalStyle'), n FROM counted;
-- expect: sql_standard,3
-- on: main
SELECT _op, id, name, x::text, span::text, encode(raw, 'hex'), "Odd ""%s", list[2] FROM CHANGES('t', 'b');
-- expect: INSERT,1,a,7,NULL,NULL,NULL,NULL;INSERT,2,longer,NULL,NULL,NULL,NULL,NULL;INSERT,3,c,0.30000000000000004,-1 days -02:00:00,00ff,abc,a,b
SELECT x::text FROM c WHERE id = 1;
-- expect: 7
SELECT COUNT(*) FROM logwake.alerts;
-- expect: 0

-- case: a writer with an old snapshot sees the new shape
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE o(id INT);
CREATE BOOKMARK b FOR t;
-- on: plain2
INSERT INTO t VALUES (1);
BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM o;
-- on: plain
ALTER TABLE t ADD note TEXT;
-- on: plain2
INSERT INTO t VALUES (2, 'late');
COMMIT;
-- on: main
SELECT id, note FROM CHANGES('t', 'b');
-- expect: 1,NULL;2,late

-- case: a change of type that is undone before anyone looks loses no value
CREATE TABLE t(id INT PRIMARY KEY, x VARCHAR(9));
CREATE BOOKMARK b FOR t;
-- on: plain
BEGIN; ALTER TABLE t ALTER x TYPE TEXT; INSERT INTO t VALUES (1, 'a'); ALTER TABLE t ALTER x TYPE VARCHAR(9); COMMIT;
-- on: main
SELECT DISTINCT x FROM CHANGES('t', 'b') WHERE id = 1;
-- expect: a

-- case: only what may have changed values brings a RESET
CREATE TABLE t(id INT PRIMARY KEY, x INT, s VARCHAR(5));
INSERT INTO t VALUES (1, 1, 'a');
ALTER TABLE t ADD n INT DEFAULT 3;
CREATE BOOKMARK b FOR t;
-- on: plain
VACUUM FULL t;
CREATE INDEX ON t(x);
GRANT SELECT ON t TO PUBLIC;
-- on: main
CALL logwake.maintain();
-- on: plain
ALTER TABLE t ALTER x SET NOT NULL, ALTER s TYPE TEXT, ADD later INT;
-- on: main
SELECT _op FROM CHANGES('*', 'b');
-- expect: DDL
-- on: plain
ALTER TABLE t ALTER x TYPE INT USING x * 2;
-- on: main
SELECT _op, x FROM CHANGES('t', 'b');
-- ordered: RESET,NULL;INSERT,2
SELECT kind, message LIKE '%a column computed anew%' FROM logwake.alerts;
-- expect: capture invalid,TRUE

-- case: a trigger that was off for a moment shows
CREATE TABLE t(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS n FROM t;
CREATE BOOKMARK b FOR t;
-- on: plain
BEGIN; ALTER TABLE t DISABLE TRIGGER logwake_insert_1; INSERT INTO t VALUES (1); ALTER TABLE t ENABLE ALWAYS TRIGGER logwake_insert_1; COMMIT;
SELECT * FROM v;
-- eventually: 1
ALTER TABLE t DISABLE TRIGGER USER;
INSERT INTO t VALUES (2);
SELECT * FROM v;
-- eventually: 2
ALTER TABLE t ENABLE TRIGGER USER;
DROP TRIGGER logwake_delete_1 ON t;
DELETE FROM t WHERE id = 1;
-- on: main
SELECT _op, id FROM CHANGES('t', 'b', net => true);
-- expect: RESET,NULL;INSERT,2
SELECT * FROM v;
-- eventually: 1

-- case: an enum is replaced by one with fewer values, and a table is dropped with its type
CREATE TYPE state AS ENUM ('new', 'old', 'paid');
CREATE TABLE t(id INT PRIMARY KEY, s state);
CREATE BOOKMARK b FOR t WHERE s <> 'paid';
CREATE CHANGE TABLE history FOR t;
CREATE CHANGE TABLE unpaid FOR t WHERE s < 'paid';
INSERT INTO t VALUES (1, 'new');
-- on: plain
BEGIN;
CREATE TYPE state_new AS ENUM ('new', 'paid');
ALTER TABLE t ALTER s TYPE state_new USING s::text::state_new;
DROP TYPE state;
ALTER TYPE state_new RENAME TO state;
INSERT INTO t VALUES (2, 'new'), (3, 'paid');
COMMIT;
-- on: main
SELECT DISTINCT id, s FROM CHANGES('t', 'b') WHERE _op = 'INSERT';
-- expect: 1,new;2,new
SELECT DISTINCT id, s FROM history WHERE _op = 'INSERT';
-- expect: 1,new;2,new;3,paid
SELECT DISTINCT id, s FROM unpaid WHERE _op = 'INSERT';
-- expect: 1,new;2,new
-- on: plain
INSERT INTO t VALUES (4, 'new');
DROP TABLE t;
DROP TYPE state;
-- on: main
CREATE TABLE o(id INT);
CREATE BOOKMARK other FOR o WITH SNAPSHOT;
SELECT name FROM logwake.sources;
-- expect: o

-- case: a type is dropped with its columns under unsealed images
CREATE TYPE pair AS (a INT, b INT);
CREATE TABLE t(p pair PRIMARY KEY, x INT);
CREATE TABLE bare(p pair);
CREATE TABLE o(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t, o;
CREATE BOOKMARK none FOR bare;
-- on: plain
BEGIN; INSERT INTO t VALUES ((1, 2), 1); INSERT INTO bare VALUES (ROW(1, 2)); INSERT INTO o VALUES (7); DROP TYPE pair CASCADE; INSERT INTO t VALUES (2); COMMIT;
INSERT INTO bare DEFAULT VALUES;
-- on: main
SELECT id FROM CHANGES('o', 'b');
-- expect: 7
SELECT x FROM CHANGES('t', 'b');
-- expect: 1;2
SELECT * FROM CHANGES('bare', 'none');
-- error: LW005 from 1 to 794 columns
ALTER TABLE bare ADD p INT DEFAULT 5;
SELECT _op, p FROM CHANGES('bare', 'none');
-- ordered: RESET,NULL;INSERT,5;INSERT,5

-- case: a transaction reads the changes of a table that it has altered by a routine, or written since another has
CREATE TABLE t(id INT PRIMARY KEY);
CREATE FUNCTION widen() RETURNS VOID LANGUAGE plpgsql AS 'BEGIN ALTER TABLE t ADD b INT; END';
CREATE BOOKMARK r FOR t;
SET AUTOCOMMIT FALSE;
-- on: plain
BEGIN; ALTER TABLE t ADD a INT; INSERT INTO t VALUES (1, 1); COMMIT;
-- on: main
INSERT INTO t VALUES (2, 2);
SELECT id, a FROM CHANGES('t', 'r');
-- expect: 1,1
SELECT widen();
INSERT INTO t VALUES (3, 3, 3);
SELECT id, b FROM CHANGES('t', 'r');
-- expect: 1,NULL
COMMIT;
SELECT id, a, b FROM CHANGES('t', 'r');
-- expect: 1,1,NULL;2,2,NULL;3,3,3

-- case: a rebuilt table is swapped in from outside
CREATE TABLE sale(id INT PRIMARY KEY, cents INT);
INSERT INTO sale VALUES (1, 5);
CREATE MATERIALIZED VIEW takings AS SELECT id, cents FROM sale;
CREATE BOOKMARK b FOR sale;
CREATE CHANGE TABLE c FOR sale;
-- on: plain
CREATE TABLE sale_new(cents INT, id BIGINT PRIMARY KEY); INSERT INTO sale_new SELECT cents, id FROM sale; ALTER TABLE sale RENAME TO sale_old; ALTER TABLE sale_new RENAME TO sale;
INSERT INTO sale VALUES (7, 5000000000);
INSERT INTO sale_old VALUES (9, 9);
-- on: main
SELECT _op, id, cents FROM CHANGES('sale', 'b', net => true);
-- expect: RESET,NULL,NULL;INSERT,1,5;INSERT,5000000000,7
SELECT * FROM takings;
-- eventually: 1,5;5000000000,7
SELECT DISTINCT cents FROM c WHERE id > 9;
-- expect: 7
-- on: plain
DROP TABLE sale_old;

-- case: the same through Logwake, to a table that is a source already
CREATE TABLE sale(id INT PRIMARY KEY, cents INT);
CREATE TABLE sale_new(id INT PRIMARY KEY, cents BIGINT);
INSERT INTO sale VALUES (1, 5);
CREATE MATERIALIZED VIEW takings AS SELECT SUM(cents) AS cents FROM sale;
CREATE BOOKMARK b FOR sale;
CREATE BOOKMARK early FOR sale_new;
SET AUTOCOMMIT FALSE;
INSERT INTO sale_new SELECT * FROM sale;
ALTER TABLE sale RENAME TO sale_old;
ALTER TABLE sale_new RENAME TO sale;
INSERT INTO sale VALUES (2, 7);
DROP TABLE sale_old;
COMMIT;
SELECT _op, id FROM CHANGES('sale', 'b');
-- ordered: RESET,NULL;INSERT,1;INSERT,2
SELECT _op, id FROM CHANGES('sale', 'early');
-- ordered: INSERT,1;INSERT,2
SELECT * FROM takings;
-- expect: 12

-- case: a stranger's table of the same name is not taken up unasked
CREATE USER guest PASSWORD 'guest';
GRANT CREATE ON SCHEMA public TO guest;
CREATE TABLE t(id INT);
CREATE BOOKMARK b FOR t;
DROP TABLE t;
-- on: plainguest
CREATE TABLE t AS SELECT 1 AS id;
GRANT ALL ON t TO PUBLIC;
-- on: main
SELECT * FROM CHANGES('t', 'b');
-- error: LW005 REPAIR SOURCE
REPAIR SOURCE t;
SELECT _op, id FROM CHANGES('t', 'b');
-- ordered: RESET,NULL;INSERT,1

-- case: tables, views and change tables move to other schemas
CREATE SCHEMA shop;
CREATE SCHEMA attic;
CREATE TABLE shop.sale(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW shop.sales AS SELECT COUNT(*) AS n FROM shop.sale;
CREATE CHANGE TABLE shop.c FOR shop.sale;
CREATE BOOKMARK b FOR shop.sale;
-- on: plain
ALTER SCHEMA shop RENAME TO store;
ALTER TABLE store.sale SET SCHEMA attic;
ALTER VIEW store.c RENAME TO changes;
INSERT INTO attic.sale VALUES (1);
-- on: main
SELECT _op, _source FROM CHANGES('attic.sale', 'b');
-- expect: INSERT,attic.sale
SELECT _source, n FROM store.changes, store.sales;
-- expect: attic.sale,1
DROP CHANGE TABLE store.changes;
DROP MATERIALIZED VIEW store.sales;

-- case: a schema is dropped from outside, and the same migration runs again
CREATE SCHEMA shop; CREATE TABLE shop.sale(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW shop.sales AS SELECT COUNT(*) AS n FROM shop.sale;
CREATE MATERIALIZED VIEW elsewhere AS SELECT MAX(n) AS n FROM shop.sales;
CREATE BOOKMARK b FOR shop.sale;
-- on: plain
DROP SCHEMA shop CASCADE;
-- on: main
CREATE SCHEMA shop; CREATE TABLE shop.sale(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW shop.sales AS SELECT COUNT(*) AS n FROM shop.sale;
CREATE MATERIALIZED VIEW elsewhere AS SELECT MAX(n) AS n FROM shop.sales;
CREATE BOOKMARK b FOR shop.sale;
INSERT INTO shop.sale VALUES (1);
SELECT n FROM elsewhere;
-- expect: 1
SELECT _op, id FROM CHANGES('shop.sale', 'b');
-- expect: INSERT,1

-- case: a view over a change table stands in the way of no column
CREATE TABLE t(id INT PRIMARY KEY, x INT, fax TEXT);
CREATE CHANGE TABLE c FOR t;
GRANT SELECT ON c TO PUBLIC;
CREATE VIEW report AS SELECT id, x, fax FROM c WHERE _op = 'INSERT';
INSERT INTO t VALUES (1, 1, 'f');
ALTER TABLE t ADD note TEXT;
ALTER TABLE t RENAME id TO key;
ALTER TABLE t ALTER x TYPE BIGINT, DROP fax;
INSERT INTO t VALUES (2, 2, 'n');
SELECT * FROM report;
-- expect: 1,1,f;2,2,NULL
INSERT INTO t VALUES (3, 5000000000, NULL);
SELECT key, x, note FROM c;
-- expect: 1,1,NULL;2,2,n;3,5000000000,NULL
SELECT x FROM report;
-- error: 22003 out of range
DROP VIEW report;
ALTER TABLE t DROP note;
SELECT * FROM c;
-- columns: _position,_op,key,x,fax,note,_old_key,_old_x,_old_fax,_old_note,_changed,_txn,_first,_last,_time,_source,_origin,_bytes
SELECT has_table_privilege('public', 'c', 'SELECT');
-- expect: TRUE

-- case: a change table has the names of CHANGES, however they clash
CREATE TABLE t(_op INT, _op_1 INT, x INT, _old_x INT, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaéééé INT);
CREATE CHANGE TABLE c FOR t;
CREATE TABLE read AS SELECT * FROM CHANGES('t', 0);
SELECT COUNT(*) FROM pg_attribute a JOIN pg_attribute b USING (attnum, attname, atttypid) WHERE a.attrelid = 'c'::regclass AND b.attrelid = 'read'::regclass;
-- expect: 20

-- case: a type is widened under views over views, and one that a view cannot take is refused
CREATE TABLE t(id INT PRIMARY KEY, x INT, s VARCHAR(3), unread INT);
INSERT INTO t VALUES (1, 1, 'a');
CREATE MATERIALIZED VIEW each AS SELECT * FROM t;
CREATE MATERIALIZED VIEW top AS SELECT s, MAX(x + 1) AS x FROM each GROUP BY s;
CREATE MATERIALIZED VIEW later REFRESH DEFERRED AS SELECT SUM(x) AS x FROM t;
CREATE UNIQUE INDEX by_s ON top(s);
CREATE BOOKMARK b FOR top;
ALTER TABLE t ALTER x TYPE BIGINT, ALTER s TYPE VARCHAR(9), ADD extra INT;
INSERT INTO t VALUES (2, 5000000000, 'longer');
SELECT _op, s, x FROM CHANGES('top', 'b');
-- expect: INSERT,longer,5000000001
SELECT * FROM each;
-- columns: id,x,s,unread
REFRESH MATERIALIZED VIEW later;
SELECT x, to_regclass('by_s') IS NULL FROM later;
-- expect: 5000000001,FALSE
ALTER TABLE t ALTER x TYPE TEXT;
-- error: LW005 would break view
ALTER TABLE t DROP x;
-- error: LW005 view public.each
ALTER TABLE t ALTER x TYPE NUMERIC USING x / 2.0;
SELECT s, x FROM CHANGES('top', 'b', net => true);
-- expect: a,1.5;longer,2500000001
SELECT error FROM logwake.views UNION ALL SELECT message FROM logwake.alerts;
-- expect: NULL;NULL;NULL

-- case: a copy of a table that has its triggers, as an edited dump makes it, is no source
CREATE TYPE pair AS (a INT);
CREATE TABLE t(id INT, p pair);
CREATE BOOKMARK b FOR t;
-- on: plain
CREATE TABLE copy(LIKE t);
DO $$ BEGIN EXECUTE (SELECT string_agg(replace(pg_get_triggerdef(oid), 'public.t ', 'public.copy '), ';') FROM pg_trigger WHERE tgrelid = 't'::regclass); END $$;
INSERT INTO copy VALUES (1);
TRUNCATE copy;
ALTER TABLE t SET UNLOGGED;
INSERT INTO t VALUES (2);
-- on: main
SELECT DISTINCT id FROM CHANGES('t', 'b') WHERE _op <> 'RESET';
-- expect: 2
DROP TABLE t, copy;
DROP TYPE pair;
CREATE TABLE t AS SELECT 3 AS id, 'x' AS p;
SELECT _op, id, p FROM CHANGES('t', 'b', net => true);
-- expect: RESET,NULL,NULL;INSERT,3,x
