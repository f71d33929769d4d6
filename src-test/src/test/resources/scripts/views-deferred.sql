-- case: a deferred view changes only when it is refreshed, and its records are its differences
CREATE TABLE c(id INT PRIMARY KEY, region VARCHAR(9));
CREATE TABLE o(id INT PRIMARY KEY, c INT, x INT);
INSERT INTO c VALUES (1,'n'),(2,'s');
INSERT INTO o VALUES (1,1,5),(2,1,5),(3,2,8);
CREATE MATERIALIZED VIEW v REFRESH DEFERRED AS SELECT region, SUM(x) AS total FROM o JOIN c ON c.id = o.c GROUP BY region;
-- warning: none
CREATE BOOKMARK b FOR v;
UPDATE o SET x = 7 WHERE id = 1;
UPDATE o SET x = 6 WHERE id = 1;
UPDATE c SET region = 'w' WHERE id = 2;
SELECT * FROM v;
-- expect: n,10;s,8
SELECT mode, method, every_seconds, lag_records, error FROM logwake.views;
-- expect: DEFERRED,INCREMENTAL,NULL,3,NULL
SELECT kind, records FROM logwake.retention WHERE kind = 'VIEW';
-- expect: VIEW,2;VIEW,1
CHECK MATERIALIZED VIEW v;
-- expect: 2,2
REFRESH MATERIALIZED VIEW v;
SELECT * FROM v;
-- expect: n,11;w,8
SELECT _op, region, _old_total, total FROM CHANGES('v', b);
-- expect: UPDATE,n,10,11;DELETE,s,8,8;INSERT,w,NULL,8
SELECT MAX(_position) AS last1 FROM CHANGES('v', b);
ACKNOWLEDGE b THROUGH {last1};
REFRESH MATERIALIZED VIEW CONCURRENTLY v INCREMENTAL;
REFRESH MATERIALIZED VIEW v FULL;
SELECT * FROM CHANGES('v', b);
-- expect:
TRUNCATE TABLE o;
INSERT INTO o VALUES (4,2,1);
REFRESH MATERIALIZED VIEW v;
SELECT * FROM v;
-- expect: w,1
SELECT lag_records FROM logwake.views;
-- expect: 0
SELECT SUM(records) FROM logwake.sources WHERE kind = 'TABLE';
-- eventually: 0
INSERT INTO v VALUES ('x', 1);
-- error: LW005 Logwake view
DROP TABLE o;
-- error: LW005 view
DROP MATERIALIZED VIEW v CASCADE;
SELECT * FROM logwake.sources;
-- expect:

-- case: another bookmark's snapshot is no change to a deferred view
CREATE TABLE t(x INT);
INSERT INTO t VALUES (1),(1);
CREATE MATERIALIZED VIEW v REFRESH DEFERRED AS SELECT x FROM t;
CREATE MATERIALIZED VIEW pairs REFRESH DEFERRED AS SELECT COUNT(*) AS n FROM t a, t b;
CREATE BOOKMARK b FOR t WITH SNAPSHOT;
ALTER BOOKMARK b RESET WITH SNAPSHOT;
INSERT INTO t VALUES (1);
REFRESH MATERIALIZED VIEW v;
REFRESH MATERIALIZED VIEW pairs;
SELECT x, n FROM v, pairs;
-- expect: 1,9;1,9;1,9

-- case: FULL takes any query, captures nothing, and emits only the difference
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1,1),(2,2);
CREATE MATERIALIZED VIEW v AS SELECT id, x FROM t WHERE RANDOM() < 2;
-- error: 0A000 REFRESH DEFERRED FULL
CREATE MATERIALIZED VIEW v REFRESH DEFERRED FULL AS SELECT id, x FROM t WHERE RANDOM() < 2;
CREATE MATERIALIZED VIEW keyed(a, b) REFRESH DEFERRED FULL AS WITH q AS (SELECT * FROM t) SELECT id, x FROM q;
SELECT * FROM logwake.sources;
-- expect:
CREATE BOOKMARK b FOR v, keyed;
UPDATE t SET x = 3 WHERE id = 2;
SELECT mode, method, lag_records FROM logwake.views;
-- expect: DEFERRED,FULL,NULL;DEFERRED,FULL,NULL
REFRESH MATERIALIZED VIEW v INCREMENTAL;
-- error: 0A000 keeps no changes
REFRESH MATERIALIZED VIEW v;
REFRESH MATERIALIZED VIEW keyed FULL;
SELECT _op, id, x FROM CHANGES('v', b);
-- expect: DELETE,2,2;INSERT,2,3
SELECT _op, a, b FROM CHANGES('keyed', b);
-- expect: UPDATE,2,3
DROP TABLE t;
-- error: LW005 view
DROP TABLE t CASCADE;
SELECT * FROM logwake.views;
-- expect:

