-- EACH OPERATION and WITH USER.

-- case: each statement's changes in order, without what was undone, beside the net effect
CREATE TABLE outbox(id INT PRIMARY KEY, event VARCHAR(9));
CREATE TABLE orders(id INT PRIMARY KEY);
CREATE BOOKMARK net FOR outbox;
CREATE BOOKMARK ops FOR outbox EACH OPERATION, orders;
BEGIN;
INSERT INTO outbox VALUES (1, 'a');
INSERT INTO orders VALUES (7);
UPDATE outbox SET event = 'b';
SAVEPOINT s;
INSERT INTO outbox VALUES (2, 'undone');
ROLLBACK TO SAVEPOINT s;
DELETE FROM outbox;
INSERT INTO outbox VALUES (1, 'c');
UPDATE outbox SET event = event;
UPDATE outbox SET id = 3;
COMMIT;
SELECT _op, id, event, _old_event, _first, _last FROM CHANGES('outbox', ops);
-- ordered: INSERT,1,a,NULL,TRUE,FALSE;UPDATE,1,b,a,FALSE,FALSE;DELETE,1,b,b,FALSE,FALSE;INSERT,1,c,NULL,FALSE,FALSE;UPDATE,1,c,c,FALSE,FALSE;DELETE,1,c,c,FALSE,FALSE;INSERT,3,c,NULL,FALSE,TRUE
SELECT LOWER(_source) FROM CHANGES('*', ops, max_rows => 3);
-- ordered: public.outbox;public.orders;public.outbox
SELECT _op, id, event, _first, _last FROM CHANGES('outbox', net);
-- expect: INSERT,3,c,TRUE,TRUE
SELECT _op, id FROM CHANGES('outbox', 0);
-- expect: INSERT,3
SELECT _op, id FROM CHANGES('outbox', ops, net => TRUE);
-- expect: INSERT,3
SELECT COUNT(DISTINCT _txn) FROM (SELECT _txn FROM CHANGES('*', ops) UNION SELECT _txn FROM CHANGES('outbox', net)) t;
-- expect: 1
SELECT MAX(_position) AS p FROM CHANGES('*', ops);
ACKNOWLEDGE ops THROUGH {p};
BEGIN;
INSERT INTO outbox VALUES (4, 'brief');
DELETE FROM outbox WHERE id = 4;
COMMIT;
SELECT _op, event FROM CHANGES('outbox', ops);
-- ordered: INSERT,brief;DELETE,brief
SELECT name, lag_records FROM logwake.bookmarks;
-- expect: NET,1;OPS,2

-- case: a filter, a list, a watch and a change table
-- session: a watch
CREATE TABLE outbox(id INT PRIMARY KEY, topic VARCHAR(9), event VARCHAR(9));
CREATE BOOKMARK b FOR outbox (event) EACH OPERATION WHERE topic = 'mail';
CREATE CHANGE TABLE history FOR outbox EACH OPERATION;
WATCH outbox EACH OPERATION;
BEGIN;
INSERT INTO outbox VALUES (1, 'mail', 'a'), (2, 'sms', 'b');
UPDATE outbox SET event = event;
DELETE FROM outbox;
COMMIT;
SELECT _op, event, _first, _last FROM CHANGES('outbox', b);
-- ordered: INSERT,a,TRUE,FALSE;DELETE,a,FALSE,TRUE
SELECT COUNT(*) FROM history;
-- expect: 6
SELECT COUNT(*) FROM CHANGES('outbox');
-- expect: 6
CREATE MATERIALIZED VIEW v AS SELECT id FROM outbox;
CREATE BOOKMARK c FOR v EACH OPERATION;
-- error: 0A000 follow its tables

-- case: a trigger's changes follow the one that fired it
CREATE TABLE outbox(id INT PRIMARY KEY, event VARCHAR(9));
CREATE TABLE bag(id INT, event VARCHAR(9));
CREATE FUNCTION pass_on() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  EXECUTE format('UPDATE %1$I SET event = ''sent'' WHERE id = $1 AND id > 1; ', TG_TABLE_NAME) USING NEW.id;
  EXECUTE format('DELETE FROM %1$I WHERE id = $1 AND id < 3', TG_TABLE_NAME) USING NEW.id;
  RETURN NULL; END $$;
