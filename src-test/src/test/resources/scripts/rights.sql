-- What users other than administrators may do, on both databases.

-- case: SELECT on a source is enough for every form of CHANGES
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE TABLE u(id INT PRIMARY KEY);
CREATE BOOKMARK whole FOR t;
CREATE BOOKMARK part FOR t WHERE x > 10;
CREATE BOOKMARK pair FOR t, u;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t TO guest;
INSERT INTO t VALUES (1, 10);
UPDATE t SET x = 11;
-- on: guest
SELECT _position AS first_position, _op, x FROM CHANGES('t', whole, max_rows => 1);
SELECT _op, _old_x, x FROM CHANGES('t', whole, wait_ms => 10);
-- ordered: INSERT,NULL,10;UPDATE,10,11
SELECT _op, x FROM CHANGES('t', {first_position});
-- expect: UPDATE,11
SELECT _op, x, _first, _last FROM CHANGES('t', part);
-- expect: INSERT,11,TRUE,TRUE
SELECT _op, x FROM CHANGES('t', whole, net => TRUE);
-- expect: INSERT,11
SELECT _op, x FROM CHANGES('t', part, net => TRUE, max_rows => 1);
-- expect: INSERT,11
SELECT COUNT(*) FROM CHANGES('t', 0) c JOIN t ON t.id = c.id;
-- expect: 2
SELECT _op FROM CHANGES('*', whole);
-- ordered: INSERT;UPDATE
SELECT _op FROM CHANGES('*', whole, net => TRUE);
-- expect: INSERT
SELECT COUNT(*) FROM CHANGES('t', pair);
-- expect: 2
SELECT * FROM CHANGES('u', pair);
-- error: 42501 u
SELECT * FROM CHANGES('u', 0, net => TRUE);
-- error: 42501
SELECT * FROM CHANGES('*', pair);
-- error: 42501 u

-- case: a grant counts by role and to PUBLIC, and a REVOKE at once
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1);
CREATE USER guest PASSWORD 'guest';
CREATE ROLE readers;
-- only: h2
CREATE USER readers PASSWORD 'readers';
-- only: postgres
GRANT SELECT ON t TO readers;
-- on: guest
SELECT id FROM CHANGES('t', b);
-- error: 42501 SELECT
-- on: administrator
GRANT readers TO guest;
-- on: guest
SELECT id FROM CHANGES('t', b);
-- expect: 1
-- on: administrator
REVOKE readers FROM guest;
-- on: guest
SELECT id FROM CHANGES('t', b);
-- error: 42501
-- on: plain
GRANT SELECT ON t TO PUBLIC;
-- on: guest
SELECT id FROM CHANGES('t', b);
-- expect: 1
-- on: plain
REVOKE SELECT ON t FROM PUBLIC;
-- on: guest
SELECT id FROM CHANGES('t', b);
-- error: 42501

-- case: a reader creates, alters and drops a bookmark on tables that are not captured yet
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE TABLE u(id INT PRIMARY KEY);
CREATE TABLE secret(id INT PRIMARY KEY);
INSERT INTO t VALUES (1, 10), (2, 20);
INSERT INTO u VALUES (7);
CREATE BOOKMARK other FOR secret;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t, u TO guest;
-- on: guest
CREATE BOOKMARK b FOR t WHERE ABS(x) BETWEEN 15 AND 99 WITH SNAPSHOT;
CREATE BOOKMARK IF NOT EXISTS b FOR t;
CREATE BOOKMARK b FOR t;
-- error: 42710
SELECT name FROM logwake.holder WHERE owner = CURRENT_USER;
-- expect: B
-- on: main
INSERT INTO t VALUES (3, 30), (4, 4);
-- on: guest
SELECT id, _first, _last FROM CHANGES('t', b);
-- ordered: 2,TRUE,TRUE;3,TRUE,TRUE
SELECT MAX(_position) AS last_position FROM CHANGES('t', b);
ACKNOWLEDGE b THROUGH {last_position};
-- count: 1
ALTER BOOKMARK b ADD u WITH SNAPSHOT;
SELECT id FROM CHANGES('u', b);
-- expect: 7
ALTER BOOKMARK b ADD secret WITH SNAPSHOT;
-- error: 42501 secret
CREATE BOOKMARK c FOR t, secret;
-- error: 42501 secret
ALTER BOOKMARK b DROP u;
ALTER BOOKMARK b RESET WITH SNAPSHOT;
SELECT _op, id FROM CHANGES('t', b);
-- expect: RESET,NULL;INSERT,2;INSERT,3
ALTER BOOKMARK b RESET;
SELECT id FROM CHANGES('t', b);
-- expect:
DROP BOOKMARK b;
DROP BOOKMARK IF EXISTS b;
SELECT name FROM logwake.sources;
-- eventually: SECRET

