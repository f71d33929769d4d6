-- What H2 itself enforces, and its own kinds of grant.
-- only: h2

-- case: a log can be read exactly as long as its source can
CREATE SCHEMA sales;
CREATE TABLE sales.t(id INT PRIMARY KEY);
CREATE TABLE u(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR sales.t, u;
INSERT INTO sales.t VALUES (1);
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON SCHEMA sales TO guest;
-- on: guest
SELECT id FROM CHANGES('sales.t', b);
-- expect: 1
-- on: plain_guest
SELECT c0 FROM logwake.log_1;
-- expect: 1
SELECT c0 FROM logwake.log_2;
-- error: 90096
SELECT * FROM logwake.pending_2;
-- error: 90096
DELETE FROM logwake.pending_1;
-- error: 90096
DELETE FROM logwake.log_1;
-- error: 90096
-- on: plain
REVOKE SELECT ON SCHEMA sales FROM guest;
-- on: plain_guest
SELECT c0 FROM logwake.log_1;
-- error: 90096
SELECT * FROM logwake.net(0, 1, 0, 9000000000000000);
-- error: 42501
-- on: main
SELECT COUNT(*) FROM INFORMATION_SCHEMA.ROLES WHERE ROLE_NAME <> 'PUBLIC';
-- expect: 0

-- case: a user who reads nothing cannot lock what the sealer writes
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t;
CREATE USER guest PASSWORD 'guest';
-- on: plain_guest
CALL logwake.admit();
SELECT * FROM logwake.log_end FOR UPDATE;
-- error: 90096
SELECT * FROM logwake.source_log FOR UPDATE;
-- error: 90096

-- case: only an administrator creates schema logwake, or may own it
CREATE TABLE t(id INT PRIMARY KEY);
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t TO guest;
-- on: guest
CREATE BOOKMARK b FOR t;
-- error: 42501 create schema logwake
WATCH t;
-- error: 42501 create schema logwake
DROP BOOKMARK IF EXISTS b;
-- on: main
CREATE SCHEMA logwake AUTHORIZATION guest;
WATCH t;
-- error: 42501 not owned by an administrator
DROP SCHEMA logwake;
WATCH t;
UNWATCH t;
-- on: guest
CREATE BOOKMARK b FOR t;

-- case: plain SQL can do no more to a holder than its owner's ACKNOWLEDGE
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK theirs FOR t;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t TO guest;
-- on: guest
CREATE BOOKMARK mine FOR t;
WATCH t;
SELECT SUM(acknowledged) AS total FROM logwake.holder;
-- on: plain_guest
UPDATE logwake.holder SET acknowledged = acknowledged + 1 WHERE name = 'THEIRS';
-- error: 42501
UPDATE logwake.holder SET owner = CURRENT_USER WHERE name = 'THEIRS';
-- error: 42501
UPDATE logwake.holder SET owner = '' WHERE name = 'MINE';
-- error: 42501
UPDATE logwake.holder SET name = 'THEIRS' WHERE name = 'MINE';
-- error: 42501
UPDATE logwake.holder SET acknowledged = 0 WHERE name = 'MINE';
-- error: 42501
UPDATE logwake.holder SET acknowledged = acknowledged + 1 WHERE kind = 'WATCH';
-- error: 42501
MERGE INTO logwake.holder USING DUAL ON name = 'THEIRS' WHEN MATCHED THEN UPDATE SET acknowledged = 0;
-- error: 42501
BEGIN;
SELECT * FROM FINAL TABLE (UPDATE logwake.holder SET acknowledged = acknowledged + 1);
-- error: 42501
COMMIT;
CALL logwake.move_watch(2, 9000000000000000, FALSE);
CALL logwake.move_watch(4, 9000000000000000, FALSE);
SELECT SUM(acknowledged) = {total} FROM logwake.holder;
-- expect: TRUE

-- case: the routine that acts for a user checks them as the driver does
CREATE TABLE t(id INT PRIMARY KEY);
CREATE TABLE secret(id INT PRIMARY KEY);
CREATE BOOKMARK theirs FOR secret;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON t TO guest;
-- on: plain_guest
CALL logwake.run_for_user('DROP BOOKMARK theirs', NULL);
-- error: 42501 owner
CALL logwake.run_for_user('CREATE BOOKMARK b FOR secret WITH SNAPSHOT', NULL);
-- error: 42501 SELECT
CALL logwake.run_for_user('CREATE BOOKMARK b FOR t WHERE id IN (SELECT id FROM secret)', NULL);
-- error: 90096
CALL logwake.run_for_user('CREATE BOOKMARK b FOR logwake.holder', NULL);
-- error: LW001
CALL logwake.run_for_user('CREATE CHANGE TABLE c FOR t', NULL);
-- error: 42501
CALL logwake.run_for_user('CREATE MATERIALIZED VIEW v AS SELECT id FROM secret', NULL);
-- error: 42501
CALL logwake.run_for_user('GRANT SELECT ON secret TO guest', NULL);
-- error: 42501
CALL logwake.run_for_user('WATCH t; GRANT SELECT ON secret TO guest', NULL);
-- error: 42501
SELECT name FROM logwake.bookmarks;
-- expect: THEIRS

-- case: a reader's condition cannot borrow another reader's rights
CREATE TABLE t(id INT PRIMARY KEY, word VARCHAR);
CREATE BOOKMARK other FOR t;
CREATE ALIAS magnitude DETERMINISTIC FOR 'java.lang.Math.abs(int)';
CREATE USER guest PASSWORD 'guest';
CREATE SCHEMA own AUTHORIZATION guest;
GRANT SELECT ON t TO guest;
CREATE BOOKMARK allowed FOR t WHERE magnitude(id) = 1;
-- on: guest
CREATE DOMAIN own.checked AS INT;
CREATE BOOKMARK b FOR t WHERE magnitude(id) = 1;
-- error: 42501 PUBLIC.MAGNITUDE
CREATE BOOKMARK b FOR t WHERE CAST(id AS own.checked) = 1;
-- error: 42501 OWN.CHECKED
CREATE BOOKMARK b FOR t WHERE CAST(word AS DATE FORMAT CURRENT_USER) IS NULL;
-- error: 0A000 not deterministic
CREATE BOOKMARK b FOR t WHERE CAST(word AS DATE FORMAT (SELECT 'YYYY')) IS NULL;
-- error: 0A000 subquery
CALL logwake.harmless('r.c0 IN (SELECT id FROM t)');
-- error: 42501 subquery
CREATE BOOKMARK b FOR t WHERE CAST(word AS ENUM('other', CURRENT_USER)) <> 'other';
-- on: main
INSERT INTO t VALUES (1, 'GUEST'), (2, 'other');
SELECT id FROM CHANGES('t', b);
-- expect: 1
SELECT lag_records FROM logwake.bookmarks WHERE name = 'B';
-- expect: 1

-- case: a reader's condition keeps its meaning, and holds only what it delivers
CREATE TABLE t(id INT PRIMARY KEY, "r" VARCHAR, z TIMESTAMP WITH TIME ZONE, a INT ARRAY, p ROW(q INT));
CREATE TABLE u(id INT PRIMARY KEY);
CREATE CONSTANT limit_id VALUE 9;
CREATE BOOKMARK installs FOR u;
DROP BOOKMARK installs;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT, INSERT ON t, u TO guest;
-- on: guest
CREATE BOOKMARK b FOR t WHERE (id IN (1, 2, 3) OR NOT id < public.limit_id) AND "r" LIKE '"R"."C0" é%'
  AND EXTRACT(HOUR FROM z AT TIME ZONE 'UTC') = 12 AND a[1] - (2 - 1) = 4 AND (p).q IS NOT NULL
  AND CASE id WHEN 2 THEN FALSE ELSE z > DATE '2020-01-01' + INTERVAL '1' DAY END;
INSERT INTO t SELECT x, '"R"."C0" é!', '2024-01-01 13:00:00+01', ARRAY[5], ROW(1) FROM SYSTEM_RANGE(1, 9);
SELECT id, _first, _last FROM CHANGES('t', b);
-- ordered: 1,TRUE,FALSE;3,FALSE,FALSE;9,FALSE,TRUE
CREATE BOOKMARK c FOR u WHERE id = 2;
INSERT INTO u VALUES (1);
INSERT INTO u VALUES (2);
SELECT records FROM logwake.sources WHERE name = 'U';
-- eventually: 1
-- on: main
INSERT INTO u VALUES (3);
DROP USER guest;
SELECT lag_records FROM logwake.bookmarks WHERE name = 'C';
-- expect: 2

-- case: a reader's statements work where names fold to lower case ;MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK other FOR t;
CREATE USER guest PASSWORD 'guest';
CREATE SCHEMA own AUTHORIZATION guest;
-- on: guest
SET SCHEMA own;
CREATE TABLE t(id INT PRIMARY KEY);
SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SNAPSHOT;
SET AUTOCOMMIT FALSE;
CREATE BOOKMARK b FOR t WHERE id > 1;
INSERT INTO t VALUES (1), (2);
COMMIT;
SELECT _position, _source, id FROM CHANGES('t', b);
SELECT _source, id, _first FROM CHANGES('t', b);
-- expect: own.t,2,TRUE
ACKNOWLEDGE b THROUGH {_position};
-- count: 1
DROP BOOKMARK b;
