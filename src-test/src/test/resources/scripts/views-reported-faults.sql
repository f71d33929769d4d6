-- Faults that users of other incremental-view systems have met.
-- follow: all

-- case: one statement changes a table twice, through a cascade onto itself
CREATE TABLE folder(id INT PRIMARY KEY, parent INT, FOREIGN KEY(parent) REFERENCES folder(id) ON UPDATE CASCADE);
INSERT INTO folder VALUES (1,NULL),(2,1),(3,2);
CREATE MATERIALIZED VIEW v AS SELECT c.id AS child, p.id AS parent FROM folder c JOIN folder p ON c.parent=p.id;
UPDATE folder SET id=20 WHERE id=2;
SELECT * FROM v;
-- expect: 20,1;3,20
-- on: plain
UPDATE folder SET id=30 WHERE id=20;
SELECT * FROM v;
-- expect: 30,1;3,30

-- case: both sides of a join change in one transaction, and the result has no key
CREATE TABLE bolt(id INT PRIMARY KEY, gauge INT);
CREATE TABLE nut(id INT PRIMARY KEY, gauge INT, finish VARCHAR(9));
INSERT INTO bolt VALUES (1,6);
INSERT INTO nut VALUES (1,6,'zinc'),(2,6,'zinc');
CREATE MATERIALIZED VIEW v AS SELECT b.id, n.finish FROM bolt b JOIN nut n ON n.gauge=b.gauge;
BEGIN;
UPDATE bolt SET gauge=8;
UPDATE nut SET gauge=8 WHERE id=1;
INSERT INTO nut VALUES (3,6,'brass');
COMMIT;
SELECT * FROM v;
-- expect: 1,zinc

-- case: only NULL inputs are left, and then nothing is
CREATE TABLE gauge(mm INT);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS n, COUNT(mm) AS m, SUM(mm) AS s, AVG(mm) AS a FROM gauge;
INSERT INTO gauge VALUES (4),(NULL);
DELETE FROM gauge WHERE mm=4;
TRUNCATE TABLE gauge;
SELECT * FROM v;
-- expect: 0,0,NULL,NULL

-- case: a floating-point sum loses a small value beside a large one
CREATE TABLE probe(id INT PRIMARY KEY, x DOUBLE PRECISION);
CREATE MATERIALIZED VIEW v AS SELECT CAST(SUM(x) AS DECIMAL(40,0)) AS s FROM probe;
INSERT INTO probe VALUES (1,1);
INSERT INTO probe VALUES (2,1e30);
DELETE FROM probe WHERE id=2;
SELECT * FROM v;
-- expect: 1

-- case: every key shifts onto its neighbour's
CREATE TABLE seat(num INT, guest VARCHAR(9));
INSERT INTO seat VALUES (1,'a'),(2,'b'),(3,'c');
CREATE MATERIALIZED VIEW v AS SELECT num, guest FROM seat;
UPDATE seat SET num=num+1;
SELECT * FROM v;
-- expect: 2,a;3,b;4,c

-- case: duplicates on both sides of EXISTS
CREATE TABLE ticket(gate INT);
CREATE TABLE open_gate(gate INT);
INSERT INTO ticket VALUES (5),(5);
CREATE MATERIALIZED VIEW v AS SELECT t.gate FROM ticket t WHERE EXISTS (SELECT 1 FROM open_gate g WHERE g.gate=t.gate);
INSERT INTO open_gate VALUES (5),(5),(5);
SELECT * FROM v;
-- expect: 5;5

-- case: an outer join's last match is updated, then deleted
CREATE TABLE desk(id INT PRIMARY KEY);
CREATE TABLE lamp(desk INT PRIMARY KEY, watts INT);
CREATE MATERIALIZED VIEW v AS SELECT d.id, l.watts FROM desk d LEFT JOIN lamp l ON l.desk=d.id;
INSERT INTO lamp VALUES (1,5);
DELETE FROM lamp;
INSERT INTO desk VALUES (1),(2);
INSERT INTO lamp VALUES (2,5);
UPDATE lamp SET watts=9;
DELETE FROM lamp;
SELECT * FROM v;
-- expect: 1,NULL;2,NULL

-- case: the former leader must leave, though its own row did not change
CREATE TABLE bid(id INT PRIMARY KEY, cents INT);
INSERT INTO bid VALUES (1,50),(2,40);
CREATE MATERIALIZED VIEW v AS SELECT id FROM bid WHERE cents=(SELECT MAX(cents) FROM bid);
UPDATE bid SET cents=60 WHERE id=2;
SELECT * FROM v;
-- expect: 2

-- case: an ordered-set aggregate
CREATE TABLE lap(lane INT, secs INT);
CREATE MATERIALIZED VIEW v AS SELECT lane, CAST(PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY secs) AS INT) AS mid FROM lap GROUP BY lane;
INSERT INTO lap VALUES (1,10),(1,20),(1,90);
DELETE FROM lap WHERE secs=90;
SELECT * FROM v;
-- expect: 1,15
