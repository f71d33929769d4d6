-- EACH OPERATION. Each insert, update and delete gets a record beside the net ones, with the snapshot_id -2.
-- Triggers do not always fire in the order of the changes: a statement's comes after those of the statements that other triggers
-- ran for it. Its images are then marked as "overtaken" where the table no longer has what they left, and the sealer moves those.

-- The part of a trigger function that follows the storing of images.
CREATE OR REPLACE FUNCTION logwake.operations_block(source integer) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT CASE WHEN keeps_operations THEN format($f$IF FOUND THEN PERFORM logwake.note_operation(%L, start, TG_LEVEL = 'STATEMENT' AND TG_OP <> 'INSERT'); END IF;$f$,
  logwake.layout(source)) ELSE '' END FROM logwake.source_def WHERE id = source);

-- For the images from "since" on. With "unordered", an earlier part of the same statement may have changed their rows after them.
CREATE OR REPLACE FUNCTION logwake.note_operation(layout jsonb, since pg_lsn, unordered boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  setting text := 'logwake.captured_' || (layout ->> 'source');
  stamp text := extract(epoch FROM statement_timestamp());
  deepest integer := CASE WHEN split_part(current_setting(setting, true), ' ', 1) = stamp THEN split_part(current_setting(setting), ' ', 2) END;
  root regclass;
  c record;
BEGIN
  PERFORM set_config(setting, stamp || ' ' || greatest(deepest, pg_trigger_depth()), true);
  IF deepest IS NULL OR NOT (deepest > pg_trigger_depth() OR (unordered AND layout -> 'key' <> 'null')) THEN
    RETURN;
  END IF;
  root := logwake.root_of(layout);
  SELECT string_agg(format(CASE WHEN type::oid < 16384 THEN 'r.%I = %s' ELSE 'r.%I::text = (%s)::text' END, name, copy), ' AND ') FILTER (WHERE layout -> 'key' @> to_jsonb(slot)) AS key,
    string_agg(format('r.%I', name), ', ') AS own, string_agg(copy, ', ') AS copies
  INTO c FROM logwake.live_slots(layout, root), format(coalesce(reading, '%s'), 'p.c' || slot) copy WHERE slot IS NOT NULL AND NOT layout -> 'withheld' ? slot::text;
  EXECUTE format('UPDATE logwake.pending_%s p SET overtaken = true WHERE txid = txid_current() AND seq >= $1 AND ', layout -> 'source') || CASE
    WHEN c.key IS NULL THEN 'w > 0'
    ELSE format('(w < 0) = EXISTS (SELECT FROM %s r WHERE %s AND (p.w < 0 OR ROW(%s)::text = ROW(%s)::text))', root, c.key, c.own, c.copies) END USING since;
END $$;

-- The order in which the operations on one key were done, as their places among those given. States are numbers, and 0 is no row. It goes back
-- from the state that the last operation left which was not overtaken. Equal rows without a key need only be added before they are removed.
CREATE OR REPLACE FUNCTION logwake.in_turn(befores bigint[], afters bigint[], overtaken boolean[], keyed boolean) RETURNS integer[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  latest integer := cardinality(afters);
  state bigint := afters[coalesce((SELECT max(i) FROM unnest(array_positions(overtaken, false)) i), latest)];
  turns integer[] := array_fill(0, ARRAY[latest]);
  chosen integer;
BEGIN
  IF NOT keyed THEN
    RETURN ARRAY(SELECT n FROM unnest(afters) WITH ORDINALITY t(after, n) ORDER BY after = 0, n);
  END IF;
  FOR turn IN REVERSE cardinality(afters)..1 LOOP
    WHILE afters[latest] < 0 LOOP
      latest := latest - 1;
    END LOOP;
    chosen := latest;
    WHILE chosen > 0 AND afters[chosen] <> state LOOP
      chosen := chosen - 1;
    END LOOP;
    chosen := coalesce(nullif(chosen, 0), latest);
    turns[turn] := chosen;
    state := befores[chosen];
    afters[chosen] := -1;
  END LOOP;
  RETURN turns;
END $$;

-- Writes the function that gives a source's operations. An update's two images have one "step"; "key" is NULL if nothing pairs them.
CREATE OR REPLACE FUNCTION logwake.define_operations(source integer, images text, key text, columns text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM logwake.define_function(format('operations_%s(finished int8multirange) RETURNS SETOF logwake.change', source), 'SET enable_hashjoin = on', format($f$
#variable_conflict use_column
BEGIN
  RETURN QUERY WITH image AS MATERIALIZED (
    SELECT txid, began, at, seq, written, w, overtaken IS TRUE AS overtaken, %2$s AS step, ROW(%3$s) AS key, ROW(%4$s) AS state FROM %1$s WHERE snapshot_id = 0),
  done AS MATERIALIZED (
    SELECT txid, began, min(seq) AS seq, max(seq) AS last_seq, max(written) AS written, max(at) FILTER (WHERE w < 0) AS old_at, max(at) FILTER (WHERE w > 0) AS new_at,
      coalesce(bool_or(overtaken) FILTER (WHERE w > 0), bool_or(overtaken)) AS overtaken
    FROM image GROUP BY txid, began, step, key ORDER BY txid, began, step, key USING *<),
  numbered AS MATERIALIZED (
    SELECT at, dense_rank() OVER (ORDER BY key USING *<) AS key, dense_rank() OVER (ORDER BY state USING *<) AS state
    FROM image WHERE txid IN (SELECT txid FROM done WHERE overtaken)),
  moved AS MATERIALIZED (
    SELECT txid, seqs[place] AS seq, seqs[turn] AS turn FROM (
      SELECT txid, array_agg(seq ORDER BY seq) AS seqs, logwake.in_turn(array_agg(coalesce(o.state, 0) ORDER BY seq), array_agg(coalesce(n.state, 0) ORDER BY seq),
        array_agg(overtaken ORDER BY seq), %5$L) AS turns
      FROM done LEFT JOIN numbered o ON o.at = old_at LEFT JOIN numbered n ON n.at = new_at WHERE coalesce(o.key, n.key) IS NOT NULL
      GROUP BY txid, began, coalesce(o.key, n.key) HAVING bool_or(overtaken) AND count(*) > 1) k, unnest(turns) WITH ORDINALITY t(place, turn))
  SELECT txid, began, -2::bigint, coalesce(turn, seq), last_seq, written, old_at, new_at FROM done FULL JOIN moved USING (txid, seq);
END$f$, images, CASE WHEN key IS NULL THEN 'seq' ELSE 'coalesce(step, seq)' END, coalesce(key, columns), columns, key IS NOT NULL));
END $$;
