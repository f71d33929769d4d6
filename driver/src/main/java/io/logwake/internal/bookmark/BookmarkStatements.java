package io.logwake.internal.bookmark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.Command;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** CREATE, ALTER and DROP BOOKMARK. */
public record BookmarkStatements(Backend backend) {
  public void create(Command.CreateBookmark command) throws SQLException {
    if (exists(command)) {
      return;
    }
    Command.AllTables all = command.all();
    if (all != null) {
      backend.rights().requireAdmin("create a bookmark for ALL TABLES");
    }
    Map<Name, SubscriptionBuilder.Checked> wanted = new LinkedHashMap<>();
    for (Command.FilteredSource source : command.sources()) {
      SubscriptionBuilder.Checked checked = new SubscriptionBuilder(backend).check(source);
      if (wanted.put(checked.relation().name(), checked) != null) {
        throw twice(command.name(), checked.relation().name());
      }
    }
    backend.define(
        () -> {
          if (!exists(command)) {
            // The reader of a bookmark that gives way still has the old tables' rows.
            boolean resets = false;
            if (find(command.name()).isPresent()) {
              owned(command.name());
              StoredHolder old = lock(command.name());
              resets = backend.holders().hasBeenRead(old.id());
              backend.holders().remove(old);
            }
            for (Name table :
                all == null ? List.<Name>of() : backend.log().allTables(all.schema())) {
              if (!wanted.containsKey(table)) {
                wanted.put(
                    table,
                    new SubscriptionBuilder(backend)
                        .check(
                            new Command.FilteredSource(
                                table, requireNonNull(all).selection(), null)));
              }
            }
            List<Subscription> parts =
                new SubscriptionBuilder(backend).capture(List.copyOf(wanted.values()), false);
            if (exists(command)) {
              return;
            }
            int id =
                new SubscriptionBuilder(backend)
                    .addHolder(StoredHolder.Kind.BOOKMARK, new Name(null, command.name()), 0, 0);
            backend.holders().move(id, start(id, parts, command.snapshot() || resets, resets));
            if (all != null) {
              backend.holders().coverAll(id, all);
            }
          }
        });
  }

  /**
   * One that has lost all its sources gives way, so that a migration can run again after a clean.
   */
  private boolean exists(Command.CreateBookmark command) throws SQLException {
    Optional<StoredHolder> old = find(command.name());
    boolean exists = old.isPresent() && !givesWay(old.get(), command);
    if (exists && !command.ifNotExists()) {
      throw SqlState.DUPLICATE.error(
          "Bookmark " + command.name() + " already exists; drop it, or use IF NOT EXISTS");
    }
    return exists;
  }

  private boolean givesWay(StoredHolder bookmark, Command.CreateBookmark command)
      throws SQLException {
    if (backend.holders().coveringAll().containsKey(bookmark.id())) {
      return false;
    }
    return command.ifNotExists()
        ? backend.holders().subscriptions(bookmark.id()).isEmpty()
        : backend.holders().hasOutlivedItsSources(bookmark.id());
  }

  public void add(Command.AddSource command) throws SQLException {
    owned(command.name());
    SubscriptionBuilder.Checked wanted = new SubscriptionBuilder(backend).check(command.source());
    alter(
        command.name(),
        bookmark -> {
          List<Subscription> parts =
              new SubscriptionBuilder(backend).capture(List.of(wanted), false);
          if (backend.holders().subscription(bookmark.id(), parts.get(0).source()).isPresent()) {
            throw twice(command.name(), wanted.relation().name());
          }
          lock(command.name());
          start(bookmark.id(), parts, command.snapshot(), false);
        });
  }

  public void remove(Command.DropSource command) throws SQLException {
    alter(
        command.name(),
        bookmark -> {
          Optional<StoredSource> source = new SourceCapture(backend).find(command.source());
          if (source.isEmpty()
              || backend.holders().subscription(bookmark.id(), source.get()).isEmpty()) {
            throw notCovered(bookmark, command.source());
          }
          Command.AllTables all = backend.holders().coveringAll().get(bookmark.id());
          if (all != null && backend.log().allTables(all.schema()).contains(source.get().name())) {
            throw SqlState.UNSUPPORTED.error(
                "Bookmark %s is for ALL TABLES, so it would take %s in again; create a bookmark that names its tables",
                bookmark.name(), source.get().name());
          }
          backend.holders().unsubscribe(bookmark.id(), source.get());
        });
  }

  public void reset(Command.Reset command) throws SQLException {
    alter(
        command.name(),
        bookmark ->
            backend
                .holders()
                .move(
                    bookmark.id(),
                    start(
                        bookmark.id(),
                        backend.holders().subscriptions(bookmark.id()),
                        command.snapshot(),
                        true)));
  }

  public void resetTo(String name, long position) throws SQLException {
    alter(name, bookmark -> new BookmarkRewind(backend, bookmark).toPosition(position));
  }

