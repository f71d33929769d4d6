-- At a small scale these templates find nothing, whatever their parameters. Each paragraph gives one something to find.

-- 4
UPDATE store_sales SET ss_customer_sk = 1 + ss_ticket_number % 20 WHERE ss_ticket_number % 50 < 2;
UPDATE catalog_sales SET cs_bill_customer_sk = 1 + cs_order_number % 20 WHERE cs_order_number % 50 < 2;
UPDATE web_sales SET ws_bill_customer_sk = 1 + ws_order_number % 20 WHERE ws_order_number % 50 < 2

-- 8
UPDATE customer_address SET ca_zip = '[ZIP.1]' WHERE ca_address_sk <= 50;
UPDATE store SET s_zip = '[ZIP.1]' WHERE s_store_sk = 1

-- 16
UPDATE catalog_sales SET cs_warehouse_sk = 2 WHERE cs_item_sk % 7 = 0;
UPDATE customer_address SET ca_state = '[STATE]' WHERE ca_address_sk % 20 = 1

-- 23
UPDATE store_sales SET ss_customer_sk = 1, ss_sold_date_sk = (SELECT d_date_sk FROM date_dim WHERE d_date = '[YEAR]-[MONTH]-09')
  WHERE ss_item_sk < 9;
UPDATE catalog_sales SET cs_bill_customer_sk = 1, cs_sold_date_sk = (SELECT d_date_sk FROM date_dim WHERE d_date = '[YEAR]-[MONTH]-09')
  WHERE cs_item_sk < 9

-- 24
UPDATE store SET s_market_id = [MARKET] WHERE s_store_sk = 1;
UPDATE customer_address SET ca_zip = (SELECT s_zip FROM store WHERE s_store_sk = 1) WHERE ca_address_sk <= 3;
UPDATE customer SET c_birth_country = 'UNITED STATES' WHERE c_customer_sk % 10 = 0

-- 25
UPDATE catalog_sales SET cs_bill_customer_sk = sr_customer_sk, cs_sold_date_sk = sr_returned_date_sk
  FROM (SELECT DISTINCT ON (sr_item_sk) * FROM store_returns JOIN store_sales ON ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number
    JOIN date_dim ON d_date_sk = ss_sold_date_sk WHERE d_year = [YEAR] AND d_moy = 4 ORDER BY sr_item_sk, sr_ticket_number) r
  WHERE cs_item_sk = sr_item_sk AND cs_order_number % 20 = 0

-- 37
UPDATE item SET i_current_price = [PRICE] + 1, i_manufact_id = [MANUFACT_ID.1] WHERE i_item_sk % 50 = 1

-- 41
UPDATE item SET i_manufact_id = [MANUFACT], i_category = 'Women', i_color = '[COLOR.1]', i_units = '[UNIT.1]', i_size = '[SIZE.1]'
  WHERE i_item_sk % 100 = 2

-- 54
UPDATE item SET i_category = '[CATEGORY]', i_class = '[CLASS]' WHERE i_item_sk % 20 = 3;
UPDATE customer_address SET ca_county = s_county, ca_state = s_state FROM store WHERE s_store_sk = 1 AND ca_address_sk % 4 = 2

-- 61
UPDATE store SET s_gmt_offset = [GMT] WHERE s_store_sk = 2

-- 88
UPDATE store SET s_store_name = 'ese' WHERE s_store_sk = 2

-- 90
UPDATE web_page SET wp_char_count = 5100 WHERE wp_web_page_sk <= 2

-- 94
UPDATE web_site SET web_company_name = 'pri' WHERE web_site_sk = 1;
UPDATE web_sales SET ws_warehouse_sk = 2 WHERE ws_item_sk % 7 = 0;
UPDATE customer_address SET ca_state = '[STATE]' WHERE ca_address_sk % 20 = 5

-- 95
UPDATE web_site SET web_company_name = 'pri' WHERE web_site_sk = 1;
UPDATE web_sales SET ws_warehouse_sk = 2 WHERE ws_item_sk % 7 = 0;
UPDATE customer_address SET ca_state = '[STATE]' WHERE ca_address_sk % 20 = 7

-- 96
UPDATE store SET s_store_name = 'ese' WHERE s_store_sk = 2
