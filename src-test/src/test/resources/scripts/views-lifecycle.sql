-- case: unsupported queries name the construct, and leave nothing behind
CREATE TABLE a(id INT PRIMARY KEY, x INT);
CREATE VIEW plain_view AS SELECT id, CURRENT_TIME AS hour_of_day FROM a;
CREATE SEQUENCE s;
CREATE ALIAS nanos FOR 'java.lang.System.nanoTime';
-- only: h2
CREATE FUNCTION nanos() RETURNS BIGINT LANGUAGE plpgsql AS $$ BEGIN RETURN 1; END $$;
-- only: postgres
CREATE MATERIALIZED VIEW v AS SELECT id FROM a ORDER BY x LIMIT (SELECT 3);
-- error: 0A000 a limit that is not a number at line 1, column 36
CREATE MATERIALIZED VIEW v AS SELECT TOP 3 PERCENT id FROM a ORDER BY x;
-- error: 0A000 PERCENT
-- only: h2
CREATE MATERIALIZED VIEW v AS SELECT (SELECT MIN(id), MIN(x) FROM a) AS pair;
-- error: 0A000 a subquery of several columns
-- only: h2
CREATE MATERIALIZED VIEW v AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT x FROM r LEFT JOIN a ON id = n WHERE n < 3) SELECT n FROM r;
-- error: 0A000 a recursive CTE that is read other than once, in an inner join, and by no subquery at line 1, column 16
CREATE MATERIALIZED VIEW v AS WITH RECURSIVE r(n) AS (SELECT 1.0 UNION SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r;
-- error: 0A000 a recursive UNION on numeric
-- only: postgres
CREATE MATERIALIZED VIEW v AS SELECT id FROM plain_view;
-- error: 0A000 CURRENT_TIME, which is not deterministic, in the ordinary view PUBLIC.PLAIN_VIEW
CREATE MATERIALIZED VIEW v AS SELECT id, RANDOM() FROM a;
-- error: 0A000 RAND
CREATE MATERIALIZED VIEW v AS SELECT id FROM a WHERE LOCALTIME > TIME '10:00:00';
-- error: 0A000 LOCALTIME
CREATE MATERIALIZED VIEW v AS SELECT NEXT VALUE FOR s FROM a;
-- error: 0A000 sequence
-- only: h2
CREATE MATERIALIZED VIEW v AS SELECT NEXTVAL('s') FROM a;
-- error: 0A000 NEXTVAL
-- only: postgres
CREATE MATERIALIZED VIEW v AS SELECT id, nanos() FROM a;
-- error: 0A000 PUBLIC.NANOS
CREATE MATERIALIZED VIEW v AS SELECT id + @x FROM a;
-- error: 0A000 variable
-- only: h2
CREATE MATERIALIZED VIEW v AS SELECT id, CURRENT_SETTING('app.x') FROM a;
-- error: 0A000 CURRENT_SETTING
-- only: postgres
CREATE MATERIALIZED VIEW v AS SELECT id, DB_OBJECT_TOTAL_SIZE('TABLE', 'PUBLIC', 'A') FROM a;
-- error: 0A000 not deterministic
-- only: h2
CREATE MATERIALIZED VIEW v AS SELECT id, NOW() FROM a;
-- error: 0A000 REFRESH DEFERRED EVERY
CREATE MATERIALIZED VIEW v AS SELECT * FROM CHANGES('a', 0);
-- error: 0A000 CHANGES
CREATE MATERIALIZED VIEW v AS SELECT id FROM nowhere;
-- error: LW001 NOWHERE
CREATE MATERIALIZED VIEW v AS SELECT nothing FROM a;
-- error: 42S22|42703 NOTHING
CREATE MATERIALIZED VIEW v AS SELECT id FROM FROM a;
-- error: 42601
CREATE MATERIALIZED VIEW v AS DELETE FROM a;
-- error: 42601 needs a query
CREATE MATERIALIZED VIEW v AS SELECT id, id FROM a;
-- error: 42601 two columns named ID
CREATE MATERIALIZED VIEW v(p, q, r) AS SELECT id FROM a;
-- error: 42601 3 columns
CREATE MATERIALIZED VIEW a AS SELECT id FROM a;
-- error: 42710 already exists
CREATE MATERIALIZED VIEW nowhere.v AS SELECT id FROM a;
-- error: 90079|3F000
INSERT INTO a VALUES (1, 0);
CREATE MATERIALIZED VIEW v AS SELECT 1 / x FROM a;
-- error: 22012 view PUBLIC.V
SELECT table_name FROM {tables};
-- expect: A;PLAIN_VIEW
SELECT * FROM {schemas};
-- expect: PUBLIC
SELECT * FROM {triggers};
-- expect:

-- case: a failed CREATE beside other objects leaves only those
CREATE TABLE a(id INT PRIMARY KEY, x INT);
CREATE TABLE b(x INT);
INSERT INTO a VALUES (1, 0);
INSERT INTO b VALUES (0);
CREATE BOOKMARK keep FOR a;
SELECT COUNT(*) AS before FROM {tables};
CREATE MATERIALIZED VIEW v AS SELECT MAX(1 / a.x) FROM a JOIN b ON a.x = b.x;
-- error: 22012
CREATE BOOKMARK half FOR b, nowhere;
-- error: LW001
CREATE CHANGE TABLE nowhere.c FOR b;
-- error: 90079|3F000
SELECT COUNT(*) - {before} FROM {tables};
-- expect: 0
SELECT name FROM logwake.sources;
-- expect: A
SELECT * FROM logwake.views;
-- expect:

-- case: a view is a table that can be indexed, and refuses writes
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1, 1), (2, 2);
create /* any */ Materialized -- case
  View IF NOT EXISTS v AS SELECT id, x FROM t;
