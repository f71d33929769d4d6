package io.logwake.internal.bookmark;

import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.syntax.Command;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;

/** WATCH and UNWATCH. */
public record WatchStatements(Backend backend) {
  /** Stands for {@link #unwatchAll} in {@link Backend#runsForUser}. It is not valid SQL. */
  public static final String UNWATCH_ALL = "UNWATCH *";

  /**
   * Watching a source again changes the condition and the buffer, and keeps what is waiting, an
   * overflow too. Of that, it loses the records which lack something that it now asks for.
   */
  public void watch(Command.Watch command) throws SQLException {
    SubscriptionBuilder.Checked wanted = new SubscriptionBuilder(backend).check(command.source());
    backend.define(
        () -> {
          Subscription part =
              new SubscriptionBuilder(backend).capture(List.of(wanted), false).get(0);
          HolderCatalog holders = backend.holders();
          Syntax syntax = backend.metadata().naming().syntax();
          Optional<StoredHolder> old = find(part.source());
          long position =
              old.filter(watch -> !watch.overflowed())
                  .map(StoredHolder::position)
                  .orElse(backend.log().seal());
          if (old.isPresent()) {
            Subscription was = holders.subscription(old.get().id(), part.source()).orElseThrow();
            if (was.selection().equals(part.selection())
                && part.earliest() > was.earliest()
                && new HashSet<>(was.needs(syntax)).containsAll(part.needs(syntax))) {
              part =
                  new Subscription(
                      part.source(),
                      part.selection(),
                      part.filter(),
                      was.earliest(),
                      was.since(),
                      0,
                      0);
            }
            holders.remove(old.get());
          }
          int id =
              new SubscriptionBuilder(backend)
                  .addHolder(StoredHolder.Kind.WATCH, owner(), position, command.buffer());
          holders.subscribe(id, part);
          if (old.filter(StoredHolder::overflowed).isPresent()) {
            backend.sql().run("UPDATE logwake.holder SET overflowed = TRUE WHERE id = ?", id);
          }
        });
  }

  public void unwatch(Name name) throws SQLException {
    Optional<StoredSource> source = new SourceCapture(backend).find(name);
    Optional<StoredHolder> watch = source.isPresent() ? find(source.get()) : Optional.empty();
    if (watch.isEmpty()) {
      throw notWatched(name);
    }
    backend.define(() -> backend.holders().remove(watch.get()));
  }

  /** Ends this connection's watches. */
  public void unwatchAll() throws SQLException {
    HolderCatalog holders = backend.holders();
    if (backend.installed()
        && !holders.named(StoredHolder.Kind.WATCH, owner()).isEmpty()
        && !backend.runsForUser(UNWATCH_ALL, null)) {
      backend.define(
          () -> {
            for (StoredHolder watch : holders.named(StoredHolder.Kind.WATCH, owner())) {
              holders.remove(watch);
            }
          });
    }
  }

  /** This connection's watch of a source. */
  public StoredHolder get(StoredSource source) throws SQLException {
    return find(source).orElseThrow(() -> notWatched(source.name()));
  }

  private Optional<StoredHolder> find(StoredSource source) throws SQLException {
    Name owner = owner();
    // Tokens are public, so another user could have added a watch under this one.
    String user = backend.rights().user();
    return backend.holders().of(source).stream()
        .filter(holder -> holder.kind() == StoredHolder.Kind.WATCH && holder.name().equals(owner))
        .filter(holder -> user.equals(holder.owner()))
        .findFirst();
  }

  private Name owner() throws SQLException {
    return new Name(null, backend.log().session());
  }

  private static SQLException notWatched(Name source) {
    return SqlState.UNKNOWN_SOURCE.error(
        "This connection does not watch "
            + source
            + "; run WATCH first, or give CHANGES a bookmark");
  }
}
