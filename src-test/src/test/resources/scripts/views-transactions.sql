-- follow: all

-- case: a transaction reads its own effects, by any route, and others do not
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE VIEW over_v AS SELECT (SELECT s FROM v) s;
CREATE SYNONYM alias_v FOR v;
-- only: h2
CREATE VIEW alias_v AS TABLE v;
-- only: postgres
CREATE TABLE copy(s BIGINT);
-- follow: none
BEGIN;
INSERT INTO t VALUES (1, 1);
SELECT s FROM v;
-- expect: 1
INSERT INTO t VALUES (2, 10);
SELECT s FROM alias_v;
-- expect: 11
INSERT INTO t VALUES (3, 100);
SELECT s FROM over_v;
-- expect: 111
INSERT INTO t VALUES (4, 1000);
MERGE INTO copy USING v ON copy.s = v.s WHEN NOT MATCHED THEN INSERT VALUES (v.s);
UPDATE t SET x = 2000 WHERE id = 4; INSERT INTO copy SELECT s FROM v;
SELECT s FROM copy;
-- expect: 1111;2111
-- on: other
SELECT s FROM v;
-- expect: NULL
-- on: main
ROLLBACK;
SELECT s FROM v;
-- expect: NULL

-- case: savepoints undo upkeep that has already run
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s, MAX(x) m FROM t;
BEGIN;
INSERT INTO t VALUES (1, 1);
SAVEPOINT a;
INSERT INTO t VALUES (2, 10);
SELECT * FROM v;
-- expect: 11,10
ROLLBACK TO SAVEPOINT a;
SELECT * FROM v;
-- expect: 1,1
SAVEPOINT b;
INSERT INTO t VALUES (3, 100);
SELECT * FROM v;
-- expect: 101,100
ROLLBACK TO SAVEPOINT b;
INSERT INTO t VALUES (4, 1000);
COMMIT;
SELECT * FROM v;
-- expect: 1001,1000

-- case: a savepoint undoes one row that no view has taken in
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
BEGIN;
INSERT INTO t VALUES (1, 1);
SAVEPOINT a;
INSERT INTO t VALUES (2, 10);
ROLLBACK TO SAVEPOINT a;
COMMIT;
SELECT * FROM v;
-- expect: 1

-- case: failed statements leave nothing
CREATE TABLE t(id INT PRIMARY KEY, x INT CHECK (x < 100));
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n, SUM(x) s FROM t;
INSERT INTO t VALUES (1, 1), (1, 2);
-- error: 23505
SELECT * FROM FINAL TABLE (INSERT INTO t VALUES (7, 1), (7, 2));
-- error: 23505
-- only: h2
WITH w AS (INSERT INTO t VALUES (7, 1), (7, 2) RETURNING *) SELECT * FROM w;
-- error: 23505
-- only: postgres
BEGIN;
INSERT INTO t VALUES (1, 1), (2, 60);
UPDATE t SET x = x * 2;
-- error: 23513|23514
SELECT id FROM FINAL TABLE (UPDATE t SET x = x * 2);
-- error: 23513
-- only: h2
WITH w AS (UPDATE t SET x = x * 2 RETURNING id) SELECT id FROM w;
-- error: 23514
-- only: postgres
SELECT id FROM OLD TABLE (DELETE FROM t WHERE id = 1);
-- expect: 1
-- only: h2
DELETE FROM t WHERE id = 1 RETURNING id;
-- expect: 1
-- only: postgres
COMMIT;
SELECT * FROM v;
-- expect: 1,60

-- case: commits that hide in other statements
-- only: h2
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
SET AUTOCOMMIT FALSE;
INSERT INTO t VALUES (1);
CREATE SEQUENCE s1;
INSERT INTO t VALUES (2);
CREATE SEQUENCE s1;
-- error: 90035
INSERT INTO t VALUES (4);
EXECUTE IMMEDIATE 'COMMIT';
INSERT INTO t VALUES (8); COMMIT;
INSERT INTO t VALUES (16);
SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SNAPSHOT;
INSERT INTO t VALUES (32);
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (64);
PREPARE COMMIT two_phase;
COMMIT TRANSACTION two_phase;
INSERT INTO t VALUES (128);
SET AUTOCOMMIT TRUE;
COMMIT;
SELECT s FROM v;
-- expect: 255
SELECT * FROM logwake.alerts;
-- expect:

