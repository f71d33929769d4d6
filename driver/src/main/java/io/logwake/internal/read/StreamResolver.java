package io.logwake.internal.read;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.bookmark.BookmarkStatements;
import io.logwake.internal.bookmark.ParameterValues;
import io.logwake.internal.bookmark.SubscriptionBuilder;
import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.LostPositions;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.retention.RetentionRules;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.CallArgument;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the stream that the first two arguments of a {@code CHANGES} call denote. */
public record StreamResolver(Backend backend) {
  private static final Pattern NUMBER = Pattern.compile("\\s*-?\\d+\\s*");

  /** The exact name of the bookmark that a call reads by, if it does. */
  Optional<String> bookmarkIn(ChangesCall call, ParameterValues values) throws SQLException {
    return values.of(call.from()) instanceof String text && !NUMBER.matcher(text).matches()
        ? parse(text)
        : Optional.empty();
  }

  private Optional<String> parse(String bookmark) {
    return TokenCursor.bookmarkIn(bookmark, backend.metadata().naming());
  }

  RecordStream resolve(ChangesCall call, ParameterValues values) throws SQLException {
    Name name = call.source();
    if (call.from() == null) {
      if (name == null) {
        throw SqlState.UNKNOWN_BOOKMARK.error(
            "CHANGES('*', …) needs a bookmark as its second argument");
      }
      RecordStream watched = readable(name, new WatchBuffer(backend)::stream);
      requireColumns(requireNonNull(watched.holder()), watched.parts().get(0));
      return watched;
    }
    Object from = values.of(call.from());
    if (from instanceof String text && !NUMBER.matcher(text).matches()) {
      return bookmark(name, text);
    }
    Optional<Long> position = ParameterValues.count(from, "The position in CHANGES");
    if (position.isEmpty() || name == null) {
      throw SqlState.UNKNOWN_BOOKMARK.error(
          name == null
              ? "CHANGES('*', …) needs a bookmark as its second argument"
              : "The second argument of CHANGES is NULL; give a bookmark or a position");
    }
    StoredSource source = source(name);
    new LostPositions(backend.sql()).requireOutside(position.get());
    SourceCatalog.Horizon horizon = backend.sources().horizon(source.id());
    if (position.get() > 0 && position.get() < Math.max(horizon.purged(), horizon.wholeFrom())) {
      throw SqlState.POSITION_LOST.error(LostPositions.purged(source, position.get()));
    }
    return new RecordStream(
        null, List.of(whole(source).from(horizon.wholeFrom(), 0, 0)), position.get(), false);
  }

  /** A stream with the call's columns, for which no argument need be known. */
  RecordStream describe(ChangesCall call) throws SQLException {
    Name name = call.source();
    if (!(call.from() instanceof CallArgument.Parameter)) {
      try {
        RecordStream known = resolve(call, parameter -> null);
        return new RecordStream(
            null, name == null ? List.of() : known.parts(), 0, name == null, known.withUser());
      } catch (SQLException notYet) {
        if (backend.transactions().hasFailed()) {
          throw notYet;
        }
      }
    }
    return new RecordStream(
        null, name == null ? List.of() : List.of(whole(source(name))), 0, name == null);
  }

  /** Dropped columns are only for change tables. */
  private static Subscription whole(StoredSource source) {
    source.storage().lingering().clear();
    return Subscription.whole(source);
  }

  private RecordStream bookmark(@Nullable Name name, String text) throws SQLException {
    RecordStream stream =
        name == null ? allOf(named(text)) : readable(name, source -> partOf(named(text), source));
    admit(requireNonNull(stream.holder()), stream.parts());
    return stream;
  }

  private StoredHolder named(String text) throws SQLException {
    Optional<String> parsed = parse(text);
    if (parsed.isEmpty()) {
      throw SqlState.UNKNOWN_BOOKMARK.error(
          "The second argument of CHANGES is not a bookmark's name; put an unusual name in double quotes");
    }
    return new BookmarkStatements(backend).get(parsed.get());
  }

