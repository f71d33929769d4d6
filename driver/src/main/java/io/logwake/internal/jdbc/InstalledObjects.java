package io.logwake.internal.jdbc;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.sql.Name;
import io.logwake.internal.view.ViewNullability;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What one list of {@link CatalogRows} needs to know of Logwake's objects, looked up at its first
 * use. Where that fails, as before a migration, the database's own answer stands.
 */
final class InstalledObjects {
  private final LogwakeSession session;
  private final Map<Name, StoredView> views = new HashMap<>();
  private final Map<Name, Set<String>> withoutNull = new HashMap<>();
  private @Nullable Boolean installed;

  InstalledObjects(LogwakeSession session) {
    this.session = session;
  }

  boolean isOwnSchema(@Nullable String schema) throws SQLException {
    return "logwake".equalsIgnoreCase(schema)
        && session.backend().metadata().naming().fold("logwake").equals(schema)
        && isInstalled();
  }

  /** Whether the relation is a Logwake view, in whose column there can be no NULL. */
  boolean lacksNull(Name relation, String column) throws SQLException {
    StoredView view = isInstalled() ? views.get(relation) : null;
    if (view == null) {
      return false;
    }
    Set<String> columns = withoutNull.get(relation);
    if (columns == null) {
      ViewNullability nullability = new ViewNullability(session.backend());
      columns = lookUp(() -> nullability.columnsWithoutNull(view)).orElse(Set.of());
      withoutNull.put(relation, columns);
    }
    return columns.contains(column);
  }

  private boolean isInstalled() throws SQLException {
    if (installed == null) {
      installed = lookUp(this::findViews).orElse(false);
    }
    return installed;
  }

  private boolean findViews() throws SQLException {
    if (!session.backend().installed()) {
      return false;
    }
    for (StoredView view : session.backend().views().all()) {
      if (view.phase() == CreationPhase.ACTIVE) {
        views.put(view.name(), view);
      }
    }
    return true;
  }

  private <T> Optional<T> lookUp(SqlWork<T> question) throws SQLException {
    Backend backend = session.backend();
    try {
      return Optional.of(
          session.alone(
              () ->
                  backend.transactions().quietly(() -> backend.transactions().undoable(question))));
    } catch (SQLException e) {
      LoggerFactory.getLogger(InstalledObjects.class)
          .debug("Logwake's catalog could not be read (SQLSTATE {})", e.getSQLState());
      return Optional.empty();
    }
  }
}