-- case: a failing row leaves a deferred view as it was, until the row is mended
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1,2);
CREATE MATERIALIZED VIEW v REFRESH DEFERRED AS SELECT id, 10 / x AS q FROM t;
INSERT INTO t VALUES (2,0),(3,5);
REFRESH MATERIALIZED VIEW v;
-- error: 22012 view
REFRESH MATERIALIZED VIEW v;
-- error: 22012 view
SELECT * FROM v;
-- expect: 1,5
SELECT LOWER(error) LIKE '%division by zero%', lag_records FROM logwake.views;
-- expect: TRUE,2
SELECT kind, LOWER(subject) FROM logwake.alerts;
-- expect: refresh failed,public.v
UPDATE t SET x = 1 WHERE id = 2;
REFRESH MATERIALIZED VIEW v;
SELECT * FROM v;
-- expect: 1,5;2,10;3,2
SELECT error FROM logwake.views;
-- expect: NULL

-- case: a schedule refreshes, fails and recovers unasked
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v REFRESH DEFERRED EVERY 50 MILLISECONDS AS SELECT SUM(10 / x) AS q FROM t;
CREATE MATERIALIZED VIEW w REFRESH DEFERRED FULL EVERY 50 MILLISECONDS AS SELECT COUNT(*) AS n FROM t;
-- on: plain
INSERT INTO t VALUES (1,2);
SELECT q, n FROM v, w;
-- eventually: 5,1
INSERT INTO t VALUES (2,0);
SELECT COUNT(*) FROM logwake.alerts;
-- eventually: 1
UPDATE t SET x = 5 WHERE id = 2;
SELECT q, n FROM v, w;
-- eventually: 7,2
-- on: main
SELECT COUNT(*) FROM logwake.alerts;
-- expect: 1
ALTER MATERIALIZED VIEW v REFRESH DEFERRED EVERY 2 HOURS;
ALTER MATERIALIZED VIEW w REFRESH DEFERRED FULL;
SELECT every_seconds FROM logwake.views;
-- expect: 7200;NULL
ALTER MATERIALIZED VIEW v REFRESH DEFERRED EVERY 0 SECONDS;
-- error: 22023 EVERY

-- case: views of both modes read each other
CREATE TABLE t(id INT PRIMARY KEY, g INT);
CREATE TABLE names(g INT PRIMARY KEY, name VARCHAR(9));
INSERT INTO names VALUES (1,'one');
CREATE MATERIALIZED VIEW a AS SELECT id, g FROM t WHERE id > 0;
CREATE MATERIALIZED VIEW b REFRESH DEFERRED AS SELECT g, COUNT(*) AS n FROM a GROUP BY g;
CREATE MATERIALIZED VIEW c AS SELECT name, n FROM b JOIN names USING (g);
CREATE MATERIALIZED VIEW d REFRESH DEFERRED AS SELECT SUM(n) AS s FROM b;
INSERT INTO t VALUES (1,1),(2,1),(-1,1);
SELECT * FROM c;
-- expect:
REFRESH MATERIALIZED VIEW b;
UPDATE names SET name = 'uno';
SELECT name, n, s FROM c, d;
-- expect: uno,2,NULL
REFRESH MATERIALIZED VIEW d;
SELECT * FROM d;
-- expect: 2
ALTER MATERIALIZED VIEW b REFRESH IMMEDIATE;
INSERT INTO t VALUES (3,1);
SELECT name, n, s FROM c, d;
-- expect: uno,3,2
ALTER MATERIALIZED VIEW a REFRESH DEFERRED FULL;
INSERT INTO t VALUES (4,1);
SELECT * FROM c;
-- expect: uno,3
REFRESH MATERIALIZED VIEW a;
REFRESH MATERIALIZED VIEW d;
SELECT name, n, s FROM c, d;
-- expect: uno,4,4
DROP TABLE t CASCADE;
SELECT * FROM logwake.views;
-- expect:

