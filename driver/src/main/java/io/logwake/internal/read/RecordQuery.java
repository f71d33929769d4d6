package io.logwake.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.LostPositions;
import io.logwake.internal.catalog.SourceStorage;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.DatabaseCatalog;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The SELECT over log tables that stands in for a {@code CHANGES} call or a change table. */
public final class RecordQuery {
  private final ChangeLog log;
  private final SqlRunner sql;
  private final RecordShape shape;
  private final RecordStream stream;
  private final DatabaseCatalog metadata;
  private final Map<Integer, List<ColumnType>> types = new HashMap<>();

  public RecordQuery(Backend backend, RecordStream stream) {
    this.log = backend.log();
    this.sql = backend.sql();
    this.shape = new RecordShape(backend.metadata().naming(), stream.withUser());
    this.stream = stream;
    this.metadata = backend.metadata();
  }

  /** The records in a range of positions, as they are in the log. */
  String plain(long after, long through) throws SQLException {
    learnTypes(false);
    if (!stream.asJson()) {
      return typed(stream.parts().get(0).range(after, through));
    }
    if (stream.parts().isEmpty()) {
      return nothing();
    }
    String noText = log.text("NULL", "r.column_list");
    String union =
        stream.parts().stream()
            .map(part -> jsonRecords(part) + part.range(after, through))
            .collect(joining(" UNION ALL "));
    String op = log.text("'DDL'", "r.column_list");
    String names = bySource("r", source -> sourceName(source, "r.column_list"));
    String ddl =
        "SELECT r.pos, r.txn, r.txn_end, r.written, %1$s, 0, %2$s, %1$s, %3$s, r.column_list, %1$s, %1$s%4$s"
            .formatted(noText, op, names, new DdlRecords(stream.parts()).range(after, through));
    boolean searches = stream.parts().size() <= log.mostNeighbourSearches();
    RecordShape.Common common =
        new RecordShape.Common(
            "u.pos",
            "u.op",
            "u.changed",
            "u.txn",
            (searches
                    ? edge(stream.parts(), "u", true)
                    : differs("LAG", "txn", stream.begunBefore(sql, after, through)))
                + unlessBegunInPurged(after),
            searches
                ? edge(stream.parts(), "u", false)
                : differs("LEAD", "txn_end", stream.goesOnAfter(sql, after, through)),
            "u.written",
            "u.source_name",
            "u.origin",
            "u.bytes",
            "u.login");
    return "%s FROM (%s UNION ALL %s) u WHERE TRUE%s ORDER BY u.pos"
        .formatted(shape.json(common, "u.row_after", "u.row_before"), union, ddl, guard());
  }

  /** After an acknowledgement within a transaction, another source's part of it may be gone. */
  private String unlessBegunInPurged(long after) {
    StoredHolder holder = stream.holder();
    return holder == null
        ? ""
        : (" AND (u.txn > %s OR u.txn > (SELECT MAX(GREATEST(l.purged, l.operations_purged, p.snapshot_purged))"
                + " FROM logwake.subscription p JOIN logwake.source_log l ON l.source_id = p.source_id WHERE p.holder_id = %s))")
            .formatted(after, holder.id());
  }

  /** All of one source's records, for a change table. */
  String all() throws SQLException {
    learnTypes(false);
    Subscription part = stream.parts().get(0);
    return typed(
        " FROM %s r WHERE %s%s"
            .formatted(
                part.source().log(),
                part.since() == 0 ? "" : "r.pos > " + part.since() + " AND ",
                part.delivers()));
  }

  /** The same for a whole source, with the range's two parameters. */
  String open() {
    return typed(stream.parts().get(0).openRange());
  }

  private String typed(String range) {
    Subscription part = stream.parts().get(0);
    String list = typed(part, common(part), i -> after(part, i), i -> before(part, i));
    return list + range + guard() + " ORDER BY r.pos";
  }

  /** A select list, with expressions for the source's columns by their places. */
  private String typed(
      Subscription part,
      RecordShape.Common common,
      IntFunction<String> after,
      IntFunction<String> before) {
    List<String> names = new ArrayList<>();
    List<String> afters = new ArrayList<>();
    List<String> befores = new ArrayList<>();
    for (int column : part.columns()) {
      names.add(part.source().columns().get(column));
      afters.add(after.apply(column));
      befores.add(before.apply(column));
    }
    for (SourceStorage.Lingering column : part.lingering()) {
      names.add(column.name());
      afters.add("r.c" + column.slot());
      befores.add("r.o" + column.slot());
    }
    return shape.typed(common, names, afters::get, befores::get);
  }

  private Subscription partOf(StoredSource source) {
    return stream.parts().stream()
        .filter(part -> part.source().id() == source.id())
        .findFirst()
        .orElseThrow();
  }

