-- only: postgres

-- case: a parent's columns stay while a partition is a source of its own
CREATE TABLE parent(id INT, x INT) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parent FOR VALUES FROM (0) TO (10);
CREATE BOOKMARK b FOR low;
ALTER TABLE parent RENAME x TO y;
-- error: LW005 bookmark b
ALTER TABLE parent ADD z INT;
-- error: LW005 parent of public.low
ALTER TABLE parent RENAME TO whole;
INSERT INTO whole VALUES (1, 2);
SELECT x FROM CHANGES('low', 'b');
-- expect: 2
DROP BOOKMARK b;
ALTER TABLE whole RENAME x TO y;
INSERT INTO whole VALUES (2, 3);

-- case: nothing may inherit from a source or a view
CREATE TABLE base(id INT);
CREATE TABLE free(id INT);
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) n FROM base;
CREATE TABLE child() INHERITS (free, base);
-- error: LW005 view public.counted
CREATE TABLE child() INHERITS (counted);
-- error: LW005 Logwake view
CREATE TABLE child() INHERITS (free);
ALTER TABLE child INHERIT base;
-- error: LW005 view public.counted
