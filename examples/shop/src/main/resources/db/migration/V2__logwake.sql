-- The dashboard. An order enters it when it is written, and leaves it when it is 30 days old.
CREATE MATERIALIZED VIEW recent_sales AS
  SELECT product, SUM(quantity) AS quantity, SUM(cents) AS cents
  FROM orders
  WHERE placed > CURRENT_DATE - 30
  GROUP BY product;

-- The audit trail. The hash is never stored in it.
CREATE CHANGE TABLE customer_audit FOR customers EXCEPT (password_hash) EACH OPERATION WITH USER
  WITH SNAPSHOT RETAIN 7 YEARS;

-- The outbox. With EACH OPERATION, the reader also gets a row that its transaction deleted again.
CREATE BOOKMARK publisher FOR outbox EACH OPERATION;
