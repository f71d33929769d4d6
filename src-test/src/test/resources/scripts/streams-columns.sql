-- Column lists.

-- case: a reader gets the key and its columns, and no update of the others
CREATE TABLE users(id INT PRIMARY KEY, name VARCHAR(9), town VARCHAR(9), hash VARCHAR(9));
INSERT INTO users VALUES (1, 'ann', 'a', 'secret');
CREATE BOOKMARK named FOR users (name) WITH SNAPSHOT;
CREATE BOOKMARK open FOR users EXCEPT (hash) WHERE town <> 'x';
CREATE BOOKMARK local FOR users (name) WHERE town = 'a';
WATCH users (town);
-- session: a watch
UPDATE users SET hash = 'other';
UPDATE users SET name = 'bo', town = 'b', hash = 'third';
UPDATE users SET town = 'a';
SELECT * FROM CHANGES('users', named) WHERE FALSE;
-- columns: _POSITION,_OP,ID,NAME,_OLD_ID,_OLD_NAME,_CHANGED,_TXN,_FIRST,_LAST,_TIME,_SOURCE,_ORIGIN,_BYTES
-- only: h2
SELECT _op, id, name, _old_name, LOWER(_changed), _first, _last FROM CHANGES('users', named);
-- ordered: INSERT,1,ann,NULL,NULL,TRUE,TRUE;UPDATE,1,bo,ann,["name"],TRUE,TRUE
SELECT _op, LOWER(_row), LOWER(_changed) FROM CHANGES('*', open);
-- ordered: UPDATE,{"id":1,"name":"bo","town":"b"},["name","town"];UPDATE,{"id":1,"name":"bo","town":"a"},["town"]
SELECT _op, name FROM CHANGES('users', local);
-- ordered: DELETE,ann;INSERT,bo
SELECT _op, name, LOWER(_changed) FROM CHANGES('users', open, net => TRUE);
-- expect: UPDATE,bo,["name"]
SELECT _op, town FROM CHANGES('users', net => TRUE);
-- expect:
SELECT hash FROM CHANGES('users', open);
-- error: 42S22|42703
SELECT hash FROM CHANGES('users', 0);
-- error: 42S22|42703

-- case: a column that nothing wants is not stored, until something does
CREATE TABLE users(id INT PRIMARY KEY, name VARCHAR(9), hash VARCHAR(9));
INSERT INTO users VALUES (1, 'ann', 'secret');
CREATE BOOKMARK open FOR users EXCEPT (hash) WITH SNAPSHOT;
SELECT id AS source FROM logwake.source_def;
INSERT INTO users VALUES (2, 'bo', 'secret');
SELECT MIN(_position) AS early FROM CHANGES('users', open);
SELECT COUNT(*), COUNT(c2) FROM logwake.log_{source};
-- expect: 2,0
CREATE MATERIALIZED VIEW names AS SELECT name FROM users;
UPDATE users SET name = 'cy' WHERE id = 2;
CREATE MATERIALIZED VIEW lengths AS SELECT id, LENGTH(hash) AS n FROM users;
UPDATE users SET hash = 'abc' WHERE id = 1;
SELECT id, n FROM lengths;
-- expect: 1,3;2,6
CREATE BOOKMARK whole FOR users;
UPDATE users SET hash = 'de' WHERE id = 2;
SELECT hash, _old_hash FROM CHANGES('users', whole);
-- expect: de,secret
SELECT COUNT(*) FROM CHANGES('users', open);
-- expect: 3
SELECT hash FROM CHANGES('users', 0);
-- ordered: abc;de
ALTER BOOKMARK whole RESET TO {early};
-- error: LW003
ALTER BOOKMARK whole RESET TO 0;
SELECT hash FROM CHANGES('users', whole);
-- ordered: abc;de
DROP BOOKMARK whole;
DROP MATERIALIZED VIEW lengths;
UPDATE users SET name = 'di', hash = 'new' WHERE id = 1;
SELECT COUNT(*) FROM CHANGES('users', open);
-- expect: 4
SELECT COUNT(*) FROM logwake.log_{source} WHERE c2 = 'new';
-- expect: 0