  /** Only columns that pass through a CASE need their types known. */
  private void learnTypes(boolean net) throws SQLException {
    for (Subscription part : stream.parts()) {
      StoredSource source = part.source();
      if (net || stream.asJson() || part.filter() != null) {
        String columns =
            IntStream.range(0, source.columns().size())
                .mapToObj(source::after)
                .collect(joining(", "));
        types.put(
            source.id(), metadata.types("SELECT " + columns + " FROM " + source.log() + " r"));
      }
    }
  }

  private String choice(StoredSource source, int column, String branches) {
    return metadata
        .dialect()
        .declared(
            "CASE WHEN " + branches + " END", requireNonNull(types.get(source.id())).get(column));
  }

  private String jsonRecords(Subscription part) {
    RecordShape.Common c = common(part);
    return "SELECT r.pos, r.txn, r.txn_end, r.written, r.origin, r.bytes, "
        + (c.op() + " AS op, " + c.changed() + " AS changed, " + c.source() + " AS source_name, ")
        + (json(part.source(), c.op() + " <> 'RESET'", i -> after(part, i)) + " AS row_after, ")
        + (json(part.source(), c.op() + " IN ('UPDATE', 'DELETE')", i -> before(part, i))
            + " AS row_before, "
            + c.user()
            + " AS login");
  }

  private RecordShape.Common common(Subscription part) {
    boolean whole = part.isWhole();
    return new RecordShape.Common(
        "r.pos",
        part.op(),
        whole
            ? "r.changed"
            : "CASE WHEN "
                + part.op()
                + " = 'UPDATE' THEN "
                + (part.changed().equals("r.changed")
                    ? "r.changed"
                    : log.text(part.changed(), "r.changed"))
                + " END",
        "r.txn",
        whole ? "r.is_first" : edge(List.of(part), "r", true),
        whole ? "r.is_last" : edge(List.of(part), "r", false),
        "r.written",
        sourceName(part.source(), "r.origin"),
        "r.origin",
        "r.bytes",
        user(part, "r"));
  }

  private String user(Subscription part, String record) {
    return part.selection().withUser() ? record + ".login" : log.text("NULL", record + ".origin");
  }

  /** A row that leaves a filter is deleted as it was before. */
  private String after(Subscription part, int column) {
    String after = "r." + part.source().after(column);
    return part.filter() == null || part.source().isKey(column)
        ? after
        : choice(
            part.source(),
            column,
            part.op() + " = 'DELETE' THEN r." + part.source().before(column) + " ELSE " + after);
  }

  private String before(Subscription part, int column) {
    String before = "r." + part.source().before(column);
    return part.filter() == null
        ? before
        : choice(part.source(), column, part.op() + " <> 'INSERT' THEN " + before);
  }

  /**
   * Whether no delivered record of the same transaction comes before, or after, the one called
   * {@code record}. The search runs away from that record, so it stops at its nearest neighbour.
   */
  private String edge(List<Subscription> parts, String record, boolean first) {
    String range =
        first
            ? "x.pos < %1$s.pos AND x.pos >= %1$s.txn"
            : "x.pos > %1$s.pos AND x.pos <= %1$s.txn_end";
    String none =
        "(SELECT x.pos FROM %2$s x WHERE "
            + range
            + " AND x.pos > %3$s AND %4$s ORDER BY x.pos%5$s FETCH FIRST ROW ONLY) IS NULL";
    StringJoiner all = new StringJoiner(" AND ", "(", ")");
    for (Subscription part : parts) {
      String delivers = Subscription.aliased(part.delivers(), "x", metadata.naming().syntax());
      all.add(
          none.formatted(
              record, part.source().log(), part.since(), delivers, first ? " DESC" : ""));
    }
    return all.toString();
  }

  /**
   * Whether the record before or after is another transaction's.
   *
   * @param outside the column's value in the one that the range leaves out, if that may be equal
   */
  private static String differs(String neighbour, String column, Optional<Long> outside) {
    return "(u.%2$s <> COALESCE(%1$s(u.%2$s) OVER (ORDER BY u.pos), %3$s))"
        .formatted(neighbour, column, outside.orElse(0L));
  }

