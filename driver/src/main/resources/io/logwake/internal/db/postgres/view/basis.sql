-- What a view relies on beside its tables' rows. PostgreSQL keeps the ordinary view view_<id>_query
-- bound to the objects that the query meant, whatever they are called; the compiled functions have only names.

-- Facts about those objects. Each starts with what it is about, up to a tab.
--   spelling  the compiled functions need it to go on holding; it survives a restore
--   version   if these change, the same functions may give other rows, or fail
--   place     it may have changed the query's text, or another fact that only "deep" gives
--   content   what a function's "version" stands for; it survives a restore
-- Without "deep" it locks nothing.
CREATE OR REPLACE FUNCTION logwake.view_facts(view integer, deep boolean) RETURNS TABLE(kind text, fact text) LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off
SET quote_all_identifiers = off AS $$
DECLARE
  root oid := to_regclass('logwake.view_' || view || '_query');
  v record;
BEGIN
  SELECT default_schema AS path, resolved_query, method <> 'FULL' AS compiled INTO v FROM logwake.view_def WHERE id = view;
  RETURN QUERY
  SELECT f.kind, concat(o.type, ' ', o.identity, E'\t', f.detail)
  FROM logwake.dependencies('pg_class'::regclass, root, 0, v.path) u, pg_identify_object(u.class, u.id, u.part) o, LATERAL (
    SELECT CASE WHEN u.spelled AND v.compiled AND u.class NOT IN ('pg_class'::regclass, 'pg_rewrite'::regclass, 'pg_constraint'::regclass)
      THEN 'spelling' ELSE 'place' END, ''
    UNION ALL SELECT 'place', concat(u.id, ' ', (SELECT relowner FROM pg_class WHERE u.class = 'pg_class'::regclass AND oid = u.id))
    UNION ALL SELECT CASE WHEN u.spelled THEN 'spelling' ELSE 'version' END, label FROM logwake.labels_of(u.id) label WHERE u.class = 'pg_type'::regclass
    UNION ALL SELECT 'version', concat('label ', oid, ' ', xmin) FROM pg_enum WHERE u.class = 'pg_type'::regclass AND enumtypid = u.id
    UNION ALL SELECT 'version', concat(p.xmin, ' ', (SELECT a.xmin FROM pg_aggregate a WHERE aggfnoid = p.oid)) FROM pg_proc p
      WHERE u.class = 'pg_proc'::regclass AND p.oid = u.id
    UNION ALL SELECT 'content', logwake.definition_digest(u.class, u.id) WHERE deep AND u.class = 'pg_proc'::regclass
    UNION ALL SELECT 'version', '' WHERE u.class = 'pg_constraint'::regclass
    UNION ALL SELECT 'version', 'not null' FROM pg_type WHERE u.class = 'pg_type'::regclass AND oid = u.id AND typnotnull
    UNION ALL SELECT 'place', xmin::text FROM pg_rewrite WHERE u.class = 'pg_rewrite'::regclass AND oid = u.id
    UNION ALL SELECT 'version', 'denied' FROM pg_class c WHERE u.class = 'pg_class'::regclass AND u.part = 0 AND c.oid = u.id AND relkind <> 'c'
      AND relnamespace <> 'logwake'::regnamespace
      AND NOT (has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE') AND NOT row_security_active(c.oid))) f(kind, detail)
  WHERE o.schema IS DISTINCT FROM 'logwake';
  IF deep AND v.compiled THEN
    RETURN QUERY
    SELECT DISTINCT 'spelling', E'an ordinary view that it reads\t' || logwake.definition_digest(u.class, u.id)
    FROM logwake.dependencies('pg_class'::regclass, root, 0, v.path) u JOIN pg_class c ON c.tableoid = u.class AND c.oid = u.id
    WHERE u.spelled AND u.part = 0 AND relkind = 'v' AND c.oid <> root;
  END IF;
  -- A table's whole row has each of its columns.
  IF v.compiled THEN
    RETURN QUERY
    WITH used AS (SELECT id FROM logwake.dependencies('pg_class'::regclass, root, 0, v.path) WHERE class = 'pg_class'::regclass UNION SELECT root)
    SELECT 'spelling', E'a table whose whole rows it reads\t' || string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
    FROM used JOIN pg_class c ON c.oid = id JOIN pg_attribute ON attrelid = id
    WHERE relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
      AND EXISTS (SELECT FROM used JOIN pg_rewrite ON ev_class = id WHERE strpos(ev_action::text, ':varattno 0 :vartype ' || c.reltype || ' ') > 0) GROUP BY id;
  END IF;
  -- A call in the compiled functions could come to mean a new overload, if they look outside pg_catalog.
  IF v.compiled AND EXISTS (SELECT FROM pg_proc, unnest(proconfig) setting WHERE proname = ('view_' || view || '_run')::name
                            AND pronamespace = 'logwake'::regnamespace AND setting ^@ 'search_path=') THEN
    RETURN QUERY
    SELECT 'spelling', concat(E'a function or operator of a name that it calls\t', string_agg(DISTINCT o.identity, ' ' ORDER BY o.identity))
    FROM logwake.called_in(concat(v.resolved_query, (SELECT string_agg(query, ' ') FROM logwake.view_inlined WHERE view_id = view)), v.path) c,
      pg_identify_object(c.class, c.id, 0) o;
  END IF;
END $$;

-- It changes with any fact, and with the name and the wholeness of the view's own table.
CREATE OR REPLACE FUNCTION logwake.view_stamp(view integer) RETURNS text LANGUAGE plpgsql STABLE SET quote_all_identifiers = off AS $$
BEGIN
  RETURN logwake.digest(concat((SELECT string_agg(fact, ' ' ORDER BY fact COLLATE "C") FROM logwake.view_facts(view, false)),
    logwake.view_table(view), to_regclass('logwake.view_' || view || '_rows'), to_regclass('logwake.view_' || view || '_query'),
    (SELECT count(to_regclass('logwake.view_' || view || '_source_' || input)) FROM logwake.view_step WHERE view_id = view AND kind IN ('INPUT', 'RECORDS'))));
END $$;

CREATE OR REPLACE FUNCTION logwake.facts_of_kind(view integer, wanted text) RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT DISTINCT fact FROM logwake.view_facts(view, wanted <> 'version') WHERE kind = wanted);

-- What the compiled functions spell that is no longer so, or NULL.
CREATE OR REPLACE FUNCTION logwake.lost_spelling(view integer) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT split_part(fact, E'\t', 1) FROM (
  SELECT unnest(spellings) FROM logwake.view_basis WHERE view_id = view EXCEPT SELECT unnest(logwake.facts_of_kind(view, 'spelling'))) lost(fact)
  ORDER BY fact ^@ 'a ', fact LIMIT 1);