-- case: an owner locks, reads and acknowledges in a transaction of their own, and rewinds
CREATE TABLE t(id INT PRIMARY KEY);
CREATE CHANGE TABLE kept FOR t;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT, INSERT ON t TO guest;
-- on: guest
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1);
INSERT INTO t VALUES (2);
SELECT MIN(_position) AS first_position FROM CHANGES('t', b);
BEGIN;
LOCK BOOKMARK b;
ACKNOWLEDGE b THROUGH (SELECT MAX(_position) FROM CHANGES('t', b));
ROLLBACK;
BEGIN;
LOCK BOOKMARK b NOWAIT;
ACKNOWLEDGE b THROUGH (SELECT MAX(_position) FROM CHANGES('t', b));
-- count: 1
COMMIT;
SELECT id FROM CHANGES('t', b);
-- expect:
ALTER BOOKMARK b RESET TO {first_position};
SELECT id FROM CHANGES('t', b);
-- expect: 2
ALTER BOOKMARK b RESET TO TIMESTAMP '2001-01-01 00:00:00';
SELECT id FROM CHANGES('t', b);
-- ordered: 1;2

-- case: only its owner or an administrator changes a bookmark
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE u(id INT PRIMARY KEY);
CREATE BOOKMARK other FOR u;
CREATE USER guest PASSWORD 'guest';
CREATE USER rival PASSWORD 'rival';
GRANT SELECT ON t, u TO PUBLIC;
-- on: guest
CREATE BOOKMARK b FOR t;
-- on: main
INSERT INTO t VALUES (1);
-- on: rival
SELECT _position FROM CHANGES('t', b);
ACKNOWLEDGE b THROUGH {_position};
-- error: 42501 owner
BEGIN;
LOCK BOOKMARK b;
-- error: 42501
ROLLBACK;
ALTER BOOKMARK b ADD u;
-- error: 42501
ALTER BOOKMARK b DROP t;
-- error: 42501
ALTER BOOKMARK b RESET;
-- error: 42501
ALTER BOOKMARK b RESET TO {_position};
-- error: 42501
ALTER BOOKMARK b SET MAX LAG NONE;
-- error: 42501
DROP BOOKMARK IF EXISTS b;
-- error: 42501
-- on: guest
DROP BOOKMARK other;
-- error: 42501
SELECT id FROM CHANGES('t', b);
-- expect: 1
-- on: main
ACKNOWLEDGE b THROUGH {_position};
-- count: 1
DROP BOOKMARK b;

-- case: an owner who has lost SELECT reads nothing more, but can tidy up
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK other FOR t;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t TO guest;
-- on: guest
CREATE BOOKMARK b FOR t WHERE id > 0;
-- on: main
REVOKE SELECT ON t FROM guest;
INSERT INTO t VALUES (1);
SELECT _position FROM CHANGES('t', b);
-- on: guest
SELECT id FROM CHANGES('t', b);
-- error: 42501
SELECT * FROM CHANGES('*', b);
-- error: 42501
ALTER BOOKMARK b RESET WITH SNAPSHOT;
-- error: 42501
ACKNOWLEDGE b THROUGH {_position};
-- count: 1
DROP BOOKMARK b;

