package io.logwake.internal.view;

import io.logwake.internal.catalog.Dependents;
import io.logwake.internal.catalog.View;
import io.logwake.internal.catalog.Views;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.Metadata;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.syntax.Command;
import java.sql.SQLException;
import java.util.Optional;

/** The statements on a view that exists. */
public record ViewStatements(Backend backend) {
  /** The Logwake view of that name, if there is one. */
  public Optional<View> find(Name name) throws SQLException {
    Metadata metadata = backend.metadata();
    return backend.installed()
        ? new Views(backend.sql()).find(metadata.resolve(name).orElse(metadata.placed(name)))
        : Optional.empty();
  }

  public static SQLException unknown(Name name) {
    return State.UNKNOWN_SOURCE.error(
        "There is no Logwake view " + name + "; logwake.views lists those that exist");
  }

  static SQLException deferredUnsupported(Name view) {
    return State.UNSUPPORTED.error(
        "View "
            + view
            + " cannot be REFRESH DEFERRED, which is not available yet; use REFRESH IMMEDIATE");
  }

  public void drop(View view, boolean cascade) throws SQLException {
    Dependents dependents = new Dependents(backend);
    backend.define(
        () -> {
          if (!cascade) {
            dependents.refuseDrop(view.name());
            backend.views().refuseIfRead(view.name());
          }
          dependents.drop(view.name());
        });
  }

  public void alter(View view, Command.Mode mode) throws SQLException {
    if (mode.deferred()) {
      throw deferredUnsupported(view.name());
    }
  }

  /** An immediate view has nothing to catch up on, so only a full refresh does any work. */
  public void refresh(View view, boolean incremental) throws SQLException {
    if (!incremental) {
      backend.define(() -> backend.views().refresh(view.id()));
    }
  }

  /** The query that answers EXPLAIN. */
  public String explain(View view) {
    return "SELECT ordinal + 1 AS step, strategy, query AS sql, indexes FROM logwake.view_step WHERE view_id = "
        + view.id()
        + " ORDER BY ordinal";
  }
}
