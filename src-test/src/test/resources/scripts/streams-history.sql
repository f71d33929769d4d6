-- Change tables' options, and AS_OF.

-- case: a table, a table without a key and a view as they were
CREATE TABLE t(id INT PRIMARY KEY, k VARCHAR(9), x DECIMAL(5, 2));
CREATE TABLE bag(x INT);
INSERT INTO t VALUES (1, 'a', 1), (2, NULL, 2), (3, 'b', 3);
INSERT INTO bag VALUES (1), (1), (NULL);
CREATE MATERIALIZED VIEW v AS SELECT k, SUM(x) AS total FROM t GROUP BY k;
SELECT * FROM AS_OF('t', CURRENT_TIMESTAMP);
-- error: LW001 change table
CREATE CHANGE TABLE t_history FOR t RETAIN 2 YEARS;
CREATE CHANGE TABLE bag_history FOR bag RETAIN FOREVER;
CREATE CHANGE TABLE v_history FOR v RETAIN 3 MONTHS;
SELECT CAST(CURRENT_TIMESTAMP AS VARCHAR) AS began, last_position AS p0 FROM logwake.log;
UPDATE t SET x = x + 10 WHERE id < 3;
DELETE FROM bag WHERE x IS NULL;
SELECT MIN(_position) AS p1 FROM t_history;
DELETE FROM t WHERE id = 1;
INSERT INTO t VALUES (4, 'a', 4);
INSERT INTO bag VALUES (1), (2);
SELECT * FROM AS_OF('t', {p0});
-- expect: 1,a,1;2,NULL,2;3,b,3
SELECT t.id, x FROM AS_OF('t', {p1});
-- expect: 1,11;2,12;3,3
SELECT x FROM AS_OF('bag', TIMESTAMP WITH TIME ZONE '{began}');
-- expect: 1;1;NULL
SELECT k, total FROM AS_OF('v', '{began}');
-- expect: a,1;NULL,2;b,3
SELECT was.x, t.x FROM AS_OF('t', (SELECT MIN(_position) - 1 FROM t_history WHERE _op = 'DELETE')) was LEFT JOIN t ON t.id = was.id WHERE was.id = 1;
-- expect: 11,NULL
SELECT COUNT(*) FROM (SELECT * FROM AS_OF('t', CURRENT_TIMESTAMP + INTERVAL '1' HOUR) EXCEPT SELECT * FROM t) d;
-- expect: 0
BEGIN;
UPDATE t SET x = 0;
INSERT INTO t VALUES (5, 'c', 5);
DELETE FROM t WHERE id = 3;
DELETE FROM bag;
SELECT id, x FROM AS_OF('t', {p1});
-- expect: 1,11;2,12;3,3
SELECT COUNT(*) FROM AS_OF('bag', {p0});
-- expect: 3
INSERT INTO t SELECT * FROM AS_OF('t', {p0}) WHERE id = 1;
-- count: 1
COMMIT;
SELECT * FROM AS_OF('t', CURRENT_TIMESTAMP - INTERVAL '1' HOUR);
-- error: LW003 goes back only to
SELECT * FROM AS_OF('t', 5);
-- error: LW003 goes back only to
SELECT * FROM AS_OF('t', NULL);
-- error: 22023 NULL
SELECT * FROM AS_OF('t', 'last week');
-- error: 22023 neither a time nor a position
CREATE VIEW stored AS SELECT * FROM AS_OF('t', {p0});
-- error: 0A000 cannot be stored
CREATE USER guest PASSWORD 'guest';
-- on: guest
SELECT * FROM AS_OF('t', {p0});
-- error: 42501
-- on: main
GRANT SELECT ON t TO guest;
-- on: guest
SELECT COUNT(*) FROM AS_OF('t', {p0});
-- expect: 3

-- case: the history ends where records are purged, or changes were missed
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE CHANGE TABLE history FOR t;
INSERT INTO t VALUES (1, 1);
SELECT MAX(_position) AS p1 FROM history;
UPDATE t SET x = 2;
REPAIR SOURCE t;
SELECT * FROM AS_OF('t', {p1});
-- error: LW003 RESET
SELECT MAX(_position) AS p2 FROM history;
UPDATE t SET x = 3;
SELECT x FROM AS_OF('t', {p2});
-- expect: 2
ALTER CHANGE TABLE history RETAIN 1 MILLISECONDS;
SELECT COUNT(*) FROM history;
-- eventually: 0
SELECT * FROM AS_OF('t', {p2});
-- error: LW003
ALTER CHANGE TABLE nothing RETAIN FOREVER;
-- error: LW001 NOTHING

