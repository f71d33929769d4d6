-- Joins
SELECT c.name, o.id, i.qty FROM customers c LEFT JOIN (orders o JOIN items i ON i.order_id = o.id AND i.qty > 1) ON o.customer = c.id
SELECT c.id, p.name FROM customers c LEFT JOIN orders o LEFT JOIN items i JOIN products p ON p.id = i.product ON i.order_id = o.id ON o.customer = c.id
SELECT c.name FROM customers c LEFT OUTER JOIN orders o ON o.customer = c.id AND o.status = 'new' WHERE o.id IS NULL
SELECT c.id, r.name AS by_whom, rr.name AS by_whom_first FROM customers c LEFT JOIN customers r ON r.id = c.referrer LEFT JOIN customers rr ON rr.id = r.referrer
SELECT o.id, b.label FROM orders o LEFT JOIN (VALUES (0, 20, 'low'), (20, 100, 'high')) AS b(lo, hi, label) ON o.total >= b.lo AND o.total < b.hi
SELECT c.id, COALESCE(s.one, 0) AS has FROM customers c LEFT JOIN (SELECT DISTINCT customer, 1 AS one FROM orders) s ON s.customer = c.id
SELECT c.id, o.id AS later FROM orders o RIGHT JOIN customers c ON o.customer = c.id AND NOT EXISTS (SELECT 1 FROM orders p WHERE p.customer = o.customer AND p.placed > o.placed)
SELECT * FROM (SELECT id AS customer, region FROM customers) c NATURAL JOIN (SELECT customer, total FROM orders) o
SELECT r.region, s.status, COUNT(o.id) AS n FROM (SELECT DISTINCT region FROM customers) r CROSS JOIN (SELECT DISTINCT status FROM orders) s LEFT JOIN paid o ON o.region = r.region AND o.status = s.status GROUP BY r.region, s.status
SELECT public.orders.id, public.customers.name FROM public.orders, public.customers WHERE public.orders.customer = customers.id
SELECT a.id, b.id AS other FROM customers a JOIN customers b ON LOWER(a.name) = LOWER(b.name) AND a.id <> b.id
SELECT c.id, o.total FROM customers c LEFT JOIN orders o ON FALSE
SELECT c.id, t.most FROM customers c LEFT JOIN (SELECT MAX(total) AS most FROM orders) t ON c.vip
SELECT o.id FROM orders o JOIN items i ON (o.id, 2) = (i.order_id, i.qty)
-- Subqueries
SELECT c.name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM products p WHERE p.category = 'hw' AND NOT EXISTS (SELECT 1 FROM orders o JOIN items i ON i.order_id = o.id WHERE o.customer = c.id AND i.product = p.id))
SELECT id, total - (SELECT AVG(total) FROM orders p WHERE p.customer = orders.customer) AS above FROM orders
SELECT id, (SELECT SUM(p.total) FROM orders p WHERE p.id <= o.id) AS running FROM orders o
SELECT id FROM customers WHERE id IN (SELECT customer FROM orders GROUP BY customer HAVING COUNT(*) > 1 UNION SELECT referrer FROM customers WHERE vip)
SELECT id FROM orders WHERE (customer, total) IN (SELECT customer, MAX(total) FROM orders GROUP BY customer)
SELECT id FROM orders WHERE total BETWEEN (SELECT MIN(price) FROM items) AND (SELECT MAX(price) * 3 FROM items)
SELECT id FROM customers WHERE id IN ((SELECT MIN(customer) FROM orders), (SELECT MAX(customer) FROM orders), 2)
SELECT id, CASE WHEN id IN (SELECT customer FROM paid) THEN 'paid' WHEN EXISTS (SELECT * FROM orders WHERE customer = customers.id) THEN 'open' ELSE 'none' END AS state FROM customers
SELECT id FROM customers WHERE (id IN (SELECT customer FROM orders WHERE total < 30)) IS NOT TRUE
SELECT id FROM customers WHERE id IN (SELECT customer FROM orders WHERE total < 30) IS NOT FALSE
SELECT id FROM customers c WHERE vip = (EXISTS (SELECT 1 FROM orders WHERE customer = c.id AND total > 15))
SELECT region, (SELECT COUNT(*) FROM paid p WHERE p.region = c.region) AS n, COUNT(*) AS m FROM customers c GROUP BY region
SELECT customer FROM orders GROUP BY customer HAVING SUM(total) >= ALL (SELECT SUM(total) FROM orders WHERE total IS NOT NULL GROUP BY customer)
SELECT customer FROM orders GROUP BY customer HAVING MAX(id) IN (SELECT order_id FROM items WHERE qty > 1)
SELECT id FROM orders o WHERE 2 > (SELECT COUNT(DISTINCT p.total) FROM orders p WHERE p.total > o.total)
SELECT id, COALESCE((SELECT name FROM customers WHERE id = customer), (SELECT MIN(name) FROM products), '?') AS who FROM orders
SELECT id FROM orders o WHERE id IN (SELECT id FROM orders WHERE customer = o.customer ORDER BY total DESC, id LIMIT 1)
SELECT id FROM customers c ORDER BY (SELECT COUNT(*) FROM orders WHERE customer = c.id) DESC, id FETCH FIRST 2 ROWS ONLY
SELECT id, (SELECT c.id + 1) AS next_id FROM customers c WHERE EXISTS (SELECT 1 WHERE c.vip)
SELECT id FROM customers c WHERE EXISTS (SELECT MAX(total) FROM orders WHERE customer = c.id HAVING MAX(total) > c.id * 10)
SELECT id FROM orders WHERE (customer, status) = (SELECT customer, status FROM orders ORDER BY id DESC LIMIT 1)
SELECT SUM(CASE WHEN customer IN (SELECT id FROM customers WHERE vip) THEN total ELSE 0 END) AS s, COUNT(*) FILTER (WHERE EXISTS (SELECT 1 FROM items WHERE order_id = id)) AS n FROM orders
SELECT id FROM customers WHERE region NOT IN (VALUES ('north'), ('east'))
SELECT id, ARRAY(SELECT total FROM orders WHERE customer = c.id ORDER BY placed DESC) AS totals FROM customers c
SELECT id FROM customers c WHERE (SELECT COUNT(*) FROM orders WHERE customer = c.id) IN (SELECT qty FROM items)
SELECT id FROM products WHERE name LIKE (SELECT '%' || MAX(name) || '%' FROM products WHERE category = 'food')
-- Aggregates
SELECT c.*, COUNT(o.id) AS n FROM customers c LEFT JOIN orders o ON o.customer = c.id GROUP BY c.id
SELECT e.*, COUNT(*) AS n FROM events e JOIN items i ON i.order_id = e."Order" GROUP BY e.id
SELECT p.*, SUM(qty) AS sold FROM items RIGHT JOIN products p ON p.id = product GROUP BY p.id HAVING p.weight > 0.3
SELECT EXTRACT(YEAR FROM placed) AS y, EXTRACT(MONTH FROM placed) AS m, ROUND(100.0 * SUM(total) / NULLIF(COUNT(*), 0), 1) AS r FROM orders GROUP BY EXTRACT(YEAR FROM placed), EXTRACT(MONTH FROM placed)
SELECT CASE WHEN total < 20 THEN 'small' ELSE 'large' END AS size, COUNT(*) AS n FROM orders GROUP BY size
SELECT UPPER(o.status) || '!' AS s, COUNT(DISTINCT customer) AS a, COUNT(DISTINCT CAST(placed AS DATE)) AS b, AVG(DISTINCT total) AS c FROM orders o GROUP BY upper(status)
SELECT COUNT(DISTINCT (order_id, product)) AS n FROM items WHERE product IS NOT NULL
SELECT region, STRING_AGG(name, ', ' ORDER BY id DESC) AS names, BOOL_OR(vip) AS some_vip, EVERY(vip) AS all_vip FROM customers GROUP BY region
SELECT customer, STRING_AGG(DISTINCT status, '/' ORDER BY status) AS states, COUNT(DISTINCT total) AS n FROM orders GROUP BY customer
SELECT order_id, ROUND(CAST(STDDEV_POP(price) AS NUMERIC(20,8)), 4) AS spread, PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY price DESC) AS mid FROM items GROUP BY order_id
SELECT RANK(20) WITHIN GROUP (ORDER BY total) AS place, MIN(placed) AS earliest, MAX(status) AS last_status FROM orders
SELECT n, COUNT(*) AS customers FROM (SELECT c.id, COUNT(o.id) FROM customers c LEFT JOIN orders o ON o.customer = c.id GROUP BY c.id) AS per(id, n) GROUP BY n
SELECT AVG(s) AS a, MAX(s) - MIN(s) AS spread FROM (SELECT SUM(qty * price) AS s FROM items GROUP BY order_id) x
SELECT 'many' AS verdict FROM orders HAVING COUNT(*) > 5
SELECT DISTINCT COUNT(*) AS n FROM orders GROUP BY customer
SELECT tags, MAX(weight) AS w, SUM(weight) AS s, MIN(category) AS c FROM products GROUP BY tags
SELECT total > 20 AS big, customer IS NULL AS anonymous, COUNT(1) AS n, SUM(1) AS m, MAX('x') AS x, COUNT(NULL) AS z FROM orders GROUP BY total > 20, customer IS NULL
SELECT status FROM orders GROUP BY status, customer ORDER BY SUM(total) DESC NULLS LAST, status LIMIT 2
SELECT COUNT(*) AS n FROM orders GROUP BY ()
SELECT customer, MAX(placed) - MIN(placed) AS span FROM orders GROUP BY customer
SELECT STRING_AGG(name, ',') AS names FROM (SELECT name FROM customers ORDER BY joined DESC, id) s
SELECT region, ARRAY_AGG(id) AS ids FROM (SELECT * FROM customers ORDER BY region, id DESC LIMIT 4) s GROUP BY region
-- Set operations, WITH and views
SELECT id, name, 'customer' AS kind FROM customers UNION ALL SELECT id, name, 'product' FROM products UNION ALL SELECT id, NULL, 'order' FROM orders
SELECT customer FROM orders UNION SELECT id FROM customers INTERSECT SELECT referrer FROM customers EXCEPT SELECT 3
SELECT id AS n FROM orders UNION SELECT price FROM items ORDER BY n DESC LIMIT 3
(SELECT id FROM orders ORDER BY total DESC NULLS LAST, id LIMIT 1) UNION ALL (SELECT id FROM orders ORDER BY total NULLS LAST, id LIMIT 1)
SELECT status, SUM(total) AS s FROM orders GROUP BY status UNION ALL SELECT 'all', SUM(total) FROM orders
WITH a AS (SELECT customer, SUM(total) AS s FROM orders GROUP BY customer), b(m) AS (SELECT AVG(s) FROM a) SELECT name, s FROM a JOIN customers ON id = customer, b WHERE s > m
WITH idle AS (SELECT 1 AS one), big AS (SELECT * FROM orders WHERE total > 15) SELECT id FROM big WHERE customer IN (SELECT customer FROM big GROUP BY customer HAVING COUNT(*) = 1)
SELECT x.n FROM (WITH c AS (SELECT region FROM customers) SELECT COUNT(*) AS n FROM c GROUP BY region) x
SELECT name, amount, amount / (SELECT SUM(amount) FROM spend) AS share FROM spend JOIN customers ON id = who
TABLE spend
((SELECT id FROM orders WHERE ((total > 20))))
WITH RECURSIVE chain(id, depth, path) AS (SELECT id, 0, CAST(name AS VARCHAR(200)) FROM customers WHERE referrer IS NULL UNION ALL SELECT c.id, depth + 1, CAST(path || '>' || c.name AS VARCHAR(200)) FROM customers c JOIN chain ON chain.id = c.referrer) SELECT * FROM chain
WITH RECURSIVE below(top_id, id) AS (SELECT id, id FROM customers UNION ALL SELECT top_id, c.id FROM below b, customers c WHERE c.referrer = b.id) SELECT top_id, SUM(total) AS s FROM below LEFT JOIN orders ON customer = below.id GROUP BY top_id
WITH RECURSIVE t(id, spent) AS (SELECT id, 0 FROM customers WHERE referrer IS NULL UNION ALL SELECT c.id, t.spent + COALESCE(o.id, 0) FROM t JOIN customers c ON c.referrer = t.id LEFT JOIN orders o ON o.customer = c.id) SELECT * FROM t
WITH RECURSIVE t(id, n) AS (SELECT id, CAST(0 AS BIGINT) FROM customers WHERE referrer IS NULL UNION ALL SELECT c.id, t.n + (SELECT COUNT(*) FROM orders WHERE customer = c.id) FROM t JOIN customers c ON c.referrer = t.id) SELECT * FROM t
WITH RECURSIVE t(id) AS (SELECT id FROM customers WHERE referrer IS NULL UNION ALL SELECT c.id FROM t JOIN customers c ON c.referrer = t.id WHERE EXISTS (SELECT 1 FROM orders WHERE customer = c.id)) SELECT * FROM t
-- Windows and limits
SELECT * FROM (SELECT o.*, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY placed DESC) AS rn FROM orders o) x WHERE rn = 1
SELECT status, SUM(total) AS s, SUM(total) / SUM(SUM(total)) OVER () AS share, RANK() OVER (ORDER BY COUNT(*) DESC) AS r FROM orders GROUP BY status
SELECT id, placed - LAG(placed) OVER w AS gap, LEAD(total, 2, 0) OVER w AS ahead, FIRST_VALUE(status) OVER (w ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS f FROM orders WINDOW w AS (PARTITION BY customer ORDER BY id)
SELECT id, SUM(total) OVER (ORDER BY placed RANGE BETWEEN INTERVAL '2' DAY PRECEDING AND CURRENT ROW) AS recent, COUNT(*) FILTER (WHERE total > 20) OVER (PARTITION BY status) AS n FROM orders
SELECT id, AVG(total) OVER (ORDER BY status GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES) AS a, CUME_DIST() OVER (ORDER BY total) AS c, NTH_VALUE(id, 2) OVER (ORDER BY id) AS second_id FROM orders
SELECT MIN(date) AS from_day, MAX(date) AS to_day FROM (SELECT date, EXTRACT(DAY FROM date) - ROW_NUMBER() OVER (ORDER BY date) AS island FROM events) x GROUP BY island
SELECT id, SUM(starts) OVER (PARTITION BY customer ORDER BY id) AS visit FROM (SELECT id, customer, CASE WHEN LAG(status) OVER (PARTITION BY customer ORDER BY id) = status THEN 0 ELSE 1 END AS starts FROM orders) x
SELECT DISTINCT customer, MAX(total) OVER (PARTITION BY customer) AS most FROM orders
SELECT id FROM orders ORDER BY ROW_NUMBER() OVER (PARTITION BY status ORDER BY id DESC), id LIMIT 3
SELECT id, RANK() OVER (PARTITION BY (SELECT region FROM customers WHERE id = customer) ORDER BY (SELECT COUNT(*) FROM items WHERE order_id = orders.id)) AS r FROM orders
SELECT name FROM products ORDER BY LENGTH(name) DESC, name OFFSET 1 ROW FETCH NEXT 2 ROWS ONLY
SELECT id FROM (SELECT id FROM orders ORDER BY total DESC NULLS LAST, id) s LIMIT 2
SELECT id, ROW_NUMBER() OVER () AS place FROM (SELECT id FROM orders ORDER BY placed DESC) s
SELECT total AS id FROM orders ORDER BY id DESC NULLS LAST LIMIT 2
SELECT name FROM customers ORDER BY region, 1
-- Names and scalar syntax
SELECT date, time, range, type, position, "Order", zone, rank, count, at FROM events WHERE range > 0 AND date > DATE '2024-01-01'
SELECT type, COUNT(count) count, MAX(rank) rank, MIN(date) date, SUM(range) AS "select" FROM events date GROUP BY type
SELECT id, at AT TIME ZONE zone AS there, DATE_TRUNC('month', date) AS m, POSITION('i' IN type) + position AS p FROM events
SELECT id, TRIM(BOTH 'A' FROM name) AS a, SUBSTRING(name FROM 2 FOR id) AS b, LEFT(name, 2) || RIGHT(name, 1) AS c, name ILIKE 'a%' AS d FROM customers
SELECT id, -id * -2 AS a, total / id::NUMERIC(5,2) AS b, customer IS DISTINCT FROM id AS c, NOT id = 2 AS d, id - -1 AS e FROM orders
SELECT id AS "a""b", name AS "Mixed Case", 'it''s -- no /* comment */ ? %s $1 {x}' AS "?" FROM /* a comment */ customers AS "from"
SELECT id, tags[1] AS first_tag, CARDINALITY(tags) AS n FROM products WHERE 'a' = ANY (tags)
SELECT t0.c0, t1.w FROM (SELECT id AS c0 FROM customers) t0 JOIN (SELECT customer AS c0, total AS w FROM orders) t1 ON t1.c0 = t0.c0
SELECT x || y AS xy, n FROM (SELECT 'k' AS x, name AS y, NULL AS n FROM customers) s WHERE x = 'k'
-- Where a careless rewrite would give other rows
SELECT c.id, o.id AS oid FROM customers c LEFT JOIN orders o ON o.customer = c.id RIGHT JOIN items i ON i.order_id = o.id WHERE c.vip IS NULL
SELECT c.id, o.total FROM products p, customers c LEFT JOIN orders o ON o.customer = c.id WHERE c.vip AND p.id = c.id AND COALESCE(o.total, 0) < 100
SELECT c.id, x.n FROM customers c LEFT JOIN (SELECT o.customer, COALESCE(i.qty, -1) AS n FROM orders o LEFT JOIN items i ON i.order_id = o.id WHERE o.id > 2) x ON x.customer = c.id WHERE x.n IS NULL OR x.n < 0
SELECT id, (SELECT COUNT(*) FROM orders WHERE customer = c.id GROUP BY customer) AS n, (SELECT COUNT(*) + 1 FROM orders WHERE customer = c.id) AS m FROM customers c
SELECT id FROM customers c WHERE NOT (id = ANY (SELECT customer FROM orders WHERE id > c.id + 2))
SELECT id, 100 / (id - 2) AS q FROM (SELECT id FROM orders WHERE id <> 2) o
SELECT id, CASE WHEN n > 0 THEN 10 / n END AS q FROM (SELECT id, (SELECT COUNT(*) FROM items WHERE order_id = o.id) AS n FROM orders o) x
SELECT id FROM orders orders WHERE EXISTS (SELECT 1 FROM items orders WHERE orders.order_id = id AND orders.qty > 1)
SELECT customer AS total, SUM(total) AS customer FROM orders GROUP BY orders.customer ORDER BY customer DESC NULLS LAST LIMIT 2
SELECT category, COUNT(*) AS n FROM products WHERE category IN (SELECT 'hw' UNION SELECT region FROM customers) OR category = 'food' GROUP BY category
SELECT qty, price FROM items INTERSECT SELECT id, 1.25 FROM orders
SELECT AVG(qty) AS a, AVG(CAST(qty AS BIGINT)) AS b, AVG(price) AS c, SUM(CAST(qty AS SMALLINT)) AS d, AVG(qty * 0.5) AS e FROM items
WITH ranked AS (SELECT customer, SUM(total) AS s FROM orders GROUP BY customer ORDER BY COUNT(*) DESC, customer) SELECT * FROM ranked LIMIT 2
SELECT id FROM orders WHERE (customer, id) > (SELECT referrer, id FROM customers WHERE id = orders.customer)
SELECT id FROM (SELECT id FROM orders ORDER BY id DESC) a UNION ALL SELECT id FROM items, products WHERE id = product ORDER BY 1 LIMIT 4
SELECT -total AS total, id FROM orders o ORDER BY o.total NULLS LAST, id LIMIT 2
SELECT o.id AS total, o.total AS id FROM orders o ORDER BY id DESC NULLS LAST, o.total LIMIT 3
SELECT -id AS id FROM orders ORDER BY id + 0 LIMIT 2
SELECT -id AS id, RANK() OVER (ORDER BY id) AS r FROM orders
SELECT MOD(id, 2) AS id, COUNT(*) AS n FROM orders GROUP BY orders.id
SELECT MOD(id, 2) AS id, COUNT(*) AS n FROM orders GROUP BY id
SELECT id AS customer, customer AS id, COUNT(*) AS n FROM orders GROUP BY id, customer HAVING id > 2
SELECT status, MAX(id) AS id FROM orders GROUP BY status HAVING MIN(id) > 1 ORDER BY MIN(id) LIMIT 1
SELECT FIRST_VALUE(id) OVER (PARTITION BY status) AS f, SUM(id) OVER (PARTITION BY status) AS s FROM (SELECT * FROM orders ORDER BY status, id DESC) o
SELECT o.id FROM orders o WHERE EXISTS (SELECT o.* FROM items o WHERE o.order_id = id AND o.qty IN (SELECT o.id FROM customers o))
-- Joins on computed values, and comparisons with all rows
SELECT c.id, o.id AS oid FROM customers c JOIN orders o ON EXTRACT(MONTH FROM o.placed) = c.id + 1 JOIN items i ON i.order_id = o.id
SELECT o.id, d.n FROM orders o LEFT JOIN (SELECT CAST(placed AS DATE) AS d, COUNT(*) AS n FROM orders GROUP BY CAST(placed AS DATE)) d ON d.d = CAST(o.placed AS DATE)
SELECT id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM customers d WHERE UPPER(d.name) = UPPER(c.name) AND d.id > c.id)
SELECT order_id FROM items WHERE qty * price = (SELECT MAX(qty * price) FROM items)
SELECT p.id, q.id AS other FROM products p JOIN products q ON COALESCE(p.category, 'hw') = COALESCE(q.category, 'hw') AND p.id < q.id
SELECT e.id, x.qty FROM events e JOIN (SELECT qty, 12 / (product - 1) AS k FROM items JOIN products p ON p.id = product WHERE p.name NOT LIKE 'red b%') x ON x.k = e.range
SELECT id, total > ALL (SELECT qty * price FROM items WHERE product = 2) AS a, total <= ANY (SELECT price FROM items) AS b, id <> ANY (SELECT product FROM items WHERE order_id = id) AS c, 2 = ALL (SELECT qty FROM items WHERE order_id = id) AS d FROM orders
SELECT id, joined >= ALL (SELECT joined FROM customers d WHERE d.region = c.region) AS a, name < ANY (SELECT name FROM products) AS b, '3' > SOME (SELECT COUNT(*) FROM orders GROUP BY status) AS c FROM customers c
-- Reports
WITH monthly AS (SELECT DATE_TRUNC('month', placed) AS m, SUM(total) AS s FROM orders GROUP BY DATE_TRUNC('month', placed)) SELECT m, s, s - LAG(s) OVER (ORDER BY m) AS growth, ROUND(100 * s / NULLIF(SUM(s) OVER (), 0), 2) AS pct FROM monthly
WITH firsts AS (SELECT customer, MIN(placed) AS f FROM orders GROUP BY customer) SELECT DATE_TRUNC('month', f) AS cohort, EXTRACT(MONTH FROM o.placed) - EXTRACT(MONTH FROM f) AS age, COUNT(DISTINCT o.customer) AS n FROM orders o JOIN firsts USING (customer) GROUP BY DATE_TRUNC('month', f), EXTRACT(MONTH FROM o.placed) - EXTRACT(MONTH FROM f)
SELECT a.product, b.product AS other, COUNT(*) AS n FROM items a JOIN items b ON a.order_id = b.order_id AND a.product < b.product GROUP BY a.product, b.product HAVING COUNT(*) >= 1 ORDER BY n DESC, 1, 2 LIMIT 3
SELECT customer, NTILE(3) OVER (ORDER BY MAX(placed), customer) AS r, DENSE_RANK() OVER (ORDER BY COUNT(*)) AS f, PERCENT_RANK() OVER (ORDER BY SUM(total)) AS m FROM orders GROUP BY customer
SELECT o.id FROM orders o LEFT JOIN orders p ON p.customer = o.customer AND p.placed > o.placed WHERE p.id IS NULL
SELECT c.name FROM customers c WHERE c.id IN (SELECT customer FROM orders WHERE id IN (SELECT order_id FROM items WHERE product IN (SELECT id FROM products WHERE category = 'hw'))) AND c.id NOT IN (SELECT referrer FROM customers WHERE referrer IS NOT NULL AND vip)
SELECT region, COUNT(*) AS n FROM customers c GROUP BY region HAVING COUNT(*) > (SELECT AVG(n) FROM (SELECT COUNT(*) AS n FROM customers GROUP BY region) x) OR EXISTS (SELECT 1 FROM paid WHERE paid.region = c.region)
SELECT id, (SELECT COUNT(*) FROM items i WHERE i.order_id = o.id AND i.price > (SELECT AVG(price) FROM items j WHERE j.product = i.product AND j.order_id <> o.id)) AS n FROM orders o
SELECT name, CASE WHEN (SELECT SUM(total) FROM orders WHERE customer = c.id) > 50 THEN 'gold' ELSE 'plain' END AS tier, COUNT(*) OVER (PARTITION BY region) AS peers FROM customers c
SELECT tier, COUNT(*) AS n FROM (SELECT CASE WHEN EXISTS (SELECT 1 FROM paid WHERE customer = c.id) THEN 'a' ELSE 'b' END AS tier FROM customers c) t GROUP BY tier
SELECT id, name FROM customers EXCEPT (SELECT c.id, c.name FROM customers c JOIN orders o ON o.customer = c.id INTERSECT SELECT id, name FROM customers WHERE vip) ORDER BY 1
SELECT COALESCE(a.id, b.customer) AS id, a.name, b.s FROM customers a LEFT JOIN (SELECT customer, SUM(total) s FROM orders GROUP BY customer) b ON a.id = b.customer UNION SELECT COALESCE(a.id, b.customer), a.name, b.s FROM customers a RIGHT JOIN (SELECT customer, SUM(total) s FROM orders GROUP BY customer) b ON a.id = b.customer
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4) SELECT i, COUNT(o.id) AS c FROM n LEFT JOIN orders o ON EXTRACT(MONTH FROM o.placed) = i GROUP BY i
WITH RECURSIVE up(id, boss, lvl) AS (SELECT id, referrer, 1 FROM customers WHERE referrer IS NOT NULL UNION ALL SELECT up.id, c.referrer, lvl + 1 FROM up JOIN customers c ON c.id = up.boss WHERE c.referrer IS NOT NULL) SELECT boss, COUNT(*) AS n, MAX(lvl) AS deep, RANK() OVER (ORDER BY COUNT(*) DESC) AS r FROM up GROUP BY boss
WITH RECURSIVE t(id, d) AS (SELECT id, 0 FROM customers WHERE id = 1 UNION ALL SELECT id, 0 FROM customers WHERE id = 4 UNION ALL SELECT c.id, d + 1 FROM t JOIN customers c ON c.referrer = t.id) SELECT a.id, b.d FROM t a JOIN t b ON a.id = b.id
WITH RECURSIVE e(a, b) AS (SELECT referrer, id FROM customers), t(id, d) AS (SELECT a, 0 FROM e WHERE a IS NOT NULL UNION ALL SELECT e.b, d + 1 FROM t, e WHERE e.a = t.id), best(id, d) AS (SELECT id, MAX(d) FROM t GROUP BY id) SELECT * FROM best
WITH RECURSIVE run(id, s) AS (SELECT id, CAST(total AS NUMERIC(12,2)) FROM orders WHERE id = 1 UNION ALL SELECT o.id, CAST(s + COALESCE(o.total, 0) AS NUMERIC(12,2)) FROM run JOIN orders o ON o.id = run.id + 1) SELECT * FROM run
SELECT status, SUM(CASE WHEN total > 15 THEN 1 ELSE 0 END) * 1.0 / COUNT(*) AS rate, COUNT(DISTINCT CASE WHEN total > 15 THEN customer END) AS who, SUM(DISTINCT total) FILTER (WHERE id > 1) AS d, GREATEST(MAX(total), 30) AS g FROM orders GROUP BY status
SELECT order_id, CAST(VAR_POP(price) AS NUMERIC(12,3)) AS v, CAST(COVAR_POP(price, qty) AS NUMERIC(12,3)) AS c, REGR_COUNT(price, qty) AS r, ARRAY_AGG(product ORDER BY product) FILTER (WHERE qty > 1) AS p FROM items GROUP BY order_id
SELECT id, LAST_VALUE(total) OVER (PARTITION BY customer ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS l, AVG(total) OVER (PARTITION BY status ORDER BY id ROWS 2 PRECEDING) AS a, MIN(total) OVER (PARTITION BY customer, status) AS m FROM orders
SELECT c.name, t.total FROM customers c JOIN (SELECT * FROM orders ORDER BY total DESC NULLS LAST, id LIMIT 3) t ON t.customer = c.id ORDER BY c.name
SELECT DISTINCT status FROM orders ORDER BY status DESC LIMIT 1 OFFSET 1
SELECT customer, COUNT(*) AS n FROM orders GROUP BY customer ORDER BY COUNT(*) DESC FETCH FIRST 1 ROW WITH TIES
SELECT (SELECT COUNT(*) FROM customers) AS a, (SELECT SUM(total) FROM paid) AS b, (SELECT name FROM products ORDER BY weight DESC NULLS LAST, id LIMIT 1) AS c, EXISTS (SELECT 1 FROM events) AS d
SELECT * FROM items NATURAL JOIN (SELECT id AS order_id, customer FROM orders) o NATURAL JOIN (SELECT id AS customer, name FROM customers) c
SELECT e.id, o.id AS oid FROM events e LEFT JOIN orders o ON o.placed BETWEEN e.date AND e.date + INTERVAL '1' DAY OR o.id = e.rank
SELECT c.id FROM customers c WHERE c.vip AND NOT EXISTS (SELECT 1 FROM orders WHERE customer = c.id UNION ALL SELECT 1 FROM events WHERE rank = c.id) OR c.region = ANY (SELECT region FROM paid WHERE total > 50)
SELECT id, total FROM orders o WHERE total > SOME (SELECT total FROM orders WHERE customer = o.customer) AND NOT total < ALL (SELECT price FROM items)
SELECT p.category, SUM(i.qty * i.price) / (SELECT SUM(qty * price) FROM items) AS share FROM items i JOIN products p ON p.id = i.product GROUP BY p.category
SELECT MAX(n) AS most, COUNT(*) AS groups FROM (SELECT region, COUNT(*) AS n FROM (SELECT DISTINCT region, vip FROM customers) a GROUP BY region) b
SELECT c.id, SUM((SELECT COUNT(*) FROM items WHERE order_id = o.id)) AS n FROM customers c JOIN orders o ON o.customer = c.id GROUP BY c.id
SELECT c.id, o.id AS oid FROM customers c LEFT JOIN orders o ON o.id = (SELECT MAX(id) FROM orders WHERE customer = c.id)
SELECT type AS language, range AS result, rank AS member, position AS period, count AS match, zone AS system, time AS start, date AS local FROM events
SELECT id, name FROM customers WHERE name NOT LIKE 'A\_%' ESCAPE '\' AND CONCAT(name, '-', region) <> '' AND REGEXP_REPLACE(name, '[aeiou]', '') <> name AND joined + INTERVAL '1' YEAR < DATE '2030-01-01'
