-- case: CHANGES stands wherever a table can
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE TABLE sink(id INT PRIMARY KEY, x INT);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1,10),(2,20),(3,30);
SELECT Changes.id FROM CHANGES('t', b) WHERE Changes.x > 10 ORDER BY id DESC;
-- ordered: 3;2
SELECT _op, COUNT(*) FROM CHANGES('t', 'b') c GROUP BY _op;
-- expect: INSERT,3
WITH c AS (SELECT * FROM CHANGES('t', 'b')) SELECT SUM(t.x) FROM t, c WHERE c.id = t.id;
-- expect: 60
SELECT t.id, c._op FROM t LEFT JOIN CHANGES('t', 'b', max_rows => 1) AS c ON c.id = t.id;
-- expect: 1,INSERT;2,NULL;3,NULL
SELECT id FROM t WHERE id IN (SELECT id FROM CHANGES('t', 'b', max_rows => 2));
-- expect: 1;2
SELECT COUNT(*) FROM t JOIN t u ON CASE WHEN t.id = u.id THEN TRUE END, (CHANGES('t', 'b') CROSS JOIN t w);
-- expect: 27
INSERT INTO sink SELECT id, x FROM CHANGES('t', 'b', max_rows => 1);
-- count: 1
MERGE INTO sink USING CHANGES('t', 'b') c ON sink.id = c.id WHEN NOT MATCHED THEN INSERT VALUES (c.id, c.x);
-- count: 2
CREATE TABLE kept AS SELECT id FROM CHANGES('t', 'b');
SELECT id FROM CHANGES('t', 'b') WHERE x > 10 ORDER BY _position LIMIT 1;
-- expect: 2
SELECT id FROM CHANGES('t', 'b') LIMIT 1 OFFSET 2;
-- expect: 3
SELECT id FROM CHANGES('t', 'b', max_rows => 0);
-- expect:
SELECT 'CHANGES(''t'')' /* FROM CHANGES('t') */ FROM kept WHERE id = 1;
-- expect: CHANGES('t')
CREATE VIEW frozen AS SELECT * FROM CHANGES('t', 'b');
-- error: 0A000 CHANGE TABLE

-- case: reading by position, and purging
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t;
CREATE BOOKMARK idle FOR t;
SELECT acknowledged AS start FROM logwake.bookmarks;
INSERT INTO t VALUES (1);
INSERT INTO t VALUES (2);
INSERT INTO t VALUES (3);
SELECT MIN(_position) AS one, MAX(_position) AS three FROM CHANGES('t', 0);
SELECT id FROM CHANGES('t', {one});
-- ordered: 2;3
SELECT id FROM CHANGES('t', {three});
-- expect:
SELECT id FROM CHANGES('t', 9007199254740991);
-- error: LW003 past the log's end
SELECT id FROM CHANGES('t', 5);
-- error: LW003
ACKNOWLEDGE b THROUGH {three};
ACKNOWLEDGE idle THROUGH {one};
SELECT id FROM CHANGES('t', 0);
-- eventually: 2;3
SELECT id FROM CHANGES('t', {start});
-- error: LW003 no longer all retained
SELECT id FROM CHANGES('t', {one});
-- ordered: 2;3
SELECT name, kind, source, records, bytes > 0 FROM logwake.retention;
-- expect: B,BOOKMARK,PUBLIC.T,0,FALSE;IDLE,BOOKMARK,PUBLIC.T,2,TRUE
SELECT bytes FROM logwake.retention;
-- expect: 0;8
-- only: h2
DROP BOOKMARK idle;
SELECT records FROM logwake.sources;
-- eventually: 0

-- case: netting across transactions is one batch
CREATE TABLE t(id INT PRIMARY KEY, x INT, y INT);
INSERT INTO t VALUES (1,1,1),(2,2,2);
CREATE BOOKMARK b FOR t;
SELECT acknowledged AS start FROM logwake.bookmarks;
INSERT INTO t VALUES (9,9,9);
DELETE FROM t WHERE id = 9;
UPDATE t SET x = 10, y = 10 WHERE id = 1;
UPDATE t SET y = 1 WHERE id = 1;
INSERT INTO t VALUES (3,3,3),(4,4,4);
UPDATE t SET x = 30 WHERE id = 3;
UPDATE t SET x = 20 WHERE id = 2;
DELETE FROM t WHERE id = 2;
SELECT MAX(_position) AS last1 FROM CHANGES('t', 'b');
SELECT _op, id, x, _old_x, _changed, _position = {start}, _position = {last1}, _first, _last FROM CHANGES('t', 'b', net => TRUE);
-- ordered: UPDATE,1,10,1,["X"],TRUE,FALSE,TRUE,FALSE;INSERT,3,30,NULL,NULL,TRUE,FALSE,FALSE,FALSE;INSERT,4,4,NULL,NULL,TRUE,FALSE,FALSE,FALSE;DELETE,2,2,2,NULL,FALSE,TRUE,FALSE,TRUE
ACKNOWLEDGE b THROUGH {start};
-- count: 0
SELECT _op, id, _changed, _position FROM CHANGES('t', 'b', net => TRUE, max_rows => 2);
SELECT {id}, '{_op}';
-- expect: 1,UPDATE
ACKNOWLEDGE b THROUGH {_position};
SELECT id FROM CHANGES('t', 'b', max_rows => 1, net => TRUE);
-- ordered: 3;4
SELECT COUNT(*) FROM CHANGES('t', 'b', net => FALSE);
-- expect: 5

