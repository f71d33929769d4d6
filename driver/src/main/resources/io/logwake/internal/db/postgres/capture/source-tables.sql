-- The tables that hold a source's images and records.

-- ddl/column-changes.sql adds the copies of its columns.
CREATE OR REPLACE FUNCTION logwake.create_storage(source integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($f$
    CREATE TABLE logwake.pending_%1$s(txid bigint, seq pg_lsn, began timestamptz, written timestamptz, snapshot_id bigint,
      w integer, origin text, loose jsonb,
      login varchar, step pg_lsn, overtaken boolean) WITH (vacuum_truncate = false);
    CREATE INDEX ON logwake.pending_%1$s(txid, seq);
    ALTER TABLE logwake.pending_%1$s ENABLE ROW LEVEL SECURITY;
    CREATE TABLE logwake.log_%1$s(pos bigint PRIMARY KEY, op varchar NOT NULL, txn bigint NOT NULL,
      txn_end bigint NOT NULL, is_first boolean NOT NULL, is_last boolean NOT NULL, snapshot_id bigint NOT NULL,
      written timestamptz NOT NULL, origin varchar, changed varchar, bytes integer NOT NULL, login varchar);
    ALTER TABLE logwake.log_%1$s ENABLE ROW LEVEL SECURITY, ALTER origin SET STATISTICS 0, ALTER changed SET STATISTICS 0, ALTER bytes SET STATISTICS 0, ALTER login SET STATISTICS 0;
    CREATE POLICY readers ON logwake.log_%1$s FOR SELECT USING ((SELECT logwake.require_read(current_user, %1$s)))$f$, source);
  PERFORM logwake.withhold_relation((prefix || source)::regclass)
  FROM unnest('{logwake.pending_,logwake.log_}'::text[]) prefix;
  EXECUTE format('GRANT SELECT ON logwake.log_%s TO PUBLIC', source);
  PERFORM logwake.equip_tables();
END $$;

-- A record holds two rows on one page. One that could not be sealed must be refused when written.
CREATE OR REPLACE FUNCTION logwake.limit_width(source integer) RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  EXECUTE format('ALTER TABLE logwake.pending_%s DROP CONSTRAINT IF EXISTS width', source);
  IF (SELECT sum(CASE WHEN typlen < 0 THEN 24 ELSE (typlen + 7) / 8 * 8 END) FROM logwake.copies(source) c JOIN pg_type t ON t.oid = c.type) > 3840 THEN
    EXECUTE format('ALTER TABLE logwake.pending_%s ADD CONSTRAINT width CHECK (logwake.require(%s <= 3840, ''54000'', %L))', source,
      logwake.each_column(source, 'coalesce(least((pg_column_size(c%1$s) + 7) / 8 * 8, 24) * sign(pg_column_size(c%1$s)), 0)', ' + '),
      'A row of ' || logwake.source_name(source) || ' is too wide to be captured; split the table');
  END IF;
END $$;

-- Dropping the trigger function takes the triggers along, whoever owns the table.
CREATE OR REPLACE FUNCTION logwake.drop_storage(source integer) RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  PERFORM logwake.drop_functions(format('^%s_%s$', name, source)) FROM unnest('{capture,replica,waits,has_many,net,operations,append,move,forget}'::text[]) name;
  EXECUTE format('DROP TABLE IF EXISTS logwake.pending_%1$s, logwake.log_%1$s CASCADE', source);
  PERFORM logwake.drop_tests();
  DELETE FROM logwake.source_column WHERE source_id = source;
  DELETE FROM logwake.source_log WHERE source_id = source;
  DELETE FROM logwake.log_tail WHERE source_id = source;
  DELETE FROM logwake.source_def WHERE id = source;
END $$;
