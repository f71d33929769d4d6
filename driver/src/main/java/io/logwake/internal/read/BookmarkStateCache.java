package io.logwake.internal.read;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.bookmark.ParameterValues;
import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.ChangesCall;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The streams that one connection has last read by bookmark. While the database says that their
 * definitions stand, one question replaces the half dozen that it takes to find one.
 */
final class BookmarkStateCache {
  private static final int MOST = 64;
  private static final List<SqlState> AFTER_DDL =
      List.of(
          SqlState.UNKNOWN_SOURCE,
          SqlState.UNKNOWN_BOOKMARK,
          SqlState.WOULD_BREAK,
          SqlState.NO_RIGHT,
          SqlState.SERIALIZATION);

  /**
   * A stream whose sources are intact, and the log's end as this transaction sees it.
   *
   * @param sealed what {@link ChangeLog#catchUp} returned, or 0
   */
  record Checked(RecordStream stream, long end, long sealed) {}

  private record Key(String bookmark, @Nullable Name source) {}

  private record Known(String version, RecordStream stream) {}

  private final Backend backend;
  private final Map<Key, Known> known = new HashMap<>();

  BookmarkStateCache(Backend backend) {
    this.backend = backend;
  }

  Checked resolve(ChangesCall call, ParameterValues values, boolean installed) throws SQLException {
    StreamResolver resolver = new StreamResolver(backend);
    Optional<String> bookmark = installed ? resolver.bookmarkIn(call, values) : Optional.empty();
    long covered =
        bookmark.isPresent() && call.source() == null ? coverNewTables(bookmark.get()) : 0;
    if (covered > 0) {
      Checked checked = checkOrReconcile(call, values);
      return new Checked(checked.stream(), checked.end(), Math.max(covered, checked.sealed()));
    }
    // It is asked first, so that a definition which changes meanwhile is not taken for this one.
    Optional<ChangeLog.BookmarkState> state =
        bookmark.isEmpty()
            ? Optional.empty()
            : backend.log().bookmarkState(bookmark.get(), call.source());
    if (state.isEmpty()) {
      return installed ? checkOrReconcile(call, values) : check(resolver.resolve(call, values));
    }
    Key key = new Key(bookmark.orElseThrow(), call.source());
    Known last = known.get(key);
    if (last != null && last.version().equals(state.get().version())) {
      RecordStream stream = last.stream().acknowledged(state.get().acknowledged());
      resolver.admit(requireNonNull(stream.holder()), stream.parts());
      return new Checked(stream, state.get().end(), 0);
    }
    Checked checked = checkOrReconcile(call, values);
    if (known.size() == MOST) {
      known.clear();
    }
    known.put(key, new Known(state.get().version(), checked.stream()));
    return checked;
  }

  /**
   * Returns the log's end if a bookmark for ALL TABLES had new ones to take in, and otherwise 0.
   */
  private long coverNewTables(String bookmark) throws SQLException {
    if (!backend.log().lacksTables(bookmark)) {
      return 0;
    }
    backend.ddlTracking().reconcile();
    return backend.log().seal();
  }

  /** A refusal may be due to DDL from outside that has not been followed yet. */
  private Checked checkOrReconcile(ChangesCall call, ParameterValues values) throws SQLException {
    StreamResolver resolver = new StreamResolver(backend);
    try {
      return check(resolver.resolve(call, values));
    } catch (SQLException e) {
      if (AFTER_DDL.stream().noneMatch(state -> state.matches(e))
          || backend.transactions().hasFailed()) {
        throw e;
      }
    }
    backend.ddlTracking().reconcile();
    long sealed = backend.log().seal();
    Checked checked = check(resolver.resolve(call, values));
    return new Checked(checked.stream(), checked.end(), Math.max(sealed, checked.sealed()));
  }

  /** Records must not pass for the whole story where changes may have been missed. */
  private Checked check(RecordStream stream) throws SQLException {
    long sealed = backend.log().catchUp(stream.sources());
    long end = backend.log().end(stream.sources(), stream.holderId());
    for (Subscription part : stream.parts()) {
      new SourceCapture(backend).requireIntact(part.source());
    }
    return new Checked(stream, end, sealed);
  }
}
