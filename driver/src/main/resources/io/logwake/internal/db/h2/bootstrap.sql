-- What a connection needs to take the schema lock, under which it installs the rest.
CREATE SCHEMA IF NOT EXISTS logwake;
CREATE ALIAS IF NOT EXISTS logwake.lock_schema
  FOR 'io.logwake.internal.db.h2.hook.Routines.lockSchema';
CREATE ALIAS IF NOT EXISTS logwake.unlock_schema
  FOR 'io.logwake.internal.db.h2.hook.Routines.unlockSchema';