-- case: every way to commit
-- only: postgres
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
SET AUTOCOMMIT FALSE;
INSERT INTO t VALUES (1); COMMIT;
INSERT INTO t VALUES (2);
COMMIT AND CHAIN;
INSERT INTO t VALUES (4);
END;
INSERT INTO t VALUES (8);
PREPARE TRANSACTION 'two_phase';
SET AUTOCOMMIT TRUE;
COMMIT PREPARED 'two_phase';
SET AUTOCOMMIT FALSE;
INSERT INTO t VALUES (16);
SET AUTOCOMMIT TRUE;
SELECT s FROM v;
-- expect: 31
SELECT * FROM logwake.alerts;
-- expect:

-- case: procedures that write and commit
-- only: h2
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE ALIAS run FOR 'io.logwake.scripts.Procedures.run';
BEGIN;
INSERT INTO t VALUES (1);
CALL run('INSERT INTO t VALUES (2); COMMIT');
COMMIT;
BEGIN;
INSERT INTO t VALUES (4);
SELECT run('COMMIT');
ROLLBACK;
SELECT s FROM v;
-- expect: 7
SELECT * FROM logwake.alerts;
-- expect:

-- case: procedures that commit, roll back and catch errors
-- only: postgres
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE PROCEDURE run() LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO t VALUES (1);
  COMMIT;
  INSERT INTO t VALUES (100);
  ROLLBACK;
  BEGIN
    INSERT INTO t VALUES (1000);
    RAISE division_by_zero;
  EXCEPTION WHEN division_by_zero THEN
    INSERT INTO t VALUES (2);
  END;
END $$;
CALL run();
-- on: plain
CALL run();
SELECT s FROM v;
-- expect: 6

-- case: cascades and users' triggers, from a connection without Logwake
CREATE TABLE parent(id INT PRIMARY KEY, w INT);
CREATE TABLE child(id INT PRIMARY KEY, parent INT REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE, x INT);
CREATE TABLE toy(child INT REFERENCES child ON DELETE SET NULL);
CREATE MATERIALIZED VIEW v AS SELECT p.id, SUM(w * x) s, COUNT(*) n FROM parent p JOIN child c ON c.parent = p.id JOIN toy ON toy.child = c.id GROUP BY p.id;
-- on: plain
INSERT INTO parent VALUES (1,1),(2,10),(3,100);
INSERT INTO child VALUES (1,1,1),(2,1,2),(3,2,3),(4,3,4);
INSERT INTO toy VALUES (1),(1),(2),(3),(4);
UPDATE parent SET id = id + 10, w = w + 1;
BEGIN;
UPDATE parent SET w = 1 / (id - 13);
-- error: 22012
DELETE FROM parent WHERE id < 12;
MERGE INTO parent KEY(id) VALUES (12, 5), (20, 7);
-- only: h2
INSERT INTO parent VALUES (12, 5), (20, 7) ON CONFLICT (id) DO UPDATE SET w = excluded.w;
-- only: postgres
MERGE INTO child USING (VALUES (3, 20), (9, 20)) s(id, p) ON child.id = s.id WHEN MATCHED THEN UPDATE SET parent = p WHEN NOT MATCHED THEN INSERT VALUES (s.id, p, 9);
COMMIT;
SELECT * FROM logwake.alerts;
-- expect:

-- case: a user's trigger that fires before Logwake's and writes the other side of a join
CREATE TABLE a(id INT PRIMARY KEY);
-- follow: none
CREATE TABLE audit(id INT);
-- follow: none
CREATE TRIGGER early AFTER INSERT ON a FOR EACH ROW CALL 'io.logwake.scripts.Procedures$Audit';
-- only: h2
CREATE FUNCTION copy_id() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN INSERT INTO audit VALUES (NEW.id); RETURN NULL; END $$;
-- only: postgres
CREATE TRIGGER early AFTER INSERT ON a FOR EACH ROW EXECUTE FUNCTION copy_id();
-- only: postgres
CREATE MATERIALIZED VIEW v AS SELECT a.id, COUNT(*) n FROM a JOIN audit ON audit.id = a.id GROUP BY a.id;
INSERT INTO a VALUES (1), (2);
-- on: plain
INSERT INTO a VALUES (3), (4);
MERGE INTO a KEY(id) VALUES (5), (6);
-- only: h2
INSERT INTO a VALUES (5), (6) ON CONFLICT DO NOTHING;
-- only: postgres
MERGE INTO a KEY(id) SELECT x FROM SYSTEM_RANGE(6, 8);
-- only: h2
MERGE INTO a USING GENERATE_SERIES(6, 8) x ON id = x WHEN NOT MATCHED THEN INSERT VALUES (x);
-- only: postgres
SELECT SUM(n) FROM v;
-- expect: 8