-- case: a change of mode catches up, keeps bookmarks, and resolves names as the creator did
CREATE SCHEMA other;
CREATE TABLE other.t(id INT PRIMARY KEY, x INT);
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1,1);
CREATE MATERIALIZED VIEW v AS SELECT id, x FROM t;
CREATE BOOKMARK b FOR v;
SET SCHEMA other;
-- only: h2
SET search_path = other;
-- only: postgres
ALTER MATERIALIZED VIEW public.v REFRESH DEFERRED;
UPDATE public.t SET x = 2;
INSERT INTO t VALUES (9,9);
SELECT * FROM CHANGES('public.v', b);
-- expect:
ALTER MATERIALIZED VIEW public.v REFRESH DEFERRED FULL;
UPDATE public.t SET x = 3;
ALTER MATERIALIZED VIEW public.v REFRESH IMMEDIATE;
UPDATE public.t SET x = 4;
SELECT _op, id, _old_x, x FROM CHANGES('public.v', b);
-- ordered: UPDATE,1,1,2;UPDATE,1,2,3;UPDATE,1,3,4
SELECT * FROM t;
-- expect: 9,9

-- case: OR REPLACE keeps bookmarks, grants and indexes, may add columns, and emits the difference
CREATE TABLE t(id INT PRIMARY KEY, x INT, y INT);
CREATE TABLE u(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1,1,10),(2,2,20);
INSERT INTO u VALUES (2,2),(5,5);
CREATE MATERIALIZED VIEW v AS SELECT id, x FROM t;
CREATE MATERIALIZED VIEW total AS SELECT SUM(x) AS s FROM v;
CREATE UNIQUE INDEX by_x ON v(x);
CREATE BOOKMARK b FOR v;
CREATE CHANGE TABLE history FOR v;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON v, history TO guest;
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id, x FROM u;
SELECT _op, id FROM CHANGES('v', b);
-- expect: DELETE,1;INSERT,5
SELECT * FROM total;
-- expect: 7
INSERT INTO u VALUES (6,5);
-- error: 23505
SELECT COUNT(*) FROM logwake.sources WHERE LOWER(name) = 't';
-- eventually: 0
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id, x, y FROM t WHERE id > 1;
UPDATE t SET y = 21, x = 3 WHERE id = 2;
SELECT _op, id, _old_y, y FROM CHANGES('v', b);
-- expect: DELETE,1,NULL,NULL;INSERT,5,NULL,NULL;DELETE,5,NULL,NULL;UPDATE,2,NULL,20;UPDATE,2,20,21
SELECT * FROM total;
-- expect: 3
-- on: guest
SELECT * FROM v;
-- expect: 2,3,21
SELECT MAX(y) FROM history;
-- expect: 21
-- on: main
INSERT INTO v VALUES (1,1,1);
-- error: LW005 Logwake view
DROP INDEX by_x;
CHECK MATERIALIZED VIEW v;
-- expect: 0,0

-- case: a replacement that is refused or fails leaves the view working
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1,0);
CREATE MATERIALIZED VIEW v AS SELECT id, x FROM t;
CREATE MATERIALIZED VIEW above AS SELECT * FROM v;
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id FROM t;
-- error: LW005 view PUBLIC.ABOVE reads its column X
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id, x FROM v;
-- error: LW005 itself
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id, x FROM above;
-- error: LW005 newer view
CREATE OR REPLACE MATERIALIZED VIEW v REFRESH DEFERRED FULL AS SELECT id, x FROM above;
-- error: LW005 newer view
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id + 0 AS id, x FROM t;
-- error: LW005 key
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id, x, x AS again FROM t;
-- error: LW005 new columns
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id, 1 / x AS x FROM t;
-- error: 22012
CREATE OR REPLACE MATERIALIZED VIEW t AS SELECT 1 AS id;
-- error: 42710
INSERT INTO t VALUES (2,2);
SELECT * FROM above;
-- expect: 1,0;2,2
SELECT COUNT(*) FROM logwake.views;
-- expect: 2