-- case: a reader watches a table or a view
-- session: a watch belongs to its connection
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE u(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM u;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t, v TO guest;
-- on: guest
WATCH t WHERE id < 10 BUFFER 2 ROWS;
WATCH v;
WATCH u;
-- error: 42501
-- on: main
INSERT INTO t VALUES (1), (11), (12), (13);
INSERT INTO u VALUES (1);
-- on: guest
SELECT id FROM CHANGES('t');
-- expect: 1
SELECT id FROM CHANGES('t');
-- expect:
SELECT _old_n, n FROM CHANGES('v');
-- expect: 0,1
-- on: main
INSERT INTO t VALUES (2), (3), (4);
-- on: guest
SELECT id FROM CHANGES('t');
-- error: LW004
-- on: main
INSERT INTO t VALUES (5);
-- on: guest
SELECT id FROM CHANGES('t');
-- expect: 5
-- on: main
REVOKE SELECT ON t FROM guest;
-- on: guest
SELECT id FROM CHANGES('t');
-- error: 42501
UNWATCH t;
UNWATCH v;
SELECT COUNT(*) FROM logwake.retention;
-- expect: 0

-- case: views and change tables stay with administrators, and SELECT on one reads it
CREATE TABLE t(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
CREATE CHANGE TABLE c FOR t;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON v, c TO guest;
INSERT INTO t VALUES (1);
-- on: guest
SELECT n FROM v;
-- expect: 1
SELECT _op, id FROM c;
-- expect: INSERT,1
SELECT * FROM CHANGES('t', 0);
-- error: 42501
-- on: main
GRANT SELECT ON t TO guest;
-- on: guest
CREATE MATERIALIZED VIEW w AS SELECT id FROM t;
-- error: 42501 administrator
REFRESH MATERIALIZED VIEW v;
-- error: 42501
CHECK MATERIALIZED VIEW v;
-- error: 42501
ALTER MATERIALIZED VIEW v REFRESH IMMEDIATE;
-- error: 42501
DROP MATERIALIZED VIEW v;
-- error: 42501
CREATE CHANGE TABLE d FOR t;
-- error: 42501
DROP CHANGE TABLE c;
-- error: 42501

-- case: everyone sees the status, with counts only for what they may read
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE u(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW v AS SELECT id FROM t;
CREATE MATERIALIZED VIEW w AS SELECT id FROM u;
CREATE BOOKMARK one FOR t;
CREATE BOOKMARK pair FOR t, u;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t, v TO guest;
INSERT INTO t VALUES (1);
INSERT INTO u VALUES (1), (2);
-- on: guest
SELECT name, records FROM logwake.sources;
-- expect: T,1;U,NULL
SELECT name, lag_records, lag_seconds IS NULL FROM logwake.bookmarks;
-- expect: ONE,1,FALSE;PAIR,NULL,TRUE
SELECT name, lag_records FROM logwake.views;
-- expect: V,0;W,NULL
SELECT name, records, bytes IS NULL, age_seconds IS NULL FROM logwake.retention;
-- expect: ONE,1,FALSE,FALSE;PAIR,1,FALSE,FALSE;PAIR,NULL,TRUE,TRUE
SELECT COUNT(*) FROM logwake.alerts;
-- expect: 0

-- case: the records that a reader's bookmark has passed are purged
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK installs FOR t;
DROP BOOKMARK installs;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT, INSERT ON t TO guest;
-- on: guest
CREATE BOOKMARK b FOR t WHERE id > 1;
INSERT INTO t VALUES (2);
SELECT _position FROM CHANGES('t', b);
ACKNOWLEDGE b THROUGH {_position};
INSERT INTO t VALUES (3);
SELECT records FROM logwake.sources;
-- eventually: 1
