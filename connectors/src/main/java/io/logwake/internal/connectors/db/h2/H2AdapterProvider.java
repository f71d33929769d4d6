package io.logwake.internal.connectors.db.h2;

import io.logwake.internal.connectors.db.DatabaseAdapter;

/** Puts together the adapter for H2. */
public final class H2AdapterProvider implements DatabaseAdapter.Provider {
  @Override
  public DatabaseAdapter adapter() {
    return new DatabaseAdapter(
        "H2",
        "h2",
        new H2ValueSpelling(),
        H2TypeRules.RULES,
        new H2TableAccess(),
        new H2SequenceAccess(),
        new H2SessionSetup(),
        new H2LoginRules());
  }
}
