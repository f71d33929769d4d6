-- Views are compared with their queries after each paragraph. At this small scale many answers
-- start empty, so the first one moves rows to the nations, brands and sizes that the queries name.
BEGIN;
UPDATE supplier SET s_nationkey = CASE MOD(s_suppkey, 7) WHEN 0 THEN 2 WHEN 1 THEN 3 WHEN 2 THEN 6 WHEN 3 THEN 7 WHEN 4 THEN 20 WHEN 5 THEN 8 ELSE 7 END WHERE s_suppkey < 8;
UPDATE customer SET c_nationkey = 6 + MOD(c_custkey, 3) WHERE c_custkey <= 30;
UPDATE part SET p_size = 15, p_type = 'SMALL PLATED BRASS', p_name = 'forest green' WHERE p_partkey <= 8;
UPDATE part SET p_brand = 'Brand#23', p_container = 'MED BOX', p_size = 3, p_type = 'ECONOMY ANODIZED STEEL' WHERE p_partkey BETWEEN 9 AND 24;
UPDATE lineitem SET l_shipmode = 'AIR', l_shipinstruct = 'DELIVER IN PERSON' WHERE l_partkey IN (9, 10);
UPDATE lineitem SET l_quantity = 80 WHERE l_orderkey IN (1, 3, 7);
COMMIT;

-- Inserts, on every table at once.
BEGIN;
INSERT INTO region VALUES (5, 'ASIA', 'a second one');
INSERT INTO nation VALUES (25, 'GERMANY', 3, 'a second one'), (26, 'NEPAL', 5, 'new');
INSERT INTO supplier VALUES (11, 'Supplier#11', 'here', 25, '35-1', 9999, 'none'), (12, 'Supplier#12', 'there', 3, '13-1', 1, 'none');
INSERT INTO customer VALUES (151, 'Customer#151', 'here', 26, '13-100', 9999, 'BUILDING', 'new');
INSERT INTO part VALUES (201, 'forest rose', 'Manufacturer#1', 'Brand#11', 'LARGE BRUSHED BRASS', 14, 'SM BOX', 900, 'new');
INSERT INTO partsupp VALUES (1, 11, 9000, 0.5, 'cheapest'), (201, 12, 9000, 5, 'new');
INSERT INTO orders SELECT o_orderkey + 8, o_custkey, o_orderstatus, o_totalprice + 1, o_orderdate + INTERVAL '1' DAY, o_orderpriority, o_clerk, o_shippriority, o_comment FROM orders WHERE o_orderkey < 200;
INSERT INTO lineitem SELECT l_orderkey + 8, l_partkey, l_suppkey, l_linenumber, l_quantity, l_extendedprice + 1, l_discount, l_tax, l_returnflag, l_linestatus, l_shipdate, l_commitdate, l_receiptdate, l_shipinstruct, l_shipmode, l_comment FROM lineitem WHERE l_orderkey < 200;
INSERT INTO lineitem VALUES (1, 201, 12, 8, 5, 500, 0.06, 0, 'R', 'F', DATE '1994-06-01', DATE '1994-06-02', DATE '1994-06-03', 'NONE', 'MAIL', 'new');
COMMIT;

-- Updates, each in a transaction of its own.
UPDATE region SET r_name = 'AMERICA' WHERE r_regionkey = 4;
UPDATE nation SET n_name = 'SAUDI ARABIA' WHERE n_nationkey = 8;
UPDATE supplier SET s_comment = 'Customer Complaints', s_acctbal = s_acctbal + 1 WHERE s_suppkey = 3;
UPDATE customer SET c_acctbal = c_acctbal + 900, c_mktsegment = 'BUILDING' WHERE MOD(c_custkey, 10) = 2;
UPDATE part SET p_type = 'PROMO PLATED TIN' WHERE p_partkey BETWEEN 20 AND 30;
UPDATE partsupp SET ps_availqty = 0, ps_supplycost = ps_supplycost + 100 WHERE ps_partkey <= 8 AND ps_suppkey = 1;
UPDATE orders SET o_orderdate = o_orderdate + INTERVAL '100' DAY, o_comment = 'special requests' WHERE MOD(o_orderkey, 31) = 0;
UPDATE lineitem SET l_extendedprice = l_extendedprice + 7, l_quantity = l_quantity - 1 WHERE l_partkey IN (9, 10) AND l_quantity > 1;
UPDATE lineitem SET l_shipdate = l_shipdate + INTERVAL '100' DAY, l_commitdate = l_commitdate - INTERVAL '9' DAY WHERE MOD(l_orderkey, 37) = 1;

-- Deletes, on every table at once.
BEGIN;
DELETE FROM lineitem WHERE MOD(l_orderkey, 23) = 3;
DELETE FROM orders WHERE MOD(o_orderkey, 23) = 3 OR o_custkey = 2;
DELETE FROM partsupp WHERE ps_partkey = 2 OR ps_suppkey = 11;
DELETE FROM part WHERE p_partkey IN (3, 10, 201);
DELETE FROM customer WHERE c_custkey IN (7, 151) OR MOD(c_custkey, 20) = 2;
DELETE FROM supplier WHERE s_suppkey = 6;
DELETE FROM nation WHERE n_nationkey IN (1, 26);
DELETE FROM region WHERE r_regionkey >= 4;
COMMIT;
