-- only: postgres
-- follow: all

-- case: writes to the parent, straight to a partition, and from one partition to another
CREATE TABLE t(id INT, part INT, x TEXT, PRIMARY KEY (id)) PARTITION BY RANGE (id);
-- follow: none
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE high(gone INT, x TEXT, part INT, id INT NOT NULL);
-- follow: none
ALTER TABLE high DROP COLUMN gone;
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
CREATE MATERIALIZED VIEW v AS SELECT part, COUNT(*) n, MAX(x) x FROM t GROUP BY part;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 1, 'a'), (11, 1, 'b');
-- on: plain
INSERT INTO low VALUES (2, 2, 'c');
INSERT INTO high VALUES ('d', 2, 12);
UPDATE high SET x = 'e' WHERE id = 11;
UPDATE t SET id = 13 WHERE id = 1;
DELETE FROM low;
-- on: main
SELECT _op, id, part, x, _old_x, _source FROM CHANGES('t', 'b');
-- ordered: INSERT,1,1,a,NULL,public.t;INSERT,11,1,b,NULL,public.t;INSERT,2,2,c,NULL,public.t;INSERT,12,2,d,NULL,public.t;UPDATE,11,1,e,b,public.t;DELETE,1,1,a,a,public.t;INSERT,13,1,a,NULL,public.t;DELETE,2,2,c,c,public.t

-- case: partitions that are added later, at any depth and by any client
CREATE TABLE t(a INT, b INT) PARTITION BY LIST (a);
CREATE MATERIALIZED VIEW v AS SELECT a, SUM(b) s FROM t GROUP BY a;
CREATE TABLE one PARTITION OF t FOR VALUES IN (1);
INSERT INTO one VALUES (1, 1), (1, 1);
-- on: plain
CREATE TABLE rest PARTITION OF t DEFAULT PARTITION BY HASH (b);
CREATE TABLE even PARTITION OF rest FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF rest FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO rest SELECT 2, x FROM GENERATE_SERIES(1, 6) x;
UPDATE t SET a = 3 - a, b = b + 1;
DELETE FROM odd;
-- on: main
TRUNCATE even;
TRUNCATE one;
SELECT * FROM v;
-- expect:

-- case: TRUNCATE of a partition, and of the parent, deletes each row once
CREATE TABLE t(id INT) PARTITION BY LIST (id);
-- follow: none
CREATE TABLE one PARTITION OF t FOR VALUES IN (1);
CREATE TABLE rest PARTITION OF t DEFAULT PARTITION BY LIST (id);
CREATE TABLE two PARTITION OF rest FOR VALUES IN (2);
CREATE TABLE three PARTITION OF rest FOR VALUES IN (3);
INSERT INTO t VALUES (1), (2), (3), (3);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
CREATE BOOKMARK b FOR t;
-- on: plain
TRUNCATE two;
TRUNCATE t, three;
INSERT INTO t VALUES (1), (2);
TRUNCATE rest;
-- on: main
SELECT _op, id FROM CHANGES('t', 'b') WHERE _origin = 'truncate';
-- expect: DELETE,2;DELETE,1;DELETE,3;DELETE,3;DELETE,2

-- case: the rows of a partition that is attached, detached or dropped become records
CREATE TABLE t(id INT PRIMARY KEY, x INT) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE high(x INT, id INT PRIMARY KEY);
-- follow: none
INSERT INTO t VALUES (1, 100);
INSERT INTO high VALUES (5, 11), (6, 12);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE BOOKMARK b FOR t;
BEGIN;
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
ROLLBACK;
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (12);
-- error: 23514
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
SELECT _op, id, x FROM CHANGES('t', 'b');
-- expect: INSERT,11,5;INSERT,12,6
ALTER BOOKMARK b RESET;
ALTER TABLE t DETACH PARTITION low;
INSERT INTO low VALUES (2, 200);
TRUNCATE low;
DROP TABLE high;
SELECT _op, id, x FROM CHANGES('t', 'b');
-- expect: DELETE,1,100;DELETE,11,5;DELETE,12,6
SELECT tgname FROM pg_trigger WHERE tgrelid = 'low'::regclass;
-- expect:

-- case: a partition is a source of its own, whether rows come through its parent or not
CREATE TABLE t(id INT PRIMARY KEY) PARTITION BY RANGE (id);
-- follow: none
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE rest PARTITION OF t DEFAULT;
CREATE MATERIALIZED VIEW v AS SELECT SUM(id) s FROM low;
INSERT INTO t VALUES (1), (11);
INSERT INTO low VALUES (2);
CREATE MATERIALIZED VIEW w AS SELECT SUM(id) s FROM t;
UPDATE t SET id = 14 - id;
SELECT v.s, w.s FROM v, w;
-- expect: 3,28
TRUNCATE t;