  public void resetTo(Command.ResetToTime command) throws SQLException {
    alter(
        command.name(),
        bookmark -> new BookmarkRewind(backend, bookmark).toTime(command.timestamp()));
  }

  public void setMaxLag(Command.SetMaxLag command) throws SQLException {
    Duration lag = command.lag();
    if (lag != null && lag.isZero()) {
      throw SqlState.INVALID_ARGUMENT.error(
          "The MAX LAG of bookmark " + command.name() + " must be above 0; NONE removes it");
    }
    alter(
        command.name(),
        bookmark -> backend.holders().limit(bookmark.id(), lag == null ? 0 : lag.toMillis()));
  }

  public void setOwner(Command.SetOwner command) throws SQLException {
    String owner = command.owner() == null ? backend.rights().user() : command.owner();
    alter(
        command.name(),
        bookmark -> {
          List<String> tests = new ArrayList<>();
          for (Subscription part : backend.holders().subscriptions(bookmark.id())) {
            if (part.filter() != null) {
              tests.addAll(List.of(part.filter().tests().after(), part.filter().tests().before()));
            }
          }
          backend.rights().requireTransfer(bookmark, owner, tests);
          backend.holders().reassign(bookmark.id(), owner, backend.rights().ownerId(owner));
        });
  }

  public void drop(Command.DropBookmark command) throws SQLException {
    if (!command.ifExists() || find(command.name()).isPresent()) {
      alter(command.name(), backend.holders()::remove);
    }
  }

  /** Subscribes from the present, and returns that position. */
  private long start(int bookmark, List<Subscription> parts, boolean snapshot, boolean reset)
      throws SQLException {
    List<Integer> sources =
        snapshot ? parts.stream().map(part -> part.source().id()).toList() : List.of();
    for (Subscription part : snapshot ? parts : List.<Subscription>of()) {
      new SubscriptionBuilder(backend).readable(part);
    }
    if (snapshot) {
      String names =
          parts.stream().map(part -> part.source().name().toString()).collect(joining(", "));
      backend.noteProgress("SNAPSHOT", names, "copying");
    }
    ChangeLog.Start start = backend.log().snapshot(sources, reset);
    for (Subscription part : parts) {
      backend.holders().subscribe(bookmark, part.from(start.position(), start.snapshot(), 0));
    }
    return start.position();
  }

  private interface Change {
    void apply(StoredHolder bookmark) throws SQLException;
  }

  private void alter(String name, Change change) throws SQLException {
    owned(name);
    backend.define(() -> change.apply(lock(name)));
  }

  /** Waits for a worker that has the bookmark locked. */
  private StoredHolder lock(String name) throws SQLException {
    backend
        .metadata()
        .lockRows("SELECT id FROM logwake.holder WHERE id = " + get(name).id(), false);
    return get(name);
  }

  public StoredHolder get(String name) throws SQLException {
    return find(name).orElseThrow(() -> unknown(name));
  }

  /** The bookmark, if the user may move or drop it. */
  public StoredHolder owned(String name) throws SQLException {
    StoredHolder bookmark = get(name);
    backend.rights().requireOwner(bookmark.owner(), bookmark.describe());
    return bookmark;
  }

  private Optional<StoredHolder> find(String name) throws SQLException {
    if (!backend.installed()) {
      return Optional.empty();
    }
    Optional<StoredHolder> found = named(name);
    Optional<String> stored = found.isPresent() ? Optional.empty() : backend.log().storedName(name);
    return stored.isPresent() ? named(stored.get()) : found;
  }

  private Optional<StoredHolder> named(String name) throws SQLException {
    return backend.holders().named(StoredHolder.Kind.BOOKMARK, new Name(null, name)).stream()
        .findFirst();
  }

  public static SQLException unknown(String name) {
    return SqlState.UNKNOWN_BOOKMARK.error(
        "There is no bookmark "
            + name
            + "; logwake.bookmarks lists those that exist, and CREATE BOOKMARK makes one");
  }

  public static SQLException orphaned(StoredHolder bookmark) {
    return SqlState.UNKNOWN_BOOKMARK.error(
        "Bookmark "
            + bookmark.name()
            + " has no source left, since they were dropped or taken out of it, so it would miss every change; create it again, WITH SNAPSHOT if its reader keeps a copy");
  }

  public static SQLException notCovered(StoredHolder bookmark, Name source) {
    return SqlState.UNKNOWN_BOOKMARK.error(
        "Bookmark %s does not cover %s; add the source with ALTER BOOKMARK … ADD",
        bookmark.name(), source);
  }

  private static SQLException twice(String bookmark, Name source) {
    return SqlState.DUPLICATE.error(
        "Bookmark " + bookmark + " would cover " + source + " twice; join the conditions with OR");
  }
}
