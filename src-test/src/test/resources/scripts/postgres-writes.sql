-- only: postgres
-- follow: all

-- case: ON CONFLICT and MERGE
CREATE TABLE t(id INT PRIMARY KEY, x INT);
INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);
CREATE MATERIALIZED VIEW v AS SELECT a.id, b.x FROM t a JOIN t b ON b.id = a.x;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 2), (2, 2), (4, 1) ON CONFLICT (id) DO UPDATE SET x = excluded.x;
-- count: 3
INSERT INTO t VALUES (1, 9) ON CONFLICT DO NOTHING;
-- count: 0
-- on: plain
MERGE INTO t USING (VALUES (2, 4), (3, NULL), (5, 5)) n(id, x) ON t.id = n.id
  WHEN MATCHED AND n.x IS NULL THEN DELETE
  WHEN MATCHED THEN UPDATE SET x = n.x
  WHEN NOT MATCHED THEN INSERT VALUES (n.id, n.x);
-- count: 3
-- on: main
SELECT _op, id, _old_x, x FROM CHANGES('t', 'b');
-- expect: UPDATE,1,1,2;INSERT,4,NULL,1;UPDATE,2,2,4;DELETE,3,3,3;INSERT,5,NULL,5

-- case: data-changing CTEs, on both sides of a join and twice on one table
CREATE TABLE a(id INT PRIMARY KEY, x INT);
CREATE TABLE c(id INT PRIMARY KEY, a INT);
CREATE MATERIALIZED VIEW v AS SELECT a.id, SUM(x) s FROM a JOIN c ON c.a = a.id GROUP BY a.id;
WITH made AS (INSERT INTO a VALUES (1, 10), (2, 20) RETURNING id) INSERT INTO c SELECT id, id FROM made;
CREATE BOOKMARK b FOR a;
WITH gone AS (DELETE FROM a RETURNING *), moved AS (UPDATE c SET a = 2) INSERT INTO a SELECT id, x * id FROM gone;
SELECT _op, id, _old_x, x FROM CHANGES('a', 'b');
-- expect: UPDATE,2,20,40
WITH copied AS (INSERT INTO c SELECT id + 10, id FROM CHANGES('a', 'b') RETURNING id) SELECT * FROM copied;
-- expect: 12
SELECT * FROM v;
-- expect: 2,120

-- case: users' BEFORE and AFTER triggers, named to fire first and last
CREATE TABLE t(id INT PRIMARY KEY, x INT, touched BOOLEAN DEFAULT FALSE);
CREATE FUNCTION double_or_skip() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN
  NEW.x := NEW.x * 2;
  RETURN CASE WHEN NEW.x >= 0 THEN NEW END;
END $$;
CREATE FUNCTION touch() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN
  UPDATE t SET touched = TRUE WHERE id = NEW.id;
  DELETE FROM t WHERE x = 0;
  RETURN NULL;
END $$;
CREATE TRIGGER zz BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION double_or_skip();
CREATE TRIGGER "!first" AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION touch();
CREATE MATERIALIZED VIEW v AS SELECT touched, SUM(x) s FROM t GROUP BY touched;
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, 1), (2, -1), (3, 0);
SELECT _op, id, x, touched FROM CHANGES('t', 'b');
-- expect: INSERT,1,2,TRUE

-- case: a user's deferred trigger writes a source while the transaction commits
CREATE TABLE a(id INT PRIMARY KEY);
CREATE TABLE audit(id INT);
CREATE FUNCTION note() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO audit VALUES (NEW.id);
  INSERT INTO a SELECT NEW.id + 1 WHERE NEW.id % 10 < 2;
  RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON a INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note();
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n, MAX(id) m FROM a JOIN audit USING (id);
CREATE BOOKMARK b FOR v;
INSERT INTO a VALUES (0);
-- on: plain
BEGIN;
INSERT INTO a VALUES (10);
INSERT INTO a VALUES (25);
COMMIT;
-- on: main
SELECT _op, n, m FROM CHANGES('v', 'b');
-- ordered: UPDATE,3,2;UPDATE,7,25

-- case: a user's trigger on a view runs with its upkeep, and may not write what a view reads
CREATE TABLE t(x INT);
CREATE TABLE seen(s BIGINT);
CREATE MATERIALIZED VIEW v AS SELECT x, COUNT(*) n FROM t GROUP BY x;
CREATE FUNCTION note() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.seen VALUES (NEW.x);
  RETURN NULL;
END $$;
CREATE TRIGGER mine AFTER INSERT ON v FOR EACH ROW EXECUTE FUNCTION note();
INSERT INTO t VALUES (5);
SELECT s FROM seen;
-- expect: 5
CREATE MATERIALIZED VIEW w AS SELECT SUM(s) s FROM seen;
INSERT INTO t VALUES (6);
-- error: LW005 public.seen

-- case: a deferred constraint that fails the commit leaves nothing
CREATE TABLE p(id INT PRIMARY KEY);
CREATE TABLE c(p INT REFERENCES p INITIALLY DEFERRED);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM c JOIN p ON p.id = c.p;
BEGIN;
INSERT INTO c VALUES (1);
SELECT n FROM v;
-- expect: 0
INSERT INTO p VALUES (1);
COMMIT;
BEGIN;
INSERT INTO c VALUES (1), (2);
SELECT n FROM v;
-- expect: 2
COMMIT;
-- error: 23503
SELECT n FROM v;
-- expect: 1

