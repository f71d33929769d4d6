CREATE TABLE products(
  name VARCHAR(80) PRIMARY KEY,
  cents INT NOT NULL);

CREATE SEQUENCE orders_seq START WITH 100 INCREMENT BY 50;
CREATE TABLE orders(
  id BIGINT PRIMARY KEY,
  product VARCHAR(80) NOT NULL REFERENCES products,
  quantity INT NOT NULL,
  cents INT NOT NULL,
  placed DATE DEFAULT CURRENT_DATE NOT NULL);

CREATE TABLE customers(
  id BIGINT PRIMARY KEY,
  email VARCHAR(80) NOT NULL,
  password_hash VARCHAR(60),
  password_changed TIMESTAMP WITH TIME ZONE);

CREATE TABLE outbox(
  id UUID PRIMARY KEY,
  topic VARCHAR(40) NOT NULL,
  payload VARCHAR(4000) NOT NULL);

INSERT INTO products VALUES ('tea', 400), ('coffee', 900), ('cocoa', 650);
INSERT INTO customers(id, email) VALUES (1, 'ann@example.com');
-- The last order is too old for the dashboard.
INSERT INTO orders VALUES
  (1, 'tea', 2, 800, CURRENT_DATE - 1),
  (2, 'coffee', 1, 900, CURRENT_DATE - 12),
  (3, 'tea', 50, 20000, CURRENT_DATE - 45);
