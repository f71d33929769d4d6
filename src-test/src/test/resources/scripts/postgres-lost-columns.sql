-- only: postgres

-- case: a type that is dropped under unsealed images stops only its own source
CREATE TYPE st AS ENUM ('a', 'b');
CREATE TABLE t(id INT PRIMARY KEY, s st, x INT);
CREATE TABLE o(id INT PRIMARY KEY);
INSERT INTO t VALUES (1, 'a', 1);
CREATE BOOKMARK bt FOR t;
CREATE BOOKMARK bo FOR o;
-- on: plain
BEGIN; UPDATE t SET x = 2; INSERT INTO o VALUES (7); DROP TYPE st CASCADE; COMMIT;
-- on: main
SELECT id FROM CHANGES('o', 'bo');
-- expect: 7
SELECT name FROM logwake.sources WHERE error IS NOT NULL;
-- expect: t
SELECT * FROM CHANGES('t', 'bt');
-- error: LW005 REPAIR SOURCE
REPAIR SOURCE t;
INSERT INTO t VALUES (2, 3);
SELECT _op, x FROM CHANGES('t', 'bt') WHERE _op <> 'RESET';
-- ordered: UPDATE,2;INSERT,2;INSERT,3

-- case: a domain's schema is dropped under unsealed images
CREATE SCHEMA types;
CREATE DOMAIN types.amount AS INT;
CREATE TABLE t(id INT PRIMARY KEY, a types.amount, x INT);
CREATE TABLE o(id INT PRIMARY KEY);
CREATE BOOKMARK bt FOR t;
CREATE CHANGE TABLE c FOR t;
-- on: plain
BEGIN; INSERT INTO t VALUES (1, 1, 1); DROP SCHEMA types CASCADE; COMMIT;
-- on: main
CREATE BOOKMARK bo FOR o WITH SNAPSHOT;
SELECT name FROM logwake.sources WHERE error IS NOT NULL;
-- expect: t
REPAIR SOURCE t;
SELECT _op, x FROM c WHERE _op <> 'RESET';
-- expect: INSERT,1;INSERT,1

-- case: a lost column comes back under its name before anything is sealed
CREATE TYPE st AS ENUM ('a');
CREATE TABLE t(id INT PRIMARY KEY, s st);
INSERT INTO t VALUES (1, 'a');
CREATE BOOKMARK b FOR t;
-- on: plain
DROP TYPE st CASCADE;
ALTER TABLE t ADD s INT DEFAULT 5;
-- on: main
REPAIR SOURCE t;
INSERT INTO t VALUES (2, 6);
SELECT s + 1 FROM CHANGES('t', 'b') WHERE _op = 'INSERT';
-- expect: 6;7

-- case: a repair is the first to seal, after the key's type or every column is lost
CREATE TYPE st AS ENUM ('a', 'b');
CREATE TABLE t(s st PRIMARY KEY, x INT);
CREATE TABLE bare(s st);
CREATE BOOKMARK b FOR t, bare;
-- on: plain
BEGIN; INSERT INTO t VALUES ('a', 1), ('b', 2); UPDATE t SET x = 3; INSERT INTO bare VALUES ('a'); DROP TYPE st CASCADE; COMMIT;
-- on: main
REPAIR SOURCE t;
SELECT x FROM CHANGES('t', 'b') WHERE _op = 'INSERT';
-- expect: 3;3;3;3

-- case: one transaction drops a type and repairs its source, while another's images wait
CREATE TYPE st AS ENUM ('a');
CREATE TABLE t(id INT PRIMARY KEY, s st);
CREATE TABLE o(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t, o;
SET AUTOCOMMIT FALSE;
INSERT INTO t VALUES (1, 'a');
DROP TYPE st CASCADE;
-- on: plain
INSERT INTO o VALUES (7);
SELECT COUNT(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock';
-- eventually: TRUE
-- on: main
REPAIR SOURCE t;
COMMIT;
SELECT id FROM CHANGES('o', 'b');
-- expect: 7
