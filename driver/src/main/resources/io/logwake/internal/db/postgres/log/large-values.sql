-- A value of more than 256 kB is stored once, in logwake.large_value, however many images and records have it. They hold a marker in its
-- place: a short value of the column's own type, which has the large one's digest. Equal values have equal markers, so netting needs only those.

-- For a type of the log's copies, an expression that gives the value of a copy %1$s. NULL if the type has no markers.
CREATE OR REPLACE FUNCTION logwake.reading_of(type text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'CASE WHEN ' || CASE WHEN type ~ '^(text|character varying|bytea)( COLLATE .*)?$' THEN 'pg_catalog.octet_length(%1$s) = 79'
    WHEN type IN ('json', 'jsonb') THEN 'pg_catalog.pg_column_size(%1$s) < 100 AND pg_catalog.' || type || '_typeof(%1$s) = ''string''' END
  || ' THEN logwake.unmarked(%1$s) ELSE %1$s END';

-- An expression that gives a value's copy, where "reading" is that of its column. Only a marker's own shape is tested
-- as it is read, so whatever has that shape is looked at too. No value is compressed to less than a 256th. COALESCE takes a domain off.
CREATE OR REPLACE FUNCTION logwake.copy_of(value text, reading text, source integer) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN reading IS NULL THEN value ELSE format('CASE WHEN '
  || CASE WHEN strpos(reading, 'octet_length') > 0 THEN 'octet_length(%1$s) > 262144' ELSE 'pg_column_size(%1$s) > 1000' END
  || ' OR ' || substring(reading FROM '^CASE WHEN (.*) THEN') || ' THEN logwake.marked(coalesce(%1$s, NULL), %2$s) ELSE %1$s END', value, source) END;

-- The digest in a marker, or NULL if the value is none.
CREATE OR REPLACE FUNCTION logwake.digest_in(value anyelement) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF pg_catalog.pg_typeof(value) = 'pg_catalog.bytea'::pg_catalog.regtype THEN
    RETURN pg_catalog.substring(pg_catalog.encode(value::bytea, 'escape'), '^logwake-large-([bt][0-9a-f]{64})$');
  END IF;
  RETURN pg_catalog.substring(value::text COLLATE "C", '^"?logwake-large-([bt][0-9a-f]{64})"?$');
END $$;

-- Stores a value that is large or looks like a marker, and returns its marker. Any other is returned as it is.
CREATE OR REPLACE FUNCTION logwake.marked(value anyelement, source integer) RETURNS anyelement LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  type text := pg_typeof(value);
  size integer;
  characters text;
  bytes bytea;
  key text;
BEGIN
  -- These sizes do not depend on how the value is stored.
  IF type = 'jsonb' THEN
    size := pg_column_size(value #> '{}');
  ELSIF type = 'json' THEN
    size := octet_length(value::text);
  ELSE
    size := octet_length(value);
  END IF;
  IF size <= 262144 AND (size >= 100 OR logwake.digest_in(value) IS NULL) THEN
    RETURN value;
  ELSIF type = 'bytea' THEN
    bytes := value;
    key := 'b' || encode(sha256(bytes), 'hex');
  ELSE
    characters := value::text;
    key := 't' || encode(sha256(convert_to(characters, getdatabaseencoding())), 'hex');
  END IF;
  IF NOT logwake.holds_large_value(key) THEN
    INSERT INTO logwake.large_value VALUES (key, txid_current(), characters, bytes);
  END IF;
  INSERT INTO logwake.large_use AS u VALUES (key, source, txid_current())
  ON CONFLICT (digest, txid, source_id) DO UPDATE SET through = NULL WHERE u.through IS NOT NULL;
  PERFORM set_config('logwake.has_marked', 'on', true);
  RETURN CASE WHEN type ^@ 'json' THEN '"logwake-large-' || key || '"' ELSE 'logwake-large-' || key END;
END $$;

-- Whether a value is stored already. If so, the lock keeps it until this transaction's use of it can be seen.
CREATE OR REPLACE FUNCTION logwake.holds_large_value(key text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM logwake.large_value WHERE digest = key LIMIT 1 FOR KEY SHARE SKIP LOCKED;
  RETURN FOUND;
EXCEPTION WHEN serialization_failure THEN
  RETURN false;
END $$;

-- The value that a marker stands for, and any other as it is. Only who has seen the value or its record knows the marker.
CREATE OR REPLACE FUNCTION logwake.unmarked(copy anyelement) RETURNS anyelement LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
  key text := logwake.digest_in(copy);
  stored logwake.large_value;
BEGIN
  IF key IS NULL THEN
    RETURN copy;
  END IF;
  SELECT * INTO stored FROM logwake.large_value WHERE digest = key COLLATE "default" LIMIT 1;
  IF NOT FOUND THEN
    stored := logwake.newest_large_value(key);
  END IF;
  IF key ^@ 'b' THEN
    RETURN stored.bytes;
  END IF;
  RETURN stored.characters;
END $$;

-- A change table may have records that are newer than its statement's snapshot.
CREATE OR REPLACE FUNCTION logwake.newest_large_value(key text) RETURNS logwake.large_value LANGUAGE plpgsql AS $$
DECLARE
  stored logwake.large_value;
BEGIN
  SELECT * INTO stored FROM logwake.large_value WHERE digest = key COLLATE "default" LIMIT 1;
  PERFORM logwake.require(FOUND, 'LW003', 'A record''s large value has been removed from logwake.large_value; start again with a snapshot');
  RETURN stored;
END $$;

-- For the purger. A use is over once the log has no record up to where it ended when the use's transaction had been sealed.
CREATE OR REPLACE FUNCTION logwake.purge_large_values() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  source integer;
  unused tid[];
BEGIN
  IF NOT EXISTS (SELECT FROM logwake.large_value) OR (logwake.seal_state()).restored THEN
    RETURN;
  END IF;
  UPDATE logwake.large_use u SET through = e.last_position FROM logwake.log_end e WHERE u.through IS NULL AND NOT u.txid <@ e.unsealed;
  DELETE FROM logwake.large_use WHERE source_id NOT IN (SELECT id FROM logwake.source_def);
  FOR source IN SELECT DISTINCT source_id FROM logwake.large_use LOOP
    CONTINUE WHEN NOT logwake.pin(source);
    EXECUTE format('DELETE FROM logwake.large_use WHERE source_id = $1 AND through <= logwake.complete_end(ARRAY[$1])'
      ' AND through < coalesce((SELECT min(pos) FROM logwake.log_%s), through + 1)', source) USING source;
  END LOOP;
  unused := ARRAY(SELECT ctid FROM logwake.large_value v WHERE NOT EXISTS (SELECT FROM logwake.large_use WHERE digest = v.digest) FOR UPDATE SKIP LOCKED);
  -- A writer who had one locked may just have committed.
  DELETE FROM logwake.large_value v WHERE ctid = ANY (unused) AND NOT EXISTS (SELECT FROM logwake.large_use WHERE digest = v.digest);
END $$;

-- For a writer whose images of a source go no further than its views.
CREATE OR REPLACE FUNCTION logwake.forget_large_values(source integer, me bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  WITH ended AS (DELETE FROM logwake.large_use WHERE txid = me AND source_id = source RETURNING digest)
  DELETE FROM logwake.large_value v USING ended WHERE v.digest = ended.digest AND v.txid = me
    AND NOT EXISTS (SELECT FROM logwake.large_use u WHERE u.digest = v.digest AND (u.txid <> me OR u.source_id <> source));
END $$;
