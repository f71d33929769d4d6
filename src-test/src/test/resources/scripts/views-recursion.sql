-- follow: all

-- case: a tree, as branches are added, moved and cut off
CREATE TABLE staff(id INT PRIMARY KEY, boss INT, name VARCHAR(9));
CREATE INDEX by_boss ON staff(boss);
INSERT INTO staff VALUES (1,NULL,'ann'),(2,1,'bob'),(3,2,'cy'),(4,3,'di');
CREATE MATERIALIZED VIEW v AS WITH RECURSIVE chain(id, depth, path) AS (
  SELECT id, 0, CAST(name AS VARCHAR) FROM staff WHERE boss IS NULL
  UNION ALL SELECT s.id, depth + 1, CAST(path || '/' || name AS VARCHAR) FROM chain c JOIN staff s ON s.boss = c.id)
  SELECT * FROM chain;
INSERT INTO staff VALUES (5,6,'ed'),(6,1,'flo');
UPDATE staff SET boss = 5 WHERE id = 3;
UPDATE staff SET name = 'al' WHERE id = 1;
UPDATE staff SET boss = 4 WHERE id = 6;
SELECT path FROM v;
-- expect: al;al/bob
UPDATE staff SET boss = CASE id WHEN 1 THEN 2 WHEN 2 THEN NULL WHEN 3 THEN 1 ELSE boss END;
REFRESH MATERIALIZED VIEW v;
DELETE FROM staff WHERE id = 2;

-- case: paths are counted, and a cycle fails the write that closes it
CREATE TABLE uses(whole INT, part INT, n INT);
CREATE MATERIALIZED VIEW v AS WITH RECURSIVE bill(part, n) AS (
  SELECT 1, 1 UNION ALL SELECT u.part, b.n * u.n FROM bill b JOIN uses u ON u.whole = b.part)
  SELECT part, SUM(n) AS n FROM bill GROUP BY part;
INSERT INTO uses VALUES (1,2,1),(1,2,1),(1,3,1),(2,4,3),(3,4,1);
SELECT n FROM v WHERE part = 4;
-- expect: 7
DELETE FROM uses WHERE part = 2;
INSERT INTO uses VALUES (4,1,1);
-- error: 54000 levels deep

-- case: a counter fills the gaps in a series
CREATE TABLE sale(week INT);
CREATE MATERIALIZED VIEW v AS WITH RECURSIVE weeks(n) AS (
  SELECT MAX(week) FROM sale UNION ALL SELECT n - 1 FROM weeks WHERE n > 1)
  SELECT n, COUNT(week) AS sales FROM weeks LEFT JOIN sale ON week = n GROUP BY n;
INSERT INTO sale VALUES (1),(4),(4);
DELETE FROM sale WHERE week = 4;

-- case: what is reachable in a graph with cycles
-- only: postgres
CREATE TABLE edge(a INT, b INT);
CREATE MATERIALIZED VIEW v1 AS WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT b FROM r JOIN edge ON a = n) SELECT n FROM r;
CREATE MATERIALIZED VIEW v2 AS WITH RECURSIVE r AS (SELECT a, b FROM edge UNION SELECT r.a, e.b FROM edge e, r WHERE e.a = r.b) SELECT * FROM r;
INSERT INTO edge VALUES (1,2),(2,3),(3,2),(1,3),(3,4),(3,4);
DELETE FROM edge WHERE a = 1 AND b = 2;
SELECT n FROM v1;
-- expect: 1;2;3;4
DELETE FROM edge WHERE a = 1;
SELECT n FROM v1;
-- expect: 1
UPDATE edge SET a = b, b = a - 2;
