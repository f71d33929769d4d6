-- follow: all

-- case: outer joins on any condition
CREATE TABLE a(id INT PRIMARY KEY, k INT, c CHAR(3));
CREATE TABLE b(k INT, y INT, c CHAR(3));
CREATE MATERIALIZED VIEW v1 AS SELECT a.id, b.y, b.c FROM a LEFT OUTER JOIN b ON a.k = b.k AND b.y > 1 AND a.id < 4;
CREATE MATERIALIZED VIEW v2 AS SELECT a.c, b.y FROM a RIGHT JOIN b ON a.k < b.k OR a.c = b.c;
CREATE MATERIALIZED VIEW v3 AS SELECT a.id, n.one, n.z FROM a LEFT JOIN (SELECT k, 1 AS one, COALESCE(y, 0) AS z FROM b) n ON n.k = a.k WHERE n.z IS NULL OR n.z > 0;
CREATE MATERIALIZED VIEW v4 AS SELECT a.id, a.c, COUNT(b.y) AS n FROM a LEFT JOIN (b JOIN a p ON p.id = b.y) ON b.k = a.k GROUP BY a.id;
CREATE MATERIALIZED VIEW v5 AS SELECT a.id, b.y FROM a LEFT JOIN b ON b.y = 2;
INSERT INTO a VALUES (1,1,'x'),(2,1,NULL),(3,NULL,'y'),(4,2,'y');
INSERT INTO b VALUES (1,2,'y'),(1,2,'y'),(NULL,NULL,NULL),(2,0,'x');
BEGIN;
UPDATE a SET k = 2 WHERE id = 1;
DELETE FROM b WHERE k = 1;
INSERT INTO b VALUES (2,3,'z');
COMMIT;
DELETE FROM b;

-- case: USING and NATURAL in outer joins
CREATE TABLE a(x INT, k INT);
CREATE TABLE b(k INT, y INT);
CREATE MATERIALIZED VIEW v1 AS SELECT * FROM a LEFT JOIN b USING (k);
CREATE MATERIALIZED VIEW v2 AS SELECT * FROM a RIGHT JOIN b USING (k) WHERE b.k > 0;
INSERT INTO a VALUES (1,1),(2,2),(3,NULL);
INSERT INTO b VALUES (1,5),(3,6),(NULL,7);
UPDATE a SET k = k + 1;

-- case: a row that finds or loses its match is an update
CREATE TABLE client(id INT PRIMARY KEY, name VARCHAR(9));
CREATE TABLE sale(id INT PRIMARY KEY, client INT);
INSERT INTO sale VALUES (1,7);
CREATE MATERIALIZED VIEW v AS SELECT s.id, c.name FROM sale s LEFT JOIN client c ON c.id = s.client;
CREATE BOOKMARK m FOR v;
INSERT INTO client VALUES (7,'ann');
DELETE FROM client;
SELECT _op, id, name FROM CHANGES('v', 'm');
-- ordered: UPDATE,1,ann;UPDATE,1,NULL

-- case: no expression sees two rows that never existed together
CREATE TABLE a(id INT PRIMARY KEY, x INT);
CREATE TABLE b(id INT PRIMARY KEY, y INT);
INSERT INTO a VALUES (1,1);
INSERT INTO b VALUES (1,2);
CREATE MATERIALIZED VIEW v1 AS SELECT a.id, 6 / (x - y) AS q FROM a LEFT JOIN b ON a.id = b.id AND 6 / (x - y) <> 0;
CREATE MATERIALIZED VIEW v2 AS SELECT id, (SELECT SUM(6 / (x - y)) FROM b WHERE b.id = a.id) AS q FROM a;
CREATE MATERIALIZED VIEW v3 AS SELECT id FROM a WHERE 6 / (x - (SELECT MAX(y) FROM b)) <> 0;
BEGIN;
UPDATE a SET x = 2;
UPDATE b SET y = 1;
COMMIT;

-- case: FULL and NATURAL joins, LATERAL, and a condition on json
-- only: postgres
CREATE TABLE a(k INT, x INT, doc JSON);
CREATE TABLE b(k INT, y NUMERIC);
CREATE TABLE c(k INT, z INT);
CREATE MATERIALIZED VIEW v1 AS SELECT k, COALESCE(x, -1) AS x, y, z FROM a FULL JOIN b USING (k) NATURAL FULL JOIN c;
CREATE MATERIALIZED VIEW v2 AS SELECT p.one, q.two FROM (SELECT k, 1 AS one FROM a) p FULL JOIN (SELECT k, 2 AS two FROM b) q ON p.k = q.k;
CREATE MATERIALIZED VIEW v3 AS SELECT a.doc, b.y FROM a LEFT JOIN b ON b.k = (a.doc ->> 'k')::int;
CREATE MATERIALIZED VIEW v4 AS SELECT a.x, l.y FROM a LEFT JOIN LATERAL (SELECT y FROM b WHERE b.k = a.k ORDER BY y DESC LIMIT 2) l ON l.y > 1;
CREATE MATERIALIZED VIEW v5 AS SELECT a.x, n, twice FROM a, LATERAL (SELECT COUNT(*) AS n FROM b WHERE b.k <= a.k) l, LATERAL (SELECT n * 2 AS twice) m;
CREATE MATERIALIZED VIEW v6 AS SELECT b.y, c.z FROM b LEFT JOIN c ON b.y::text = c.z::text;
INSERT INTO a VALUES (1,1,'{"k": 2}'),(2,NULL,'{}'),(NULL,3,NULL);
INSERT INTO b VALUES (1,1),(1,1.0),(1,3),(2,2),(3,NULL),(NULL,4);
INSERT INTO c VALUES (3,1),(4,4);
UPDATE b SET k = k + 1;
DELETE FROM a WHERE k = 1;

-- case: USING on columns of different types
-- only: postgres
CREATE TABLE a(k INT, x INT);
CREATE TABLE b(k NUMERIC, y INT);
CREATE MATERIALIZED VIEW v AS SELECT k, (k / 2)::text AS half, y FROM a LEFT JOIN b USING (k);
INSERT INTO a VALUES (1,1),(3,3);
INSERT INTO b VALUES (1,5);
