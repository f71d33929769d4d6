-- only: h2
-- follow: all

-- case: a generated column follows one that is rewritten
CREATE TABLE t(id INT PRIMARY KEY, x INT, g INT GENERATED ALWAYS AS (x * 2));
CREATE MATERIALIZED VIEW v AS SELECT SUM(g) s FROM t;
CREATE MATERIALIZED VIEW w AS SELECT s + 1 s FROM v;
INSERT INTO t(id, x) VALUES (1, 1), (2, 2);
ALTER TABLE t ALTER COLUMN x SET DATA TYPE INT USING x * 100;
SELECT * FROM w;
-- expect: 601
DELETE FROM t WHERE id = 2;

-- case: so does a deferred view of it
-- follow: none
CREATE TABLE t(id INT PRIMARY KEY, x INT, g INT GENERATED ALWAYS AS (x * 2));
INSERT INTO t(id, x) VALUES (1, 1), (2, 2);
CREATE MATERIALIZED VIEW d REFRESH DEFERRED AS SELECT MAX(g) m FROM t;
ALTER TABLE t ALTER COLUMN x SET DATA TYPE INT USING x * 100;
DELETE FROM t WHERE id = 2;
REFRESH MATERIALIZED VIEW d;
SELECT * FROM d;
-- expect: 200

-- case: a generated column follows one that is widened
CREATE TABLE t(id INT PRIMARY KEY, x INT, g DOUBLE GENERATED ALWAYS AS (x / 2));
-- follow: none
CREATE MATERIALIZED VIEW v AS SELECT id, g FROM t;
INSERT INTO t(id, x) VALUES (1, 3);
CREATE BOOKMARK b FOR t;
ALTER TABLE t ALTER COLUMN x SET DATA TYPE NUMERIC(20, 2);
SELECT _op, g FROM CHANGES('t', 'b');
-- ordered: RESET,NULL;INSERT,1.5

-- case: a new column gives another its default
CREATE TABLE t(id INT PRIMARY KEY, m INT DEFAULT 4);
-- follow: none
CREATE MATERIALIZED VIEW v AS SELECT id, m FROM t;
INSERT INTO t VALUES (1, NULL);
CREATE BOOKMARK b FOR t;
ALTER TABLE t ALTER COLUMN m SET DEFAULT ON NULL;
ALTER TABLE t ADD COLUMN note INT BEFORE m;
SELECT _op, m FROM CHANGES('t', 'b');
-- ordered: RESET,NULL;INSERT,4
UPDATE t SET m = 5;

-- case: generated values that stay give no reset, even if the rows are stored in another order
CREATE TABLE t(id INT NOT NULL, x INT, g INT GENERATED ALWAYS AS (id * 2));
-- follow: none
INSERT INTO t(id) VALUES (2), (1);
ALTER TABLE t ADD PRIMARY KEY (id);
CREATE BOOKMARK b FOR t;
ALTER TABLE t ADD COLUMN note INT FIRST;
ALTER TABLE t DROP COLUMN x;
SELECT COUNT(*) FROM CHANGES('t', 'b');
-- expect: 0

-- case: waiting records are converted in the time zone of the ALTER
CREATE TABLE t(id INT PRIMARY KEY, z TIMESTAMP);
-- follow: none
CREATE BOOKMARK b FOR t;
INSERT INTO t VALUES (1, TIMESTAMP '2020-01-01 22:00:00');
SET TIME ZONE 'Asia/Tokyo';
ALTER TABLE t ALTER COLUMN z SET DATA TYPE TIMESTAMP WITH TIME ZONE;
SELECT CAST(z AS VARCHAR) FROM CHANGES('t', 'b', max_rows => 1);
-- expect: 2020-01-01 22:00:00+09