-- case: a deferrable key may be duplicated for a while, so it counts as none
CREATE TABLE t(id INT PRIMARY KEY INITIALLY DEFERRED, s TEXT);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
CREATE MATERIALIZED VIEW v AS SELECT id, s FROM t;
CREATE BOOKMARK b FOR t;
UPDATE t SET id = 3 - id;
SELECT _op, id, s FROM CHANGES('t', 'b');
-- expect: DELETE,1,a;DELETE,2,b;INSERT,1,b;INSERT,2,a
BEGIN;
INSERT INTO t VALUES (1, 'c');
SELECT s FROM v WHERE id = 1;
-- expect: b;c
DELETE FROM t WHERE s = 'b';
COMMIT;

-- case: SET CONSTRAINTS ALL IMMEDIATE, at the top, in a function and between the halves of a CTE
CREATE TABLE a(id INT PRIMARY KEY, x INT);
CREATE TABLE c(id INT PRIMARY KEY, a INT);
CREATE MATERIALIZED VIEW v AS SELECT a.id, SUM(x) s, MAX(c.id) m FROM a JOIN c ON c.a = a.id GROUP BY a.id;
CREATE FUNCTION hurry(i INT) RETURNS INT LANGUAGE plpgsql AS $$
BEGIN
  SET CONSTRAINTS ALL IMMEDIATE;
  RETURN i;
END $$;
-- on: plain
BEGIN;
INSERT INTO a VALUES (1, 1);
SET CONSTRAINTS ALL IMMEDIATE;
INSERT INTO c VALUES (1, 1);
WITH half AS (INSERT INTO a VALUES (2, 2)) INSERT INTO c VALUES (2, 2);
SET CONSTRAINTS ALL DEFERRED;
UPDATE a SET x = x * 10;
COMMIT;
BEGIN;
UPDATE c SET a = 1;
WITH half AS (UPDATE a SET x = x + 1 RETURNING id) INSERT INTO c SELECT hurry(id) + 10, id FROM half;
COMMIT;
BEGIN;
INSERT INTO c VALUES (20, 3), (21, 4);
INSERT INTO a SELECT hurry(i), i FROM GENERATE_SERIES(3, 5) i;
SAVEPOINT s;
DELETE FROM a;
ROLLBACK TO s;
COMMIT;
SELECT * FROM v;
-- expect: 1,33,11;2,21,12;3,3,20;4,4,21

-- case: cascades while constraints are immediate
CREATE TABLE p(id INT PRIMARY KEY, x INT);
CREATE TABLE c(p INT REFERENCES p ON UPDATE CASCADE ON DELETE CASCADE, y INT);
INSERT INTO p VALUES (1, 1), (2, 2);
INSERT INTO c VALUES (1, 1), (2, 2), (2, 3);
CREATE MATERIALIZED VIEW v AS SELECT id, MIN(x * y) m, COUNT(*) n FROM p JOIN c ON c.p = id GROUP BY id;
BEGIN;
SET CONSTRAINTS ALL IMMEDIATE;
UPDATE p SET id = id + 10, x = x + 1;
DELETE FROM p WHERE id = 11;
COMMIT;

-- case: a transaction may alter or empty a table that it has written
-- follow: none
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
BEGIN;
INSERT INTO t VALUES (1, 1);
CREATE INDEX ON t(x);
ALTER TABLE t ALTER x SET NOT NULL;
TRUNCATE t;
INSERT INTO t VALUES (2, 2);
COMMIT;
SELECT s FROM v;
-- expect: 2

-- case: generated columns, and columns dropped before capture began
CREATE TABLE t(id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone INT, x INT, twice INT GENERATED ALWAYS AS (x * 2) STORED);
-- follow: none
ALTER TABLE t DROP COLUMN gone;
CREATE MATERIALIZED VIEW v AS SELECT twice, MAX(id) id FROM t GROUP BY twice;
CREATE BOOKMARK b FOR t;
INSERT INTO t(x) VALUES (1);
UPDATE t SET x = 4;
SELECT _op, id, twice, _old_twice, _changed FROM CHANGES('t', 'b');
-- ordered: INSERT,1,2,NULL,NULL;UPDATE,1,8,2,["x","twice"]

-- case: writes through an updatable view and a rule
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE MATERIALIZED VIEW v AS SELECT SUM(x) s FROM t;
CREATE VIEW front AS SELECT * FROM t;
CREATE RULE twice AS ON INSERT TO front DO INSTEAD (INSERT INTO t VALUES (NEW.id, NEW.x); INSERT INTO t VALUES (-NEW.id, NEW.x));
INSERT INTO front VALUES (1, 2);
UPDATE front SET x = 5 WHERE id > 0;
SELECT s FROM v;
-- expect: 7

-- case: a connection without Logwake sees its effects on a view once it has committed
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
-- on: plain
BEGIN;
INSERT INTO t VALUES (1);
SELECT n FROM v;
-- expect: 0
COMMIT;
SELECT n FROM v;
-- expect: 1

-- case: a transaction reads its own effects through a function
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
CREATE FUNCTION counted() RETURNS BIGINT STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT n FROM v); END $$;
BEGIN;
INSERT INTO t VALUES (1);
SELECT counted();
-- expect: 1
COMMIT;

-- case: a query sees in a view what a function wrote earlier in the same string
CREATE TABLE items(id INT);
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) c FROM items;
CREATE FUNCTION wr(i INT) RETURNS INT LANGUAGE sql AS 'INSERT INTO items VALUES (i) RETURNING id';
SELECT wr(1); SELECT 1 / c FROM counted;
SELECT c FROM counted;
-- expect: 1