-- case: records that a reader does not get are purged
CREATE TABLE t(id INT PRIMARY KEY, a INT, b INT);
INSERT INTO t VALUES (1, 1, 1);
CREATE BOOKMARK first FOR t (a);
CREATE BOOKMARK whole FOR t;
UPDATE t SET b = 2;
SELECT _position AS p FROM CHANGES('t', whole);
ACKNOWLEDGE whole THROUGH {p};
SELECT SUM(lag_records) FROM logwake.bookmarks;
-- expect: 0
SELECT COUNT(*) FROM CHANGES('t', 0);
-- eventually: 0

-- case: lists follow their columns through DDL
CREATE TABLE users(id INT PRIMARY KEY, name VARCHAR(9), hash VARCHAR(9));
INSERT INTO users VALUES (1, 'ann', 'secret');
CREATE BOOKMARK named FOR users (name);
CREATE BOOKMARK open FOR users EXCEPT (hash);
SELECT id AS source FROM logwake.source_def;
-- on: plain
ALTER TABLE users RENAME COLUMN name TO nick;
ALTER TABLE users RENAME COLUMN hash TO digest;
ALTER TABLE users ALTER COLUMN digest SET DATA TYPE VARCHAR(99);
ALTER TABLE users ADD COLUMN age INT;
UPDATE users SET nick = 'bo', digest = 'other', age = 7;
-- on: main
SELECT LOWER(_row) FROM CHANGES('*', named) WHERE _op = 'UPDATE';
-- expect: {"id":1,"nick":"bo"}
SELECT LOWER(_row) FROM CHANGES('*', open) WHERE _op = 'UPDATE';
-- expect: {"id":1,"nick":"bo","age":7}
ALTER TABLE users DROP COLUMN digest;
ALTER TABLE users ADD COLUMN hash VARCHAR(9);
INSERT INTO users VALUES (2, 'cy', 8, 'secret');
SELECT LOWER(_row) FROM CHANGES('*', open) WHERE _op = 'INSERT' AND _origin IS NULL;
-- expect: {"id":2,"nick":"cy","age":8}
SELECT LOWER(name) FROM logwake.source_column WHERE place IS NOT NULL AND withheld;
-- expect: hash

-- case: a list that cannot work is refused
CREATE TABLE t(id INT PRIMARY KEY, a INT);
CREATE TABLE bag(a INT);
CREATE BOOKMARK b FOR t (nothing);
-- error: 22023 has no column NOTHING
CREATE BOOKMARK b FOR t EXCEPT (id);
-- error: 22023 is in the key
CREATE BOOKMARK b FOR bag EXCEPT (a);
-- error: 22023 leaves no column
CREATE BOOKMARK b FOR t ();
-- error: 42601 a column's name

-- case: privileges on the listed columns suffice, and open no others
-- only: postgres
CREATE TABLE users(id INT PRIMARY KEY, name VARCHAR(9), hash VARCHAR(9));
INSERT INTO users VALUES (1, 'ann', 'secret');
CREATE BOOKMARK whole FOR users;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT (id, name) ON users TO guest;
SELECT id AS source FROM logwake.source_def;
-- on: guest
CREATE BOOKMARK b FOR users;
-- error: 42501
CREATE BOOKMARK b FOR users (hash);
-- error: 42501 column hash
CREATE BOOKMARK b FOR users (name) WHERE hash > 'a';
-- error: 42501
CREATE BOOKMARK b FOR users EXCEPT (hash) WITH SNAPSHOT;
-- on: main
UPDATE users SET name = 'bo', hash = 'other';
-- on: guest
SELECT _op, name, _changed FROM CHANGES('users', b);
-- ordered: INSERT,ann,NULL;UPDATE,bo,["name"]
SELECT _row FROM CHANGES('*', b, net => TRUE);
-- expect: {"id":1,"name":"bo"}
SELECT lag_records FROM logwake.bookmarks WHERE name = 'b';
-- expect: 2
SELECT changed FROM logwake.masked_{source} WHERE op = 'UPDATE';
-- expect: ["name"]
SELECT 1 FROM logwake.masked_{source} WHERE c2 = 'other';
-- error: 42501
SELECT 1 FROM logwake.log_{source};
-- error: 42501
SELECT id FROM CHANGES('users', whole);
-- error: 42501
SELECT id FROM CHANGES('users', 0);
-- error: 42501
-- on: main
ALTER TABLE users ALTER name TYPE text;
-- on: guest
SELECT COUNT(name) FROM CHANGES('users', b);
-- expect: 2
-- on: main
REVOKE SELECT (name) ON users FROM guest;
-- on: guest
SELECT id FROM CHANGES('users', b);
-- error: 42501 column name
