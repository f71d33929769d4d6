package io.logwake.internal.db.h2;

import io.logwake.internal.catalog.Holders;
import io.logwake.internal.catalog.Phase;
import io.logwake.internal.catalog.Source;
import io.logwake.internal.catalog.Sources;
import io.logwake.internal.catalog.View;
import io.logwake.internal.catalog.Views;
import io.logwake.internal.db.Log;
import io.logwake.internal.db.Sql;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Starts and stops capture. H2's DDL commits, so each step is published before the next, and what a
 * failure leaves behind is swept up. Both run under the schema lock.
 */
public record H2Captures(Sql sql) {
  /** See {@link Log#capture}. */
  int start(Relation relation, boolean logged) throws SQLException {
    Sources sources = new Sources(sql);
    Optional<Source> existing = sources.find(relation.name());
    int id = existing.isPresent() ? existing.get().id() : add(relation);
    sources.set(id, Phase.ACTIVE, logged || existing.map(Source::logged).orElse(false));
    sql.connection().commit();
    return id;
  }

  private int add(Relation relation) throws SQLException {
    int id = nextId();
    new Sources(sql).add(id, relation);
    sql.connection().commit();
    sql.run("CALL logwake.attach(?)", id);
    return id;
  }

  int nextId() throws SQLException {
    sql.run("UPDATE logwake.format SET last_id = last_id + 1");
    return sql.number("SELECT last_id FROM logwake.format").orElseThrow().intValue();
  }

  /** Removes what has no user or was never finished. False if some of it has to wait. */
  public boolean sweep() throws SQLException {
    boolean done = true;
    Views views = new Views(sql);
    H2ViewStore store = new H2ViewStore(sql);
    for (View view : views.all()) {
      if (view.phase() == Phase.STARTING
          || (view.phase() == Phase.ACTIVE && !store.hasTable(view.id()))) {
        views.set(view.id(), Phase.STOPPING);
      }
    }
    Sources sources = new Sources(sql);
    for (Source source : sources.all()) {
      boolean held = !new Holders(sql).of(source).isEmpty();
      if (source.phase() != Phase.ACTIVE || (!held && views.over(source).isEmpty())) {
        if (source.phase() != Phase.STOPPING) {
          sources.set(source.id(), Phase.STOPPING, false);
        }
        sql.connection().commit();
        if (sql.holds("SELECT logwake.detach(?)", source.id())) {
          sources.remove(source.id());
        } else {
          done = false;
        }
      } else if (held != source.logged()) {
        sources.set(source.id(), Phase.ACTIVE, held);
      }
    }
    sql.connection().commit();
    for (View view : views.all()) {
      if (view.phase() == Phase.STOPPING) {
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
