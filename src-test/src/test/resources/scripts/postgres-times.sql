-- only: postgres

-- case: a time that moves is refused, and the same words as text are not
CREATE TYPE due AS ENUM ('now', 'later');
CREATE TABLE t(id INT PRIMARY KEY, z TIMESTAMPTZ, d DATE, s TEXT, u due);
CREATE BOOKMARK b FOR t WHERE z > 'now';
-- error: 0A000 a time such as
WATCH t WHERE u = 'now' AND d = DATE 'Today';
-- error: 0A000 a time such as
CREATE MATERIALIZED VIEW v AS SELECT id FROM t WHERE z <@ '[now,)'::tstzrange;
-- error: 0A000 a time such as
CREATE MATERIALIZED VIEW v AS SELECT id FROM t WHERE d = ANY ('{today,yesterday}'::date[]);
-- error: 0A000 a time such as
CREATE MATERIALIZED VIEW v AS SELECT id FROM t WHERE 'now' BETWEEN s AND s AND z > 'today UTC';
-- error: 0A000 a time such as
CREATE MATERIALIZED VIEW v AS SELECT s = 'today' AS same, COUNT(*) FROM t WHERE s <> 'not now' AND u = 'now' GROUP BY s = 'today';
CREATE BOOKMARK b FOR t WHERE s <> 'not now' AND u = 'now' AND z > '2020-01-01Z';
INSERT INTO t VALUES (1, now(), NULL, 'today', 'now');
SELECT same, id FROM v, CHANGES('t', 'b');
-- expect: TRUE,1
