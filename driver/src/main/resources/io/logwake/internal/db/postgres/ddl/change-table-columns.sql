-- A change table is an ordinary view over a log, with the columns of CHANGES. It follows its source's.
-- It shows an enum as text, so that a migration can drop the type.

CREATE OR REPLACE FUNCTION logwake.change_tables(source integer) RETURNS SETOF logwake.holder LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT h.* FROM logwake.holder h JOIN logwake.subscription p ON p.holder_id = h.id WHERE p.source_id = source AND h.kind = 'CHANGE_TABLE';
END;

-- A name that is not taken, with a number after it if need be.
CREATE OR REPLACE FUNCTION logwake.free_name(wanted text, taken text[]) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  name text := wanted;
  n integer := 0;
BEGIN
  WHILE name <> name::name::text COLLATE "C" OR name = ANY (taken) LOOP
    n := n + 1;
    name := substr(('_' || n || wanted)::name::text, length('_' || n) + 1) || '_' || n;
  END LOOP;
  RETURN name;
END $$;

-- The names of those columns, and the log's column behind each. RecordShape has the same rules.
CREATE OR REPLACE FUNCTION logwake.record_columns(change_table integer, OUT names text[], OUT copies text[]) LANGUAGE plpgsql STABLE AS $$
DECLARE
  p logwake.subscription := (SELECT s FROM logwake.subscription s WHERE holder_id = change_table);
  fixed CONSTANT text[] := '{_position, _op, _changed, _txn, _first, _last, _time, _source, _origin, _bytes}'::text[] || CASE WHEN p.with_user THEN '{_user}'::text[] END;
  own text[] := ARRAY(SELECT name FROM logwake.shown_columns(p));
  c record;
BEGIN
  names := fixed[:2];
  copies := '{pos, op}';
  FOR c IN SELECT side, slot, name::text FROM logwake.shown_columns(p), unnest('{c,o}'::text[]) side ORDER BY side, place, slot LOOP
    names := names || CASE WHEN c.side = 'c' AND c.name <> ALL (fixed || names) THEN c.name
      ELSE logwake.free_name(CASE c.side WHEN 'o' THEN '_old_' ELSE '' END || c.name, fixed || own || names) END;
    copies := copies || (c.side || c.slot);
  END LOOP;
  names := names || fixed[3:];
  copies := copies || '{changed, txn, is_first, is_last, written, source, origin, bytes}'::text[] || CASE WHEN p.with_user THEN '{login}'::text[] END;
END $$;

-- Whether a subscription gets the records' own lists of changed columns.
CREATE OR REPLACE FUNCTION logwake.lists_as_stored(p logwake.subscription) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN p.column_names IS NULL AND NOT EXISTS (SELECT FROM logwake.shown_columns(p) WHERE place IS NULL);
END $$;