-- case: a row that makes the query fail, fails the write or its commit
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT id, 4242 / x q FROM t;
INSERT INTO t VALUES (1, 0);
-- error: 22012 view PUBLIC.V
BEGIN;
INSERT INTO t VALUES (2, 1), (3, 0);
COMMIT;
-- error: 22012 view PUBLIC.V
SELECT COUNT(*) FROM t;
-- expect: 0
BEGIN;
INSERT INTO t VALUES (4, 0);
SELECT * FROM v;
-- error: 22012 view PUBLIC.V
UPDATE t SET x = 2;
COMMIT;
SELECT * FROM v;
-- expect: 4,2121
-- on: plain
UPDATE t SET x = 0;
-- error: 22012 view PUBLIC.V

-- case: rows that never existed together do not fail the query
CREATE TABLE rate(id INT PRIMARY KEY, r INT);
CREATE TABLE sale(id INT PRIMARY KEY, rate INT, x INT);
INSERT INTO rate VALUES (1, 2), (2, 5);
INSERT INTO sale VALUES (1, 1, 10);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x / r) s FROM sale JOIN rate ON rate.id = sale.rate WHERE x / r > 0;
CREATE MATERIALIZED VIEW w AS SELECT x / r q FROM rate JOIN sale ON rate.id = sale.rate;
BEGIN;
UPDATE sale SET rate = 2;
UPDATE rate SET r = 0 WHERE id = 1;
COMMIT;
SELECT s FROM v;
-- expect: 2

-- case: a writer needs no right but INSERT, and learns nothing
CREATE TABLE t(id INT PRIMARY KEY, k INT);
CREATE TABLE secret(k INT, x INT);
INSERT INTO secret VALUES (1, 5);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s, MAX(x) m FROM t JOIN secret USING (k);
CREATE USER guest PASSWORD 'guest';
GRANT INSERT ON t TO guest;
-- on: guest
INSERT INTO t VALUES (1, 1);
BEGIN;
INSERT INTO t VALUES (2, 1);
COMMIT;
SELECT * FROM CHANGES('secret', 0);
-- error: 42501
SELECT * FROM v;
-- error: 90096|42501
SELECT * FROM logwake.log_1;
-- error: 90096
-- only: h2
SELECT * FROM logwake.net(0, 1, 0, 1);
-- error: 42501
-- only: h2
TRUNCATE TABLE t;
-- error: 90096|42501
-- on: plain_guest
INSERT INTO t VALUES (3, 1);
-- on: main
GRANT SELECT ON v TO guest;
-- on: plain_guest
SELECT * FROM v;
-- expect: 15,5

-- case: a view is kept in the time zone in which it was created
CREATE TABLE t(z TIMESTAMP WITH TIME ZONE);
CREATE MATERIALIZED VIEW v AS SELECT CAST(z AS TIMESTAMP) wall FROM t;
-- on: far
SET TIME ZONE '+11:30';
INSERT INTO t VALUES ('2020-01-01 23:00:00+00');
-- on: farther
SET TIME ZONE '-09:30';
DELETE FROM t;

-- case: a column or alias named like a view does not make a transaction hold that view
CREATE TABLE t(id INT PRIMARY KEY, total INT);
CREATE MATERIALIZED VIEW total AS SELECT SUM(total) s FROM t;
BEGIN;
INSERT INTO t VALUES (1, 1);
SELECT MAX(total) AS total FROM t WHERE total > 0 ORDER BY total;
-- on: other
INSERT INTO t VALUES (2, 2);
-- on: main
COMMIT;

-- case: a cascade within a statement on a snapshot waits for the statement's other rows
-- session: isolation level
CREATE TABLE p(k INT PRIMARY KEY, x INT);
CREATE TABLE c(p INT REFERENCES p ON DELETE CASCADE);
INSERT INTO p VALUES (1, 0), (2, 0), (3, 1);
INSERT INTO c VALUES (1), (2), (3);
CREATE MATERIALIZED VIEW pairs AS SELECT a.k, b.k other FROM p a JOIN p b ON b.k < a.k;
CREATE MATERIALIZED VIEW children AS SELECT k FROM p JOIN c ON c.p = p.k;
SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SNAPSHOT;
DELETE FROM p WHERE x = 0;
