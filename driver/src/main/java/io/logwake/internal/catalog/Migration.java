package io.logwake.internal.catalog;

import io.logwake.internal.db.Sql;
import io.logwake.internal.sql.Syntax;
import java.sql.SQLException;
import org.slf4j.LoggerFactory;

/**
 * Brings an older schema to this driver's format, a version at a time. A step is the common script
 * {@code format-<n>.sql}, then the backend's own of that name, if it has one. The version is stored
 * last, so where DDL commits, a step that was cut short runs again and must allow for that.
 *
 * @param backend a class that lies beside the backend's scripts
 */
public record Migration(Sql sql, Class<?> backend, Syntax syntax) {
  /** The caller holds the lock on Logwake's definitions, so only the first to get it has work. */
  public void run() throws SQLException {
    for (int version = Format.stored(sql) + 1; version <= Format.VERSION; version++) {
      String script = Format.script(version);
      sql.script(Format.class, script, syntax);
      if (backend.getResource(script) != null) {
        sql.script(backend, script, syntax);
      }
      sql.run("UPDATE logwake.format SET version = ?", version);
      LoggerFactory.getLogger(Migration.class)
          .info("Migrated schema logwake to format version {}", version);
    }
  }
}
