-- Transactions that wait together are sealed together, by a shorter way on PostgreSQL if all are simple.
-- follow: none

-- case: inserts, deletes and one-row updates keep their order and their bounds
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE BOOKMARK b FOR t;
-- on: plain
INSERT INTO t VALUES (3, 0), (1, 0), (2, 0);
UPDATE t SET x = 0 WHERE id = 1;
UPDATE t SET x = 5 WHERE id = 1;
DELETE FROM t WHERE id = 3;
DELETE FROM t;
INSERT INTO t VALUES (9, 9);
-- on: main
SELECT _op, _first, _last, _changed IS NULL FROM CHANGES('t', b);
-- ordered: INSERT,TRUE,FALSE,TRUE;INSERT,FALSE,FALSE,TRUE;INSERT,FALSE,TRUE,TRUE;UPDATE,TRUE,TRUE,FALSE;DELETE,TRUE,TRUE,TRUE;DELETE,TRUE,FALSE,TRUE;DELETE,FALSE,TRUE,TRUE;INSERT,TRUE,TRUE,TRUE
SELECT id, _old_id FROM CHANGES('t', b, max_rows => 5);
-- ordered: 3,NULL;1,NULL;2,NULL;1,1;3,3
SELECT COUNT(DISTINCT _txn), COUNT(CASE WHEN _first <> (_txn = _position) THEN 1 END) FROM CHANGES('t', b);
-- expect: 5,0

-- case: a changed key among simple transactions
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE BOOKMARK b FOR t;
-- on: plain
INSERT INTO t VALUES (1, 0);
UPDATE t SET id = 2;
UPDATE t SET x = 1;
-- on: main
SELECT _op, id, x, _first, _last FROM CHANGES('t', b);
-- ordered: INSERT,1,0,TRUE,TRUE;DELETE,1,0,TRUE,FALSE;INSERT,2,0,FALSE,TRUE;UPDATE,2,1,TRUE,TRUE

-- case: a transaction that began first and wrote last is sealed last
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t;
-- on: plain
BEGIN;
INSERT INTO t VALUES (1);
-- on: plain2
INSERT INTO t VALUES (2);
-- on: plain
INSERT INTO t VALUES (3);
COMMIT;
-- on: main
SELECT id FROM CHANGES('t', b);
-- ordered: 2;1;3