CREATE MATERIALIZED VIEW IF NOT EXISTS v AS SELECT 1 FROM t;
CREATE UNIQUE INDEX ON v(x);
UPDATE t SET x = 3 - x;
INSERT INTO v VALUES (9, 9);
-- error: LW005 Logwake view
DELETE FROM v WHERE FALSE;
-- error: LW005
TRUNCATE TABLE v;
SELECT COUNT(*) FROM v;
-- eventually: 2
ALTER TABLE v ADD COLUMN y INT;
-- error: LW005
DROP TABLE v;
-- error: LW005 DROP MATERIALIZED VIEW
ALTER MATERIALIZED VIEW v REFRESH IMMEDIATE;
REFRESH MATERIALIZED VIEW CONCURRENTLY v INCREMENTAL;
-- on: plain
UPDATE v SET x = 0;
-- error: LW005
MERGE INTO v KEY(id) VALUES (9, 9);
-- error: LW005
-- only: h2
MERGE INTO v USING t ON FALSE WHEN NOT MATCHED THEN INSERT VALUES (9, 9);
-- error: LW005
-- only: postgres
TRUNCATE v;
-- only: postgres
SELECT * FROM v;
-- expect: 1,2;2,1

-- case: missing indexes are named
CREATE TABLE c(id INT PRIMARY KEY);
CREATE TABLE o(id INT PRIMARY KEY, c INT);
CREATE MATERIALIZED VIEW v AS SELECT o.id FROM o JOIN c ON c.id = o.c;
-- warning: CREATE INDEX ON "PUBLIC"."O" ("C")
CREATE INDEX ON o(c);
CREATE MATERIALIZED VIEW w AS SELECT o.id FROM o JOIN c ON c.id = o.c;
-- warning: none

