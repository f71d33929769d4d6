-- The rest of the step from format 1 to 2, which needs the new routines.

DROP FUNCTION logwake.backlog(integer, integer, text), logwake.footing, logwake.look_out, logwake.tend_bookmarks, logwake.tend_watches,
  logwake.tidy, logwake.tidy_objects, logwake.upkeep, logwake.owing, logwake.rewire, logwake.loosen, logwake.quiet_source,
  logwake.take_shape, logwake.reliance, logwake.withdraw, logwake.hold, logwake.sweep, logwake.unfollowed, logwake.freeze,
  logwake.add_slot, logwake.capture_rows(integer, regclass, integer, text), logwake.capture_truncate(integer, regclass), logwake.convert_slot,
  logwake.create_anchor, logwake.create_storage(integer, regclass), logwake.create_triggers, logwake.new_partitions, logwake.rebind, logwake.release,
  logwake.require_present, logwake.restore_slots, logwake.retyping, logwake.source_gap, logwake.is_filled, logwake.drop_slots(integer),
  logwake.capture(regclass[], boolean), logwake.admit(regclass), logwake.add_source(regclass, boolean), logwake.refresh_if_due(integer), logwake.refresh(integer, boolean, boolean), logwake.try_refresh(integer, boolean, boolean), logwake.run_refresh(integer, boolean);

UPDATE logwake.subscription SET settings = logwake.session_settings()::text WHERE settings = '';

-- A table that a subscription has filled lacks changes.
INSERT INTO logwake.upgrade_task(job, id)
SELECT 'REPAIR_SOURCE', source_id FROM logwake.source_table WHERE logwake.is_subscribed(relation)
UNION ALL
SELECT DISTINCT 'REPORT_SUBSET', holder_id FROM logwake.subscription WHERE settings IS NOT NULL
UNION ALL
SELECT DISTINCT 'RENEW_CHANGE_TABLES', p.source_id FROM logwake.subscription p JOIN logwake.holder h ON h.id = p.holder_id WHERE h.kind = 'CHANGE_TABLE';

-- The first look at each source finds what was done to it behind format 1's back.
DO $$
DECLARE
  s record;
BEGIN
  FOR s IN SELECT source_id AS id, relation, always FROM logwake.source_table JOIN pg_class c ON c.oid = relation WHERE pg_has_role(relowner, 'USAGE')
             AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = relation AND tgname = 'logwake_insert_' || source_id) LOOP
    -- It kept the table from joining a parent. If a reader is in the way, it stays until the table is repaired.
    PERFORM logwake.acquire(ARRAY[format('DROP TRIGGER IF EXISTS logwake_alone_%s ON %s', s.id, s.relation)], false);
    CONTINUE WHEN NOT s.always OR logwake.view_of(s.id) IS NOT NULL;
    UPDATE logwake.source_table SET replica = true WHERE source_id = s.id;
    PERFORM logwake.define_capture(s.id), logwake.grant_triggers(s.id, s.relation), logwake.create_replica_triggers(s.id, s.relation);
  END LOOP;
END $$;
SELECT logwake.create_trigger(source_id, tgrelid, 'truncated', 'AFTER TRUNCATE', 'FOR EACH STATEMENT')
FROM logwake.source_table JOIN pg_trigger ON tgname = 'logwake_truncate_' || source_id WHERE has_table_privilege(tgrelid, 'TRIGGER');
SELECT logwake.note_change_tables(), logwake.note_facts(source_id) FROM logwake.source_table;
UPDATE logwake.source_table SET stamp = NULL;
SELECT logwake.define_sealing(id) FROM logwake.source_def WHERE to_regclass('logwake.pending_' || id) IS NOT NULL;
INSERT INTO logwake.log_tail SELECT d.id, e.last_position FROM logwake.source_def d, logwake.log_end e;

SELECT logwake.guard_view(v.id, c.oid) FROM logwake.view_def v JOIN pg_class c ON c.oid = logwake.view_table(v.id) WHERE pg_has_role(relowner, 'USAGE');
-- The table of another administrator's view keeps its old trigger until the view is compiled again.
ALTER FUNCTION logwake.refuse_write() RENAME TO refuse_write_1;

SELECT logwake.secure_views();

SELECT logwake.guard_reads(id), logwake.note_basis(id) FROM logwake.view_def WHERE phase = 'ACTIVE';
UPDATE logwake.subscription SET routines = logwake.filter_routines(test_after), labels = logwake.logged_labels(source_id);
