-- only: h2

-- case: a view follows a change of MODE, and its readers get the difference
-- follow: all
CREATE TABLE t(id INT PRIMARY KEY, s VARCHAR(9), x NUMERIC(5, 2));
INSERT INTO t VALUES (1, NULL, 100), (2, 'b', 10);
CREATE MATERIALIZED VIEW v AS SELECT id, s || '!' shout FROM t;
CREATE MATERIALIZED VIEW above AS SELECT COUNT(shout) n FROM v;
CREATE MATERIALIZED VIEW totals AS SELECT s, SUM(x) total, AVG(x) mean, MAX(x) most FROM t GROUP BY s;
SET MODE Oracle;
SELECT n FROM above;
-- expect: 2
DELETE FROM t WHERE id = 1;
INSERT INTO t VALUES (3, NULL, 1.5);
SET MODE Regular;
SELECT n FROM above;
-- expect: 1

-- case: a plain connection never reads a view under other settings than its query's
CREATE TABLE t(id INT PRIMARY KEY, x INT, s VARCHAR(9));
INSERT INTO t VALUES (1, NULL, 'a'), (2, 5, 'A');
CREATE MATERIALIZED VIEW first_row AS SELECT id FROM t ORDER BY x LIMIT 1;
CREATE MATERIALIZED VIEW matches AS SELECT id FROM t WHERE CAST(s AS VARCHAR) = 'a';
-- on: plain
SET DEFAULT_NULL_ORDERING HIGH;
SELECT * FROM first_row;
-- expect: 2
SET IGNORECASE TRUE;
SELECT * FROM matches;
-- expect: 1;2
SET IGNORECASE FALSE;
BEGIN;
INSERT INTO t VALUES (3, 1, 'a');
SELECT * FROM matches;
-- expect: 1;3
COMMIT;
SELECT * FROM first_row;
-- expect: 3

-- case: a view that nobody reads follows too, and a deferred one at its next refresh
CREATE TABLE t(id INT PRIMARY KEY, s VARCHAR(9));
INSERT INTO t VALUES (1, NULL);
CREATE MATERIALIZED VIEW v AS SELECT id, s || '!' shout FROM t;
CREATE MATERIALIZED VIEW later REFRESH DEFERRED AS SELECT id, s || '!' shout FROM t;
CREATE BOOKMARK b FOR v;
-- on: plain
SET MODE Oracle;
-- on: main
SELECT _op, shout FROM CHANGES('v', 'b');
-- eventually: UPDATE,!
SELECT COUNT(shout) FROM later;
-- expect: 0
DELETE FROM t;
INSERT INTO t VALUES (2, NULL);
REFRESH MATERIALIZED VIEW later INCREMENTAL;
SELECT * FROM later;
-- expect: 2,!

-- case: a SET that would change a view's types is refused
CREATE TABLE t(s VARCHAR(9));
INSERT INTO t VALUES ('a'), ('A');
CREATE MATERIALIZED VIEW v AS SELECT DISTINCT CAST(s AS VARCHAR) s, CAST('2020-01-01' AS DATE) d FROM t;
SET IGNORECASE TRUE;
-- error: LW005 view PUBLIC.V would break
SET MODE Oracle;
-- error: LW005 Cannot change MODE
SELECT CAST('a' AS VARCHAR) = 'A', NULL || 'a' IS NULL, COUNT(*) FROM v;
-- expect: FALSE,TRUE,2
SET MODE MySQL;
SELECT COUNT(*) FROM v;
-- expect: 2

-- case: after such a SET from outside, writes go on and reads say why they fail
CREATE TABLE t(s VARCHAR(9));
INSERT INTO t VALUES ('a'), ('A');
CREATE MATERIALIZED VIEW v AS SELECT DISTINCT CAST(s AS VARCHAR) s FROM t;
CREATE MATERIALIZED VIEW above AS SELECT COUNT(*) n FROM v;
CREATE MATERIALIZED VIEW later REFRESH DEFERRED AS SELECT COUNT(*) n FROM v;
-- on: plain
SET IGNORECASE TRUE;
INSERT INTO t VALUES ('b');
SELECT * FROM v;
-- error: LW005 cannot be kept under IGNORECASE TRUE, because its query then gives other types; return to IGNORECASE FALSE
-- on: main
INSERT INTO t VALUES ('c');
SELECT * FROM above;
-- error: LW005 View PUBLIC.V cannot be kept
REFRESH MATERIALIZED VIEW later;
-- error: LW005 View PUBLIC.V cannot be kept
SELECT error LIKE '%IGNORECASE%' FROM logwake.views WHERE name = 'V';
-- expect: TRUE
SET IGNORECASE FALSE;
SELECT n FROM above;
-- expect: 4
REFRESH MATERIALIZED VIEW later;
SELECT COUNT(error) FROM logwake.views;
-- expect: 0

