-- A view is created after the first paragraph, and compared with its query after each.
DELETE FROM customers; DELETE FROM orders; DELETE FROM items; DELETE FROM products; DELETE FROM events;
INSERT INTO customers VALUES (1, 'Ann', 'north', NULL, '2020-01-31', TRUE), (2, 'bob', 'north', 1, '2021-06-15', FALSE),
  (3, 'Cy Young', 'south', 1, '2021-06-15', NULL), (4, 'Di', NULL, 2, NULL, FALSE);
INSERT INTO orders VALUES (1, 1, '2024-01-01 10:00:00', 'paid', 10.50), (2, 1, '2024-01-02 23:30:00', 'new', 20),
  (3, 2, '2024-02-01 00:00:00', 'paid', 20), (4, NULL, '2024-02-03 12:00:00', 'sent', NULL), (5, 3, '2024-03-09 08:15:00', 'paid', 99.99);
INSERT INTO items VALUES (1, 1, 2, 1.25), (1, 1, 2, 1.25), (1, 2, 1, 8), (2, 2, 3, 7.5), (3, 3, NULL, 4), (5, NULL, 1, 2);
INSERT INTO products VALUES (1, 'red bolt', 'hw', 0.5, ARRAY['a', 'b']), (2, 'Blue nut', 'hw', 2, ARRAY['b', 'b', NULL]),
  (3, 'tea', 'food', NULL, NULL), (4, 'green tea, loose', NULL, 0.25, ARRAY['c']);
INSERT INTO events VALUES
  (1, '2024-01-01', '10:00:00', 3, 'click', 1, 1, 'UTC', 1, 5, '2024-01-01 23:30:00+00', JSON '{"k":"x","n":1,"list":[1,2],"parts":[{"a":1,"b":"p"}]}'),
  (2, '2024-01-02', '11:30:00', 1, 'view', 2, 1, 'Asia/Tokyo', 2, NULL, '2024-01-02 16:00:00+00', JSON '{"k":"y","n":2,"list":[]}'),
  (3, '2024-01-04', NULL, NULL, 'click', 3, 3, 'UTC', 2, 7, NULL, NULL);

INSERT INTO customers VALUES (5, 'Eve', 'west', 4, '2023-12-31', TRUE), (6, 'ann', 'south', NULL, '2019-02-28', FALSE);
INSERT INTO orders VALUES (6, 5, '2024-03-09 09:00:00', 'paid', 150), (7, 2, '2024-03-10 09:00:00', 'new', 5), (8, 1, '2023-12-30 09:00:00', 'paid', 61);
INSERT INTO items VALUES (6, 4, 5, 30), (6, 1, 1, 1.5), (7, 3, 2, 2.5), (8, 2, 4, 9), (8, 3, 1, 25);
INSERT INTO products VALUES (5, 'Red wine', 'food', 1.5, ARRAY['a', 'd']);
INSERT INTO events VALUES (4, '2024-01-05', '23:59:00', 2, 'buy', 1, 6, 'UTC', 3, 1, '2024-03-10 01:00:00+00',
  JSON '{"k":"x","n":5,"list":[2,2,3],"parts":[{"a":2,"b":"q"},{"a":3}]}');

BEGIN;
UPDATE customers SET region = 'south', referrer = 3, vip = TRUE WHERE id = 2;
UPDATE orders SET status = 'paid', total = total + 45, customer = 4 WHERE id IN (2, 7);
UPDATE items SET qty = qty + 1, product = 5 WHERE product = 1;
UPDATE products SET category = 'food', weight = 4, tags = ARRAY['a'] WHERE id = 2;
UPDATE events SET range = 4, type = 'view', count = 2, date = '2024-01-03', doc = JSON '{"k":"y","n":3,"list":[7]}' WHERE id = 1;
COMMIT;

BEGIN;
DELETE FROM customers WHERE id = 1;
DELETE FROM orders WHERE id IN (4, 6);
DELETE FROM items WHERE product IS NULL OR order_id = 1;
DELETE FROM products WHERE id = 3;
DELETE FROM events WHERE id = 2;
COMMIT;

DELETE FROM items; DELETE FROM events; DELETE FROM orders; DELETE FROM products; DELETE FROM customers;
