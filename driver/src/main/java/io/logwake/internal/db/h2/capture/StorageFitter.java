package io.logwake.internal.db.h2.capture;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.SourceStorage;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.h2.dialect.H2Syntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Works out what a source must store, and has that set if it stores something else. */
public record StorageFitter(SqlRunner sql) {
  /** See {@link ChangeLog#fitStorage}. */
  public void fit(int id, @Nullable Subscription coming, boolean history) throws SQLException {
    StoredSource source = new SourceCatalog(sql).find(id).orElseThrow();
    set(source, wanted(source, coming, history), true);
  }

  /** Stores no more than is wanted. Returns false if writers are in the way. */
  public boolean trim(StoredSource source) throws SQLException {
    SourceStorage has = source.storage();
    SourceStorage wanted = wanted(source, null, false);
    Set<Integer> withheld = new HashSet<>(has.withheld());
    withheld.addAll(wanted.withheld());
    return set(
        source,
        new SourceStorage(
            withheld,
            has.operations() && wanted.operations(),
            has.users() && wanted.users(),
            wanted.history(),
            has.lingering()),
        false);
  }

  private boolean set(StoredSource source, SourceStorage wanted, boolean patient)
      throws SQLException {
    return wanted.equals(source.storage())
        || sql.holds(
            "SELECT logwake.set_storage(?, ?, ?, ?, ?, ?)",
            source.id(),
            wanted.withheld().toArray(Integer[]::new),
            wanted.operations(),
            wanted.users(),
            wanted.history(),
            patient);
  }

  /** Without a list of columns, nothing new is withheld. A view's columns are all stored. */
  public SourceStorage wanted(StoredSource source, @Nullable Subscription coming, boolean history)
      throws SQLException {
    HolderCatalog holders = new HolderCatalog(sql);
    List<Subscription> readers = new ArrayList<>(Optional.ofNullable(coming).stream().toList());
    boolean changeTable = history;
    for (StoredHolder holder : holders.of(source)) {
      changeTable |= holder.kind() == StoredHolder.Kind.CHANGE_TABLE;
      if (holder.kind() != StoredHolder.Kind.VIEW) {
        holders.stored(holder.id(), source.id()).ifPresent(readers::add);
      }
    }
    Set<Integer> withheld =
        new HashSet<>(readers.isEmpty() ? source.storage().withheld() : source.slots());
    IntConsumer keep = place -> withheld.remove(source.slots().get(place));
    requireNonNullElse(source.key(), List.<Integer>of()).forEach(keep::accept);
    readers.forEach(reader -> reader.of(source).needs(H2Syntax.SYNTAX).forEach(keep::accept));
    ViewCatalog views = new ViewCatalog(sql);
    if (!withheld.isEmpty() && views.find(source.name()).isPresent()) {
      withheld.clear();
    }
    for (StoredView view : withheld.isEmpty() ? List.<StoredView>of() : views.over(source)) {
      views.steps(view.id()).stream()
          .filter(step -> step.readsSource() && step.source().equals(Integer.toString(source.id())))
          .flatMap(step -> step.columns().stream())
          .filter(place -> place >= 0)
          .forEach(keep::accept);
    }
    return new SourceStorage(
        withheld,
        readers.stream().anyMatch(reader -> reader.selection().eachOperation()),
        readers.stream().anyMatch(reader -> reader.selection().withUser()),
        changeTable,
        source.storage().lingering());
  }
}
