-- case: unread records come in today's shape
CREATE TABLE t(id INT PRIMARY KEY, a INT, b VARCHAR(5), c INT);
CREATE BOOKMARK r FOR t;
CREATE CHANGE TABLE history FOR t;
INSERT INTO t VALUES (1, 10, 'x', 100);
UPDATE t SET a = 11, b = 'y', c = 101;
ALTER TABLE t ADD COLUMN d INT;
UPDATE t SET d = 7;
ALTER TABLE t DROP COLUMN a;
ALTER TABLE t RENAME COLUMN b TO a;
ALTER TABLE t ALTER COLUMN c SET DATA TYPE BIGINT;
ALTER TABLE t ALTER COLUMN a SET DATA TYPE VARCHAR(20);
UPDATE t SET c = 5000000000, a = 'a longer text';
ALTER TABLE t RENAME TO u;
DELETE FROM u;
SELECT _op, id, a, c, d, _old_a, _old_c, _old_d FROM CHANGES('u', 'r');
-- ordered: INSERT,1,x,100,NULL,NULL,NULL,NULL;UPDATE,1,y,101,NULL,x,100,NULL;UPDATE,1,y,101,7,y,101,NULL;UPDATE,1,a longer text,5000000000,7,y,101,7;DELETE,1,a longer text,5000000000,7,a longer text,5000000000,7
SELECT _changed, _source FROM CHANGES('u', 'r') WHERE _op = 'UPDATE';
-- ordered: ["A","C"],PUBLIC.U;["D"],PUBLIC.U;["A","C"],PUBLIC.U
SELECT * FROM history WHERE _op = 'INSERT';
-- columns: _position,_op,id,a,c,d,a_1,_old_id,_old_a,_old_c,_old_d,_old_a_1,_changed,_txn,_first,_last,_time,_source,_origin,_bytes
SELECT COUNT(*), MAX(c) FROM history;
-- expect: 5,5000000000
SELECT * FROM CHANGES('t', 'r');
-- error: LW001

-- case: a dropped column's values never show under a new one of its name
CREATE TABLE t(id INT PRIMARY KEY, x INT, y INT);
CREATE BOOKMARK r FOR t;
INSERT INTO t VALUES (1, 10, 20);
ALTER TABLE t DROP COLUMN x;
ALTER TABLE t ADD COLUMN x INT;
INSERT INTO t(id, x, y) VALUES (2, 11, 21);
ALTER TABLE t RENAME COLUMN x TO z;
ALTER TABLE t RENAME COLUMN y TO x;
ALTER TABLE t RENAME COLUMN z TO y;
SELECT id, x, y FROM CHANGES('t', 'r');
-- ordered: 1,20,NULL;2,21,11

-- case: DDL records stand between the changes, and a netted read stops at them
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE other(id INT PRIMARY KEY);
CREATE BOOKMARK r FOR t;
CREATE BOOKMARK elsewhere FOR other;
INSERT INTO t VALUES (1);
ALTER TABLE t ADD COLUMN x INT;
INSERT INTO t VALUES (2, 5);
SELECT _op, _source, _row, _first, _last FROM CHANGES('*', 'r');
-- only: h2
-- ordered: INSERT,PUBLIC.T,{"ID":1,"X":null},TRUE,TRUE;DDL,PUBLIC.T,[{"name":"ID","type":"INTEGER"},{"name":"X","type":"INTEGER"}],TRUE,TRUE;INSERT,PUBLIC.T,{"ID":2,"X":5},TRUE,TRUE
SELECT _op, _source, _row, _first, _last FROM CHANGES('*', 'r');
-- only: postgres
-- ordered: INSERT,PUBLIC.T,{"ID":1,"X":null},TRUE,TRUE;DDL,PUBLIC.T,[{"name":"ID","type":"integer"},{"name":"X","type":"integer"}],TRUE,TRUE;INSERT,PUBLIC.T,{"ID":2,"X":5},TRUE,TRUE
SELECT _op FROM CHANGES('t', 'r');
-- expect: INSERT;INSERT
SELECT _op FROM CHANGES('*', 'elsewhere');
-- expect:
SELECT _op, _position FROM CHANGES('*', 'r', net => TRUE);
ACKNOWLEDGE r THROUGH {_position};
SELECT _op, _position FROM CHANGES('*', 'r', net => TRUE);
SELECT '{_op}';
-- expect: DDL
ACKNOWLEDGE r THROUGH {_position};
SELECT _op, _position FROM CHANGES('*', 'r', net => TRUE);
ACKNOWLEDGE r THROUGH {_position};
SELECT _op FROM CHANGES('*', 'r');
-- expect:
SELECT COUNT(*) FROM logwake.shape_log;
-- eventually: 0

