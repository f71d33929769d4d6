--liquibase formatted sql
--changeset shop:1
CREATE TABLE stock(item VARCHAR(255) PRIMARY KEY);
CREATE BOOKMARK buyer FOR stock;
INSERT INTO stock VALUES ('tea');