-- case: a view's records are updates where it has a key, and none if it is unchanged
CREATE TABLE c(id INT PRIMARY KEY, name VARCHAR(9), note INT);
CREATE TABLE o(id INT PRIMARY KEY, c INT, x INT);
INSERT INTO c VALUES (1, 'a', 0);
INSERT INTO o VALUES (1, 1, 5), (2, 1, 6);
CREATE MATERIALIZED VIEW keyed AS SELECT o.id, name FROM o JOIN c ON c.id = o.c WHERE o.id = 1;
CREATE MATERIALIZED VIEW keyless AS SELECT name FROM c;
CREATE MATERIALIZED VIEW total AS SELECT SUM(x) s FROM o;
CREATE MATERIALIZED VIEW named AS SELECT c.id, name, COUNT(*) n FROM o JOIN c ON c.id = o.c GROUP BY c.id;
CREATE BOOKMARK b FOR keyed, keyless, total, named;
UPDATE c SET note = 1;
UPDATE o SET x = 11 - x;
SELECT * FROM CHANGES('*', 'b');
-- expect:
UPDATE c SET name = 'b';
UPDATE o SET x = 1;
SELECT _source, _op FROM CHANGES('*', 'b');
-- ordered: PUBLIC.KEYED,UPDATE;PUBLIC.KEYLESS,DELETE;PUBLIC.KEYLESS,INSERT;PUBLIC.NAMED,UPDATE;PUBLIC.TOTAL,UPDATE

-- case: dropping with dependents
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT x FROM t;
CREATE MATERIALIZED VIEW w AS SELECT COUNT(*) n FROM v;
CREATE CHANGE TABLE vc FOR v;
CREATE BOOKMARK b FOR t, v;
DROP MATERIALIZED VIEW v;
-- error: LW005 view PUBLIC.W, change table PUBLIC.VC, bookmark B
DROP MATERIALIZED VIEW v CASCADE;
SELECT table_name FROM {tables} WHERE table_schema = 'PUBLIC';
-- expect: T
SELECT name, source FROM logwake.retention;
-- expect: B,PUBLIC.T
DROP MATERIALIZED VIEW v;
-- error: LW001 V
DROP MATERIALIZED VIEW IF EXISTS v;
CHECK MATERIALIZED VIEW t;
-- error: LW001
CREATE MATERIALIZED VIEW v AS SELECT x FROM t;
CREATE VIEW reader AS SELECT * FROM v;
DROP MATERIALIZED VIEW v;
-- error: LW005 PUBLIC.READER

-- case: damage that nothing can notice is found by CHECK, and REFRESH mends it
-- only: h2
CREATE TABLE t(x INT);
INSERT INTO t VALUES (1), (2);
CREATE MATERIALIZED VIEW v AS SELECT x FROM t;
CREATE BOOKMARK b FOR v;
-- on: plain
CREATE ALIAS lose FOR 'io.logwake.scripts.Procedures.loseRows';
CALL lose('V');
-- on: main
CHECK MATERIALIZED VIEW v;
-- expect: 2,0
REFRESH MATERIALIZED VIEW v;
CHECK MATERIALIZED VIEW v;
-- expect: 0,0

-- case: rows that a source has lost unseen are noticed when its state is asked for
-- only: h2
CREATE TABLE t(x INT);
INSERT INTO t VALUES (1), (2);
CREATE MATERIALIZED VIEW g AS SELECT MAX(x) m FROM t;
CREATE BOOKMARK b FOR t;
-- on: plain
CREATE ALIAS lose FOR 'io.logwake.scripts.Procedures.loseRows';
CALL lose('T');
-- on: main
SELECT name, error FROM logwake.sources;
-- expect: T,NULL
SELECT _op, (SELECT m FROM g) FROM CHANGES('t', 'b');
-- expect: RESET,NULL

-- case: a commit that the driver does not see runs the upkeep that was put off
-- only: h2
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
-- on: plain
SET @logwake_defer = TRUE;
BEGIN;
INSERT INTO t VALUES (5);
COMMIT;
-- on: main
SELECT s FROM v;
-- expect: 5
SELECT kind, subject FROM logwake.alerts
WHERE H2VERSION() NOT LIKE '2.3.%' /* which recomputes the view after the commit, and says so */;
-- expect:

-- case: a commit that leaves no room for upkeep is noticed, and the view is recomputed
-- only: h2
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
-- on: plain
SET @logwake_defer = TRUE;
BEGIN;
INSERT INTO t VALUES (5);
PREPARE COMMIT unseen;
COMMIT TRANSACTION unseen;
-- on: main
SELECT kind, subject FROM logwake.alerts;
-- eventually: internal check failed,PUBLIC.V
SELECT s FROM v;
-- expect: 5

-- case: the database's own materialized views stay its own
CREATE TABLE t(x INT);
-- on: plain
CREATE MATERIALIZED VIEW own AS SELECT x FROM t;
-- on: main
INSERT INTO t VALUES (1);
SELECT * FROM own;
-- expect:
REFRESH MATERIALIZED VIEW own;
SELECT * FROM own;
-- expect: 1
CREATE BOOKMARK b FOR t;
CREATE MATERIALIZED VIEW v AS SELECT x FROM t;
DROP MATERIALIZED VIEW own;

-- case: tables are found on the search path
-- session: search_path
CREATE SCHEMA far;
CREATE TABLE far.t(x INT);
SET SCHEMA_SEARCH_PATH public, far;
-- only: h2
SET search_path = public, far;
-- only: postgres
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE BOOKMARK b FOR t;
-- on: other
INSERT INTO far.t VALUES (3);
SELECT s, (SELECT x FROM CHANGES('far.t', 'b')) FROM v;
-- expect: 3,3

-- case: expressions that have no one result in H2 are refused
-- only: h2
CREATE TABLE a(k ENUM('b', 'a'), t TIME);
CREATE TABLE b(k ENUM('a', 'b'), i INT);
CREATE MATERIALIZED VIEW v AS SELECT i FROM a JOIN b ON a.k = b.k;
-- error: 0A000 ENUM
CREATE MATERIALIZED VIEW v AS SELECT CAST(t AS TIMESTAMP) FROM a;
-- error: 0A000 today's date
CREATE MATERIALIZED VIEW v AS SELECT "I + 1" FROM (SELECT i + 1 FROM b);
-- error: 0A000 cannot resolve
CREATE MATERIALIZED VIEW v AS SELECT i FROM a JOIN b ON CAST(a.k AS VARCHAR) = CAST(b.k AS VARCHAR);

-- case: a writer that times out behind an early lock is told why ;LOCK_TIMEOUT=100
-- only: h2
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
-- on: plain
BEGIN;
INSERT INTO t VALUES (1);
-- on: main
INSERT INTO t VALUES (2);
-- error: HYT00 view PUBLIC.V, which an open transaction holds
SELECT COUNT(*) FROM t;
-- expect: 0

-- case: a writer's lock_timeout ends its wait for a view that an open transaction has read
-- only: postgres
-- session: lock_timeout
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
-- on: reader
BEGIN;
INSERT INTO t VALUES (1);
SELECT s FROM v;
-- expect: 1
-- on: main
SET lock_timeout = 100;
INSERT INTO t VALUES (2);
-- error: 55P03
SELECT COUNT(*) FROM t;
-- expect: 0

-- case: a failure on a row names the table, the expression and the reason
CREATE TABLE t(id INT PRIMARY KEY, a INT, b INT, s VARCHAR(9));
CREATE MATERIALIZED VIEW v AS SELECT id, a / b AS q, CAST(s AS INT) AS n FROM t;
INSERT INTO t VALUES (1, 1, 0, '1');
-- error: 22012 fails on a row of PUBLIC.T, in A / B: division by zero
INSERT INTO t VALUES (1, 1, 1, 'one');
-- error: 22018|22P02 fails on a row of PUBLIC.T, in CAST(S AS INT): 