-- case: DDL that rewrites values delivers a RESET and a snapshot
CREATE TABLE t(id INT PRIMARY KEY, x INT, price NUMERIC(6, 2));
CREATE BOOKMARK r FOR t;
CREATE BOOKMARK part FOR t WHERE id > 1;
INSERT INTO t VALUES (1, 10, 1.25), (2, 20, 2.75);
SELECT MAX(_position) AS seen FROM CHANGES('t', 'r');
ACKNOWLEDGE r THROUGH {seen};
ACKNOWLEDGE part THROUGH {seen};
UPDATE t SET x = 11 WHERE id = 1;
ALTER TABLE t ALTER COLUMN x SET DATA TYPE BIGINT USING x * 2;
DELETE FROM t WHERE id = 1;
SELECT _op, id, x FROM CHANGES('t', 'r') WHERE id = 1 OR id IS NULL;
-- ordered: UPDATE,1,11;RESET,NULL,NULL;INSERT,1,22;DELETE,1,22
SELECT _op, id, x, _origin FROM CHANGES('t', 'part');
-- ordered: RESET,NULL,NULL,snapshot;INSERT,2,40,snapshot
SELECT _op, id, x FROM CHANGES('t', 'r', net => TRUE);
-- ordered: RESET,NULL,NULL;INSERT,2,40
SELECT MAX(_position) AS seen FROM CHANGES('t', 'r');
ACKNOWLEDGE r THROUGH {seen};
ALTER TABLE t ALTER COLUMN price SET DATA TYPE NUMERIC(6, 0);
SELECT _op, id, price FROM CHANGES('t', 'r');
-- ordered: RESET,NULL,NULL;INSERT,2,3
SELECT MAX(_position) AS seen FROM CHANGES('t', 'r');
ACKNOWLEDGE r THROUGH {seen};
ALTER TABLE t ADD COLUMN filled INT DEFAULT 9;
SELECT _op, id, filled FROM CHANGES('t', 'r');
-- ordered: RESET,NULL,NULL;INSERT,2,9
SELECT error FROM logwake.sources;
-- expect: NULL

-- case: a waiting value that the new type cannot hold calls for a snapshot
CREATE TABLE t(id INT PRIMARY KEY, x BIGINT);
CREATE BOOKMARK r FOR t;
INSERT INTO t VALUES (1, 5000000000);
UPDATE t SET x = 5;
ALTER TABLE t ALTER COLUMN x SET DATA TYPE INT;
SELECT _op, id, x FROM CHANGES('t', 'r');
-- ordered: INSERT,1,NULL;UPDATE,1,5;RESET,NULL,NULL;INSERT,1,5

-- case: views and subsets carry on through changes to columns that they do not use
CREATE TABLE t(unused INT, id INT PRIMARY KEY, k INT, x INT, note VARCHAR(5));
CREATE TABLE d(k INT PRIMARY KEY, name VARCHAR(9));
CREATE MATERIALIZED VIEW v AS SELECT d.name, SUM(t.x) s FROM t JOIN d ON d.k = t.k GROUP BY d.name;
CREATE MATERIALIZED VIEW late REFRESH DEFERRED AS SELECT k, MAX(x) m FROM t GROUP BY k;
CREATE BOOKMARK big FOR t WHERE x > 5;
CREATE BOOKMARK sums FOR v;
INSERT INTO d VALUES (1, 'one');
INSERT INTO t VALUES (0, 1, 1, 10, 'a');
ALTER TABLE t DROP COLUMN unused;
INSERT INTO t VALUES (2, 1, 3, 'b');
ALTER TABLE t RENAME COLUMN note TO remark;
ALTER TABLE t ALTER COLUMN remark SET DATA TYPE VARCHAR(50);
ALTER TABLE t ADD COLUMN extra INT DEFAULT 4;
ALTER TABLE d ADD COLUMN extra INT;
UPDATE t SET x = 20 WHERE id = 2;
SELECT * FROM v;
-- expect: one,30
SELECT _op, s FROM CHANGES('v', 'sums');
-- ordered: INSERT,10;UPDATE,13;UPDATE,30
REFRESH MATERIALIZED VIEW late;
SELECT * FROM late;
-- expect: 1,20
SELECT _op, id, x, extra FROM CHANGES('t', 'big', net => TRUE) WHERE _op <> 'RESET';
-- expect: INSERT,1,10,4;INSERT,2,20,4
CHECK MATERIALIZED VIEW v;
-- expect: 0,0

