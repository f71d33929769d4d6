-- PostgreSQL empties an unlogged table when it recovers from a crash or a physical backup, and when a
-- standby is promoted.
CREATE UNLOGGED TABLE logwake.run(id integer PRIMARY KEY);
INSERT INTO logwake.run VALUES (1);
SELECT logwake.withhold_relation('logwake.run');
ALTER TABLE logwake.run ENABLE ROW LEVEL SECURITY;

-- A standby cannot even plan this query.
CREATE FUNCTION logwake.has_recovered() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  RETURN NOT EXISTS (SELECT FROM logwake.run WHERE id = 1);
END $$;

-- For the sealer, before it gives out a position. After a restore or a failover, readers may hold
-- positions past this log's end, which new ones must not hide.
CREATE FUNCTION logwake.note_gap(log_end bigint, restored boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  recovered boolean := logwake.has_recovered();
BEGIN
  IF recovered OR (restored AND (SELECT sealer <> 0 FROM logwake.log_end WHERE id = 1)) THEN
    INSERT INTO logwake.gap VALUES (log_end, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint)
    ON CONFLICT (last_before) DO UPDATE SET first_after = excluded.first_after;
    DELETE FROM logwake.gap WHERE last_before IN (SELECT last_before FROM logwake.gap ORDER BY 1 DESC OFFSET 1000);
  END IF;
  IF recovered THEN
    INSERT INTO logwake.run VALUES (1) ON CONFLICT DO NOTHING;
    PERFORM logwake.raise_alert('unclean shutdown', current_database(), format(
      'Database %s has recovered from a crash, a failover or a physical backup. Its log ends at position %s; a consumer that has read past that needs a new snapshot',
      current_database(), log_end));
  END IF;
END $$;
