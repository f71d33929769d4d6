-- only: postgres

-- case: a first migration rolls back whole, and then commits whole
SET AUTOCOMMIT FALSE;
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1, 1);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE BOOKMARK b FOR t, v WITH SNAPSHOT;
CREATE CHANGE TABLE c FOR t;
INSERT INTO t VALUES (2, 2);
SELECT s FROM v;
-- expect: 3
ROLLBACK;
SELECT * FROM {schemas};
-- expect: public
SELECT * FROM {tables};
-- expect:
ACKNOWLEDGE b THROUGH 1;
-- error: LW002
ROLLBACK;
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1, 1);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
INSERT INTO t VALUES (2, 2);
CREATE BOOKMARK b FOR t, v WITH SNAPSHOT;
INSERT INTO t VALUES (3, 3);
-- on: other
SELECT * FROM {schemas};
-- expect: public
-- on: main
COMMIT;
-- on: other
SELECT _op, id FROM CHANGES('t', 'b');
-- expect: INSERT,1;INSERT,2;INSERT,3
SELECT _op, s FROM CHANGES('v', 'b', net => TRUE);
-- expect: INSERT,6

-- case: dropping and altering roll back, and leave capture going
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE u(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
CREATE BOOKMARK b FOR t;
CREATE CHANGE TABLE c FOR v;
INSERT INTO t VALUES (1);
BEGIN;
ALTER BOOKMARK b RESET WITH SNAPSHOT;
ALTER BOOKMARK b ADD u;
INSERT INTO t VALUES (7);
DROP MATERIALIZED VIEW v CASCADE;
DROP BOOKMARK b;
DROP TABLE t;
ROLLBACK;
INSERT INTO t VALUES (2);
SELECT _op, _row FROM CHANGES('*', 'b');
-- ordered: INSERT,{"id":1};INSERT,{"id":2}
SELECT n FROM c;
-- ordered: 1;2
SELECT name FROM logwake.sources;
-- expect: t;v

-- case: a savepoint undoes Logwake's DDL, and a failed statement leaves the transaction usable
CREATE TABLE t(x INT);
BEGIN;
INSERT INTO t VALUES (0);
SAVEPOINT s;
CREATE MATERIALIZED VIEW v AS SELECT x FROM t;
INSERT INTO t VALUES (5);
ROLLBACK TO s;
CREATE MATERIALIZED VIEW v AS SELECT 1 / x q FROM t;
-- error: 22012 view public.v
CREATE BOOKMARK b FOR t, nowhere;
-- error: LW001
CREATE MATERIALIZED VIEW v AS SELECT x + 1 q FROM t;
INSERT INTO t VALUES (1);
COMMIT;
SELECT q FROM v;
-- expect: 1;2
SELECT name FROM logwake.bookmarks;
-- expect:

-- case: a migration replaces a view, and the table under it
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
BEGIN;
INSERT INTO t VALUES (1, 1);
DROP MATERIALIZED VIEW v;
ALTER TABLE t ADD COLUMN y INT DEFAULT 10;
CREATE MATERIALIZED VIEW v AS SELECT SUM(x + y) s FROM t;
INSERT INTO t VALUES (2, 2, 20);
COMMIT;
SELECT s FROM v;
-- expect: 33

-- case: a second view made after a write counts that write once
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
BEGIN;
INSERT INTO t VALUES (1);
CREATE MATERIALIZED VIEW w AS SELECT SUM(x) s FROM t;
CREATE MATERIALIZED VIEW over_v AS SELECT s FROM v;
INSERT INTO t VALUES (10);
COMMIT;
SELECT v.s, w.s, over_v.s FROM v, w, over_v;
-- expect: 11,11,11

-- case: a snapshot taken after a write of the same transaction meets the later records
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1, 1);
CREATE BOOKMARK old FOR t;
BEGIN;
UPDATE t SET x = 2;
INSERT INTO t VALUES (2, 2);
CREATE BOOKMARK b FOR t WITH SNAPSHOT;
UPDATE t SET x = 3 WHERE id = 2;
COMMIT;
SELECT _op, id, x FROM CHANGES('t', 'b', net => TRUE);
-- expect: INSERT,1,2;INSERT,2,3
SELECT _op, id, _old_x, x FROM CHANGES('t', 'old');
-- expect: UPDATE,1,1,2;INSERT,2,NULL,3

-- case: an open migration holds up no other source's records
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE u(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t;
-- on: migration
BEGIN;
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM u;
CREATE BOOKMARK c FOR v WITH SNAPSHOT;
-- on: main
INSERT INTO t VALUES (1);
SELECT id, _position FROM CHANGES('t', 'b');
ACKNOWLEDGE b THROUGH {_position};
-- count: 1
-- on: migration
COMMIT;
SELECT n, _position > {_position} FROM CHANGES('v', 'c');
-- expect: 0,TRUE

-- case: a string of statements in autocommit is one transaction
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t; INSERT INTO t VALUES (1); SELECT 1 / 0;
-- error: 22012
SELECT * FROM {schemas} UNION ALL SELECT id::text FROM t;
-- expect: public
CREATE BOOKMARK b FOR t; INSERT INTO t VALUES (1); INSERT INTO t VALUES (2);
-- on: other
SELECT COUNT(*), COUNT(DISTINCT _txn) FROM CHANGES('t', 'b');
-- expect: 2,1

-- case: creation gives up on an open writer at lock_timeout
-- session: lock_timeout
CREATE TABLE t(id INT PRIMARY KEY);
-- on: slow
BEGIN;
INSERT INTO t VALUES (1);
-- on: main
SET lock_timeout = 50;
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
-- error: 55P03 public.t
CREATE BOOKMARK b FOR t WITH SNAPSHOT;
-- error: 55P03 public.t
SHOW lock_timeout;
-- expect: 50ms
-- on: slow
COMMIT;
-- on: main
CREATE BOOKMARK b FOR t WITH SNAPSHOT;
SELECT id FROM CHANGES('t', 'b');
-- expect: 1

-- case: Logwake's DDL leaves the transaction's settings as they were
CREATE TABLE t(id INT PRIMARY KEY);
BEGIN;
SET LOCAL search_path = nowhere, public;
SELECT MD5(STRING_AGG(name || setting, '' ORDER BY name)) AS before FROM pg_settings WHERE name NOT LIKE '%.%';
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
CREATE BOOKMARK b FOR v WITH SNAPSHOT;
INSERT INTO t VALUES (1);
SELECT n FROM v;
SELECT MD5(STRING_AGG(name || setting, '' ORDER BY name)) = '{before}' FROM pg_settings WHERE name NOT LIKE '%.%';
-- expect: TRUE
COMMIT;

-- case: a shorter text type may cut trailing spaces, so readers start again
CREATE TABLE t(id INT PRIMARY KEY, s VARCHAR(5));
INSERT INTO t VALUES (1, 'ab   ');
CREATE BOOKMARK b FOR t;
ALTER TABLE t ALTER s TYPE VARCHAR(9);
SELECT _op FROM CHANGES('t', 'b');
-- expect:
ALTER TABLE t ALTER s TYPE VARCHAR(3);
SELECT _op, COALESCE(length(s), 0) FROM CHANGES('t', 'b');
-- ordered: RESET,0;INSERT,3