-- case: a view over * keeps its columns
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT * FROM t WHERE x > 0;
ALTER TABLE t ADD COLUMN y INT;
INSERT INTO t VALUES (1, 2, 3);
SELECT * FROM v;
-- expect: 1,2
CHECK MATERIALIZED VIEW v;
-- expect: 0,0
ALTER MATERIALIZED VIEW v REFRESH DEFERRED;
INSERT INTO t VALUES (2, 3, 4);
REFRESH MATERIALIZED VIEW v FULL;
SELECT * FROM v;
-- expect: 1,2;2,3
ALTER TABLE t DROP COLUMN y;
ALTER TABLE t DROP COLUMN x;
-- error: LW005 view PUBLIC.V

-- case: a joined table loses a column that the view does not read
-- follow: all
CREATE TABLE a(id INT PRIMARY KEY, b INT, spare INT);
CREATE TABLE b(id INT PRIMARY KEY, spare INT, n INT);
CREATE MATERIALIZED VIEW v AS SELECT a.id, n FROM a JOIN b ON b.id = a.b;
ALTER TABLE b DROP COLUMN spare;
INSERT INTO b VALUES (0, NULL);
INSERT INTO a VALUES (1, 0, 1);
SELECT * FROM v;
-- expect: 1,NULL

-- case: only dropping a column that a view reads is refused
CREATE TABLE t(id INT CONSTRAINT t_key PRIMARY KEY, x INT, y INT);
CREATE MATERIALIZED VIEW v AS SELECT id, x FROM t;
CREATE BOOKMARK b FOR t WHERE y > 0;
ALTER TABLE t DROP COLUMN x;
-- error: LW005 view PUBLIC.V
ALTER TABLE t RENAME COLUMN x TO w;
ALTER TABLE t ALTER COLUMN w SET DATA TYPE BIGINT;
ALTER TABLE t DROP CONSTRAINT t_key;
ALTER TABLE t RENAME COLUMN y TO z;
INSERT INTO t VALUES (1, 2, 3), (1, 3, 0);
SELECT id, z FROM CHANGES('t', 'b');
-- expect: 1,3
SELECT * FROM v;
-- expect: 1,2;1,3

-- case: an ALTER that fails leaves capture as it was
CREATE TABLE t(id INT PRIMARY KEY, x VARCHAR(9));
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 'text');
ALTER TABLE t ALTER COLUMN x SET DATA TYPE INT USING CAST(x AS INT);
-- error: 22018|22P02
ALTER TABLE t ADD COLUMN x INT;
-- error: 42S21|42701
ALTER TABLE t DROP COLUMN nothing;
-- error: 42S22|42703
ALTER TABLE t ADD COLUMN IF NOT EXISTS x INT;
ALTER TABLE t DROP COLUMN IF EXISTS nothing;
INSERT INTO t VALUES (2, 'more');
SELECT _op, id, x FROM CHANGES('t', 'b');
-- ordered: INSERT,1,text;INSERT,2,more
SELECT error FROM logwake.sources;
-- expect: NULL

-- case: a key can be dropped and added
CREATE TABLE t(id INT NOT NULL, x INT, CONSTRAINT t_key PRIMARY KEY(id));
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 1);
ALTER TABLE t DROP CONSTRAINT t_key;
UPDATE t SET x = 2;
ALTER TABLE t ADD PRIMARY KEY(id);
UPDATE t SET x = 3;
SELECT _op, x FROM CHANGES('t', 'b');
-- ordered: INSERT,1;DELETE,1;INSERT,2;UPDATE,3

-- case: a watch and a foreign key outlive an ALTER
CREATE TABLE p(id INT PRIMARY KEY);
CREATE TABLE c(id INT PRIMARY KEY, p INT REFERENCES p ON DELETE CASCADE);
WATCH c;
CREATE BOOKMARK b FOR p;
INSERT INTO p VALUES (1);
INSERT INTO c VALUES (1, 1);
ALTER TABLE p ADD COLUMN x INT;
ALTER TABLE c ADD COLUMN y INT;
DELETE FROM p;
SELECT _op, id, p, y FROM CHANGES('c');
-- ordered: INSERT,1,1,NULL;DELETE,1,1,NULL
SELECT _op, id, x FROM CHANGES('p', 'b');
-- ordered: INSERT,1,NULL;DELETE,1,NULL

