CREATE MATERIALIZED VIEW revenue ENABLE QUERY REWRITE AS SELECT region, SUM(amount) AS total FROM sale GROUP BY region;
CREATE MATERIALIZED VIEW top_revenue AS SELECT MAX(total) AS total FROM revenue;
CREATE CHANGE TABLE sale_history FOR sale;
CREATE BOOKMARK dashboard FOR revenue;
