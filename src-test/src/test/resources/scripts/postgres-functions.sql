-- only: postgres

-- case: a function that a view calls keeps its meaning
CREATE FUNCTION bucket(x BIGINT) RETURNS INT IMMUTABLE LANGUAGE sql AS 'SELECT (x / 10)::int';
CREATE TABLE t(id INT PRIMARY KEY, x INT);
CREATE VIEW buckets AS SELECT bucket(x) b FROM t;
CREATE MATERIALIZED VIEW v AS SELECT b, COUNT(*) n FROM buckets GROUP BY b;
INSERT INTO t VALUES (1, 15);
CREATE OR REPLACE FUNCTION bucket(x BIGINT) RETURNS INT IMMUTABLE LANGUAGE sql AS 'SELECT (x / 2)::int';
-- error: LW005 view public.v
CREATE FUNCTION bucket(x INT) RETURNS INT IMMUTABLE RETURN x;
-- error: LW005 view public.v
CREATE FUNCTION spare(x INT) RETURNS INT IMMUTABLE RETURN x;
ALTER FUNCTION spare RENAME TO bucket;
-- error: LW005 view public.v
ALTER ROUTINE bucket(BIGINT) RENAME TO pail;
-- error: LW005 view public.v
CREATE SCHEMA other;
ALTER FUNCTION bucket SET SCHEMA other;
-- error: LW005 view public.v
ALTER FUNCTION bucket STRICT;
-- error: LW005 view public.v
DROP FUNCTION spare(INT), bucket(BIGINT);
-- error: LW005 view public.v
DROP FUNCTION bucket CASCADE;
-- error: LW005 view public.v
CREATE OR REPLACE FUNCTION bucket(x BIGINT) RETURNS INT IMMUTABLE LANGUAGE sql AS 'SELECT (x / 10)::int';
ALTER FUNCTION bucket COST 5;
CREATE FUNCTION other.bucket(x INT) RETURNS INT IMMUTABLE RETURN x;
CREATE FUNCTION bucket(x INT, y INT) RETURNS INT IMMUTABLE RETURN x / y;
DROP FUNCTION bucket(INT, INT);
SET AUTOCOMMIT FALSE;
UPDATE t SET x = 25;
CREATE OR REPLACE FUNCTION bucket(x BIGINT) RETURNS INT IMMUTABLE LANGUAGE sql AS 'SELECT (x / 10)::int';
COMMIT;
SELECT * FROM v;
-- expect: 2,1

-- case: an aggregate's own functions count, and a column's name or a FULL view does not
CREATE FUNCTION plus(a INT, b INT) RETURNS INT IMMUTABLE STRICT RETURN a + b;
CREATE AGGREGATE added(INT) (sfunc = plus, stype = INT);
CREATE FUNCTION total(x INT) RETURNS INT IMMUTABLE RETURN x;
CREATE TABLE t(id INT PRIMARY KEY, total INT);
CREATE MATERIALIZED VIEW v AS SELECT added(total) AS total FROM t;
CREATE BOOKMARK b FOR t WHERE total > 0;
CREATE OR REPLACE FUNCTION plus(a INT, b INT) RETURNS INT IMMUTABLE STRICT RETURN a * b;
-- error: LW005 view public.v
CREATE OR REPLACE AGGREGATE added(INT) (sfunc = plus, stype = INT, initcond = 1);
-- error: LW005 view public.v
CREATE OR REPLACE AGGREGATE added(INT) (sfunc = plus, stype = INT);
ALTER AGGREGATE added(INT) RENAME TO summed;
-- error: LW005 view public.v
CREATE MATERIALIZED VIEW whole REFRESH DEFERRED FULL AS SELECT total(id) FROM t;
CREATE OR REPLACE FUNCTION total(x INT) RETURNS INT IMMUTABLE RETURN x + 1;
DROP MATERIALIZED VIEW whole;
DROP FUNCTION total(INT);

-- case: a view's types and collations keep their names and values
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TYPE pair AS (a INT, m mood);
CREATE TYPE unused AS ENUM ('x');
CREATE DOMAIN amount AS INT CONSTRAINT positive CHECK (VALUE > 0);
CREATE COLLATION plain FROM "C";
CREATE TABLE t(id INT PRIMARY KEY, p pair, s TEXT, u unused);
CREATE MATERIALIZED VIEW v AS SELECT id::amount, p::text FROM t WHERE s COLLATE plain > 'a';
ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
-- error: LW005 view public.v
ALTER TYPE pair ADD ATTRIBUTE b INT;
-- error: LW005 view public.v
ALTER TYPE pair RENAME ATTRIBUTE a TO b;
-- error: LW005 view public.v
ALTER DOMAIN amount RENAME TO sum;
-- error: LW005 view public.v
ALTER COLLATION plain RENAME TO simple;
-- error: LW005 view public.v
ALTER TYPE mood ADD VALUE 'calm';
ALTER DOMAIN amount RENAME CONSTRAINT positive TO above_zero;
ALTER TYPE unused RENAME VALUE 'x' TO 'y';
INSERT INTO t VALUES (1, (1, 'calm'), 'b', 'y');
SELECT id FROM v;
-- expect: 1

-- case: a subset's functions and types keep their meaning
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE FUNCTION big(x INT) RETURNS BOOLEAN IMMUTABLE RETURN x > 9;
CREATE TABLE t(id INT PRIMARY KEY, m mood);
CREATE BOOKMARK b FOR t WHERE big(id) AND m = 'sad';
CREATE OR REPLACE FUNCTION big(x INT) RETURNS BOOLEAN IMMUTABLE RETURN x > 99;
-- error: LW005 bookmark b
DROP FUNCTION big;
-- error: LW005 bookmark b
ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
-- error: LW005 bookmark b
ALTER TYPE mood RENAME TO temper;
INSERT INTO t VALUES (1, 'sad'), (10, 'sad');
SELECT id FROM CHANGES('t', 'b');
-- expect: 10

-- case: a refresh mends a view whose function was redefined from outside
CREATE FUNCTION scaled(x INT) RETURNS INT IMMUTABLE RETURN x;
CREATE TABLE t(x INT);
INSERT INTO t VALUES (1);
CREATE MATERIALIZED VIEW v AS SELECT scaled(x) s, COUNT(*) n FROM t GROUP BY 1;
-- on: plain
CREATE OR REPLACE FUNCTION scaled(x INT) RETURNS INT IMMUTABLE RETURN x * 2;
-- on: main
REFRESH MATERIALIZED VIEW v;
INSERT INTO t VALUES (1);
SELECT * FROM v;
-- expect: 2,2
