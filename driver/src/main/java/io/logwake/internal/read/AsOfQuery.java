package io.logwake.internal.read;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.LostPositions;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The SELECT that stands in for {@code AS_OF}: a source's present rows, with each later change
 * undone. The table, the records and the unsealed images are read in the statement's one snapshot.
 */
public final class AsOfQuery {
  private final Backend backend;
  private final StoredSource source;
  private final List<Integer> columns;

  private AsOfQuery(Backend backend, StoredSource source) throws SQLException {
    this.backend = backend;
    this.source = source;
    List<Integer> shown = columns(backend, source);
    this.columns = shown.isEmpty() ? Subscription.whole(source).columns() : shown;
  }

  /** The places of the columns that a source's change tables have. Other readers come and go. */
  static List<Integer> columns(Backend backend, StoredSource source) throws SQLException {
    Set<Integer> shown = new TreeSet<>();
    for (StoredHolder holder : backend.holders().of(source)) {
      if (holder.kind() == StoredHolder.Kind.CHANGE_TABLE) {
        backend
            .holders()
            .stored(holder.id(), source.id())
            .ifPresent(part -> shown.addAll(part.of(source).columns()));
      }
    }
    return List.copyOf(shown);
  }

  /** A query with the call's columns, and no rows. */
  public static String describe(Backend backend, Name name) throws SQLException {
    AsOfQuery query = new AsOfQuery(backend, new StreamResolver(backend).source(name));
    return query.named("(" + query.fromTable("") + " WHERE FALSE)");
  }

  /** The query for a position or a time, given as text. */
  public static String of(Backend backend, Name name, @Nullable String moment) throws SQLException {
    if (backend.installed()) {
      backend.ddlTracking().reconcile();
      backend
          .onReadViews()
          .takeInIfReached(() -> Set.of(backend.metadata().naming().key(name.name())));
    }
    Optional<StoredSource> found = new SourceCapture(backend).find(name);
    if (backend.metadata().resolve(name).isPresent()
        && found.filter(source -> source.storage().history()).isEmpty()) {
      throw SqlState.UNKNOWN_SOURCE.error(
          "%s has no history; AS_OF goes back as far as a change table for it retains, so create one",
          name);
    }
    StoredSource source = new StreamResolver(backend).source(name);
    long end = Math.max(backend.log().seal(), backend.log().catchUp(List.of(source.id())));
    new SourceCapture(backend).requireIntact(source);
    if (moment == null) {
      throw SqlState.INVALID_ARGUMENT.error(
          "The second argument of AS_OF is NULL; give a time or a position");
    }
    return new AsOfQuery(backend, source).at(new HistoryPoint(backend, source, end).of(moment));
  }

  private String at(long position) throws SQLException {
    String later = "%1$s.pos > " + position + " AND %1$s.snapshot_id = 0";
    List<Integer> key = source.key();
    String retained =
        backend
            .log()
            .require(
                "purged <= " + position,
                SqlState.POSITION_LOST,
                LostPositions.purged(source, position));
    return "%s WHERE (SELECT %s FROM logwake.source_log WHERE source_id = %s)"
        .formatted(named(key == null ? asBag(later) : byKey(key, later)), retained, source.id());
  }

  /**
   * For each key, the row before its first later record, or else before its images, or else in the
   * table.
   */
  private String byKey(List<Integer> key, String later) throws SQLException {
    IntFunction<String> inTable = i -> "t." + Name.quote(source.columns().get(i));
    String records = source.log() + " x WHERE " + later.formatted("x");
    String images = nettedImages();
    return "(%s WHERE %s AND %s UNION ALL %s WHERE %s AND r.op <> 'INSERT' AND %s UNION ALL %s WHERE r.s < 0 AND %s)"
        .formatted(
            fromTable(""),
            lacks(records, key, inTable),
            lacks(images + " x WHERE x.s > 0", key, inTable),
            // A record's key is the same on both sides, and the index is on the later one.
            select(
                "", i -> source.isKey(i) ? copy(i) : "r." + source.before(i), source.log() + " r"),
            later.formatted("r"),
            lacks(records + " AND x.txn < r.txn", key, this::copy),
            select("", this::copy, images + " r"),
            lacks(records, key, this::copy));
  }

