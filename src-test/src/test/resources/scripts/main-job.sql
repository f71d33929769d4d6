-- case: create a view, read its changes, acknowledge them
CREATE TABLE customers(id INT PRIMARY KEY, region VARCHAR(10));
CREATE TABLE orders(id INT PRIMARY KEY, customer INT REFERENCES customers, amount DECIMAL(9,2));
CREATE INDEX ON orders(customer);
INSERT INTO customers VALUES (1,'north'),(2,'south');
INSERT INTO orders VALUES (1,1,50),(2,1,5),(3,2,8);
CREATE MATERIALIZED VIEW revenue AS
  SELECT c.region, SUM(o.amount) AS total
  FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.region;
-- warning: none
CREATE BOOKMARK dashboard FOR revenue;
UPDATE orders SET amount = 70 WHERE id = 1;
SELECT _op, region, _old_total, total, _changed, _first, _last, _source, _origin FROM CHANGES('revenue', 'dashboard');
-- expect: UPDATE,north,55,75,["TOTAL"],TRUE,TRUE,PUBLIC.REVENUE,NULL
SELECT * FROM CHANGES('revenue', dashboard);
-- columns: _position,_op,region,total,_old_region,_old_total,_changed,_txn,_first,_last,_time,_source,_origin,_bytes
SELECT name, lag_records, lag_seconds >= 0, state FROM logwake.bookmarks;
-- expect: DASHBOARD,1,TRUE,ACTIVE
ACKNOWLEDGE dashboard THROUGH {_position};
-- count: 1
SELECT * FROM CHANGES('revenue', 'dashboard');
-- expect:
SELECT name, acknowledged = {_position}, lag_records, lag_seconds FROM logwake.bookmarks;
-- expect: DASHBOARD,TRUE,0,0
SELECT name, mode, lag_records, refreshed <= CURRENT_TIMESTAMP, error FROM logwake.views;
-- expect: REVENUE,IMMEDIATE,0,TRUE,NULL
SELECT name, kind, records, error FROM logwake.sources ORDER BY name;
-- eventually: CUSTOMERS,TABLE,0,NULL;ORDERS,TABLE,0,NULL;REVENUE,VIEW,0,NULL
CHECK MATERIALIZED VIEW revenue;
-- columns: missing,extra
-- expect: 0,0
EXPLAIN MATERIALIZED VIEW revenue;
-- columns: step,strategy,sql,indexes
SELECT * FROM logwake.alerts;
-- expect:
DROP BOOKMARK dashboard;
DROP MATERIALIZED VIEW revenue;
SELECT * FROM logwake.sources;
-- expect:
SELECT COUNT(*) FROM {triggers};
-- expect: 0
SELECT table_name FROM {tables} WHERE table_schema = 'PUBLIC' OR table_name ~ '_\d';
-- expect: CUSTOMERS;ORDERS
