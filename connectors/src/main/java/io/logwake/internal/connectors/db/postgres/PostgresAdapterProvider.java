package io.logwake.internal.connectors.db.postgres;

import io.logwake.internal.connectors.db.DatabaseAdapter;

/** Puts together the adapter for PostgreSQL. */
public final class PostgresAdapterProvider implements DatabaseAdapter.Provider {
  @Override
  public DatabaseAdapter adapter() {
    return new DatabaseAdapter(
        "PostgreSQL",
        "postgresql",
        new PostgresValueSpelling(),
        PostgresTypeRules.RULES,
        new PostgresTableAccess(),
        new PostgresSequenceAccess(),
        new PostgresSessionSetup(),
        new PostgresLoginRules());
  }
}