  /** One record per key for a range of positions, whose last record belongs to {@code txn}. */
  String net(long after, long through, long txn) throws SQLException {
    if (stream.parts().isEmpty()) {
      return nothing();
    }
    learnTypes(true);
    StringBuilder from = new StringBuilder(" FROM ").append(netted(after, through)).append(" n");
    for (Subscription part : stream.parts()) {
      from.append(
          (" LEFT JOIN %1$s a%2$s ON n.source_id = %2$s AND a%2$s.pos = COALESCE(n.new_pos, n.old_pos)"
                  + " LEFT JOIN %1$s b%2$s ON n.source_id = %2$s AND b%2$s.pos = n.old_pos")
              .formatted(part.source().log(), part.source().id()));
    }
    RecordShape.Common common =
        new RecordShape.Common(
            "CAST(CASE WHEN n.is_last THEN " + through + " ELSE " + after + " END AS BIGINT)",
            "n.op",
            "n.changed",
            "CAST(" + txn + " AS BIGINT)",
            "n.is_first",
            "n.is_last",
            bySource(source -> "a" + source.id() + ".written"),
            bySource(source -> sourceName(source, "a" + source.id() + ".origin")),
            bySource(source -> "a" + source.id() + ".origin"),
            bySource(source -> "a" + source.id() + ".bytes"),
            bySource(source -> user(partOf(source), "a" + source.id())));
    StoredSource only = stream.parts().get(0).source();
    String list =
        stream.asJson()
            ? shape.json(
                common,
                bySource(source -> json(source, "n.op <> 'RESET'", i -> netAfter(source, i))),
                bySource(
                    source -> json(source, "n.old_pos IS NOT NULL", i -> netBefore(source, i))))
            : typed(stream.parts().get(0), common, i -> netAfter(only, i), i -> netBefore(only, i));
    // OFFSET keeps outer conditions out, so that a join does not net once for each of its rows.
    return list + from + " WHERE TRUE" + guard() + " OFFSET 0 ROWS";
  }

  /** The FROM item that nets a range. */
  String netted(long after, long through) {

    return log.net(
        stream.holder() == null ? 0 : stream.holder().id(), stream.parts(), after, through);
  }

  private String netAfter(StoredSource source, int column) {
    return choice(
        source,
        column,
        "n.new_pos IS NULL THEN %s ELSE a%s.%s"
            .formatted(netBefore(source, column), source.id(), source.after(column)));
  }

  private static String netBefore(StoredSource source, int column) {
    return "b" + source.id() + "." + source.before(column);
  }

  private String bySource(Function<StoredSource, String> expression) {
    return bySource("n", expression);
  }

  private String bySource(String row, Function<StoredSource, String> expression) {
    return stream.parts().stream()
        .map(part -> " WHEN " + part.source().id() + " THEN " + expression.apply(part.source()))
        .collect(joining("", "CASE " + row + ".source_id", " END"));
  }

  private String json(StoredSource source, String condition, IntFunction<String> column) {
    List<ColumnType> known = requireNonNull(types.get(source.id()));
    List<Dialect.Value> values =
        partOf(source).columns().stream()
            .map(i -> new Dialect.Value(column.apply(i), known.get(i)))
            .toList();
    return "CASE WHEN "
        + condition
        + " THEN "
        + log.json(partOf(source).columns().stream().map(source.columns()::get).toList(), values)
        + " END";
  }

  private String sourceName(StoredSource source, String like) {
    return log.text(metadata.naming().syntax().literal(source.name().toString()), like);
  }

  /** No records, but the columns of a read of all sources. */
  private String nothing() {
    String number = "CAST(NULL AS BIGINT)";
    String noText = log.text("NULL", "CURRENT_USER");
    RecordShape.Common common =
        new RecordShape.Common(
            number,
            noText,
            noText,
            number,
            "FALSE",
            "FALSE",
            "CAST(NULL AS TIMESTAMP WITH TIME ZONE)",
            noText,
            noText,
            "0",
            noText);
    return shape.json(common, noText, noText) + " WHERE FALSE";
  }

  /**
   * Nothing holds the log for a read by position, an overflowed watch or an expired bookmark, so
   * the purger may run between the driver's check and the query. The query therefore checks again.
   */
  private String guard() {
    if (stream.parts().isEmpty()) {
      return "";
    }
    StoredSource source = stream.parts().get(0).source();
    StoredHolder holder = stream.holder();
    if (holder != null && stream.isWatch()) {
      String check =
          log.require(
              "NOT overflowed", SqlState.BUFFER_OVERFLOW, WatchBuffer.overflow(source, holder));
      return " AND (SELECT " + check + " FROM logwake.holder WHERE id = " + holder.id() + ")";
    }
    if (holder != null) {
      String check = log.require("NOT overflowed", SqlState.POSITION_LOST, holder.expiry());
      return " AND COALESCE((SELECT %s FROM logwake.holder WHERE id = %s), TRUE)"
          .formatted(check, holder.id());
    }
    if (stream.position() > 0) {
      String check =
          log.require(
              "purged <= " + stream.position(),
              SqlState.POSITION_LOST,
              LostPositions.purged(source, stream.position()));
      return " AND (SELECT %s FROM logwake.source_log WHERE source_id = %s)"
          .formatted(check, source.id());
    }
    return "";
  }
}
