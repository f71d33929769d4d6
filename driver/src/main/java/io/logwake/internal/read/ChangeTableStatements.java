package io.logwake.internal.read;

import io.logwake.internal.bookmark.SubscriptionBuilder;
import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.Command;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** CREATE, ALTER and DROP CHANGE TABLE. A change table is an ordinary view over a source's log. */
public record ChangeTableStatements(Backend backend) {
  private static final String COMMENT =
      "A change table that Logwake keeps: one row for each change to the table or view in _source. _op is the kind of change, _time its time, _position its order, and _old_ columns have the values before it.";

  /** Returns any warning. */
  public List<String> create(Command.CreateChangeTable command) throws SQLException {
    Name name = backend.metadata().placed(command.name());
    if (keepsEarlier(name, command) || exists(name, command)) {
      return List.of();
    }
    backend.rights().requireAdmin("create a change table");
    SubscriptionBuilder.Checked wanted = new SubscriptionBuilder(backend).check(command.source());
    List<String> warnings = new ArrayList<>();
    backend.define(
        () -> {
          if (exists(name, command)) {
            return;
          }
          Subscription part =
              new SubscriptionBuilder(backend).capture(List.of(wanted), true).get(0);
          if (exists(name, command)) {
            return;
          }

          if (!AsOfQuery.columns(backend, part.source()).containsAll(part.columns())) {
            backend.log().restartHistoryIfPartial(part.source().id());
          }
          Subscription started = command.snapshot() ? withSnapshot(part) : part;
          backend
              .viewStore()
              .createChangeTable(
                  name,
                  () -> query(started),
                  () -> {
                    int id =
                        new SubscriptionBuilder(backend)
                            .addHolder(
                                StoredHolder.Kind.CHANGE_TABLE,
                                name,
                                0,
                                command.retain().toMillis());
                    backend.holders().subscribe(id, started);
                    return id;
                  });
          backend.sql().run("COMMENT ON VIEW " + name.sql() + " IS '" + COMMENT + "'");
          backend.rights().withholdDefaults(name).ifPresent(warnings::add);
        });
    return warnings;
  }

  private Subscription withSnapshot(Subscription part) throws SQLException {
    backend.noteProgress("SNAPSHOT", part.source().name().toString(), "copying");
    ChangeLog.Start start = backend.log().snapshot(List.of(part.source().id()), false);
    return part.from(start.position(), start.snapshot(), 0);
  }

  private String query(Subscription part) throws SQLException {
    return new RecordQuery(backend, new RecordStream(null, List.of(part), 0, false)).all();
  }

  public void alter(Command.AlterChangeTable command) throws SQLException {
    StoredHolder holder = find(command.name()).orElseThrow(() -> unknown(command.name()));
    backend.rights().requireAdmin("alter " + holder.describe());
    backend.define(() -> backend.holders().limit(holder.id(), command.retain().toMillis()));
  }

  /**
   * Within {@link Backend#define}, gives a relation's change tables the columns that it has now.
   */
  public void renew(Name relation) throws SQLException {
    Optional<StoredSource> source = backend.sources().find(relation);
    if (source.isPresent()) {
      renew(source.get());
    }
  }

  /** The same for a source, whose table may be gone. */
  public void renew(StoredSource source) throws SQLException {
    for (StoredHolder holder : backend.holders().of(source)) {
      if (holder.kind() == StoredHolder.Kind.CHANGE_TABLE) {
        Subscription part = backend.holders().stored(holder.id()).get(0);
        backend.viewStore().renewChangeTable(holder.name(), () -> query(part));
      }
    }
  }

  /**
   * One that has outlived an earlier table serves its successor, so that a migration can run again.
   */
  private boolean keepsEarlier(Name name, Command.CreateChangeTable command) throws SQLException {
    Optional<StoredSource> source = new SourceCapture(backend).find(command.source().source());
    HolderCatalog holders = backend.holders();
    for (StoredHolder earlier :
        source.isPresent() ? holders.of(source.get()) : List.<StoredHolder>of()) {
      if (earlier.name().equals(name)
          && earlier.kind() == StoredHolder.Kind.CHANGE_TABLE
          && !command.ifNotExists()
          && isSame(holders.stored(earlier.id()).get(0), command.source())
          && holders.hasOutlivedItsSources(earlier.id())) {
        backend.rights().requireAdmin("create a change table");
        backend.define(() -> holders.limit(earlier.id(), command.retain().toMillis()));
        return true;
      }
    }
    return false;
  }

  private static boolean isSame(Subscription earlier, Command.FilteredSource wanted) {
    return earlier.selection().equals(wanted.selection())
        && Objects.equals(
            earlier.filter() == null ? null : earlier.filter().text(), wanted.condition());
  }

  private boolean exists(Name name, Command.CreateChangeTable command) throws SQLException {
    boolean exists = backend.metadata().resolve(name).isPresent();
    if (exists && !command.ifNotExists()) {
      throw SqlState.DUPLICATE.error(name + " already exists; drop it or choose another name");
    }
    return exists;
  }

  public void drop(Command.DropChangeTable command) throws SQLException {
    Optional<StoredHolder> found = find(command.name());
    if (found.isPresent()) {
      backend.rights().requireAdmin("drop " + found.get().describe());
      backend.viewStore().refuseIfRead(found.get().name());
      backend.define(() -> backend.holders().remove(found.get()));
    } else if (!command.ifExists()) {
      throw unknown(backend.metadata().placed(command.name()));
    }
  }

  private Optional<StoredHolder> find(Name written) throws SQLException {
    Name name = backend.metadata().resolve(written).orElse(backend.metadata().placed(written));
    return backend.installed()
        ? backend.holders().named(StoredHolder.Kind.CHANGE_TABLE, name).stream().findFirst()
        : Optional.empty();
  }

  private static SQLException unknown(Name name) {
    return SqlState.UNKNOWN_SOURCE.error(
        "There is no change table " + name + "; logwake.retention lists those that exist");
  }
}
