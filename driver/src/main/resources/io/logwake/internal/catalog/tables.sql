-- The newest format. Names are unquoted, so they fold as the database folds its own.
-- Each statement may run again after an installation that was cut short.

-- Only DDL writes source_def and view_def, so a change to either means a new layout.
-- rebuilt: whether DDL from outside has copied the table, and so may have changed its values.
-- dropped_at: the log's end when its table was last found to be gone.
-- keeps_operations, keeps_users, keeps_history: whether a holder wants EACH OPERATION or WITH USER, or is a change table.
CREATE TABLE IF NOT EXISTS logwake.source_def(
  id INTEGER PRIMARY KEY,
  schema_name VARCHAR NOT NULL,
  table_name VARCHAR NOT NULL,
  key_columns VARCHAR,
  phase VARCHAR DEFAULT 'STARTING' NOT NULL,
  logged BOOLEAN DEFAULT FALSE NOT NULL,
  rebuilt BOOLEAN DEFAULT FALSE NOT NULL,
  dropped_at BIGINT,
  keeps_operations BOOLEAN DEFAULT FALSE NOT NULL,
  keeps_users BOOLEAN DEFAULT FALSE NOT NULL,
  keeps_history BOOLEAN DEFAULT FALSE NOT NULL);

-- slot: the number in the names of its copies, which no other column ever gets. place: from 0, in
-- the table's order; NULL once it is dropped or has moved to another slot. enum_type: the type to
-- which its copies are cast, if they are stored as text so that the type can be dropped. reading: an
-- expression for the value of a copy %1$s, if that may be stored elsewhere. withheld: whether its
-- copies stay NULL, since nothing wants it. lingers_for: the change tables up to this id still show it, though it was dropped.
CREATE TABLE IF NOT EXISTS logwake.source_column(
  source_id INTEGER NOT NULL,
  slot INTEGER NOT NULL,
  place INTEGER,
  name VARCHAR NOT NULL,
  enum_type VARCHAR,
  reading VARCHAR,
  withheld BOOLEAN DEFAULT FALSE NOT NULL,
  lingers_for INTEGER,
  PRIMARY KEY(source_id, slot));

-- The DDL records. pos is NULL until one is sealed.
CREATE TABLE IF NOT EXISTS logwake.shape_log(
  source_id INTEGER NOT NULL,
  pos BIGINT,
  written TIMESTAMP WITH TIME ZONE NOT NULL,
  column_list VARCHAR NOT NULL);

-- What the sealer and the purger keep for each source. whole_from: the records up to this position may lack a
-- column that is stored now. history_from, history_since: the position and the time before which they do not lead to the table.
CREATE TABLE IF NOT EXISTS logwake.source_log(
  source_id INTEGER PRIMARY KEY,
  purged BIGINT NOT NULL,
  purged_time TIMESTAMP WITH TIME ZONE,
  row_count BIGINT DEFAULT 0 NOT NULL,
  operations_purged BIGINT DEFAULT 0 NOT NULL,
  whole_from BIGINT DEFAULT 0 NOT NULL,
  history_from BIGINT DEFAULT 0 NOT NULL,
  history_since TIMESTAMP WITH TIME ZONE);

CREATE TABLE IF NOT EXISTS logwake.log_end(
  id INTEGER PRIMARY KEY,
  last_position BIGINT NOT NULL);

-- log_warning: the number of records in the log above which an alert is raised, or 0.
-- clock: the time that views take for the present, if a test has set one.
CREATE TABLE IF NOT EXISTS logwake.setting(
  id INTEGER PRIMARY KEY,
  log_warning BIGINT NOT NULL,
  clock TIMESTAMP WITH TIME ZONE);

INSERT INTO logwake.setting(id, log_warning) SELECT 1, 1000000 WHERE NOT EXISTS (SELECT 1 FROM logwake.setting);

-- The positions between these two belong to a log that a crash or a restore has undone.
CREATE TABLE IF NOT EXISTS logwake.gap(
  last_before BIGINT PRIMARY KEY,
  first_after BIGINT NOT NULL);

-- keeps_place: whether a bookmark's reader copes with a restore by itself; NULL if format 1 last
-- acknowledged it, which promised that bookmarks carry on. owes_reset: whether its reader has yet to
-- be told of one. Each backend adds owner_id, which a later user of the owner's name does not match.
-- all_tables: whether it takes in each new table, of schema all_in or of any, with the next two for its subscription.
CREATE TABLE IF NOT EXISTS logwake.holder(
  id INTEGER PRIMARY KEY,
  kind VARCHAR NOT NULL,
  schema_name VARCHAR,
  name VARCHAR NOT NULL,
  owner VARCHAR,
  acknowledged BIGINT NOT NULL,
  capacity BIGINT NOT NULL,
  overflowed BOOLEAN DEFAULT FALSE NOT NULL,
  lock_token BIGINT,
  keeps_place BOOLEAN DEFAULT FALSE,
  owes_reset BOOLEAN DEFAULT FALSE NOT NULL,
  all_tables BOOLEAN DEFAULT FALSE NOT NULL,
  all_in VARCHAR,
  all_operations BOOLEAN DEFAULT FALSE NOT NULL,
  all_users BOOLEAN DEFAULT FALSE NOT NULL);

