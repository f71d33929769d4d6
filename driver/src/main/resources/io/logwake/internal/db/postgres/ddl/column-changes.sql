-- Gives a source's images and records the columns that its table has. The caller has locked out all who use them.
-- No log table is rewritten, since an older snapshot would then see it as empty.

-- Creates the copies of a column. Those in the images have no length or scale, since a trigger cannot see these change.
-- Anyone may EXPLAIN a query on the log, and its estimates would give the sampled values away.
CREATE OR REPLACE FUNCTION logwake.add_slots(source integer, slots integer[], types text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  log regclass := 'logwake.log_' || source;
BEGIN
  EXECUTE (SELECT format('ALTER TABLE %1$s %2$s; ALTER TABLE %1$s %3$s', log, string_agg(format('ADD %s%s %s', side, slot, type), ', ' ORDER BY side, slot),
             string_agg(format('ALTER %s%s SET STATISTICS 0', side, slot), ', ')) FROM unnest(slots, types) t(slot, type), unnest('{c,o}'::text[]) side);
  EXECUTE (SELECT format('ALTER TABLE logwake.pending_%s %s', source, string_agg(
             format('ADD c%s %s', slot, logwake.bare_type(log, logwake.column_number(log, 'c' || slot))), ', ' ORDER BY slot)) FROM unnest(slots) slot);
END $$;

-- Gives a column's copies the value of an expression, in which %1$s stands for "c" or "o", and else the text in
-- the image's "loose". A value that does not convert to the column's type becomes NULL; returns whether none did.
CREATE OR REPLACE FUNCTION logwake.fill_slot(source integer, k logwake.source_column, value text, identity text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  log regclass := 'logwake.log_' || source;
  type text := coalesce(k.enum_type, logwake.column_type(log, logwake.column_number(log, 'c' || k.slot), true));
  loose text := format('loose ->> ''of'' = %L AND loose ? ''%s''', identity, k.attnum);
  whole boolean := true;
  kept boolean;
  formats jsonb;
BEGIN
  PERFORM logwake.define_function(format('converted(value anyelement) RETURNS %s', regexp_replace(type, ' COLLATE .*', '')), 'STRICT',
    format('DECLARE result %s; BEGIN result := value; RETURN result; EXCEPTION WHEN OTHERS THEN RETURN NULL; END', type));
  IF value IS NOT NULL THEN
    EXECUTE format($f$
      WITH images AS (UPDATE logwake.pending_%1$s SET c%2$s = %5$s),
      records AS (UPDATE logwake.log_%1$s SET c%2$s = %5$s, o%2$s = %6$s)
      SELECT NOT EXISTS (SELECT FROM (SELECT %3$s FROM logwake.pending_%1$s UNION ALL SELECT %3$s FROM logwake.log_%1$s UNION ALL SELECT %4$s FROM logwake.log_%1$s) was(value)
                         WHERE num_nulls(logwake.converted(value)) > num_nulls(value))$f$,
      source, k.slot, format(value, 'c'), format(value, 'o'),
      logwake.copy_of(format('logwake.converted(' || value || ')', 'c'), k.reading, source),
      logwake.copy_of(format('logwake.converted(' || value || ')', 'o'), k.reading, source)) INTO whole;
  END IF;
  formats := logwake.swap_settings(logwake.fixed_formats());
  EXECUTE format($f$
    WITH images AS (UPDATE logwake.pending_%1$s SET c%2$s = %5$s WHERE %4$s
                    RETURNING num_nulls(c%2$s) = num_nulls(loose ->> '%3$s') AS kept)
    SELECT coalesce(bool_and(kept), true) FROM images$f$, source, k.slot, k.attnum, loose,
    logwake.copy_of(format('logwake.converted(loose ->> ''%s'')', k.attnum), k.reading, source)) INTO kept;
  PERFORM logwake.swap_settings(formats);
  DROP FUNCTION logwake.converted;
  RETURN whole AND kept;
END $$;

-- Moves the loose values of a table into the stored columns' slots. Returns whether all of them did convert.
CREATE OR REPLACE FUNCTION logwake.absorb_loose(source integer, identity text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  numbers text[];
BEGIN
  EXECUTE format('SELECT ARRAY(SELECT DISTINCT jsonb_object_keys(loose) FROM logwake.pending_%s WHERE loose ->> ''of'' = $1)', source) INTO numbers USING identity;
  RETURN (SELECT coalesce(bool_and(logwake.fill_slot(source, k, NULL, identity)), true) FROM logwake.source_column k
          WHERE source_id = source AND attnum::text = ANY (numbers) AND NOT withheld AND slot IN (SELECT slot FROM logwake.copies(source)));
END $$;

-- An expression for an enum's copies with today's labels, or NULL if they need none. A label is known by its place in the order.
CREATE OR REPLACE FUNCTION logwake.relabelled(was logwake.source_column, now logwake.source_column) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  value text := '%1$s' || was.slot;
  label record;
BEGIN
  FOR label IN SELECT replace(quote_literal(gone.value), '%', '%%') AS was, replace(quote_literal(now.labels ->> gone.key), '%', '%%') AS now
               FROM jsonb_each_text(was.labels - 'v') gone
               WHERE gone.value NOT IN (SELECT l.value FROM jsonb_each_text(now.labels) l) AND was.labels -> 'of' = now.labels -> 'of' LOOP
    value := format(CASE WHEN now.enum_type ~ E'\\]$' THEN 'array_replace(%s::text[], %s, %s)::text' ELSE '(array_replace(ARRAY[%s], %s, %s))[1]' END,
      value, label.was, label.now);
  END LOOP;
  RETURN CASE WHEN logwake.loses_labels(was, now) THEN value END;
END $$;

-- Gives the records' lists of changed columns the new names, without the columns that are gone.
CREATE OR REPLACE FUNCTION logwake.rename_changed(source integer, was text[], becomes text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($f$
    UPDATE logwake.log_%s SET changed = '[' || array_to_string(ARRAY(
      SELECT to_json($2[array_position($1, name)])::text FROM json_array_elements_text(changed::json) name), ',') || ']'
    WHERE EXISTS (SELECT FROM json_array_elements_text(changed::json) name WHERE $2[array_position($1, name)] IS DISTINCT FROM name)$f$, source)
  USING was, becomes;
END $$;

-- The change tables go on showing the columns that have just been dropped, and earlier ones, while some record has a value.
-- A copy of a type or a collation of the user's would keep that from being dropped.
CREATE OR REPLACE FUNCTION logwake.keep_dropped(source integer, dropped integer[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  k record;
  filled boolean;
BEGIN
  FOR k IN SELECT slot, attnum, (SELECT max(id) FROM logwake.change_tables(source) WHERE id <= coalesce(lingers_for, id)) AS holder, greatest(atttypid, attcollation) < 16384 AS plain
           FROM logwake.source_column LEFT JOIN LATERAL (SELECT atttypid, attcollation FROM pg_attribute WHERE attrelid = ('logwake.log_' || source)::regclass AND attname = ('c' || slot)::name) a ON true
           WHERE source_id = source AND (slot = ANY (dropped) OR lingers_for IS NOT NULL) LOOP
    filled := false;
    IF k.plain AND k.holder IS NOT NULL THEN
      EXECUTE format('SELECT EXISTS (SELECT FROM logwake.log_%1$s WHERE num_nonnulls(c%2$s, o%2$s) > 0) OR EXISTS (SELECT FROM logwake.pending_%1$s WHERE num_nonnulls(c%2$s) > 0)',
        source, k.slot) INTO filled;
    END IF;
    UPDATE logwake.source_column SET lingers_for = CASE WHEN filled THEN k.holder END, enum_type = NULL WHERE source_id = source AND slot = k.slot;
  END LOOP;
END $$;

-- Stores the columns that a table has. Each new or retyped one gets a slot. Returns whether the readers' copies still fit.
CREATE OR REPLACE FUNCTION logwake.take_columns(source integer, root regclass, old_key text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  known text := (SELECT identity FROM logwake.source_table WHERE source_id = source);
  present text := logwake.identity(source, root);
  whole boolean := known IS NULL OR known = present OR logwake.absorb_loose(source, known);
  free integer := (SELECT coalesce(max(slot) + 1, 0) FROM logwake.source_column WHERE source_id = source);
  stored logwake.source_column[] := ARRAY(SELECT k FROM logwake.source_column k WHERE source_id = source AND place IS NOT NULL);
  was logwake.source_column[] := '{}';
  now logwake.source_column[] := '{}';
  slots integer[];
  types text[];
  c record;
BEGIN
  FOR c IN SELECT * FROM logwake.lineage(source, root) LOOP
    was := array_append(was, c.was);
    now := array_append(now, c.now);
    IF (c.was).slot IS NULL OR c.retyped THEN
      now[cardinality(now)].slot := free;
      slots := slots || free;
      types := types || c.type;
      free := free + 1;
    END IF;
  END LOOP;
  PERFORM logwake.add_slots(source, slots, types) WHERE slots IS NOT NULL;
  FOR i IN 1..cardinality(now) LOOP
    IF was[i].slot <> now[i].slot THEN
      -- Dropping a type with CASCADE takes the copies along.
      whole := CASE WHEN logwake.column_number(('logwake.log_' || source)::regclass, 'c' || was[i].slot) IS NULL THEN false
        ELSE logwake.fill_slot(source, now[i], format(coalesce(was[i].reading, '%s'), '%1$s' || was[i].slot), present) END AND whole;
    ELSIF logwake.relabelled(was[i], now[i]) IS NOT NULL THEN
      whole := logwake.fill_slot(source, now[i], logwake.relabelled(was[i], now[i]), present) AND whole;
    END IF;
  END LOOP;
  PERFORM logwake.rename_changed(source, array_agg(k.name), array_agg(now[array_position(ARRAY(SELECT slot FROM unnest(was)), k.slot)].name))
  FROM unnest(stored) k HAVING bool_or(k.name IS DISTINCT FROM now[array_position(ARRAY(SELECT slot FROM unnest(was)), k.slot)].name);
  UPDATE logwake.source_column SET place = NULL WHERE source_id = source;
  DELETE FROM logwake.source_column WHERE source_id = source AND slot IN (SELECT slot FROM unnest(now));
  INSERT INTO logwake.source_column SELECT * FROM unnest(now);
  PERFORM logwake.keep_dropped(source, ARRAY(SELECT slot FROM unnest(stored) EXCEPT SELECT slot FROM unnest(was)));
  PERFORM logwake.move_filters(source, was[i], now[i]) FROM generate_subscripts(now, 1) i WHERE (was[i].slot, was[i].enum_type) IS DISTINCT FROM (now[i].slot, now[i].enum_type) AND was[i].slot IS NOT NULL;
  whole := logwake.follow_lists(source, was, now, old_key) AND whole;
  whole := logwake.absorb_loose(source, present) AND whole;
  EXECUTE format('WITH absorbed AS (UPDATE logwake.pending_%s p SET loose = NULL FROM (SELECT ctid, loose FROM logwake.pending_%1$s WHERE loose IS NOT NULL) o'
    ' WHERE p.ctid = o.ctid RETURNING o.loose ->> ''of'' AS identity) SELECT $3 AND coalesce(bool_and(identity IN ($1, $2)), true) FROM absorbed', source)
  INTO whole USING coalesce(known, present), present, whole;
  PERFORM logwake.follow_change_table(h, ARRAY(SELECT slot FROM unnest(was)), ARRAY(SELECT slot FROM unnest(now))) FROM logwake.change_tables(source) h;
  RETURN whole;
END $$;

-- Drops the copies of the columns that have no place any more, and those in "also", once no change table shows them.
CREATE OR REPLACE FUNCTION logwake.drop_slots(source integer, also integer[]) RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  gone integer;
BEGIN
  FOR gone IN SELECT slot FROM logwake.source_column k JOIN pg_attribute a ON attrelid = ('logwake.log_' || source)::regclass AND attname = ('c' || slot)::name
              WHERE source_id = source AND ((place IS NULL AND lingers_for IS NULL) OR slot = ANY (also)) AND NOT EXISTS (
                SELECT FROM pg_depend WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = attrelid AND refobjsubid = a.attnum) LOOP
    EXECUTE format('ALTER TABLE logwake.pending_%1$s DROP IF EXISTS c%2$s; ALTER TABLE logwake.log_%1$s DROP c%2$s, DROP o%2$s', source, gone);
  END LOOP;
END $$;