  /**
   * A condition that no row {@code x} has a key. Only a view's may hold NULL, which no index is
   * asked for.
   */
  private String lacks(String rows, List<Integer> key, IntFunction<String> value)
      throws SQLException {
    Function<String, String> none =
        operator ->
            key.stream()
                .map(i -> " AND x." + source.after(i) + operator + value.apply(i))
                .collect(joining("", "NOT EXISTS (SELECT 1 FROM " + rows, ")"));
    return backend.views().find(source.name()).isEmpty() || key.isEmpty()
        ? none.apply(" = ")
        : "%s AND (%s OR %s)"
            .formatted(
                none.apply(" = "),
                key.stream().map(i -> value.apply(i) + " IS NOT NULL").collect(joining(" AND ")),
                none.apply(" IS NOT DISTINCT FROM "));
  }

  /**
   * Without a key: the table's rows and those that were removed since, less those that were added.
   */
  private String asBag(String later) throws SQLException {
    String all =
        "(%s UNION ALL %s WHERE %s UNION ALL %s)"
            .formatted(
                fromTable("1 AS w, "),
                select(
                    "CASE r.op WHEN 'INSERT' THEN -1 ELSE 1 END, ",
                    this::copy,
                    source.log() + " r"),
                later.formatted("r"),
                select("-r.w, ", this::copy, "(" + fromImages() + ") r"));
    return "(" + select("", this::copy, netted(all) + " r") + " WHERE r.s > 0)";
  }

  /**
   * The unsealed images of a source with a key, each with what its weights add up to as {@code s}.
   */
  private String nettedImages() throws SQLException {
    String images = "(" + fromImages() + ")";
    return backend.metadata().dialect().windowsHideIndexes()
        ? "(%s GROUP BY %s)"
            .formatted(
                select("SUM(r.w) AS s, ", i -> "ANY_VALUE(" + copy(i) + ")", images + " r"),
                storedForms())
        : netted(images);
  }

  private String storedForms() {
    return columns.stream()
        .map(i -> backend.metadata().dialect().storedForm(copy(i)))
        .collect(joining(", "));
  }

  /** As many of each row as its weights add up to, with that sum as {@code s}. */
  private String netted(String weighted) {
    return "(SELECT * FROM (SELECT r.*, SUM(r.w) OVER (%1$s) AS s, ROW_NUMBER() OVER (%1$s) AS n FROM %2$s r OFFSET 0 ROWS) r WHERE n <= ABS(s) OFFSET 0 ROWS)"
        .formatted("PARTITION BY " + storedForms(), weighted);
  }

  private String fromTable(String weight) {
    return select(
        weight, i -> "t." + Name.quote(source.columns().get(i)), source.name().sql() + " t");
  }

  private String fromImages() throws SQLException {
    return select("r.w, ", i -> source.typed(i, copy(i)), backend.log().unsealed(source) + " r");
  }

  private String copy(int column) {
    return "r." + source.after(column);
  }

  private String select(String first, IntFunction<String> value, String from) {
    return columns.stream()
        .map(i -> value.apply(i) + " AS " + source.after(i))
        .collect(joining(", ", "SELECT " + first, " FROM " + from));
  }

  /** The rows under the source's own names, and in its own types. */
  private String named(String rows) throws SQLException {
    List<ColumnType> types = backend.metadata().types(fromTable(""));
    Dialect dialect = backend.metadata().dialect();
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                (source.isKey(columns.get(i))
                        ? copy(columns.get(i))
                        : dialect.declared(copy(columns.get(i)), types.get(i)))
                    + " AS "
                    + Name.quote(source.columns().get(columns.get(i))))
        .collect(joining(", ", "SELECT ", " FROM " + rows + " r"));
  }
}