-- case: rows on which a query fails under the new mode fail no write
CREATE TABLE t(id INT PRIMARY KEY, s VARCHAR(9));
INSERT INTO t VALUES (1, NULL);
CREATE MATERIALIZED VIEW v AS SELECT id, CAST(s || '-' AS INT) x FROM t;
SET MODE Oracle;
INSERT INTO t VALUES (2, NULL);
SELECT * FROM v;
-- error: 22018 View PUBLIC.V fails on a row of PUBLIC.T
DELETE FROM t;
SELECT COUNT(*) FROM v;
-- expect: 0

-- case: a view is read with its creator's session settings, whoever writes
CREATE TABLE t(id INT PRIMARY KEY, "VALUE" INT, c CHAR(3), d CHAR(3));
CREATE MATERIALIZED VIEW v AS
  SELECT id, OCTET_LENGTH(CAST(X'01' AS BINARY(4))) n, CASE WHEN id > 0 THEN 1 END p FROM t;
CREATE MATERIALIZED VIEW merged AS SELECT LENGTH(c) n FROM (SELECT c FROM t UNION ALL SELECT d FROM t) u;
SET NON_KEYWORDS VALUE;
SET TRUNCATE_LARGE_LENGTH TRUE;
CREATE MATERIALIZED VIEW freed AS SELECT CAST(value AS VARCHAR(2000000000)) x FROM t;
CREATE MATERIALIZED VIEW whole REFRESH DEFERRED FULL AS SELECT value FROM t;
-- on: other
SET VARIABLE_BINARY TRUE;
SET LAZY_QUERY_EXECUTION TRUE;
SET NON_KEYWORDS CASE, LEFT;
INSERT INTO t VALUES (1, 7, 'a', 'b');
SET NON_KEYWORDS;
REFRESH MATERIALIZED VIEW whole;
ALTER MATERIALIZED VIEW freed REFRESH DEFERRED;
SELECT v.n, x, "VALUE", merged.n, OCTET_LENGTH(CAST(X'01' AS BINARY(4))) FROM v, freed, whole, merged;
-- expect: 4,7,7,1,1;4,7,7,1,1
CHECK MATERIALIZED VIEW freed;
-- expect: 0,0

-- case: a view's changes are read only once it follows the setting
CREATE TABLE t(id INT PRIMARY KEY, s VARCHAR(9));
CREATE MATERIALIZED VIEW v AS SELECT id, s || '!' shout FROM t;
CREATE MATERIALIZED VIEW above AS SELECT COUNT(*) n FROM v;
CREATE BOOKMARK b FOR v;
CREATE BOOKMARK c FOR above;
CREATE CHANGE TABLE history FOR v;
CREATE VIEW recent AS SELECT id FROM history;
SELECT COUNT(*) FROM CHANGES('v', 'b');
-- expect: 0
SET MODE MySQL;
INSERT INTO t VALUES (1, 'a');
SELECT id FROM CHANGES('v', 'b');
-- expect: 1
SET MODE Regular;
INSERT INTO t VALUES (2, 'a');
SELECT id FROM recent;
-- expect: 1;2
SET MODE MySQL;
INSERT INTO t VALUES (3, 'a');
SELECT MAX(n) FROM CHANGES('above', 'c');
-- expect: 3
SET MODE Regular;
INSERT INTO t VALUES (4, 'a');
SELECT COUNT(*) FROM CHANGES('*', 'b');
-- expect: 4

-- case: the changes of a view that cannot follow fail with the cause, and no others do
CREATE TABLE t(s VARCHAR(9));
CREATE MATERIALIZED VIEW v AS SELECT DISTINCT CAST(s AS VARCHAR) s FROM t;
CREATE BOOKMARK b FOR v, t;
CREATE CHANGE TABLE of_view FOR v;
CREATE CHANGE TABLE of_table FOR t;
-- on: plain
SET IGNORECASE TRUE;
-- on: main
INSERT INTO t VALUES ('a');
SELECT * FROM CHANGES('v', 'b');
-- error: LW005 View PUBLIC.V cannot be kept
SELECT * FROM of_view;
-- error: LW005 View PUBLIC.V cannot be kept
SELECT COUNT(*) FROM CHANGES('t', 'b') c, of_table;
-- expect: 1
SET IGNORECASE FALSE;
SELECT s FROM CHANGES('v', 'b');
-- expect: a
