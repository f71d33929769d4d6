package io.logwake.internal.db.h2.ddl;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.capture.StorageFitter;
import io.logwake.internal.db.h2.view.H2ViewStore;
import java.sql.SQLException;

/**
 * Removes the sources and views that have no user or were never finished, under the schema lock.
 */
public record UnusedObjectSweep(SqlRunner sql) {
  private static final String MAY_MISFIT =
      "SELECT id FROM logwake.source_def WHERE phase = 'ACTIVE' AND (keeps_operations OR keeps_users OR keeps_history OR id IN"
          + " (SELECT source_id FROM logwake.subscription JOIN logwake.holder h ON h.id = holder_id WHERE column_names IS NOT NULL OR kind = 'CHANGE_TABLE'))";

  /** False if some of it has to wait. */
  public boolean run() throws SQLException {
    boolean done = true;
    ViewCatalog views = new ViewCatalog(sql);
    H2ViewStore store = new H2ViewStore(sql);
    for (StoredView view : views.all()) {
      if (view.phase() == CreationPhase.STARTING
          || (view.phase() == CreationPhase.ACTIVE && !store.hasTable(view.id()))) {
        views.set(view.id(), CreationPhase.STOPPING);
      }
    }
    SourceCatalog sources = new SourceCatalog(sql);
    for (StoredSource source : sources.all()) {
      boolean held = !new HolderCatalog(sql).of(source).isEmpty();
      boolean lasts =
          source.phase() == CreationPhase.ACTIVE || source.phase() == CreationPhase.DROPPED;
      if (!lasts || (!held && views.over(source).isEmpty())) {
        if (source.phase() != CreationPhase.STOPPING) {
          sources.set(source.id(), CreationPhase.STOPPING, false);
        }
        sql.connection().commit();
        if (sql.holds("SELECT logwake.detach(?)", source.id())) {
          sources.remove(source.id());
          sql.run("DELETE FROM logwake.source_state WHERE source_id = ?", source.id());
          sql.connection().commit();
        } else {
          done = false;
        }
      } else if (held != source.logged()) {
        sql.run("UPDATE logwake.source_def SET logged = ? WHERE id = ?", held, source.id());
        sql.connection().commit();
      }
    }
    sql.connection().commit();
    for (int id : sql.list(MAY_MISFIT, row -> row.getInt(1))) {
      done &= new StorageFitter(sql).trim(sources.find(id).orElseThrow());
    }
    for (StoredView view : views.all()) {
      if (view.phase() == CreationPhase.STOPPING) {
        if (store.dropStorage(view.id())) {
          views.remove(view.id());
        } else {
          done = false;
        }
      }
    }
    sql.connection().commit();
    return sql.holds("SELECT logwake.sweep_logs()") && done;
  }
}