-- A select list over a record called r, with the log's columns as a subscription gets them. RecordQuery has the same rules.
CREATE OR REPLACE FUNCTION logwake.delivered_columns(p logwake.subscription, records text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  log regclass := 'logwake.log_' || p.source_id;
  op text := CASE WHEN p.subset IS NULL THEN 'r.op' ELSE format($f$CASE WHEN r.op <> 'UPDATE' THEN r.op WHEN NOT %s THEN 'INSERT' WHEN NOT %s THEN 'DELETE' ELSE r.op END$f$,
    logwake.unescaped(logwake.bound_test(p.source_id, p.test_before, p.settings)), logwake.unescaped(logwake.bound_test(p.source_id, p.test_after, p.settings))) END;
  alone text := format('NOT EXISTS (SELECT FROM (SELECT r.pos AS own, r.txn AS first, r.txn_end AS last) x, LATERAL (SELECT FROM %s r WHERE %%s AND %s OFFSET 0) r)',
    replace(records, '%', '%%'), replace(logwake.delivers(p, true), '%', '%%'));
BEGIN
  RETURN format($f$r.pos, %s AS op, CASE WHEN %1$s = 'UPDATE' THEN %s END::varchar AS changed, r.txn, %s AS is_first, %s AS is_last, r.written, r.origin, r.bytes, r.login, %s$f$, op,
    CASE WHEN logwake.lists_as_stored(p) THEN 'r.changed' ELSE (SELECT format($f$'[' || array_to_string(ARRAY[%s]::text[], ',') || ']'$f$,
      string_agg(format('CASE WHEN %s THEN %L END', logwake.changes_column(k), to_json(name)), ', ')) FROM logwake.shown_columns(p) k) END,
    format(alone, 'r.pos >= x.first AND r.pos < x.own'), format(alone, 'r.pos > x.own AND r.pos <= x.last'),
    (SELECT string_agg(CASE WHEN p.subset IS NULL THEN 'r.' || side || slot ELSE format('CAST(%s AS %s) AS %s',
       format(CASE WHEN side = 'o' THEN $f$CASE WHEN %1$s <> 'INSERT' THEN r.o%2$s END$f$ WHEN d.key_columns::jsonb @> to_jsonb(place) THEN 'r.c%2$s'
         ELSE $f$CASE WHEN %1$s = 'DELETE' THEN r.o%2$s ELSE r.c%2$s END$f$ END, op, slot),
       regexp_replace(logwake.column_type(log, logwake.column_number(log, 'c' || slot), true), ' COLLATE .*', ''), side || slot) END, ', ')
     FROM logwake.shown_columns(p), unnest('{c,o}'::text[]) side, logwake.source_def d WHERE d.id = p.source_id));
END $$;

-- A change table's query, for expressions over a record called r. A reader without Logwake has had nothing sealed, and
-- waits for that; see log/change-tables.sql.
CREATE OR REPLACE FUNCTION logwake.records_query(change_table integer, expressions text[], names text[]) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  p logwake.subscription := (SELECT s FROM logwake.subscription s WHERE holder_id = change_table);
  records text := format('(SELECT %2$s FROM logwake.log_%1$s WHERE pos <= (SELECT logwake.complete_end(ARRAY[%1$s]))'
    ' UNION ALL SELECT %2$s FROM logwake.await_records(CAST(NULL AS logwake.log_%1$s), %1$s, (SELECT logwake.complete_end(ARRAY[%1$s])), (SELECT value FROM logwake.secret)))',
    p.source_id, logwake.typed_records(p.source_id, logwake.test_columns(CASE WHEN p.settings IS NULL THEN p.test_after || ' ' || p.test_before END)));
  lost boolean := EXISTS (SELECT FROM unnest(logwake.test_columns(p.test_after)) copy WHERE copy NOT IN (SELECT 'c' || slot FROM logwake.copies(p.source_id)));
  -- Seen as a range with its end, this would pass for the best way to find one row's records.
  condition text := format('r.pos + 0 > %s AND ', p.since);
BEGIN
  IF lost THEN
    condition := format('(SELECT logwake.fail(''LW005'', %L)) AND ', 'The condition of this change table tests a column that was dropped, or no longer fits; create the change table again');
    p.subset := NULL;
  END IF;
  RETURN format('SELECT %s FROM (SELECT %s FROM %s r WHERE %s) r ORDER BY r.pos',
    (SELECT string_agg(format('%s AS %I', CASE e WHEN 'source' THEN format('CAST(%L AS varchar)', logwake.source_name(p.source_id)) ELSE e END, name), ', ' ORDER BY n)
     FROM unnest(expressions, names) WITH ORDINALITY t(e, name, n)),
    CASE WHEN p.subset IS NULL AND logwake.lists_as_stored(p) THEN '*' ELSE logwake.delivered_columns(p, records) END, records, condition || logwake.delivers(p, true));
END $$;

CREATE OR REPLACE FUNCTION logwake.create_change_table(change_table integer, name text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on AS $$
BEGIN
  EXECUTE (SELECT format('CREATE VIEW %s AS %s', name, logwake.records_query(change_table, copies, names)) FROM logwake.record_columns(change_table));
END $$;

-- Ties new change tables to their views, and removes those whose views were dropped.
CREATE OR REPLACE FUNCTION logwake.note_change_tables() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  UPDATE logwake.holder h SET shown = (logwake.record_columns(h.id)).copies, relation = (
    SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relname = h.name::name AND n.nspname = h.schema_name::name)
  FROM logwake.subscription p WHERE h.kind = 'CHANGE_TABLE' AND p.holder_id = h.id AND h.shown IS NULL;
  DELETE FROM logwake.holder h WHERE kind = 'CHANGE_TABLE' AND shown IS NOT NULL AND NOT EXISTS (SELECT FROM pg_class WHERE oid = h.relation AND relkind = 'v');
END $$;

CREATE OR REPLACE FUNCTION logwake.reconcile_change_tables(patient boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  h record;
BEGIN
  FOR h IN SELECT id, now FROM logwake.holder, parse_ident(logwake.qualified(relation)) now
           WHERE kind = 'CHANGE_TABLE' AND shown IS NOT NULL AND now IS DISTINCT FROM ARRAY[schema_name, name]::text[] LOOP
    EXIT WHEN NOT logwake.may_define(patient);
    UPDATE logwake.holder SET schema_name = h.now[1], name = h.now[2] WHERE id = h.id AND h.now IS NOT NULL;
    PERFORM logwake.begin_define(), logwake.note_change_tables();
  END LOOP;
END $$;

-- Keeps the view, for the sake of those over it. PostgreSQL then lets it only gain columns at its end. So one whose source
-- column is gone shows NULL, and one that is retyped makes way under another name; while a view reads that, it shows each value that it can hold.
CREATE OR REPLACE FUNCTION logwake.extend_change_table(h logwake.holder, types text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  wanted record := logwake.record_columns(h.id);
  names text[] := '{}';
  expressions text[] := '{}';
  c record;
BEGIN
  FOR c IN SELECT attnum, attname::text, copy, type, format_type(atttypid, atttypmod) AS plain, array_position(wanted.copies, copy) AS n, EXISTS (
        SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = attrelid AND refobjsubid = attnum AND deptype = 'n') AS used
      FROM pg_attribute, logwake.column_type(attrelid, attnum, false) type, LATERAL (SELECT h.shown[attnum]) s(copy) WHERE attrelid = h.relation ORDER BY attnum LOOP
    IF c.n IS NOT NULL AND c.copy <> ALL (expressions) AND coalesce(types[c.n] = c.type, true) THEN
      names := names || wanted.names[c.n];
      expressions := expressions || c.copy;
    ELSE
      names := names || logwake.free_name(c.attname, wanted.names || names);
      expressions := expressions || ('CAST(' || CASE WHEN c.n IS NULL OR NOT c.used THEN 'NULL' ELSE format(
        'CASE WHEN record_image_eq(ROW(%1$s::text::%2$s::text::%3$s), ROW(%1$s)) OR logwake.fail(''22000'', %4$L) THEN %1$s::text END', c.copy, c.plain,
        regexp_replace(types[c.n], ' COLLATE .*', ''), format('A value of %s does not fit the type that views over %s know; create those again', wanted.names[c.n], h.relation))
        END || ' AS ' || c.plain || ')' || substr(c.type, length(c.plain) + 1));
    END IF;
    IF c.attname <> names[c.attnum] THEN
      EXECUTE format('ALTER VIEW %s RENAME %I TO %I', h.relation, c.attname, 'logwake ' || c.attnum);
    END IF;
  END LOOP;
  FOR c IN SELECT attnum FROM pg_attribute WHERE attrelid = h.relation AND attname::text <> names[attnum] LOOP
    EXECUTE format('ALTER VIEW %s RENAME %I TO %I', h.relation, 'logwake ' || c.attnum, names[c.attnum]);
  END LOOP;
  SELECT coalesce(array_agg(name ORDER BY n), '{}') AS names, coalesce(array_agg(copy ORDER BY n), '{}') AS copies INTO c
  FROM unnest(wanted.names, wanted.copies) WITH ORDINALITY t(name, copy, n) WHERE copy <> ALL (expressions);
  EXECUTE format('CREATE OR REPLACE VIEW %s AS %s', h.relation, logwake.records_query(h.id, expressions || c.copies, names || c.names));
  UPDATE logwake.holder SET shown = shown || c.copies WHERE id = h.id;
END $$;

-- Gives a change table its source's columns. Only its owner can.
CREATE OR REPLACE FUNCTION logwake.renew_change_table(change_table integer, source integer) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on AS $$
DECLARE
  h logwake.holder := (SELECT t FROM logwake.holder t WHERE id = change_table);
  log regclass := 'logwake.log_' || source;
  visible text := logwake.qualified(h.relation);
  copies text[] := (logwake.record_columns(change_table)).copies;
  types text[] := ARRAY(
    SELECT CASE WHEN slot IS NOT NULL THEN logwake.column_type(log, logwake.column_number(log, copy), true) END
    FROM unnest(copies) WITH ORDINALITY t(copy, n) LEFT JOIN logwake.source_column ON source_id = source AND slot::text = substr(copy, 2) ORDER BY n);
  owner regrole := (SELECT relowner FROM pg_class WHERE oid = h.relation);
  grants text;
BEGIN
  IF EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = h.relation AND deptype = 'n'
               AND objid NOT IN (SELECT oid FROM pg_rewrite WHERE ev_class = h.relation))
      OR (h.shown = copies AND NOT EXISTS (SELECT FROM generate_subscripts(types, 1) n WHERE types[n] <> logwake.column_type(h.relation, n, false))) THEN
    PERFORM logwake.extend_change_table(h, types);
    RETURN;
  END IF;
  SELECT concat(string_agg(format('GRANT %s ON %s TO %s%s; ', privilege_type, visible, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
      CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), ''), format('COMMENT ON VIEW %s IS %L', visible, obj_description(h.relation, 'pg_class')))
  INTO grants FROM pg_class, aclexplode(relacl) WHERE oid = h.relation AND grantee <> relowner;
  EXECUTE 'DROP VIEW ' || visible;
  PERFORM logwake.create_change_table(change_table, visible);
  EXECUTE format('ALTER VIEW %s OWNER TO %s', visible, owner);
  -- Default privileges would bring back what was revoked.
  PERFORM logwake.withhold_relation(visible::regclass);
  EXECUTE grants;
  UPDATE logwake.secured SET relation = visible::regclass WHERE relation = h.relation;
  UPDATE logwake.holder SET relation = visible::regclass, shown = copies WHERE id = change_table;
END $$;

-- After columns have moved from the slots in "was" to those in "now". What Logwake's owner may not do is left to the driver.
CREATE OR REPLACE FUNCTION logwake.follow_change_table(h logwake.holder, was integer[], now integer[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  source integer := (SELECT source_id FROM logwake.subscription WHERE holder_id = h.id);
  may boolean := (SELECT pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relnamespace, 'CREATE') FROM pg_class WHERE oid = h.relation);
BEGIN
  UPDATE logwake.holder SET shown = ARRAY(
    SELECT CASE WHEN copy ~ E'^[co]\\d' THEN left(copy, 1) || coalesce(now[array_position(was, substr(copy, 2)::integer)], substr(copy, 2)::integer) ELSE copy END
    FROM unnest(shown) WITH ORDINALITY t(copy, n) ORDER BY n) WHERE id = h.id;
  IF may THEN
    PERFORM logwake.renew_change_table(h.id, source);
  ELSIF NOT may THEN
    INSERT INTO logwake.upgrade_task(job, id) VALUES ('RENEW_CHANGE_TABLES', source) ON CONFLICT (job, id) DO UPDATE SET attempted = NULL;
  END IF;
END $$;
