package io.logwake.internal.view;

import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.DatabaseCatalog;
import io.logwake.internal.rewrite.EnabledView;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The statements on a view that exists. */
public record ViewStatements(Backend backend) {
  /** The Logwake view of that name, if there is one. */
  public Optional<StoredView> find(Name name) throws SQLException {
    DatabaseCatalog metadata = backend.metadata();
    return backend.installed()
        ? backend.views().find(metadata.resolve(name).orElse(metadata.placed(name)))
        : Optional.empty();
  }

  public static SQLException unknown(Name name) {
    return SqlState.UNKNOWN_SOURCE.error(
        "There is no Logwake view " + name + "; logwake.views lists those that exist");
  }

  /** Changes a view's mode, and returns a warning for each index that a source then lacks. */
  public List<String> alter(StoredView view, Command.Mode mode) throws SQLException {
    if (backend.views().isRewriting(view.id())) {
      EnabledView.requireExact(view.name(), mode);
    }
    if (mode.deferred() != view.mode().deferred()
        || mode.full() != view.mode().full()
        || (mode.onRead() && !view.mode().onRead())) {
      return new ViewCreation(backend).change(view, mode);
    }
    backend.define(() -> backend.views().schedule(view.id(), mode));
    return List.of();
  }

  /** ENABLE or DISABLE QUERY REWRITE. */
  public void setRewriting(StoredView view, boolean enabled) throws SQLException {
    if (enabled) {
      EnabledView.requireFit(
          backend, view.name(), view.query(), view.mode(), EnabledView.of(backend, view)::find);
    }
    backend.define(() -> backend.views().setRewriting(view.id(), enabled));
  }

  /** An immediate view has nothing to catch up on, so only a full refresh does any work there. */
  public void refresh(StoredView view, Command.RefreshView command) throws SQLException {
    if (command.incremental() && view.mode().full()) {
      throw SqlState.UNSUPPORTED.error(
          "View "
              + view.name()
              + " is REFRESH DEFERRED FULL, so it keeps no changes to refresh from; leave out INCREMENTAL, or ALTER its mode");
    }
    if (view.mode().deferred()) {
      backend
          .onReadViews()
          .takeInIfReached(() -> SqlPart.namesIn(view.query(), backend.metadata().naming()));
    }
    if (command.cascade() && backend.viewStore().refreshWithUpstream(view, !command.full())) {
      return;
    }
    List<SQLException> failures = new ArrayList<>();
    backend
        .transactions()
        .asDdl(
            () -> {
              if (view.mode().deferred()) {
                backend.viewStore().refresh(view.id(), command.full()).ifPresent(failures::add);
              } else if (!command.incremental()) {
                backend.define(
                    () -> {
                      backend.noteProgress("VIEW", view.name().toString(), "loading");
                      backend.viewStore().reload(view.id());
                    });
              }
            });
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }
}
