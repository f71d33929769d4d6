package io.logwake.internal.db.h2.log;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.h2.dialect.H2Metadata;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.ExactValueComparer;
import io.logwake.internal.db.h2.engine.NetEffect;
import io.logwake.internal.db.h2.engine.NumberSorter;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.rights.LogAccess;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.sql.NamingRules;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.h2.command.query.Query;
import org.h2.engine.SessionLocal;
import org.h2.tools.SimpleResultSet;
import org.h2.tools.SimpleRowSource;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/** Nets a range of the log across transactions; see {@link ChangeLog#net}. */
public final class LogRangeNetting implements SimpleRowSource {
  private final NumberSorter changes;
  private final BoundCatalog catalog;
  private final SessionLocal session;
  private final ExactValueComparer form = new ExactValueComparer();
  private Iterator<long[]> rest = Collections.emptyIterator();

  /** By a source's id, the places of the columns that the reader gets. */
  private final Map<Integer, Set<Integer>> shown = new HashMap<>();

  private long total;
  private long returned;

  private LogRangeNetting(SessionLocal session, BoundCatalog catalog) {
    this.session = session;
    this.catalog = catalog;
    this.changes = new NumberSorter(session, 4);
  }

  public static ResultSet of(
      NamingRules naming,
      BoundCatalog catalog,
      OwnSessions sessions,
      SessionLocal session,
      @Nullable Range range)
      throws SQLException {
    LogRangeNetting netting = new LogRangeNetting(session, catalog);
    if (range != null) {
      sessions.callAs(session.getUser(), own -> netting.net(own, range));
    }
    netting.reset();
    SimpleResultSet result = new SimpleResultSet(netting);

    result.addColumn(naming.fold("source_id"), Types.INTEGER, 32, 0);
    result.addColumn(naming.fold("op"), Types.VARCHAR, 6, 0);
    result.addColumn(naming.fold("old_pos"), Types.BIGINT, 64, 0);
    result.addColumn(naming.fold("new_pos"), Types.BIGINT, 64, 0);
    result.addColumn(naming.fold("changed"), Types.VARCHAR, Integer.MAX_VALUE, 0);
    result.addColumn(naming.fold("is_first"), Types.BOOLEAN, 1, 0);
    result.addColumn(naming.fold("is_last"), Types.BOOLEAN, 1, 0);
    return result;
  }

  /** The arguments of {@link ChangeLog#net}. */
  public record Range(int holder, int source, long after, long through) {}

  private long net(SessionLocal own, Range range) throws SQLException {
    List<Subscription> parts =
        range.holder() == 0
            ? List.of(Subscription.whole(catalog.requireSource(range.source()).source()))
            : new HolderCatalog(OwnSessions.sql(own)).subscriptions(range.holder());
    own.setTimeZone(session.currentTimeZone());
    for (Subscription part : parts) {
      if (range.source() == 0 || range.source() == part.source().id()) {
        net(own, part, range);
      }
    }
    return total;
  }

  /** The image before a record has id 2 × position, and the one after it the next. */
  private void net(SessionLocal own, Subscription part, Range range) throws SQLException {
    BoundSource source = catalog.requireSource(part.source().id());
    if (!LogAccess.mayRead(session.getUser(), source.table())) {
      throw H2Metadata.unreadable(source.source().name());
    }
    shown.put(source.id(), Set.copyOf(part.columns()));
    long reset =
        OwnSessions.sql(own).number(part.lastReset(range.after(), range.through())).orElseThrow();
    EngineInternals.freeze(own, Stream.of(source.log()));
    String query =
        "SELECT r.pos, "
            + part.op()
            + part.range(Math.max(range.after(), reset - 1), range.through());
    try (NumberSorter ids = new NumberSorter(own, 1)) {
      RowAccess.query(
          (Query) own.prepare(query, true, true, null),
          record -> {
            long position = record[0].getLong();
            String op = record[1].getString();
            if (op.equals("RESET")) {
              add(2 * position, source, 0, 2 * position);
            }
            if (op.equals("UPDATE") || op.equals("DELETE")) {
              ids.add(2 * position);
            }
            if (op.equals("UPDATE") || op.equals("INSERT")) {
              ids.add(2 * position + 1);
            }
          });
      Supplier<Stream<NetEffect.Image>> images =
          () ->
              ids.sorted()
                  .map(id -> id[0])
                  .map(id -> new NetEffect.Image(id, id % 2 == 0 ? -1 : 1, image(own, source, id)));
      try (NetEffect net = new NetEffect(own, form, images, part.source().key())) {
        for (NetEffect.Change change : net.changes()) {
          for (long copy = 0; copy < change.copies(); copy++) {
            add(change.order(), source, change.before(), change.after());
          }
        }
      }
    }
  }

  private void add(long order, BoundSource source, long before, long after) {
    changes.add(order, source.id(), before, after);
    total++;
  }

  private Value[] image(SessionLocal reader, BoundSource source, long id) {
    Value[] image = LogWriter.image(source, source.log().getRow(reader, id / 2), id % 2 == 0);
    Set<Integer> columns = requireNonNull(shown.get(source.id()));
    Arrays.setAll(image, i -> columns.contains(i) ? image[i] : ValueNull.INSTANCE);
    return image;
  }

  @Override
  public @Nullable Object @Nullable [] readRow() throws SQLException {
    if (!rest.hasNext()) {
      return null;
    }
    long[] change = rest.next();
    BoundSource source = catalog.requireSource((int) change[1]);
    long before = change[2];
    long after = change[3];
    String op =
        after == 0 ? "DELETE" : before != 0 ? "UPDATE" : after % 2 == 0 ? "RESET" : "INSERT";
    returned++;
    return new @Nullable Object[] {
      source.id(),
      op,
      before == 0 ? null : before / 2,
      after == 0 ? null : after / 2,
      op.equals("UPDATE")
          ? LogWriter.changed(
              source, image(session, source, before), image(session, source, after), form)
          : null,
      returned == 1,
      returned == total
    };
  }

  @Override
  public void reset() {
    rest = changes.sorted().iterator();
    returned = 0;
  }

  @Override
  public void close() {
    changes.close();
  }
}
