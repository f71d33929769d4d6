-- Joins
SELECT COALESCE(c.id, o.customer) AS who, COUNT(o.*) AS n, COUNT(c) AS m FROM customers c FULL JOIN orders o ON o.customer = c.id GROUP BY 1
SELECT id, a.name, b.name AS product, status FROM customers a FULL JOIN products b USING (id) FULL JOIN orders USING (id)
SELECT j.name, j.total FROM (customers JOIN (SELECT customer AS id, total FROM orders) o USING (id)) AS j WHERE j.total > 10
SELECT k.id, status FROM customers JOIN orders USING (id) AS k
SELECT c.id, l.* FROM customers c LEFT JOIN LATERAL (SELECT id AS latest, total FROM orders WHERE customer = c.id ORDER BY placed DESC LIMIT 2) l ON TRUE
SELECT id, gross, tax FROM orders, LATERAL (SELECT total * 2 AS gross) a, LATERAL (SELECT gross / 10 AS tax) b WHERE tax > 2
SELECT id, v.* FROM events CROSS JOIN LATERAL (VALUES ('range', range), ('count', count), ('items', (SELECT COUNT(*) FROM items WHERE order_id = "Order"))) v(what, n)
SELECT id, (SELECT MAX(x) FROM (VALUES (range), (count), (rank)) v(x)) AS most FROM events
SELECT id FROM ONLY orders WHERE total > 10 -- refused: ONLY
-- Functions that return rows
SELECT p.id, tag FROM products p, unnest(p.tags) AS tag
SELECT tag, COUNT(*) AS n, SUM(qty) AS sold FROM products p JOIN items ON product = id CROSS JOIN LATERAL unnest(tags) t(tag) GROUP BY tag
SELECT id, t.* FROM products LEFT JOIN LATERAL unnest(tags) WITH ORDINALITY t(tag, place) ON tag <> 'b'
SELECT id, e ->> 'b' AS b, (e.value ->> 'a')::int AS a FROM events, jsonb_array_elements(doc::jsonb -> 'parts') e
SELECT key, COUNT(DISTINCT value) AS n FROM events, json_each_text(doc) GROUP BY key
SELECT id, r.* FROM events, json_to_recordset(doc -> 'parts') AS r(a int, b text)
SELECT d::date AS day, COUNT(e.id) AS n FROM generate_series('2024-01-01'::timestamp, '2024-01-06', '1 day') d LEFT JOIN events e ON e.date = d::date GROUP BY d
SELECT n FROM generate_series(1, (SELECT MAX(id) FROM orders)) n WHERE n NOT IN (SELECT id FROM orders)
SELECT id, step, square FROM events, steps(range)
SELECT id, low, high FROM orders, around(customer)
SELECT id, a, b FROM products, unnest(tags, string_to_array(name, ' ')) AS u(a, b)
SELECT id FROM products WHERE EXISTS (SELECT FROM unnest(tags) t WHERE t > 'b')
SELECT id, (SELECT SUM(x::int) FROM json_array_elements_text(doc -> 'list') x) AS s FROM events
SELECT id, unnest(tags) AS tag, upper(regexp_split_to_table(name, '\s+')) AS word FROM products
SELECT unnest(tags) AS tag, COUNT(*) AS n FROM products GROUP BY 1
SELECT DISTINCT json_object_keys(doc) FROM events
SELECT customer, unnest(ARRAY[MIN(total), MAX(total)]) AS bound FROM orders GROUP BY customer ORDER BY 2 DESC NULLS LAST, 1 LIMIT 3
SELECT id FROM customers WHERE id IN (SELECT unnest(ARRAY[customer, id]) FROM orders WHERE total > 50)
SELECT id, ARRAY(SELECT DISTINCT t FROM unnest(tags) t ORDER BY 1) AS tags FROM products
SELECT id, ARRAY(SELECT upper(t) FROM unnest(tags) t) AS tags, (SELECT string_agg(w, '-') FROM regexp_split_to_table(name, ' ') w) AS slug FROM products
SELECT id, ARRAY(SELECT json_array_elements_text(doc -> 'list')) AS list FROM events
-- Subqueries
SELECT id FROM orders WHERE (customer, status) NOT IN (SELECT id, 'paid' FROM customers WHERE vip)
SELECT id FROM products WHERE name ILIKE ANY (SELECT '%' || left(name, 1) FROM customers) OR name !~ ALL (SELECT type FROM events)
SELECT id FROM customers WHERE id = ANY (ARRAY(SELECT customer FROM orders WHERE total > 20))
SELECT id FROM products p WHERE 'a' = ANY ((SELECT tags FROM products WHERE id = p.id + 1)::text[])
SELECT customer FROM orders o GROUP BY customer HAVING EXISTS (SELECT FROM items WHERE price > MIN(o.total))
SELECT c.id, (WITH mine AS (SELECT total FROM orders WHERE customer = c.id) SELECT MAX(total) - MIN(total) FROM mine) AS spread FROM customers c
SELECT c.id, (SELECT json_agg(x) FROM (SELECT id, total FROM orders WHERE customer = c.id ORDER BY id DESC) x)::text AS orders FROM customers c
SELECT to_jsonb(x) AS j, row_to_json(x.*) AS k FROM (SELECT status, COUNT(*), MAX(total) AS "Most" FROM orders GROUP BY 1) x
SELECT to_jsonb(o) AS j FROM orders o -- refused: whole row
-- Aggregates
SELECT region, status, GROUPING(region, status) AS level, COUNT(DISTINCT customer) AS n, SUM(total) FROM orders JOIN customers c ON c.id = customer GROUP BY ROLLUP (1, 2) HAVING GROUPING(region) = 0 OR COUNT(*) > 4
SELECT COALESCE(status, 'all') AS s, date_trunc('month', placed) AS m, RANK() OVER (PARTITION BY GROUPING(status) ORDER BY SUM(total)) FROM orders GROUP BY GROUPING SETS ((status, date_trunc('month', placed)), status, ())
SELECT status, customer, COUNT(*) FROM orders GROUP BY DISTINCT ROLLUP (status, customer), ROLLUP (status)
SELECT o.id, o.total, status, COUNT(*) FROM orders o JOIN items ON order_id = id GROUP BY o.id, ROLLUP (product)
SELECT order_id, product(price) AS p, mode() WITHIN GROUP (ORDER BY qty) AS m, percentile_cont(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY price) AS q, product(DISTINCT qty) FILTER (WHERE qty > 1) AS d FROM items GROUP BY 1
SELECT c.id, COALESCE(jsonb_agg(jsonb_build_object('id', o.id, 'at', placed) ORDER BY o.id) FILTER (WHERE o.id IS NOT NULL), '[]') AS orders FROM customers c LEFT JOIN orders o ON customer = c.id GROUP BY c.id
SELECT type, jsonb_object_agg(id, doc) AS docs, MAX(doc ->> 'k') AS k, SUM((doc ->> 'n')::numeric) AS n, AVG(time - '09:00') AS late, SUM(time) AS t FROM events GROUP BY type
SELECT doc::jsonb -> 'k' AS k, COUNT(*), COUNT(doc) AS docs FROM events GROUP BY doc::jsonb -> 'k'
SELECT status::stage AS stage, MAX(tags) AS tags, MIN(status::stage) AS least, SUM(total::money) AS cash FROM orders LEFT JOIN products USING (id) GROUP BY 1
SELECT MAX(name COLLATE "C") AS last, string_agg(name, '' ORDER BY name COLLATE "C" DESC) AS names FROM customers
SELECT count, sum FROM (SELECT count(*), sum(total) FROM orders GROUP BY status) s WHERE count > 1
SELECT json_agg((id, status) ORDER BY id)::text AS pairs, range_agg(int4range(id, id + 1)) AS ids FROM orders
-- Set operations, WITH and windows
SELECT product FROM items EXCEPT ALL SELECT id FROM products INTERSECT ALL SELECT customer FROM orders
WITH orders AS MATERIALIZED (SELECT * FROM orders WHERE total > 15) SELECT DISTINCT ON (customer) customer, id FROM orders ORDER BY customer, total DESC, id
SELECT id, doc FROM events UNION ALL SELECT id, '{}' FROM orders
(SELECT id FROM orders ORDER BY total DESC NULLS LAST, id) LIMIT 2
SELECT id FROM orders ORDER BY total USING >, id LIMIT 2
WITH RECURSIVE walk AS (SELECT id, ARRAY[id] AS path, name::text FROM customers UNION ALL SELECT c.id, path || c.id, w.name || '/' || c.name FROM walk w JOIN customers c ON c.referrer = w.id OR c.id = w.id - 3 WHERE c.id <> ALL (path)) SELECT id, path, name FROM walk
WITH RECURSIVE edge AS (SELECT customer AS a, id AS b FROM orders), reach(n) AS (VALUES (1) UNION SELECT b FROM edge JOIN reach ON a = n) SELECT name FROM customers WHERE id IN (TABLE reach)
WITH RECURSIVE cost(id, c) AS (SELECT id, 1::numeric FROM customers WHERE referrer IS NULL UNION SELECT x.id, c * 1.5 FROM cost JOIN customers x ON referrer = cost.id) SELECT * FROM cost -- refused: recursive UNION on numeric
SELECT id, array_agg(id) OVER (PARTITION BY status::stage ORDER BY id), product(total) OVER (PARTITION BY customer) FROM orders
-- Names and scalar syntax
SELECT id, doc -> 'list' ->> 0 AS a, doc #>> '{parts,0,b}' AS b, doc::jsonb @> '{"k":"x"}' AS c, jsonb_exists(doc::jsonb, 'parts') AS d, doc::jsonb @@ '$.n > 1' AS e, (doc::jsonb)['k'] AS f FROM events
SELECT id FROM events WHERE doc::jsonb ?? 'parts'
SELECT id, to_char(at AT TIME ZONE 'Asia/Tokyo', 'YYYY "week" IW') AS a, date + time + interval '1 day' * range AS b, age(date, '2020-01-01') AS c, extract(epoch FROM at)::bigint AS d, (date, date + 2) OVERLAPS (date '2024-01-03', date '2024-01-04') AS e FROM events
SELECT id, net(total, rate => 0.5) AS a, (around(id)).high AS b, id <~> customer AS c, 2 ^ id AS d, @ -id AS e, id OPERATOR(pg_catalog.+) 1 AS f, total::double precision / 3 g FROM orders
SELECT id, name ~* '^a' AS a, name SIMILAR TO '%(o|y)%' AS b, overlay(name PLACING '*' FROM 2) AS c, E'\t' || $$'$$ || name AS d, format('%s: %L', id, region) AS e, vip IS UNKNOWN AS f, id BETWEEN SYMMETRIC 4 AND 2 AS g FROM customers
SELECT id, tags[1:id] AS a, tags && '{a,c}' AS b, array_to_string(tags, ',') AS c, to_tsvector('english', name) @@ to_tsquery('english', 'tea') AS d FROM products
SELECT s.case, s.end, s.order AS limit, s.from AS union FROM (SELECT id AS case, total AS end, status AS order, placed AS from FROM orders) s WHERE s.end > 10 ORDER BY s.order, s.case LIMIT 3
SELECT id value, name month_name, region AS user FROM (SELECT id, name, region, joined AS day FROM customers) c WHERE day IS NOT NULL
SELECT s.user, s.coalesce, s.case, s.int4 FROM (SELECT name AS user, COALESCE(region, ''), CASE WHEN vip THEN 1 END, 1::int FROM customers) s
SELECT id, (around(id)).* FROM orders -- refused: a *
SELECT xmlelement(name item, xmlattributes(id), xmlforest(name, p.weight))::text AS x FROM products p
SELECT id, placed > now() AS ahead FROM orders
SELECT id, customers.name, status FROM customers LEFT JOIN orders USING (id)
SELECT id % 2 + 1 AS bucket, SUM(total) AS s FROM orders GROUP BY id % 2
WITH RECURSIVE days(d) AS (SELECT MIN(date) FROM events UNION ALL SELECT CAST(d + INTERVAL '1' DAY AS DATE) FROM days WHERE d < (SELECT MAX(date) FROM events)) SELECT d, COUNT(id) AS n FROM days LEFT JOIN events ON date = d GROUP BY d
SELECT id, RANK() OVER (PARTITION BY range ORDER BY rank, range RANGE UNBOUNDED PRECEDING) rank FROM events
-- Where a careless rewrite would give other rows
SELECT id % 2 + 1 AS a, CASE WHEN GROUPING(id % 2) = 1 THEN 'all' ELSE (id % 2)::text END AS b, status || 'x' || 'y' AS c, COUNT(*) FROM orders GROUP BY CUBE (id % 2, status || 'x')
SELECT placed::date + 1 AS next, placed::date IS NULL AS total, SUM(total) FROM orders GROUP BY ROLLUP (placed::date)
SELECT id, x FROM events, json_each(doc) e, json_array_elements_text(e.value) x WHERE json_typeof(e.value) = 'array'
SELECT id, x FROM events CROSS JOIN json_each(doc) e LEFT JOIN LATERAL json_array_elements_text(e.value) x ON TRUE WHERE json_typeof(e.value) = 'array'
SELECT id, COALESCE(x, name) AS a, x = category AS b, to_json(x) AS c FROM products, (SELECT 'hw ' AS x) k
SELECT c.id, json_agg(o ORDER BY o.id)::text AS orders, COUNT(o) AS n FROM customers c LEFT JOIN (SELECT id, customer FROM orders) o ON o.customer = c.id GROUP BY c.id
SELECT c.id, (SELECT SUM(c.id) + COUNT(*) FROM orders) AS s FROM customers c GROUP BY c.id
SELECT (SELECT MAX(c.id)) AS most FROM customers c
SELECT e.id, e.doc, e.at, c.vip, COUNT(i.*) FROM events e JOIN customers c ON c.id = e.rank LEFT JOIN items i ON i.order_id = e."Order" GROUP BY e.id, c.id
SELECT id, r.low FROM events, json_populate_record(NULL::pair, json_build_object('low', range)) r
SELECT id, generate_series(1, range) AS a, generate_series(1, 2) AS b, generate_series(1, generate_series(1, rank)) AS c FROM events
SELECT id, generate_series(1, range) AS n, row_number() OVER (ORDER BY id) FROM events ORDER BY id DESC LIMIT 3
SELECT id, (SELECT t FROM unnest(tags) t LIMIT 1 OFFSET 1) AS second FROM products
SELECT g, id FROM orders RIGHT JOIN generate_series(1, 8, 2) g ON g = id
SELECT * FROM products p, LATERAL generate_subscripts(tags, 1), LATERAL (SELECT tags[generate_subscripts] AS tag) t
SELECT p.id, q.id AS other FROM products p, unnest(p.tags) a, products q, unnest(q.tags) b WHERE a = b AND p.id < q.id
SELECT name FROM customers ORDER BY name COLLATE "C" DESC LIMIT 2
SELECT DISTINCT ON (customer) customer, id FROM (SELECT * FROM orders ORDER BY customer, id DESC) o
SELECT total / 4 AS q, COUNT(*) FROM orders GROUP BY 1 HAVING COUNT(*) = 1
SELECT status, COUNT(*) FROM orders GROUP BY GROUPING SETS ((), (), status) HAVING status IS NULL OR SUM(total) > (SELECT AVG(total) FROM orders o WHERE o.status = orders.status)
SELECT to_json(ROW(o.*)) AS j FROM (SELECT id FROM orders) o -- refused: a * within a row
SELECT customer, 100 / (COUNT(*) - 1) AS q, SUM(100 / (id - 1)) FILTER (WHERE id > 1) AS s FROM orders GROUP BY customer HAVING COUNT(*) > 1
SELECT id FROM orders WHERE NOT EXISTS (SELECT 1 FROM items WHERE order_id = id OFFSET 1 ROW) AND NOT EXISTS (SELECT 1 FROM items FETCH FIRST 1 ROW ONLY) IS NULL
SELECT FIRST_VALUE(id) OVER (PARTITION BY status) AS f, LAG(id) OVER (PARTITION BY status) AS l, SUM(id) OVER (PARTITION BY status) AS s FROM (SELECT * FROM orders ORDER BY status, id DESC) o
-- Reports
SELECT * FROM (SELECT customer AS id, SUM(total) s FROM orders GROUP BY 1) a NATURAL FULL JOIN (SELECT id, name FROM customers) b
SELECT a.id, b.id AS other FROM customers a FULL JOIN products b ON lower(a.name) = lower(b.name) OR FALSE
SELECT region, vip, count(*), string_agg(name, ',' ORDER BY name), percentile_cont(0.5) WITHIN GROUP (ORDER BY id) FROM customers GROUP BY CUBE (region, vip) ORDER BY 1, 2 LIMIT 6
SELECT doc ->> 'k' AS k, count(o.id) FROM events e LEFT JOIN orders o ON o.id = (e.doc ->> 'n')::int GROUP BY 1
SELECT o.id, e.id AS event FROM orders o JOIN events e ON date_trunc('month', e.at AT TIME ZONE 'UTC') = date_trunc('month', o.placed) AND o.status::stage = 'paid'
SELECT p.id, q.id AS other FROM products p JOIN products q ON p.tags[1] = q.tags[1] AND p.tags[1:1] = q.tags[1:1] AND around(p.id) = around(q.id) AND p.name || 'x' = q.name || 'x'
SELECT e.id, f.id AS other FROM events e JOIN events f ON e.doc::jsonb -> 'k' = f.doc::jsonb -> 'k' AND e.type COLLATE "C" = f.type
WITH RECURSIVE r(a, b) AS (SELECT customer, id FROM orders UNION SELECT r.a, o.id FROM r JOIN orders o ON o.customer = r.b) SELECT a, count(*) FROM r GROUP BY a
WITH RECURSIVE t AS (SELECT id, name::text AS path, 1 AS depth FROM customers WHERE referrer IS NULL UNION ALL SELECT c.id, t.path || ' > ' || c.name, t.depth + 1 FROM customers c INNER JOIN t ON c.referrer = t.id) SELECT * FROM t ORDER BY path
WITH RECURSIVE bom AS (SELECT product AS part, qty::numeric AS q FROM items WHERE order_id = 1 UNION ALL SELECT i.product, b.q * i.qty FROM bom b JOIN items i ON i.order_id = b.part AND i.product > b.part) SELECT part, sum(q) FROM bom GROUP BY part
WITH RECURSIVE t(id) AS (SELECT 1 UNION ALL SELECT c.id FROM t JOIN customers c ON c.referrer = t.id) CYCLE id SET looped USING path SELECT id, looped FROM t -- refused: CYCLE
WITH RECURSIVE t(id) AS (SELECT 1 UNION SELECT DISTINCT c.id FROM t JOIN customers c ON c.referrer = t.id) SELECT id FROM t -- refused: a recursive CTE that is read
WITH RECURSIVE t(id) AS (SELECT 1 UNION SELECT x.id FROM t, LATERAL (SELECT id FROM customers WHERE referrer = t.id) x) SELECT id FROM t -- refused: a recursive CTE that is read
SELECT id FROM orders ORDER BY total DESC NULLS LAST, id LIMIT ALL OFFSET 1 + 1
SELECT id FROM orders ORDER BY total DESC NULLS LAST, id LIMIT (2)
SELECT s.who, s.amount, rank() OVER (ORDER BY amount DESC) FROM spend s WHERE amount > 0 AND who::text ILIKE ANY (ARRAY['%1', '%4'])
SELECT * FROM (SELECT id AS order_id, status FROM orders) o NATURAL LEFT JOIN items
SELECT order_id, status, name FROM items RIGHT JOIN (SELECT id AS order_id, status, customer FROM orders) o USING (order_id) LEFT JOIN (SELECT id AS customer, name FROM customers) c USING (customer)
SELECT order_id, product, name, status FROM items JOIN (SELECT id AS order_id, status FROM orders) o USING (order_id) LEFT JOIN (SELECT id AS product, name FROM products) p USING (product)
SELECT id, name, status FROM customers RIGHT JOIN orders USING (id) WHERE id > 1