-- case: a refresh joins an open transaction, and holds up no reader or writer
-- only: postgres
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v REFRESH DEFERRED AS SELECT SUM(a.x * b.x) AS s FROM t a JOIN t b USING (id);
INSERT INTO t VALUES (1,2);
BEGIN;
INSERT INTO t VALUES (2,10);
REFRESH MATERIALIZED VIEW v FULL;
SELECT * FROM v;
-- expect: 4
-- on: other
INSERT INTO t VALUES (3,3);
SELECT * FROM v;
-- expect: NULL
-- on: main
REFRESH MATERIALIZED VIEW v;
SELECT * FROM v;
-- expect: 13
COMMIT;
BEGIN;
REFRESH MATERIALIZED VIEW v;
CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT SUM(x) AS s, COUNT(*) AS n FROM t;
ROLLBACK;
SELECT * FROM v;
-- expect: 13
REFRESH MATERIALIZED VIEW v;
SELECT * FROM v;
-- expect: 113

-- case: CASCADE first refreshes the deferred views that a view reads
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW summed REFRESH DEFERRED AS SELECT SUM(x) AS total FROM t;
CREATE MATERIALIZED VIEW doubled AS SELECT 2 * total AS total FROM summed;
CREATE MATERIALIZED VIEW shares REFRESH DEFERRED AS SELECT id, x, total FROM t, doubled;
CREATE MATERIALIZED VIEW whole REFRESH DEFERRED FULL AS SELECT COUNT(*) AS n, MAX(total) AS total FROM shares;
INSERT INTO t VALUES (1, 1);
REFRESH MATERIALIZED VIEW shares;
SELECT id, total FROM shares;
-- expect: 1,NULL
INSERT INTO t VALUES (2, 2);
REFRESH MATERIALIZED VIEW shares CASCADE;
SELECT id, total FROM shares;
-- expect: 1,6;2,6
INSERT INTO t VALUES (3, 3);
REFRESH MATERIALIZED VIEW doubled CASCADE;
SELECT total, (SELECT MAX(total) FROM shares) FROM doubled;
-- expect: 12,6
DELETE FROM t WHERE id = 1;
REFRESH MATERIALIZED VIEW whole CASCADE;
SELECT n, total FROM whole;
-- expect: 2,10
REFRESH MATERIALIZED VIEW shares;
CHECK MATERIALIZED VIEW shares;
-- expect: 0,0
INSERT INTO t VALUES (4, 4);
REFRESH MATERIALIZED VIEW shares FULL CASCADE;
SELECT id, total FROM shares;
-- expect: 2,18;3,18;4,18

-- case: a schedule refreshes the deferred views that its view reads
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW summed REFRESH DEFERRED AS SELECT SUM(x) AS total FROM t;
CREATE MATERIALIZED VIEW shares REFRESH DEFERRED EVERY 1 SECOND AS SELECT id, total FROM t, summed;
INSERT INTO t VALUES (1, 1), (2, 2);
SELECT id, total FROM shares ORDER BY id;
-- eventually: 1,3;2,3

-- case: a view is not refreshed past an upstream one that fails
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW summed REFRESH DEFERRED AS SELECT SUM(10 / x) AS total FROM t;
CREATE MATERIALIZED VIEW shares REFRESH DEFERRED EVERY 1 SECOND AS SELECT id, total FROM t, summed;
INSERT INTO t VALUES (1, 0);
SELECT error LIKE '%is not refreshed while view%', (SELECT COUNT(*) FROM shares) FROM logwake.views WHERE LOWER(name) = 'shares';
-- eventually: TRUE,0
UPDATE t SET x = 5;
SELECT id, total FROM shares;
-- eventually: 1,2
