-- PostgreSQL's part of the step from format 1 to 2. The new columns and tables are explained in tables.sql.
-- The routines are replaced afterwards, and then format-2-sources.sql runs.

ALTER TABLE logwake.source_table ADD replica boolean NOT NULL DEFAULT false, ADD identity text, ADD stamp text, ADD owner text, ADD former_name text[], ADD renamed_by bigint,
  ADD failure text, ADD retry_at timestamptz;
ALTER TABLE logwake.source_column ADD attnum integer, ADD version text, ADD default_id oid, ADD labels jsonb;
CREATE TABLE logwake.owed_reset(source_id integer NOT NULL);
CREATE TABLE logwake.reserved(start bigint PRIMARY KEY, complete bigint NOT NULL, sources integer[] NOT NULL, txids int8multirange NOT NULL);
CREATE TABLE logwake.log_tail(source_id integer PRIMARY KEY, position bigint NOT NULL) WITH (fillfactor = 50);
CREATE TABLE logwake.large_value(digest text, txid bigint, characters text, bytes bytea, PRIMARY KEY(digest, txid));
CREATE TABLE logwake.large_use(digest text, source_id integer, txid bigint, through bigint, PRIMARY KEY(digest, txid, source_id));
CREATE INDEX large_users ON logwake.large_use(txid);
ALTER TABLE logwake.setting ADD timeline text, ADD unsealed_until timestamptz;
ALTER TABLE logwake.due ADD origin text;
ALTER TABLE logwake.format ADD saved timestamptz;
ALTER TABLE logwake.source_table DROP CONSTRAINT source_table_source_id_fkey;
ALTER TABLE logwake.source_part DROP CONSTRAINT source_part_source_id_fkey, DROP CONSTRAINT source_part_pkey, ADD file oid, ADD armed text, ADD guarded text;
CREATE INDEX source_parts ON logwake.source_part(source_id, relation);
ALTER TABLE logwake.shape_log DROP CONSTRAINT shape_log_source_id_fkey;
ALTER TABLE logwake.subscription DROP CONSTRAINT subscription_holder_id_fkey, DROP CONSTRAINT subscription_source_id_fkey;
ALTER TABLE logwake.view_version DROP CONSTRAINT view_version_view_id_fkey, DROP CONSTRAINT view_version_pkey;
CREATE INDEX view_slots ON logwake.view_version(view_id, slot);
CREATE UNLOGGED TABLE logwake.truncating(txid bigint NOT NULL, since pg_lsn NOT NULL, sources integer[] NOT NULL);
CREATE TABLE logwake.secured(relation regclass PRIMARY KEY);
CREATE TABLE logwake.secret(value uuid NOT NULL);
INSERT INTO logwake.secret VALUES (gen_random_uuid());

ALTER TABLE logwake.holder ADD owner_id regrole, ADD name_cut boolean NOT NULL DEFAULT false, ADD relation regclass, ADD shown text[];
CREATE INDEX resets_owed ON logwake.holder(id) WHERE owes_reset;
-- A name was cut between characters, which have up to four bytes.
UPDATE logwake.holder SET owner_id = to_regrole(quote_ident(owner)), name_cut = kind = 'BOOKMARK' AND octet_length(name) >= 60;

-- Format 1 did not keep the settings of a filter's author. It gets this session's, once the routines are there.
UPDATE logwake.subscription p SET settings = '' WHERE subset IS NOT NULL AND logwake.is_bound(p);
DROP FUNCTION logwake.lag, logwake.is_bound;
ALTER TABLE logwake.subscription DROP session_bound;

CREATE TABLE logwake.view_fault(
  view_id integer,
  txid bigint,
  cause text NOT NULL,
  needs_compile boolean NOT NULL,
  fails_from timestamptz NOT NULL,
  PRIMARY KEY(view_id, txid));
