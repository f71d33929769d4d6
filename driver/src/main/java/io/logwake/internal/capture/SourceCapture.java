package io.logwake.internal.capture;

import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds sources, and captures one for its first user. The backend stops that after its last. */
public record SourceCapture(Backend backend) {
  /** The table or view that a statement names as a source, with a view's key filled in. */
  public Relation relation(Name name) throws SQLException {
    Relation relation = backend.metadata().relation(name);
    Optional<StoredView> view =
        backend.installed() ? backend.views().find(relation.name()) : Optional.empty();
    return view.map(
            v -> new Relation(relation.name(), relation.columns(), v.key(), relation.indexes()))
        .orElse(relation);
  }

  /** The captured source that {@code name} denotes, if any. */
  public Optional<StoredSource> find(Name name) throws SQLException {
    Optional<Name> exact = backend.metadata().resolve(name);
    return exact.isPresent() && backend.installed()
        ? backend.sources().find(exact.get())
        : Optional.empty();
  }

  /** See {@link ChangeLog#capture}. It runs within {@link Backend#define}. */
  public List<StoredSource> start(List<Relation> relations, boolean logged, Set<Name> listed)
      throws SQLException {
    SourceCatalog sources = backend.sources();
    for (Relation relation : relations) {
      Optional<StoredSource> existing = sources.find(relation.name());
      if (existing.isPresent()) {
        requireIntact(existing.get());
      }
    }
    List<StoredSource> started = new ArrayList<>();
    for (int id : backend.log().capture(relations, logged, listed)) {
      StoredSource source = sources.find(id).orElseThrow();
      if (!source.columns().equals(relations.get(started.size()).columnNames())) {
        throw SqlState.SERIALIZATION.error(
            "The columns of " + source.name() + " have just been changed; try again");
      }
      started.add(source);
    }
    return started;
  }

  /** Fails with LW005 if the source's table or triggers were changed outside Logwake. */
  public void requireIntact(StoredSource source) throws SQLException {
    Optional<String> problem = backend.log().problem(source.id());
    if (problem.isPresent()) {
      throw SqlState.WOULD_BREAK.error(problem.get());
    }
  }
}
