SELECT TOP 2 name, IFNULL(region, '-') r, CASEWHEN(vip, 1, 0) v, DECODE(id, 1, 'one', 'more') d FROM customers ORDER BY id DESC
SELECT id, DATEADD(DAY, range, date) AS a, DATEDIFF('DAY', date, DATE '2025-01-01') AS b, FORMATDATETIME(date, 'yyyy-MM') AS c, DAY_OF_WEEK(date) AS d FROM events
SELECT region, LISTAGG(name, ';' ON OVERFLOW ERROR) WITHIN GROUP (ORDER BY id) AS a, GROUP_CONCAT(DISTINCT name ORDER BY name DESC SEPARATOR '|') AS b FROM customers GROUP BY region
SELECT customer, MEDIAN(total) AS m, JSON_ARRAYAGG(id ORDER BY id) AS ids, ANY(total > 20) AS a, BIT_OR(id) AS b FROM orders GROUP BY customer
SELECT id, JSON_OBJECT('n': name, KEY 'r' VALUE region ABSENT ON NULL) AS j, JSON_ARRAY(id, vip NULL ON NULL) AS a FROM customers
SELECT id, JSON_OBJECTAGG(type: count) AS j FROM events GROUP BY id
SELECT id, (doc)."k" AS k, (doc)."list"[1] AS head, doc IS JSON OBJECT AS o FROM events
SELECT id, total FROM orders QUALIFY RANK() OVER (PARTITION BY status ORDER BY total DESC) = 1
SELECT customer, SUM(total) s FROM orders GROUP BY customer HAVING s > 25
SELECT id, LAG(total) IGNORE NULLS OVER (ORDER BY id) AS a, RATIO_TO_REPORT(total) OVER (PARTITION BY status) AS b, NTH_VALUE(id, 1) FROM LAST OVER (PARTITION BY status ORDER BY id) AS c FROM orders
SELECT id, CASE total WHEN < 20, IS NULL THEN 'low' WHEN BETWEEN 20 AND 60 THEN 'mid' ELSE 'high' END AS band, status REGEXP '^p' AS p, CONVERT(total, INT) AS i FROM orders
SELECT x, COUNT(id) AS n FROM SYSTEM_RANGE(1, 4) LEFT JOIN orders ON EXTRACT(MONTH FROM placed) = x GROUP BY x
SELECT u.s, u.n, o.id FROM UNNEST(ARRAY['new', 'paid']) WITH ORDINALITY u(s, n) JOIN orders o ON o.status = u.s
SELECT t.label, o.id FROM TABLE(id INT = (1, 2), label VARCHAR = ('a', 'b')) t JOIN orders o ON o.customer = t.id
SELECT (SELECT COUNT(*) FROM orders) AS n FROM DUAL
SELECT id, total * 2, UPPER(status) FROM orders USE INDEX () WHERE id > 1
SELECT * FROM (SELECT customer, COUNT(*), MAX(total) FROM orders GROUP BY customer)
SELECT c.name, o.total FROM customers c JOIN orders o WHERE o.customer = c.id
SELECT id, placed + id DAY AS later, ROW(id, status) AS r FROM orders
SELECT `name`, {fn UCASE(region)} AS r FROM `customers` WHERE joined > {d '2020-06-01'}
SELECT id FROM customers WHERE (id, 1) NOT IN (SELECT customer, 1 FROM orders WHERE customer IS NOT NULL)
SELECT id, RAND() AS r FROM orders -- refused: RAND
SELECT id, (SELECT SUM(c.id) FROM orders) AS s FROM customers c
SELECT LISTAGG(name, ',') AS a, GROUP_CONCAT(name SEPARATOR ';') AS b, JSON_ARRAYAGG(name) AS c FROM (SELECT * FROM customers ORDER BY name DESC)
WITH RECURSIVE days(d) AS (SELECT MIN(date) FROM events UNION ALL SELECT DATEADD(DAY, 1, CAST(d AS DATE)) FROM days WHERE d < (SELECT MAX(date) FROM events)) SELECT d, COUNT(id) AS n FROM days LEFT JOIN events ON date = d GROUP BY d
SELECT customers.id, name, status FROM customers LEFT JOIN orders USING (id)
SELECT id, MODE(status) AS m, HISTOGRAM(customer) AS h, ANY_VALUE(total) AS t FROM orders GROUP BY id
SELECT id FROM orders o WHERE UNIQUE (SELECT product FROM items WHERE order_id = o.id) -- refused: UNIQUE
SELECT o.customer AS total, SUM(total) AS customer FROM orders o GROUP BY o.customer ORDER BY customer DESC NULLS LAST LIMIT 2
SELECT DISTINCT ON (total) -total AS total, id FROM orders ORDER BY 2 DESC
SELECT -id AS id, total FROM orders QUALIFY ROW_NUMBER() OVER (ORDER BY id) < 3 AND id > 0
SELECT o.id FROM orders o WHERE EXISTS (SELECT 1 FROM items o WHERE o.order_id = o.id)
-- USING and NATURAL among three tables
SELECT o.order_id, name, qty FROM (SELECT id AS order_id, customer, status FROM orders) o JOIN (SELECT id AS customer, name FROM customers) c USING (customer) LEFT JOIN items USING (order_id)
SELECT o.order_id, name, qty FROM (SELECT id AS order_id, customer, status FROM orders) o LEFT JOIN (SELECT id AS customer, name FROM customers) c USING (customer) JOIN items USING (order_id)
SELECT c.id, o.total, e.type FROM customers c LEFT JOIN orders o USING (id) LEFT JOIN events e USING (id)
SELECT c.id, o.total, e.type FROM customers c LEFT JOIN (orders o JOIN events e USING (id)) USING (id)
SELECT qty, name FROM items i LEFT JOIN (SELECT id AS order_id, customer, status FROM orders) o ON o.order_id = i.order_id NATURAL JOIN (SELECT id AS customer, name FROM customers) c
SELECT qty, name FROM (SELECT id AS order_id, customer, status FROM orders) o NATURAL JOIN items NATURAL JOIN (SELECT id AS customer, name FROM customers) c -- refused: NATURAL
SELECT c.id, o.total, e.type FROM customers c RIGHT JOIN orders o USING (id) LEFT JOIN events e USING (id) -- refused: USING
SELECT * FROM (SELECT status, id AS order_id, customer FROM orders) o JOIN (SELECT name, id AS customer FROM customers) c USING (customer) JOIN items USING (order_id)
SELECT * FROM (SELECT status, id AS order_id, customer FROM orders) o LEFT JOIN (SELECT name, id AS customer FROM customers) c USING (customer) LEFT JOIN items USING (order_id)
SELECT * FROM (SELECT name, id FROM customers) c JOIN (SELECT total, id FROM orders) o USING (id) LEFT JOIN (SELECT type, id FROM events) e USING (id)
SELECT * FROM (SELECT name, id FROM customers) c NATURAL JOIN (SELECT total, id FROM orders) o NATURAL JOIN (SELECT type, id FROM events) e
SELECT * FROM (SELECT status, id AS order_id, customer FROM orders) o RIGHT JOIN (SELECT name, id AS customer FROM customers) c USING (customer)