CREATE TABLE logwake.view_basis(
  view_id integer PRIMARY KEY,
  stamp text,
  spellings text[] NOT NULL,
  versions text[] NOT NULL,
  contents text[] NOT NULL,
  relations regclass[] NOT NULL,
  names text[] NOT NULL,
  owners text[] NOT NULL,
  retry_at timestamptz,
  announced text,
  set_aside boolean NOT NULL DEFAULT false);
CREATE TABLE logwake.view_use(view_id integer PRIMARY KEY, answers bigint NOT NULL);
CREATE UNLOGGED SEQUENCE logwake.last_look;
ALTER TABLE logwake.subscription ADD routines text, ADD labels text[];

-- These sources may have missed changes. A lost column is made anew when the table is followed.
INSERT INTO logwake.owed_reset
SELECT id FROM logwake.source_def WHERE logged AND (logwake.source_gap(id) IS NOT NULL
  OR (SELECT count(*) FROM logwake.source_table t JOIN pg_attribute ON attrelid = relation AND attnum > 0 AND NOT attisdropped WHERE t.source_id = id)
  <> (SELECT count(*) FROM logwake.source_column WHERE source_id = id AND place IS NOT NULL));

-- One ordinary view of each source kept its columns from being changed, and tells their numbers. The views'
-- functions read it, so each view gets a copy of its own until it is compiled again.
DO $$
DECLARE
  s record;
  c record;
BEGIN
  FOR s IN SELECT source_id AS id, relation, to_regclass('logwake.source_' || source_id) AS anchor, to_regclass('logwake.pending_' || source_id) AS pending
           FROM logwake.source_table LOOP
    EXECUTE format('ALTER TABLE logwake.log_%1$s ADD login varchar; ALTER TABLE logwake.log_%1$s ALTER login SET STATISTICS 0', s.id);
    EXECUTE format('ALTER TABLE %s ADD loose jsonb, ADD login varchar, ADD step pg_lsn, ADD overtaken boolean', s.pending) || coalesce((
      SELECT string_agg(format(', ALTER %s TYPE %s', a.attname, format_type(l.atttypid, -1) || coalesce(' COLLATE ' || nullif(l.attcollation, 0)::regcollation, '')), '')
      FROM pg_attribute a JOIN pg_attribute l ON l.attrelid = ('logwake.log_' || s.id)::regclass AND l.attname = a.attname
      WHERE a.attrelid = s.pending AND a.attname ~ E'^c\\d' AND (a.atttypmod <> -1 OR a.atttypid <> l.atttypid)), '');
    CONTINUE WHEN s.anchor IS NULL;
    UPDATE logwake.source_table SET identity = s.relation::oid || ' ' || s.pending::oid WHERE source_id = s.id;
    UPDATE logwake.source_column SET attnum = (
      SELECT refobjsubid FROM pg_rewrite r JOIN pg_depend ON classid = r.tableoid AND objid = r.oid
      WHERE ev_class = s.anchor AND refobjid = s.relation AND refobjsubid > 0 ORDER BY 1 OFFSET place LIMIT 1) WHERE source_id = s.id AND place IS NOT NULL;
    FOR c IN SELECT DISTINCT 'view_' || view_id || '_' AS prefix FROM logwake.view_step WHERE kind IN ('INPUT', 'RECORDS') AND input = s.id::text LOOP
      EXECUTE format('CREATE VIEW logwake.%ssource_%s WITH (security_invoker) AS %s', c.prefix, s.id, pg_get_viewdef(s.anchor));
      PERFORM logwake.withhold_relation(format('logwake.%ssource_%s', c.prefix, s.id)::regclass);
      EXECUTE (SELECT coalesce(string_agg(regexp_replace(pg_get_functiondef(oid), E'\\mlogwake\\.(source_' || s.id || E')\\M', 'logwake.' || c.prefix || E'\\1', 'g'), ';'), '')
               FROM pg_proc WHERE pronamespace = 'logwake'::regnamespace AND proname ^@ c.prefix);
    END LOOP;
    EXECUTE format('DROP VIEW %s', s.anchor);
  END LOOP;
END $$;