-- case: a change table with a snapshot, a list and a condition
CREATE TABLE users(id INT PRIMARY KEY, name VARCHAR(9), town VARCHAR(9), hash VARCHAR(9));
INSERT INTO users VALUES (1, 'ann', 'a', 'secret'), (2, 'bo', 'b', 'secret');
CREATE CHANGE TABLE history FOR users EXCEPT (hash) WHERE town = 'a' WITH SNAPSHOT RETAIN FOREVER;
UPDATE users SET hash = 'other';
UPDATE users SET town = 'a', name = 'cy';
UPDATE users SET town = 'c' WHERE id = 1;
-- on: plain
SELECT _op, id, name, town, _old_name, LOWER(_changed), _origin FROM history ORDER BY _txn, id;
-- eventually: INSERT,1,ann,a,NULL,NULL,snapshot;UPDATE,1,cy,a,ann,["name"],NULL;INSERT,2,cy,a,NULL,NULL,NULL;DELETE,1,cy,a,cy,NULL,NULL
SELECT COUNT(*) FILTER (WHERE _first), COUNT(*) FILTER (WHERE _last) FROM history;
-- expect: 3,3
SELECT hash FROM history;
-- error: 42S22|42703
-- on: main
ALTER TABLE users ADD COLUMN age INT;
UPDATE users SET age = 7;
SELECT id, age FROM history WHERE age > 0;
-- expect: 2,7

-- case: a change table keeps a dropped column's values
CREATE TABLE t(id INT PRIMARY KEY, note VARCHAR(9), unused INT);
CREATE CHANGE TABLE history FOR t;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 'first', NULL);
UPDATE t SET note = 'second';
-- on: plain
ALTER TABLE t DROP COLUMN note;
ALTER TABLE t DROP COLUMN unused;
-- on: main
INSERT INTO t VALUES (2);
SELECT id, note, _old_note FROM history ORDER BY _position;
-- ordered: 1,first,NULL;1,second,first;2,NULL,NULL
SELECT unused FROM history;
-- error: 42S22|42703
SELECT note FROM CHANGES('t', b);
-- error: 42S22|42703
CREATE CHANGE TABLE newer FOR t;
SELECT note FROM newer;
-- error: 42S22|42703
ALTER TABLE t ADD COLUMN note INT;
INSERT INTO t VALUES (3, 3);
SELECT COUNT(note), COUNT(note_1) FROM history;
-- expect: 1,2

-- case: a passing reader of all columns leaves the history as it was, and none of its values
-- session: a watch
CREATE TABLE t(id INT PRIMARY KEY, a INT, hash VARCHAR(9));
CREATE CHANGE TABLE history FOR t EXCEPT (hash);
SELECT id AS source FROM logwake.source_def;
INSERT INTO t VALUES (1, 1, 'old');
SELECT MAX(_position) AS p FROM history;
UPDATE t SET a = 2;
WATCH t;
UPDATE t SET a = 3, hash = 'secret';
SELECT hash FROM CHANGES('t');
-- expect: secret
SELECT * FROM AS_OF('t', {p});
-- expect: 1,1
UNWATCH t;
SELECT COUNT(c2) + COUNT(o2) FROM logwake.log_{source};
-- eventually: 0
SELECT * FROM AS_OF('t', {p});
-- expect: 1,1
SELECT t.id FROM t, AS_OF('t', t.a) was;
-- error: 42S22|42P01 evaluated once
CREATE CHANGE TABLE whole FOR t;
SELECT * FROM AS_OF('t', {p});
-- error: LW003 more columns
SELECT * FROM AS_OF('t', CURRENT_TIMESTAMP);
-- expect: 1,3,secret

-- case: dropping a column changes no record of a change table
CREATE TABLE t(id INT PRIMARY KEY, note VARCHAR(9), x INT, hash VARCHAR(9));
CREATE CHANGE TABLE audit FOR t EXCEPT (hash) EACH OPERATION;
CREATE CHANGE TABLE whole FOR t;
INSERT INTO t VALUES (1, 'a', 1, 'h');
UPDATE t SET note = note;
UPDATE t SET hash = 'i';
UPDATE t SET note = NULL, hash = 'j';
ALTER TABLE t DROP COLUMN note;
SELECT _op, note, LOWER(_changed) FROM audit ORDER BY _position;
-- ordered: INSERT,a,NULL;UPDATE,NULL,["note"]
SELECT LOWER(_changed), _first FROM whole ORDER BY _position;
-- ordered: NULL,TRUE;["hash"],TRUE;["hash","note"],TRUE