  private RecordStream allOf(StoredHolder bookmark) throws SQLException {
    List<Subscription> parts = new ArrayList<>();
    for (Subscription part : backend.holders().subscriptions(bookmark.id())) {
      parts.add(readable(part));
    }
    if (!parts.isEmpty()) {
      return new RecordStream(bookmark, parts, bookmark.position(), true);
    }
    Command.AllTables all = backend.holders().coveringAll().get(bookmark.id());
    if (all == null) {
      throw BookmarkStatements.orphaned(bookmark);
    }
    return new RecordStream(bookmark, parts, bookmark.position(), true, all.selection().withUser());
  }

  private RecordStream partOf(StoredHolder bookmark, StoredSource source) throws SQLException {
    Subscription part =
        backend
            .holders()
            .subscription(bookmark.id(), source)
            .orElseThrow(() -> BookmarkStatements.notCovered(bookmark, source.name()));
    return new RecordStream(bookmark, List.of(part), bookmark.position(), false);
  }

  private interface StreamOf {
    RecordStream of(StoredSource source) throws SQLException;
  }

  /** A holder's stream of one source. Only its subscription tells which rights are needed. */
  private RecordStream readable(Name name, StreamOf holder) throws SQLException {
    StoredSource source = captured(name);
    RecordStream stream;
    try {
      stream = holder.of(source);
    } catch (SQLException e) {
      if (!backend.transactions().hasFailed()) {
        backend.rights().requireRead(source.name());
      }
      throw e;
    }
    return new RecordStream(
        stream.holder(), List.of(readable(stream.parts().get(0))), stream.position(), false);
  }

  /**
   * Fails if a filter has lost a column or is not safe for this user, or the bookmark lags too far.
   */
  void admit(StoredHolder bookmark, List<Subscription> parts) throws SQLException {
    for (Subscription part : parts) {
      requireColumns(bookmark, part);
      requireTrusted(bookmark, part);
    }
    new RetentionRules(backend.sql()).refuseExpired(bookmark, parts);
  }

  private void requireColumns(StoredHolder holder, Subscription part) throws SQLException {
    Optional<Integer> lost = part.lostSlot(backend.metadata().naming().syntax());
    if (lost.isPresent()) {
      throw SqlState.WOULD_BREAK.error(
          "The condition of %s tests column %s of %s, which was dropped or given a type that the condition does not fit; %s",
          holder.describe(),
          backend.sources().nameOf(part.source().id(), lost.get()),
          part.source().name(),
          holder.kind() == StoredHolder.Kind.WATCH
              ? "WATCH the table again"
              : "DROP the table from the bookmark with ALTER BOOKMARK, and ADD it again WITH SNAPSHOT");
    }
  }

  /** Nobody has rights on a table that was renamed or dropped, and that is the cause to name. */
  private Subscription readable(Subscription part) throws SQLException {
    try {
      return new SubscriptionBuilder(backend).readable(part);
    } catch (SQLException e) {
      if (SqlState.NO_RIGHT.matches(e)) {
        new SourceCapture(backend).requireIntact(part.source());
      }
      throw e;
    }
  }

  private void requireTrusted(StoredHolder bookmark, Subscription part) throws SQLException {
    Subscription.Filter filter = part.filter();
    if (filter != null) {
      backend
          .rights()
          .requireTrusted(
              bookmark.owner(),
              List.of(filter.tests().after(), filter.tests().before()),
              bookmark.describe());
    }
  }

  /** A captured source of which the user may read all. */
  StoredSource source(Name name) throws SQLException {
    StoredSource source = captured(name);
    backend.rights().requireRead(source.name());
    return source;
  }

  private StoredSource captured(Name name) throws SQLException {
    Optional<StoredSource> source = new SourceCapture(backend).find(name);
    if (source.isEmpty()) {
      throw SqlState.UNKNOWN_SOURCE.error(
          backend.metadata().resolve(name).isEmpty()
              ? "There is no table or view " + name + "; check its spelling, letter case and schema"
              : name + " is not captured; create a bookmark or a change table for it, or WATCH it");
    }
    return source.get();
  }
}
