-- One row: whether the database is open, and in which file its images are whole.
CREATE TABLE IF NOT EXISTS logwake.run(
  id INTEGER PRIMARY KEY,
  is_open BOOLEAN NOT NULL,
  image BIGINT NOT NULL);

CREATE ALIAS IF NOT EXISTS logwake.secure
  FOR 'io.logwake.internal.db.h2.hook.Routines.secure';

GRANT SELECT ON logwake.gap TO PUBLIC;
