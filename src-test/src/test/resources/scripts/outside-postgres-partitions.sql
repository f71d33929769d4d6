-- Partitions, parents and children that come and go without Logwake.
-- only: postgres

-- case: a nightly routine adds one partition and drops another
CREATE TABLE hit(d INT, n INT) PARTITION BY LIST (d);
CREATE TABLE hit_1 PARTITION OF hit FOR VALUES IN (1);
INSERT INTO hit VALUES (1, 10);
CREATE MATERIALIZED VIEW hits AS SELECT SUM(n) AS n FROM hit;
CREATE BOOKMARK b FOR hit;
-- on: plain
DO $$ BEGIN CREATE TABLE hit_2(LIKE hit); ALTER TABLE hit ATTACH PARTITION hit_2 FOR VALUES IN (2); INSERT INTO hit VALUES (2, 3); DROP TABLE hit_1; END $$;
SELECT * FROM hits;
-- eventually: 3
-- on: main
SELECT _op, n FROM CHANGES('hit', 'b');
-- ordered: INSERT,3;RESET,NULL;INSERT,3

-- case: an empty new partition brings no RESET, and one that came and went unseen does
CREATE TABLE hit(d INT, n INT) PARTITION BY LIST (d);
CREATE MATERIALIZED VIEW hits AS SELECT SUM(n) AS n FROM hit;
CREATE BOOKMARK b FOR hit;
-- on: plain
CREATE TABLE hit_1(n INT, d INT); ALTER TABLE hit ATTACH PARTITION hit_1 FOR VALUES IN (1);
-- on: main
CALL logwake.maintain();
-- on: plain
INSERT INTO hit_1 VALUES (10, 1);
CREATE TABLE hit_2 PARTITION OF hit FOR VALUES IN (2); INSERT INTO hit VALUES (2, 1);
-- on: main
SELECT _op, n FROM CHANGES('hit', 'b');
-- expect: INSERT,10;INSERT,1
-- on: plain
DO $$ BEGIN CREATE TABLE hit_3 PARTITION OF hit FOR VALUES IN (3); INSERT INTO hit VALUES (3, 100); DROP TABLE hit_3; END $$;
SELECT * FROM hits;
-- eventually: 11
CALL logwake.maintain();
BEGIN; CREATE TABLE hit_4 PARTITION OF hit FOR VALUES IN (4); INSERT INTO hit VALUES (4, 1000); TRUNCATE hit_4; COMMIT;
SELECT * FROM hits;
-- expect: 11
DO $$ BEGIN ALTER TABLE hit DETACH PARTITION hit_1; UPDATE hit_1 SET n = 20; ALTER TABLE hit ATTACH PARTITION hit_1 FOR VALUES IN (1); END $$;
SELECT * FROM hits;
-- eventually: 21
-- on: main
ALTER TABLE hit DETACH PARTITION hit_1 CONCURRENTLY;
TRUNCATE hit_1;
SELECT * FROM hits;
-- eventually: 1
-- on: main
SELECT _op, n FROM CHANGES('hit', 'b', net => true);
-- expect: RESET,NULL;INSERT,1

-- case: the columns of a partitioned table change, and a partition is a source of its own
CREATE TABLE parent(id INT, x INT) PARTITION BY RANGE (id);
CREATE TABLE low(gone INT, x INT, id INT);
ALTER TABLE low DROP gone;
ALTER TABLE parent ATTACH PARTITION low FOR VALUES FROM (0) TO (10);
CREATE BOOKMARK b FOR low, parent;
CREATE MATERIALIZED VIEW total AS SELECT SUM(x) AS x FROM parent;
INSERT INTO low VALUES (1, 1);
-- on: plain
INSERT INTO low VALUES (2, 2);
BEGIN; ALTER TABLE parent RENAME x TO y; ALTER TABLE parent ADD z TEXT; INSERT INTO low VALUES (3, 3, 'z'); UPDATE parent SET z = 'u' WHERE id = 1; COMMIT;
SELECT * FROM total;
-- expect: 6
-- on: main
SELECT _op, id, y, z FROM CHANGES('parent', 'b') WHERE z IS NOT NULL;
-- expect: INSERT,3,3,z;INSERT,1,1,u
ALTER TABLE parent ALTER y TYPE BIGINT;
INSERT INTO parent VALUES (4, 5000000000);
SELECT _op, y FROM CHANGES('low', 'b') WHERE id IS NULL OR id > 2;
-- expect: INSERT,3;INSERT,5000000000
SELECT * FROM total;
-- expect: 5000000006

-- case: a source becomes a partition, and is written through its parent
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE TABLE whole(id INT NOT NULL, x INT) PARTITION BY RANGE (id);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS n FROM t;
-- on: plain
DO $$ BEGIN ALTER TABLE whole ATTACH PARTITION t DEFAULT; INSERT INTO whole VALUES (1); ALTER TABLE whole DETACH PARTITION t; END $$;
SELECT * FROM v;
-- eventually: 1
ALTER TABLE whole ATTACH PARTITION t DEFAULT; INSERT INTO whole VALUES (2);
SELECT * FROM v;
-- eventually: 2
INSERT INTO whole VALUES (3);
SELECT * FROM v;
-- expect: 3

-- case: a table is replaced by a partitioned one that takes it in
CREATE TABLE t(id INT NOT NULL, x INT);
INSERT INTO t VALUES (1, 1);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) AS x FROM t;
CREATE BOOKMARK b FOR t;
-- on: plain
ALTER TABLE t RENAME TO t_old; CREATE TABLE t(LIKE t_old) PARTITION BY RANGE (id); ALTER TABLE t ATTACH PARTITION t_old FOR VALUES FROM (0) TO (10); CREATE TABLE t_new PARTITION OF t DEFAULT;
INSERT INTO t VALUES (2, 2), (20, 20);
-- on: main
SELECT _op, x FROM CHANGES('t', 'b', net => true);
-- expect: RESET,NULL;INSERT,1;INSERT,2;INSERT,20
SELECT * FROM v;
-- eventually: 23

-- case: while a table inherits from a source, reading fails with the cause
CREATE TABLE base(id INT);
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) n FROM base;
CREATE BOOKMARK b FOR base;
CREATE TABLE child() INHERITS (base);
INSERT INTO child VALUES (1);
INSERT INTO base VALUES (2);
SELECT * FROM counted;
-- error: LW005 inherits from it
SELECT * FROM CHANGES('base', 'b');
-- error: LW005 inherits from it
DROP TABLE child;
SELECT * FROM counted;
-- expect: 1
SELECT _op, id FROM CHANGES('base', 'b', net => true);
-- expect: RESET,NULL;INSERT,2

-- case: a partition that is created through Logwake is known at once, also while another's DDL is being followed
CREATE TABLE t(id INT PRIMARY KEY) PARTITION BY RANGE (id);
CREATE BOOKMARK b FOR t;
-- on: plain
BEGIN;
SELECT pg_advisory_xact_lock(logwake.lock_key('define'));
-- on: main
CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20);
-- on: plain
INSERT INTO t VALUES (11);
COMMIT; TRUNCATE high;
-- on: main
SELECT _op, id FROM CHANGES('t', b);
-- ordered: INSERT,11;DELETE,11
