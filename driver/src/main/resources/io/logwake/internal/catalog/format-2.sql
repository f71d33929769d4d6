-- From format 1 to 2. Each statement may run again. The new columns are explained in tables.sql.

ALTER TABLE logwake.source_def ADD COLUMN IF NOT EXISTS dropped_at BIGINT;
ALTER TABLE logwake.source_column ADD COLUMN IF NOT EXISTS enum_type VARCHAR;
ALTER TABLE logwake.source_column ADD COLUMN IF NOT EXISTS reading VARCHAR;
ALTER TABLE logwake.holder ADD COLUMN IF NOT EXISTS keeps_place BOOLEAN;
ALTER TABLE logwake.holder ALTER COLUMN keeps_place SET DEFAULT FALSE;
ALTER TABLE logwake.holder ADD COLUMN IF NOT EXISTS owes_reset BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.setting ADD COLUMN IF NOT EXISTS clock TIMESTAMP WITH TIME ZONE;
ALTER TABLE logwake.view_lock ADD COLUMN IF NOT EXISTS moment TIMESTAMP WITH TIME ZONE;
ALTER TABLE logwake.view_lock ADD COLUMN IF NOT EXISTS risks VARCHAR;
ALTER TABLE logwake.subscription ADD COLUMN IF NOT EXISTS settings VARCHAR;
ALTER TABLE logwake.source_def ADD COLUMN IF NOT EXISTS keeps_operations BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.source_def ADD COLUMN IF NOT EXISTS keeps_users BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.source_def ADD COLUMN IF NOT EXISTS keeps_history BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.source_column ADD COLUMN IF NOT EXISTS withheld BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.source_column ADD COLUMN IF NOT EXISTS lingers_for INTEGER;
ALTER TABLE logwake.source_log ADD COLUMN IF NOT EXISTS operations_purged BIGINT DEFAULT 0 NOT NULL;
ALTER TABLE logwake.source_log ADD COLUMN IF NOT EXISTS whole_from BIGINT DEFAULT 0 NOT NULL;
ALTER TABLE logwake.source_log ADD COLUMN IF NOT EXISTS history_from BIGINT DEFAULT 0 NOT NULL;
ALTER TABLE logwake.source_log ADD COLUMN IF NOT EXISTS history_since TIMESTAMP WITH TIME ZONE;
ALTER TABLE logwake.holder ADD COLUMN IF NOT EXISTS all_tables BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.holder ADD COLUMN IF NOT EXISTS all_in VARCHAR;
ALTER TABLE logwake.holder ADD COLUMN IF NOT EXISTS all_operations BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.holder ADD COLUMN IF NOT EXISTS all_users BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.subscription ADD COLUMN IF NOT EXISTS column_names VARCHAR ARRAY;
ALTER TABLE logwake.subscription ADD COLUMN IF NOT EXISTS excepts BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.subscription ADD COLUMN IF NOT EXISTS each_operation BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.subscription ADD COLUMN IF NOT EXISTS with_user BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.subscription ADD COLUMN IF NOT EXISTS earliest BIGINT DEFAULT 0 NOT NULL;

ALTER TABLE logwake.view_def ADD COLUMN IF NOT EXISTS rewrites BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE logwake.view_def ADD COLUMN IF NOT EXISTS null_origins VARCHAR;
-- Format 1 did not note when a capture began.
UPDATE logwake.source_log SET history_since = CURRENT_TIMESTAMP, history_from = (SELECT last_position FROM logwake.log_end);

CREATE TABLE IF NOT EXISTS logwake.upgrade_task(
  job VARCHAR NOT NULL,
  id INTEGER NOT NULL,
  attempted TIMESTAMP WITH TIME ZONE,
  PRIMARY KEY(job, id));

-- Format 1's compiler misread some queries, and no test of their text finds them all.
DELETE FROM logwake.upgrade_task;
INSERT INTO logwake.upgrade_task(job, id)
SELECT 'COMPILE_VIEW', id FROM logwake.view_def WHERE phase = 'ACTIVE' AND method <> 'FULL';
