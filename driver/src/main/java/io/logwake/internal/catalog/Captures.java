package io.logwake.internal.catalog;

import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.Optional;

/** Captures a source from its first user until its last. Both run within {@link Backend#define}. */
public record Captures(Backend backend) {
  /** The table or view that a statement names as a source, with a view's key filled in. */
  public Relation relation(Name name) throws SQLException {
    Relation relation = backend.metadata().relation(name);
    Optional<View> view =
        backend.installed() ? new Views(backend.sql()).find(relation.name()) : Optional.empty();
    return view.map(
            v -> new Relation(relation.name(), relation.columns(), v.key(), relation.indexes()))
        .orElse(relation);
  }

  /** The captured source that {@code name} denotes, if any. */
  public Optional<Source> find(Name name) throws SQLException {
    Optional<Name> exact = backend.metadata().resolve(name);
    return exact.isPresent() && backend.installed()
        ? new Sources(backend.sql()).find(exact.get())
        : Optional.empty();
  }

  /** Captures the relation if nothing does yet; {@code logged} also keeps its records. */
  public Source start(Relation relation, boolean logged) throws SQLException {
    Sources sources = new Sources(backend.sql());
    Optional<Source> existing = sources.find(relation.name());
    if (existing.isPresent()) {
      requireIntact(existing.get());
    }
    int id =
        existing.isPresent() ? existing.get().id() : sources.add(relation, backend.log().seal());
    if (existing.isEmpty()) {
      backend.publish();
      backend.log().attach(id);
    }
    sources.set(id, Phase.ACTIVE, logged || existing.map(Source::logged).orElse(false));
    backend.publish();
    return sources.find(id).orElseThrow();
  }

  /** Fails with LW005 if the source's table or triggers were changed outside Logwake. */
  public void requireIntact(Source source) throws SQLException {
    Optional<String> problem = backend.log().problem(source.id());
    if (problem.isPresent()) {
      throw State.WOULD_BREAK.error(problem.get());
    }
  }

  /** Removes what has no user or was never finished. False if some of it has to wait. */
  public boolean sweep() throws SQLException {
    boolean done = true;
    Views views = new Views(backend.sql());
    for (View view : views.all()) {
      if (view.phase() == Phase.STARTING
          || (view.phase() == Phase.ACTIVE && !backend.views().hasTable(view.id()))) {
        views.set(view.id(), Phase.STOPPING);
      }
    }
    Sources sources = new Sources(backend.sql());
    for (Source source : sources.all()) {
      boolean held = !new Holders(backend.sql()).of(source).isEmpty();
      if (source.phase() != Phase.ACTIVE || (!held && views.over(source).isEmpty())) {
        if (source.phase() != Phase.STOPPING) {
          sources.set(source.id(), Phase.STOPPING, false);
        }
        backend.publish();
        if (backend.log().detach(source.id())) {
          sources.remove(source.id());
        } else {
          done = false;
        }
      } else if (held != source.logged()) {
        sources.set(source.id(), Phase.ACTIVE, held);
      }
    }
    backend.publish();
    for (View view : views.all()) {
      if (view.phase() == Phase.STOPPING) {
        if (backend.views().dropStorage(view.id())) {
          views.remove(view.id());
        } else {
          done = false;
        }
      }
    }
    backend.publish();
    return done;
  }
}