-- only: postgres
CREATE TRIGGER a AFTER INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION pass_on();
-- only: postgres
CREATE TRIGGER a AFTER INSERT ON bag FOR EACH ROW EXECUTE FUNCTION pass_on();
-- only: postgres
CREATE TRIGGER a AFTER INSERT ON outbox FOR EACH ROW AS $$ org.h2.api.Trigger create() { return (c, before, after) -> {
  c.createStatement().execute("UPDATE outbox SET event = 'sent' WHERE id > 1 AND id = " + after[0]);
  c.createStatement().execute("DELETE FROM outbox WHERE id < 3 AND id = " + after[0]); }; } $$;
-- only: h2
CREATE TRIGGER b AFTER INSERT ON bag FOR EACH ROW AS $$ org.h2.api.Trigger create() { return (c, before, after) ->
  c.createStatement().execute("DELETE FROM bag WHERE id = " + after[0]); } $$;
-- only: h2
CREATE BOOKMARK b FOR outbox EACH OPERATION, bag EACH OPERATION;
INSERT INTO outbox VALUES (1, 'new'), (2, 'new'), (3, 'new');
INSERT INTO bag VALUES (1, 'new');
SELECT id, _op, event FROM CHANGES('outbox', b) ORDER BY id, _position;
-- ordered: 1,INSERT,new;1,DELETE,new;2,INSERT,new;2,UPDATE,sent;2,DELETE,sent;3,INSERT,new;3,UPDATE,sent
SELECT _op FROM CHANGES('bag', b);
-- ordered: INSERT;DELETE

-- case: keys that move within one statement
-- only: h2
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1, 10), (2, 20), (3, 30);
CREATE BOOKMARK b FOR t EACH OPERATION;
UPDATE t SET id = id + 1;
SELECT id, _op, x FROM CHANGES('t', b) ORDER BY id, _position;
-- ordered: 1,DELETE,10;2,DELETE,20;2,INSERT,10;3,DELETE,30;3,INSERT,20;4,INSERT,30

-- case: a row that one statement deletes and inserts, whichever trigger fires first
-- only: postgres
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1, 10);
CREATE BOOKMARK b FOR t EACH OPERATION;
WITH d AS (DELETE FROM t RETURNING *) INSERT INTO t SELECT * FROM d LIMIT 1;
SELECT _op FROM CHANGES('t', b);
-- ordered: DELETE;INSERT

-- case: the writer's login, through any driver, for those who ask
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE TABLE other(id INT PRIMARY KEY);
INSERT INTO t VALUES (0, 0);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS n FROM t;
CREATE BOOKMARK plain FOR t;
CREATE BOOKMARK b FOR t WITH USER, v WITH USER, other WITH SNAPSHOT;
CREATE CHANGE TABLE history FOR t EACH OPERATION WITH USER;
CREATE USER guest PASSWORD 'guest';
GRANT SELECT, INSERT ON t TO guest;
GRANT INSERT ON other TO guest;
SELECT CURRENT_USER AS me;
-- on: plainguest
SELECT CURRENT_USER AS guest;
BEGIN;
SAVEPOINT s;
INSERT INTO t VALUES (9, 9);
ROLLBACK TO SAVEPOINT s;
INSERT INTO t VALUES (1, 1);
INSERT INTO other VALUES (1);
COMMIT;
-- on: main
UPDATE t SET x = 2 WHERE id = 1;
SELECT id, _user = '{guest}', _user = '{me}' FROM CHANGES('t', b);
-- ordered: 0,NULL,NULL;1,TRUE,FALSE;1,FALSE,TRUE
SELECT LOWER(_source), _user = '{guest}' FROM CHANGES('*', b) WHERE _origin IS NULL;
-- expect: public.t,TRUE;public.v,TRUE;public.other,NULL;public.t,FALSE
SELECT _user = '{me}' FROM CHANGES('t', b, net => TRUE) WHERE id = 1;
-- expect: TRUE
SELECT _op, _user = '{guest}' FROM history;
-- expect: INSERT,TRUE;UPDATE,FALSE
SELECT _user FROM CHANGES('t', plain);
-- error: 42S22|42703

-- case: a role is not a login
-- only: postgres
-- session: SET ROLE
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t WITH USER;
SELECT CURRENT_USER AS me;
-- on: administrator
SELECT session_user AS login;
SET ROLE "{me}";
INSERT INTO t VALUES (1);
-- on: main
SELECT _user = '{login}', _user = '{me}' FROM CHANGES('t', b);
-- expect: TRUE,FALSE