-- What has changed under a view, so that its rows may be wrong, or NULL. A restore gives all functions new versions.
CREATE OR REPLACE FUNCTION logwake.basis_change(view integer, restored boolean DEFAULT false) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  b logwake.view_basis := (SELECT s FROM logwake.view_basis s WHERE view_id = view);
  stored text[] := CASE WHEN restored THEN b.contents ELSE b.versions END;
  present text[];
BEGIN
  IF b.view_id IS NULL OR b.stamp = logwake.view_stamp(view) THEN
    RETURN NULL;
  END IF;
  present := logwake.facts_of_kind(view, CASE WHEN restored THEN 'content' ELSE 'version' END);
  RETURN coalesce(logwake.lost_spelling(view), (
    SELECT split_part(min(fact), E'\t', 1) FROM unnest(present || stored) fact
    WHERE fact <> ALL (present) OR (fact <> ALL (stored) AND fact !~ E'\tlabel ')));
END $$;

-- The owners of the relations, functions and types that a view uses.
CREATE OR REPLACE FUNCTION logwake.owners_under(view integer) RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(
  SELECT DISTINCT pg_get_userbyid(owner)::text
  FROM logwake.view_def v, logwake.dependencies('pg_class'::regclass, to_regclass('logwake.view_' || view || '_query'), 0, v.default_schema) u, LATERAL (
    SELECT relowner FROM pg_class WHERE tableoid = u.class AND oid = u.id
    UNION ALL SELECT proowner FROM pg_proc WHERE tableoid = u.class AND oid = u.id
    UNION ALL SELECT typowner FROM pg_type WHERE tableoid = u.class AND oid = u.id) o(owner)
  WHERE v.id = view);

CREATE OR REPLACE FUNCTION logwake.qualified(relation oid) RETURNS text LANGUAGE sql STABLE
SET quote_all_identifiers = off RETURN (pg_identify_object('pg_class'::regclass, relation, 0)).identity;

-- Stores how things are now. Spellings that have been lost are kept, since the functions still have them.
-- With "keeps_names" the relations keep their earlier names, and the view is looked at again.
CREATE OR REPLACE FUNCTION logwake.store_basis(view integer, keeps_names boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO logwake.view_basis AS b(view_id, stamp, spellings, versions, contents, relations, names, owners)
  SELECT view, CASE WHEN NOT keeps_names THEN logwake.view_stamp(view) END, logwake.facts_of_kind(view, 'spelling'), logwake.facts_of_kind(view, 'version'),
    logwake.facts_of_kind(view, 'content'), coalesce(array_agg(id::regclass), '{}'), coalesce(array_agg(logwake.qualified(id)), '{}'), logwake.owners_under(view)
  FROM (SELECT DISTINCT id FROM logwake.dependencies('pg_class'::regclass, to_regclass('logwake.view_' || view || '_query'), 0, '')
        WHERE class = 'pg_class'::regclass AND NOT logwake.qualified(id) ^@ 'logwake.') used
  ON CONFLICT (view_id) DO UPDATE SET stamp = excluded.stamp, versions = excluded.versions, contents = excluded.contents, owners = excluded.owners, retry_at = NULL,
    spellings = CASE WHEN b.spellings <@ excluded.spellings THEN excluded.spellings ELSE b.spellings END,
    relations = CASE WHEN keeps_names THEN b.relations ELSE excluded.relations END,
    names = CASE WHEN keeps_names THEN b.names ELSE excluded.names END;
END $$;

-- For a view that has just been compiled, before it is loaded. The rights that count are the owner's.
CREATE OR REPLACE FUNCTION logwake.note_basis(view integer) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM logwake.require(logwake.acts_as(logwake.caller(), current_user), '42501', 'Only an administrator may create a Logwake view');
  PERFORM logwake.store_basis(view, false);
END $$;