-- case: change tables
CREATE TABLE t(id INT PRIMARY KEY);
CREATE CHANGE TABLE t_changes FOR t;
CREATE CHANGE TABLE IF NOT EXISTS t_changes FOR t;
CREATE CHANGE TABLE t_changes FOR t;
-- error: 42710
CREATE VIEW counted AS SELECT COUNT(*) n FROM t_changes;
INSERT INTO t VALUES (1);
SELECT * FROM t_changes;
-- columns: _position,_op,id,_old_id,_changed,_txn,_first,_last,_time,_source,_origin,_bytes
CREATE BOOKMARK b FOR t WITH SNAPSHOT;
INSERT INTO t VALUES (2);
SELECT n FROM counted;
-- expect: 2
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t_changes TO guest;
INSERT INTO t VALUES (3);
-- on: guest
SELECT id FROM t_changes;
-- ordered: 1;2;3
-- on: plain
INSERT INTO t VALUES (4);
SELECT id FROM t_changes;
-- eventually: 1;2;3;4
DELETE FROM t_changes;
-- error: HYC00|55000
-- on: main
DROP VIEW t_changes;
-- error: LW005 DROP CHANGE TABLE
DROP VIEW counted;
DROP CHANGE TABLE t_changes;
DROP CHANGE TABLE t_changes;
-- error: LW001
DROP CHANGE TABLE IF EXISTS t_changes;

-- case: a change table forgets what is older than RETAIN
CREATE TABLE t(id INT PRIMARY KEY);
CREATE CHANGE TABLE brief FOR t RETAIN 700 MILLISECONDS;
INSERT INTO t VALUES (1);
SELECT COUNT(*) FROM brief;
-- eventually: 0

-- case: a watch takes records out as it reads them
-- session: WATCH
CREATE TABLE t(id INT PRIMARY KEY);
INSERT INTO t VALUES (0);
WATCH t WHERE id < 100 BUFFER 3 ROWS;
INSERT INTO t VALUES (1),(2),(3),(100);
EXPLAIN SELECT * FROM CHANGES('t');
SELECT id FROM CHANGES('t', max_rows => 1);
-- expect: 1
BEGIN;
SELECT id FROM CHANGES('t') WHERE id = 3;
-- expect: 3
ROLLBACK;
SELECT id FROM CHANGES('t');
-- expect:
-- on: other
SELECT id FROM CHANGES('t');
-- error: LW001 WATCH
INSERT INTO t VALUES (4),(5),(6),(7);
SELECT records FROM logwake.sources;
-- eventually: 0
-- on: main
SELECT id FROM CHANGES('t');
-- error: LW004 More than 3
INSERT INTO t VALUES (8);
SELECT id FROM CHANGES('t');
-- expect: 8
DELETE FROM t;
SELECT id FROM CHANGES('t');
-- error: LW004
SELECT id FROM CHANGES('t');
-- expect:
UNWATCH t;
UNWATCH t;
-- error: LW001
SELECT * FROM {triggers};
-- expect:

-- case: malformed statements and unknown names
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE loose(id INT);
SELECT * FROM CHANGES('t', 'b');
-- error: LW001 not captured
ACKNOWLEDGE b THROUGH 1;
-- error: LW002
DROP BOOKMARK IF EXISTS b;
SELECT * FROM {schemas};
-- expect: PUBLIC
CREATE BOOKMARK b FOR t;
SELECT * FROM CHANGES('nowhere', 'b');
-- error: LW001 NOWHERE
SELECT * FROM CHANGES('t; DROP TABLE t', 'b');
-- error: LW001
SELECT * FROM CHANGES('t', 'nobody');
-- error: LW002 NOBODY
SELECT * FROM CHANGES('t', 'b; --');
-- error: LW002
CREATE CHANGE TABLE loose_changes FOR loose;
SELECT * FROM CHANGES('loose', 'b');
-- error: LW002 does not cover
SELECT * FROM CHANGES('*', 0);
-- error: LW002
SELECT * FROM CHANGES(t, 'b');
-- error: 42601 as a string
SELECT * FROM CHANGES('t', 'b', rows => 1);
-- error: 42601 max_rows
SELECT * FROM CHANGES('t', 'b', net => TRUE, net => TRUE);
-- error: 42601 once
SELECT * FROM CHANGES('t', 'b', 5);
-- error: 42601
SELECT * FROM CHANGES('t', 'b';
-- error: 42601
SELECT * FROM CHANGES('t', 'b', max_rows => -1);
-- error: 22023 max_rows
SELECT * FROM CHANGES('t', ?);
-- error: 07001
CREATE BOOKMARK;
-- error: 42601 a bookmark's name
CREATE BOOKMARK c FOR t WHERE;
-- error: 42601 a condition
CREATE BOOKMARK c FOR t WHERE id = = 1;
-- error: 42601
CREATE BOOKMARK c FOR t WHERE id > 0) OR (TRUE;
-- error: 42601
CREATE BOOKMARK c FOR t WHERE nothing = 1;
-- error: 42S22|42703
CREATE BOOKMARK c FOR t WHERE id IN (SELECT id FROM loose);
-- error: 0A000 subquery
CREATE BOOKMARK c FOR t WHERE RANDOM() < 0.5;
-- error: 0A000 RAND
CREATE BOOKMARK c FOR t, t;
-- error: 42710 twice
CREATE BOOKMARK c FOR INFORMATION_SCHEMA.TABLES;
-- error: LW001
CREATE BOOKMARK b FOR t;
-- error: 42710
CREATE CHANGE TABLE c FOR t RETAIN 3 WEEKS;
-- error: 42601 DAYS
WATCH t BUFFER 0 ROWS;
-- error: 22023
INSERT INTO t VALUES (1); ACKNOWLEDGE b;
-- error: 42601 THROUGH
SELECT name FROM logwake.bookmarks UNION ALL SELECT name FROM logwake.sources UNION ALL SELECT CAST(id AS VARCHAR) FROM t;
-- expect: B;T;LOOSE

-- case: after, through and max_bytes bound a read
CREATE TABLE t(note VARCHAR(2000), id INT PRIMARY KEY);
INSERT INTO t VALUES (REPEAT('x', 1000), 1);
CREATE BOOKMARK b FOR t WITH SNAPSHOT;
INSERT INTO t VALUES (REPEAT('x', 1000), 2);
SELECT MIN(_position) AS one, MAX(_position) AS two FROM CHANGES('t', 'b');
SELECT last_position - {two} FROM logwake.log;
-- expect: 0
INSERT INTO t VALUES (REPEAT('x', 1000), 3);
SELECT id FROM CHANGES('t', 'b', after => {one});
-- ordered: 2;3
SELECT id FROM CHANGES('t', 'b', after => 1, through => {two});
-- ordered: 1;2
SELECT COUNT(*) FROM CHANGES('*', 'b', after => {two}, through => {two}, wait_ms => 600000);
-- expect: 0
SELECT id FROM CHANGES('t', 'b', max_bytes => 1);
-- ordered: 1
SELECT id FROM CHANGES('t', 'b', max_bytes => 2500);
-- ordered: 1;2
SELECT id FROM CHANGES('t', 'b', max_bytes => 9000, after => {one}, net => TRUE);
-- expect: 2;3
SELECT source, name, ordinal, is_key FROM logwake.columns;
-- expect: T,NOTE,1,FALSE;T,ID,2,TRUE
SELECT bookmark, source, subset, acknowledged < {one} FROM logwake.subscriptions;
-- expect: B,T,NULL,TRUE

-- case: a transaction that was acknowledged in part does not begin again once that part is purged
CREATE TABLE a(id INT PRIMARY KEY);
CREATE TABLE z(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR a, z;
BEGIN;
INSERT INTO a VALUES (1);
INSERT INTO z VALUES (2);
COMMIT;
SELECT MIN(_position) AS start FROM CHANGES('*', b);
ACKNOWLEDGE b THROUGH {start};
SELECT SUM(records) FROM logwake.sources;
-- eventually: 1
SELECT _first, _last FROM CHANGES('*', b);
-- expect: FALSE,TRUE
