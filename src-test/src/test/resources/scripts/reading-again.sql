-- A connection remembers what it has read by a bookmark, for as long as nothing of that changes.

-- case: a repeated read follows what another connection does to the bookmark and the table
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 1), (2, 2);
SELECT id FROM CHANGES('t', b);
-- expect: 1;2
-- on: other
SELECT _position FROM CHANGES('t', b, max_rows => 1);
ACKNOWLEDGE b THROUGH {_position};
-- on: main
SELECT id FROM CHANGES('t', b);
-- expect: 2
-- on: other
ALTER TABLE t RENAME COLUMN x TO y;
-- on: main
SELECT id, y FROM CHANGES('t', b);
-- expect: 2,2
-- on: other
DROP BOOKMARK b;
CREATE BOOKMARK b FOR t WHERE y > 3;
INSERT INTO t VALUES (3, 3), (4, 4);
-- on: main
SELECT id FROM CHANGES('t', b);
-- expect: 4
-- on: other
DROP BOOKMARK b;
-- on: main
SELECT id FROM CHANGES('t', b);
-- error: LW001

-- case: the same words mean another table in another schema
-- session: it sets its schema
CREATE SCHEMA s;
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE s.t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t, s.t;
INSERT INTO t VALUES (1);
INSERT INTO s.t VALUES (2);
SELECT id FROM CHANGES('t', b);
-- expect: 1
SET SCHEMA s;
-- only: h2
SET SCHEMA 's';
-- only: postgres
SELECT id FROM CHANGES('t', b);
-- expect: 2

-- case: a new installation is not taken for the old one
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1);
SELECT id FROM CHANGES('t', b);
-- expect: 1
-- on: other
DROP SCHEMA logwake CASCADE;
DROP TABLE t;
-- on: main
SELECT id FROM CHANGES('t', b);
-- error: LW001
-- on: other
CREATE TABLE t(word VARCHAR(9) PRIMARY KEY);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES ('new');
-- on: main
SELECT word FROM CHANGES('t', b);
-- expect: new

-- case: at REPEATABLE READ a read takes no end that is newer than its records
-- session: isolation level and a watch
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE sink(id INT);
CREATE CHANGE TABLE history FOR t;
-- on: reader
WATCH t;
SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ;
SET AUTOCOMMIT FALSE;
SELECT id FROM CHANGES('t');
-- on: main
INSERT INTO t VALUES (1);
-- on: reader
INSERT INTO sink SELECT id FROM CHANGES('t');
COMMIT;
SELECT id FROM history;
-- on: main
INSERT INTO t VALUES (2);
-- on: reader
INSERT INTO sink SELECT id FROM CHANGES('t');
COMMIT;
SELECT id FROM sink UNION ALL SELECT id FROM CHANGES('t');
-- expect: 1;2

-- case: watching again does not hide an overflow
-- session: a watch
CREATE TABLE t(id INT PRIMARY KEY);
WATCH t BUFFER 2 ROWS;
INSERT INTO t VALUES (1), (2), (3);
SELECT overflowed FROM logwake.holder;
-- eventually: TRUE
WATCH t BUFFER 9 ROWS;
SELECT id FROM CHANGES('t');
-- error: LW004
INSERT INTO t VALUES (4);
SELECT id FROM CHANGES('t');
-- expect: 4

-- case: a position does not reach across a time without capture
CREATE TABLE t(id INT PRIMARY KEY);
CREATE CHANGE TABLE history FOR t;
INSERT INTO t VALUES (1);
SELECT _position FROM history;
DROP CHANGE TABLE history;
INSERT INTO t VALUES (2);
CREATE CHANGE TABLE history FOR t;
SELECT id FROM CHANGES('t', {_position});
-- error: LW003
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
SELECT last_position FROM logwake.log;
INSERT INTO t VALUES (3);
SELECT _position, id FROM CHANGES('t', {last_position});
DROP CHANGE TABLE history;
INSERT INTO t VALUES (4);
SELECT records FROM logwake.sources;
-- eventually: 0
CREATE CHANGE TABLE history FOR t;
SELECT id FROM CHANGES('t', {_position});
-- error: LW003
