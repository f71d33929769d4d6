-- Bookmarks for ALL TABLES.

-- case: tables that come later, from any client, are taken in with their rows
CREATE SCHEMA other;
CREATE BOOKMARK everything FOR ALL TABLES;
SELECT COUNT(*) FROM CHANGES('*', everything);
-- expect: 0
SELECT COUNT(*) FROM CHANGES('*', everything, net => TRUE, max_rows => 5);
-- expect: 0
SELECT state FROM logwake.bookmarks;
-- expect: ACTIVE
CREATE TABLE a(id INT PRIMARY KEY);
INSERT INTO a VALUES (1);
CREATE VIEW ordinary AS SELECT * FROM a;
CREATE MATERIALIZED VIEW v AS SELECT * FROM a;
CREATE BOOKMARK narrow FOR ALL TABLES IN SCHEMA other EACH OPERATION WITH USER;
-- on: plain
CREATE TABLE other.b(id INT PRIMARY KEY);
INSERT INTO other.b VALUES (2);
CREATE TABLE c AS SELECT 3 AS id;
-- on: main
SELECT LOWER(_source), _op, LOWER(_row) FROM CHANGES('*', everything);
-- expect: public.a,INSERT,{"id":1};other.b,INSERT,{"id":2};public.c,INSERT,{"id":3}
BEGIN;
INSERT INTO other.b VALUES (4);
DELETE FROM other.b WHERE id = 4;
COMMIT;
SELECT _op, id FROM CHANGES('other.b', narrow);
-- ordered: INSERT,2;INSERT,4;DELETE,4
SELECT bookmark, LOWER(source) FROM logwake.subscriptions;
-- expect: EVERYTHING,a;EVERYTHING,b;EVERYTHING,c;NARROW,b
ALTER BOOKMARK everything DROP a;
-- error: 0A000 ALL TABLES
DROP TABLE c;
CREATE TABLE c(id INT);
INSERT INTO c VALUES (5);
SELECT id FROM CHANGES('c', everything, net => TRUE) WHERE _op = 'INSERT';
-- expect: 5

-- case: a table that is named beside it has its own options, and the background takes in new ones
CREATE TABLE users(id INT PRIMARY KEY, hash VARCHAR(9));
CREATE TABLE a(id INT PRIMARY KEY);
INSERT INTO users VALUES (1, 'secret');
INSERT INTO a VALUES (2);
CREATE BOOKMARK b FOR ALL TABLES, users EXCEPT (hash) WITH SNAPSHOT;
SELECT LOWER(_row) FROM CHANGES('*', b);
-- expect: {"id":1};{"id":2}
-- on: plain
CREATE TABLE later(id INT);
SELECT COUNT(*) FROM logwake.subscriptions;
-- eventually: 3

-- case: what is refused
CREATE TABLE a(id INT PRIMARY KEY);
CREATE BOOKMARK first FOR a;
CREATE BOOKMARK b FOR ALL TABLES IN SCHEMA nowhere;
-- error: LW001 NOWHERE
CREATE BOOKMARK b FOR ALL TABLES (id);
-- error: 0A000 name such a table beside it
CREATE USER guest PASSWORD 'guest';
GRANT SELECT ON a TO guest;
-- on: guest
CREATE BOOKMARK b FOR ALL TABLES;
-- error: 42501 administrator

-- case: a stranger's table raises an alert, and is not read
-- only: postgres
CREATE BOOKMARK b FOR ALL TABLES;
CREATE USER guest PASSWORD 'guest';
GRANT CREATE ON SCHEMA public TO guest;
-- on: plainguest
CREATE TABLE theirs(id INT);
GRANT ALL ON theirs TO PUBLIC;
-- on: main
SELECT COUNT(*) FROM logwake.alerts WHERE message LIKE 'Bookmark b is for ALL TABLES, but lacks public.theirs%';
-- eventually: 1
ALTER BOOKMARK b ADD theirs WITH SNAPSHOT;
SELECT source FROM logwake.subscriptions;
-- expect: theirs

-- case: a copy of a table with a list gets that list
CREATE TABLE users(id INT PRIMARY KEY, hash VARCHAR(9));
INSERT INTO users VALUES (1, 'secret');
CREATE BOOKMARK b FOR ALL TABLES, users EXCEPT (hash);
-- on: plain
CREATE TABLE users_copy AS SELECT * FROM users;
CREATE TABLE commits AS SELECT 2 AS n, CAST('abc' AS VARCHAR(9)) AS hash;
-- on: main
SELECT LOWER(_source), LOWER(_row) FROM CHANGES('*', b);
-- expect: public.users_copy,{"id":1};public.commits,{"n":2,"hash":"abc"}
