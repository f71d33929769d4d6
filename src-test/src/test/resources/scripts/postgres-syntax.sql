-- only: postgres

-- case: names of 63 bytes, and longer ones that PostgreSQL cuts
CREATE TABLE aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaone(aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_id INT PRIMARY KEY, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_x1 INT);
CREATE TABLE aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaatwo(id INT PRIMARY KEY);
CREATE MATERIALIZED VIEW aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaasum_and_more AS SELECT aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_id, SUM(aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_x1) aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaasum FROM aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaone GROUP BY 1;
CREATE BOOKMARK aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaabookmark FOR aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaone_and_more, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaatwo, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaasum;
INSERT INTO aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaone VALUES (1, 2);
UPDATE aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaone SET aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_x1 = 3;
SELECT _op, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_x1, _old_aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_1, _old_aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_2, _changed FROM CHANGES('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaone', 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaabookmark') WHERE _op = 'UPDATE';
-- expect: UPDATE,3,1,2,["aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_x1"]
SELECT aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaasum FROM CHANGES('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaasum_and_more', aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaabookmark);
-- ordered: 2;3

-- case: names outside ASCII are cut between characters, and do not fold
CREATE SCHEMA "Ünï";
CREATE TABLE "Ünï".Заказы(éééééééééééééééééééééééééééééééx INT PRIMARY KEY, "😀 %s $f$ ?" TEXT);
CREATE MATERIALIZED VIEW "Ünï".ééééééééééééééééééééééééééééééééé AS SELECT "😀 %s $f$ ?", COUNT(*) Число FROM "Ünï".Заказы GROUP BY 1;
CREATE BOOKMARK Закладка FOR "Ünï".Заказы, "Ünï".ééééééééééééééééééééééééééééééé;
INSERT INTO "Ünï".Заказы VALUES (1, 'ß');
DELETE FROM "Ünï".Заказы;
SELECT _op, _old_éééééééééééééééééééééééééééé_1, "_old_😀 %s $f$ ?", _source FROM CHANGES('"Ünï".Заказы', 'Закладка');
-- ordered: INSERT,NULL,NULL,Ünï.Заказы;DELETE,1,ß,Ünï.Заказы
SELECT _op, Число FROM CHANGES('"Ünï".ééééééééééééééééééééééééééééééé', U&"\0417акладка");
-- ordered: INSERT,1;DELETE,1
SELECT * FROM CHANGES('"Ünï".заказы', 'Закладка');
-- error: LW001

-- case: columns named like the variables and aliases of generated code
-- follow: all
CREATE TABLE t(id INT PRIMARY KEY, "new" INT, "old" INT, found INT, tg_op TEXT, t INT, n INT, o INT, w INT, "select" INT);
CREATE MATERIALIZED VIEW v AS SELECT found, tg_op, t, n, SUM("new" + "old" + o) w, MAX("select") "end" FROM t GROUP BY 1, 2, 3, 4;
INSERT INTO t VALUES (1, 2, 3, 4, 'x', 5, 6, 7, 8, 9);
UPDATE t SET found = 0, o = 1;
DELETE FROM t;

-- case: names are found on the search path once, and mean the same to every writer
-- session: search_path
CREATE SCHEMA a;
CREATE SCHEMA b;
CREATE TABLE a.t(x INT);
CREATE TABLE b.t(x INT);
CREATE FUNCTION a.f(i INT) RETURNS INT IMMUTABLE RETURN i + 1;
CREATE FUNCTION b.f(i INT) RETURNS INT IMMUTABLE RETURN i + 100;
SET search_path = missing, a, b;
CREATE MATERIALIZED VIEW v AS SELECT SUM(f(x)) s FROM t;
CREATE BOOKMARK m FOR t, b.t;
-- on: plain
SET search_path = b;
CREATE TEMP TABLE t(x INT);
INSERT INTO a.t VALUES (1);
SET search_path = '';
INSERT INTO a.t VALUES (10);
INSERT INTO b.t VALUES (5);
-- on: main
SELECT s FROM a.v;
-- expect: 13
SELECT x FROM CHANGES('t', 'm');
-- ordered: 1;10
SET search_path = b, a;
SELECT x FROM CHANGES('t', 'm');
-- expect: 5

-- case: Logwake's words inside strings and comments are not Logwake's
CREATE TABLE t(id INT PRIMARY KEY, s TEXT);
CREATE /* a /* nested */ DROP BOOKMARK b; */ BOOKMARK b FOR t WHERE s <> E'\';' AND s <> $q$;$q$;
INSERT INTO t VALUES (1, $x$ $y$; DROP BOOKMARK b; '$x$), (2, E'\'; DROP BOOKMARK b; \\'), (3, '\'); ACKNOWLEDGE b THROUGH NULL;
INSERT INTO t VALUES (4, ''';'), (5, ';');
SELECT id, $a$FROM CHANGES('t')$a$ /* /* */ FROM CHANGES('t') */ FROM CHANGES(E'\x74', $b$b$b$) WHERE s <> E'\'';
-- ordered: 1,FROM CHANGES('t');2,FROM CHANGES('t');3,FROM CHANGES('t')
CREATE FUNCTION add(i INT) RETURNS INT BEGIN ATOMIC INSERT INTO t VALUES (i, CASE WHEN i > 0 THEN 'x' END); SELECT i; END; CREATE BOOKMARK c FOR t; SELECT add(6);
SELECT id FROM CHANGES('t', 'c');
-- expect: 6

-- case: backslashes escape in every string once standard_conforming_strings is off
-- session: standard_conforming_strings
CREATE TABLE t(s TEXT);
CREATE MATERIALIZED VIEW v AS SELECT s || '\' s FROM t;
CREATE BOOKMARK digits FOR t WHERE s ~ '^\d';
SET standard_conforming_strings = off;
CREATE BOOKMARK b FOR t WHERE s <> '\'; x';
CREATE MATERIALIZED VIEW w AS SELECT s || '\\' s FROM t;
INSERT INTO t VALUES ('\'; x'), ('\\');
-- on: other
INSERT INTO t VALUES ('a');
SELECT s FROM CHANGES('t', 'b');
-- ordered: \;a
SELECT COUNT(*) FROM v JOIN w USING (s) WHERE RIGHT(s, 1) = '\';
-- expect: 3
-- on: main
INSERT INTO t VALUES ('d'), ('7');
SELECT s FROM CHANGES('t', 'digits');
-- expect: 7

-- case: jsonb's question-mark operators are doubled, as for pgjdbc
CREATE TABLE t(id INT PRIMARY KEY, j JSONB);
CREATE MATERIALIZED VIEW v AS SELECT id, j ??| ARRAY['a', '?'] either, j ??& ARRAY['a', 'b'] both1 FROM t WHERE j ?? 'k';
CREATE BOOKMARK b FOR t WHERE j ?? 'a';
INSERT INTO t VALUES (1, '{"k":0,"a":0}'), (2, '{"k":0,"?":0}'), (3, '{"a":0,"b":0}');
SELECT * FROM v;
-- expect: 1,TRUE,FALSE;2,TRUE,FALSE
CHECK MATERIALIZED VIEW v;
-- expect: 0,0
SELECT id FROM CHANGES('t', 'b') WHERE j ?? 'b';
-- expect: 3

-- case: PostgreSQL's own materialized views stay its own
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW a USING heap AS SELECT x FROM t WITH DATA;
-- warning: only REFRESH brings up to date. Leave out USING
CREATE MATERIALIZED VIEW b AS SELECT x FROM t WITH NO DATA;
-- warning: Leave out WITH NO DATA
CREATE MATERIALIZED VIEW c USING heap AS SELECT x FROM t;
CREATE MATERIALIZED VIEW d(y) WITH (fillfactor = 50) AS SELECT x FROM t;
CREATE MATERIALIZED VIEW e TABLESPACE pg_default AS SELECT x FROM t;
SELECT * FROM {schemas};
-- expect: public
CREATE MATERIALIZED VIEW ours AS SELECT x FROM t;
CREATE MATERIALIZED VIEW IF NOT EXISTS a AS SELECT x FROM t;
INSERT INTO t VALUES (1);
SELECT (SELECT COUNT(*) FROM a), (SELECT COUNT(*) FROM ours);
-- expect: 0,1
CREATE UNIQUE INDEX ON a(x);
REFRESH MATERIALIZED VIEW CONCURRENTLY a;
REFRESH MATERIALIZED VIEW b WITH DATA;
SELECT * FROM a, b;
-- expect: 1,1
ALTER MATERIALIZED VIEW a RENAME TO z;
ALTER MATERIALIZED VIEW IF EXISTS b SET (fillfactor = 70);
COMMENT ON MATERIALIZED VIEW b IS 'theirs';
REFRESH MATERIALIZED VIEW b WITH NO DATA;
SELECT obj_description('b'::regclass), ispopulated FROM pg_matviews WHERE matviewname = 'b';
-- expect: theirs,FALSE
DROP MATERIALIZED VIEW c, d RESTRICT;
SELECT matviewname FROM pg_matviews;
-- expect: z;b;e
CREATE BOOKMARK m FOR z;
-- error: LW001

-- case: with the setting, only a view that has a mode is Logwake's &logwake.materializedViews=native
CREATE TABLE t(x INT);
CREATE MATERIALIZED VIEW theirs AS SELECT x FROM t WITH DATA;
-- warning: none
CREATE MATERIALIZED VIEW ours REFRESH IMMEDIATE AS SELECT x FROM t;
SELECT matviewname FROM pg_matviews UNION ALL SELECT 'logwake ' || name FROM logwake.views;
-- expect: theirs;logwake ours

-- case: an origin lasts across transactions, and belongs to its connection
CREATE TABLE t(id INT PRIMARY KEY);
CREATE BOOKMARK b FOR t;
SET CHANGE ORIGIN E'a\\b';
INSERT INTO t VALUES (1);
-- on: other
INSERT INTO t VALUES (2);
INSERT INTO t VALUES (3);
-- on: plain
INSERT INTO t VALUES (4);
INSERT INTO t VALUES (5);
-- on: main
BEGIN;
INSERT INTO t VALUES (0);
ROLLBACK;
BEGIN;
INSERT INTO t VALUES (6);
COMMIT;
SELECT id, _origin FROM CHANGES('t', 'b');
-- ordered: 1,a\b;2,NULL;3,NULL;4,NULL;5,NULL;6,a\b

-- case: whole rows as values
CREATE TABLE users(id INT PRIMARY KEY, name TEXT, password TEXT);
CREATE TABLE lines(id INT PRIMARY KEY, owner INT, item TEXT);
CREATE MATERIALIZED VIEW documents AS SELECT u.id, to_jsonb(u) - 'password' AS profile,
  (SELECT jsonb_agg(l ORDER BY l.id) FROM lines l WHERE l.owner = u.id) AS bought FROM users u;
CREATE MATERIALIZED VIEW lists AS SELECT u.id, json_agg(l ORDER BY l.id)::text AS bought, to_json(l.*) IS NULL AS none
  FROM users u LEFT JOIN lines l ON l.owner = u.id GROUP BY u.id, l.id;
INSERT INTO users VALUES (1, 'a', 'secret'), (2, 'b', NULL);
INSERT INTO lines VALUES (1, 1, 'x'), (2, 1, NULL);
SELECT profile FROM documents WHERE id = 1;
-- expect: {"id": 1, "name": "a"}
UPDATE lines SET owner = 2 WHERE id = 2;
ALTER TABLE users ADD COLUMN age INT DEFAULT 7;
SELECT profile FROM documents WHERE id = 1;
-- expect: {"id": 1, "age": 7, "name": "a"}
ALTER TABLE users RENAME COLUMN name TO nick;
UPDATE users SET age = 8;
ALTER TABLE lines DROP COLUMN item;
INSERT INTO lines VALUES (3, 2);
SELECT profile, bought FROM documents WHERE id = 2;
-- expect: {"id": 2, "age": 8, "nick": "b"},[{"id": 2, "owner": 2}, {"id": 3, "owner": 2}]
CHECK MATERIALIZED VIEW lists;
-- expect: 0,0

-- case: a query finds a view's row by an index on its key
CREATE TABLE t(id INT PRIMARY KEY, k TEXT, x INT);
INSERT INTO t SELECT i, 'k' || i, i FROM generate_series(1, 2000) i;
CREATE MATERIALIZED VIEW by_id AS SELECT id, x FROM t;
CREATE MATERIALIZED VIEW by_text AS SELECT k, SUM(x) AS total FROM t GROUP BY k;
INSERT INTO t SELECT 0, string_agg(md5(i::text), ''), 1 FROM generate_series(1, 1000) i;
CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY EXECUTE 'EXPLAIN ' || query; END $$;
SELECT COUNT(*) FROM (SELECT plan_of('SELECT x FROM by_id WHERE id = 7') UNION ALL SELECT plan_of('SELECT total FROM by_text WHERE k = ''k7''')) p(line)
  WHERE line ~ 'Index Scan (using|on) logwake_key';
-- expect: 2

-- case: a STABLE function is refused with a way out
CREATE TABLE t(id INT PRIMARY KEY, s TEXT);
CREATE FUNCTION folded(s text) RETURNS text LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN lower(s); END $$;
CREATE MATERIALIZED VIEW v AS SELECT id, folded(s) FROM t;
-- error: 0A000 wrap it in a function of your own that is declared IMMUTABLE
CREATE FUNCTION always_folded(s text) RETURNS text LANGUAGE sql IMMUTABLE RETURN folded(s);
CREATE MATERIALIZED VIEW v AS SELECT id, always_folded(s) FROM t;
INSERT INTO t VALUES (1, 'A');
SELECT * FROM v;
-- expect: 1,a