-- case: REPAIR SOURCE forces a RESET and a snapshot
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 5);
REPAIR SOURCE t;
INSERT INTO t VALUES (2, 6);
SELECT _op, id FROM CHANGES('t', 'b');
-- ordered: INSERT,1;RESET,NULL;INSERT,1;INSERT,2
SELECT s, (SELECT error FROM logwake.sources), (SELECT COUNT(*) FROM logwake.alerts) FROM v;
-- expect: 11,NULL,0
REPAIR SOURCE nowhere;
-- error: LW001

-- case: writes that were missed reach views and readers by themselves
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE MATERIALIZED VIEW above AS SELECT s + 1 AS n FROM v;
CREATE MATERIALIZED VIEW late REFRESH DEFERRED AS SELECT COUNT(*) n FROM t;
CREATE BOOKMARK b FOR t, v;
INSERT INTO t VALUES (1, 5);
-- on: plain
DROP TRIGGER logwake_row_1;
-- only: h2
ALTER TABLE t DISABLE TRIGGER USER;
-- only: postgres
INSERT INTO t VALUES (2, 6);
ALTER TABLE t ENABLE TRIGGER USER;
-- only: postgres
-- on: main
SELECT s FROM v;
-- eventually: 11
INSERT INTO t VALUES (3, 7);
SELECT _op, id FROM CHANGES('t', 'b', net => TRUE);
-- expect: RESET,NULL;INSERT,1;INSERT,2;INSERT,3
SELECT _op, s FROM CHANGES('v', 'b') WHERE s IS NOT NULL AND _op <> 'DELETE';
-- ordered: UPDATE,5;UPDATE,11;UPDATE,18
REFRESH MATERIALIZED VIEW late;
SELECT s, above.n, late.n FROM v, above, late;
-- expect: 18,19,3
SELECT COUNT(error) FROM logwake.sources;
-- expect: 0

-- case: values rewritten from outside reach the views
-- only: h2
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 5);
-- on: plain
ALTER TABLE t ALTER COLUMN x SET DATA TYPE INT USING x * 2;
-- on: main
SELECT _op, x, (SELECT s FROM v) FROM CHANGES('t', 'b');
-- ordered: INSERT,5,10;RESET,NULL,10;INSERT,10,10

-- case: H2's own spellings
-- only: h2
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 5);
ALTER TABLE t ADD (a INT, c CLOB) BEFORE x;
ALTER TABLE t ADD z INT FIRST;
ALTER TABLE t ALTER COLUMN x RENAME TO y;
ALTER TABLE t ALTER COLUMN y BIGINT;
INSERT INTO t VALUES (0, 2, 3, 'text', 6);
ALTER TABLE t DROP COLUMN z, a;
SELECT id, c, y FROM CHANGES('t', 'b');
-- ordered: 1,NULL,5;2,text,6
TRUNCATE TABLE t;
SELECT COUNT(*) FROM CHANGES('t', 'b') WHERE _origin = 'truncate';
-- expect: 2

-- case: a migration that writes, alters and writes again is one transaction
-- only: postgres
CREATE TABLE t(id INT PRIMARY KEY, x INT, old INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 5, 50);
SET AUTOCOMMIT FALSE;
ALTER TABLE t ADD COLUMN y INT, DROP COLUMN old;
INSERT INTO t VALUES (9, 9, 9);
ROLLBACK;
INSERT INTO t VALUES (2, 6, 60);
ALTER TABLE t ADD COLUMN y INT;
UPDATE t SET y = old + 1;
ALTER TABLE t DROP COLUMN old;
COMMIT;
SELECT _op, id, x, y FROM CHANGES('t', 'b');
-- expect: INSERT,1,5,NULL;UPDATE,1,5,51;INSERT,2,6,61
SELECT s FROM v;
-- expect: 11
SELECT MAX(_position) AS seen FROM CHANGES('*', 'b');
ACKNOWLEDGE b THROUGH {seen};
INSERT INTO t VALUES (3, 7, 70);
ALTER TABLE t ALTER y TYPE text USING 'n' || y;
UPDATE t SET y = 'last' WHERE id = 3;
COMMIT;
SELECT _op, y FROM CHANGES('t', 'b') WHERE id = 3 OR id IS NULL;
-- ordered: INSERT,70;RESET,NULL;INSERT,n70;UPDATE,last

-- case: DROP COLUMN CASCADE takes its users along, and a table can change its schema
-- only: postgres
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE BOOKMARK b FOR t;
ALTER TABLE t DROP COLUMN x CASCADE;
SELECT name FROM logwake.views;
-- expect:
CREATE SCHEMA s;
ALTER TABLE t SET SCHEMA s;
INSERT INTO s.t VALUES (1);
SELECT id, _source FROM CHANGES('s.t', 'b');
-- expect: 1,s.t