CREATE INDEX IF NOT EXISTS holder_by_name ON logwake.holder(name);

-- settings: those of the filter's author, in the backend's own form, if its tests can depend on any.
-- column_names: its list, or with excepts the columns that it leaves out. earliest: records up to this position lack what it asks for.
CREATE TABLE IF NOT EXISTS logwake.subscription(
  holder_id INTEGER NOT NULL,
  source_id INTEGER NOT NULL,
  subset VARCHAR,
  test_after VARCHAR,
  test_before VARCHAR,
  since BIGINT NOT NULL,
  snapshot_id BIGINT NOT NULL,
  snapshot_purged BIGINT NOT NULL,
  settings VARCHAR,
  column_names VARCHAR ARRAY,
  excepts BOOLEAN DEFAULT FALSE NOT NULL,
  each_operation BOOLEAN DEFAULT FALSE NOT NULL,
  with_user BOOLEAN DEFAULT FALSE NOT NULL,
  earliest BIGINT DEFAULT 0 NOT NULL,
  PRIMARY KEY(holder_id, source_id));

-- resolved_query: the query as the database wrote it back at its creation, with each * expanded. rewrites: ENABLE QUERY REWRITE.
-- null_origins: see ViewNullability.
CREATE TABLE IF NOT EXISTS logwake.view_def(
  id INTEGER PRIMARY KEY,
  schema_name VARCHAR NOT NULL,
  name VARCHAR NOT NULL,
  query VARCHAR NOT NULL,
  resolved_query VARCHAR,
  default_schema VARCHAR NOT NULL,
  time_zone VARCHAR NOT NULL,
  key_columns VARCHAR,
  grouped BOOLEAN NOT NULL,
  mode VARCHAR NOT NULL,
  method VARCHAR NOT NULL,
  every_ms BIGINT,
  turn INTEGER NOT NULL,
  table_id INTEGER NOT NULL,
  phase VARCHAR NOT NULL,
  rewrites BOOLEAN DEFAULT FALSE NOT NULL,
  null_origins VARCHAR);

CREATE TABLE IF NOT EXISTS logwake.view_step(
  view_id INTEGER NOT NULL,
  ordinal INTEGER NOT NULL,
  kind VARCHAR NOT NULL,
  runs VARCHAR NOT NULL,
  input VARCHAR,
  output VARCHAR,
  other_inputs VARCHAR NOT NULL,
  column_list VARCHAR NOT NULL,
  query VARCHAR,
  strategy VARCHAR NOT NULL,
  indexes VARCHAR,
  PRIMARY KEY(view_id, ordinal));

-- What a view reads without capturing it: ordinary views, and all that REFRESH DEFERRED FULL reads.
CREATE TABLE IF NOT EXISTS logwake.view_inlined(
  view_id INTEGER NOT NULL,
  schema_name VARCHAR NOT NULL,
  name VARCHAR NOT NULL,
  query VARCHAR NOT NULL,
  PRIMARY KEY(view_id, schema_name, name));

CREATE TABLE IF NOT EXISTS logwake.view_lock(
  id INTEGER PRIMARY KEY,
  loaded BOOLEAN DEFAULT FALSE NOT NULL,
  version BIGINT DEFAULT 0 NOT NULL,
  refreshed TIMESTAMP WITH TIME ZONE,
  attempted TIMESTAMP WITH TIME ZONE,
  failure VARCHAR,
  -- The time at which a view that reads the clock was last evaluated.
  moment TIMESTAMP WITH TIME ZONE,
  -- Where its query may fail on a row, in words: a line for divisions, one for casts, and one for all.
  risks VARCHAR);

CREATE TABLE IF NOT EXISTS logwake.view_repair(
  id BIGINT PRIMARY KEY,
  view_id INTEGER NOT NULL);

CREATE TABLE IF NOT EXISTS logwake.alerts(
  id BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
  raised TIMESTAMP WITH TIME ZONE DEFAULT CURRENT_TIMESTAMP NOT NULL,
  kind VARCHAR NOT NULL,
  subject VARCHAR NOT NULL,
  message VARCHAR NOT NULL,
  occurrences BIGINT DEFAULT 1 NOT NULL,
  last_raised TIMESTAMP WITH TIME ZONE DEFAULT CURRENT_TIMESTAMP NOT NULL);

-- What a migration's scripts leave for the driver to do; see UpgradeTasks.
CREATE TABLE IF NOT EXISTS logwake.upgrade_task(
  job VARCHAR NOT NULL,
  id INTEGER NOT NULL,
  attempted TIMESTAMP WITH TIME ZONE,
  PRIMARY KEY(job, id));
