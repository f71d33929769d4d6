package io.logwake.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ChangeLog;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records that one reader gets, in position order.
 *
 * @param holder the bookmark or watch; null for a read by position
 * @param parts what it gets of each source; one, unless {@code asJson}
 * @param position the reader's start: it gets the records after this
 * @param withUser whether they have the column {@code _user}
 */
public record RecordStream(
    @Nullable StoredHolder holder,
    List<Subscription> parts,
    long position,
    boolean asJson,
    boolean withUser) {
  public RecordStream(
      @Nullable StoredHolder holder, List<Subscription> parts, long position, boolean asJson) {
    this(
        holder,
        parts,
        position,
        asJson,
        parts.stream().anyMatch(part -> part.selection().withUser()));
  }

  boolean isWatch() {
    return holder != null && holder.kind() == StoredHolder.Kind.WATCH;
  }

  /** Whether it is the same reader's, and of at least the other's sources. */
  boolean covers(RecordStream other) {
    return holderId() == other.holderId()
        && (asJson
            || (!other.asJson && parts.get(0).source().id() == other.parts.get(0).source().id()));
  }

  List<Integer> sources() {
    return parts.stream().map(part -> part.source().id()).toList();
  }

  int holderId() {
    return holder == null ? 0 : holder.id();
  }

  /** The same records, less those up to a position. */
  RecordStream after(long start) {
    return new RecordStream(holder, parts, Math.max(position, start), asJson, withUser);
  }

  /** The same records, from only the sources that have any. One source always stays. */
  RecordStream narrowed(ChangeLog log) throws SQLException {
    if (parts.size() < 2) {
      return this;
    }
    Set<Integer> grown = log.grownAfter(sources(), position);
    List<Subscription> left =
        parts.stream().filter(part -> grown.contains(part.source().id())).toList();
    return new RecordStream(
        holder, left.isEmpty() ? parts.subList(0, 1) : left, position, asJson, withUser);
  }

  /** The same bookmark's, once it stands at another position. */
  RecordStream acknowledged(long moved) {
    return new RecordStream(requireNonNull(holder).at(moved), parts, moved, asJson, withUser);
  }

  /** The sum of {@code _bytes} in a range. */
  long bytes(SqlRunner sql, long after, long through) throws SQLException {
    long bytes = 0;
    for (Subscription part : parts) {
      bytes += sql.number("SELECT SUM(r.bytes)" + part.range(after, through)).orElse(0L);
    }
    return bytes;
  }

  /** The position of the n-th record in a range, counting from 1. */
  public Optional<Long> nth(SqlRunner sql, long after, long through, long n) throws SQLException {
    try {
      if (!asJson || parts.isEmpty()) {
        return parts.isEmpty() ? Optional.empty() : parts.get(0).nth(sql, after, through, n);
      }
      String first = " ORDER BY r.pos FETCH FIRST " + Subscription.count(n) + " ROWS ONLY";
      String nth = " ORDER BY 1 OFFSET " + (n - 1) + " ROWS FETCH FIRST ROW ONLY";
      return sql.number(union(after, through, range -> "SELECT r.pos" + range + first) + nth);
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).startsWith("22")) {
        throw e;
      }
      // The database's own message would quote the value.
      throw new java.sql.SQLDataException(
          "The condition of "
              + requireNonNull(holder).describe()
              + " fails on a waiting record; subscribe again with a condition that cannot fail",
          e.getSQLState());
    }
  }

  /** How many rows a read of one source up to a position gives. */
  long count(Backend backend, long through, boolean net) throws SQLException {
    String rows =
        net
            ? " FROM " + new RecordQuery(backend, this).netted(position, through) + " n"
            : parts.get(0).range(position, through);
    return backend.sql().number("SELECT COUNT(*)" + rows).orElseThrow();
  }

  /** Whether it is one source's records, under no condition. */
  boolean isWhole() {
    return !asJson && parts.get(0).isWhole();
  }

  /** Some records: how many, the sum of their {@code _bytes}, and the last one's position. */
  record Page(long records, long bytes, long last) {}

  /** Measures the first n records of a whole source, in one pass. */
  Page page(Backend backend, long through, long n) throws SQLException {
    Subscription part = parts.get(0);
    boolean binds = backend.log().bindsPositions();
    return backend
        .sql()
        .first(
            "SELECT COUNT(*), SUM(bytes), MAX(pos) FROM (SELECT r.pos, r.bytes%s ORDER BY r.pos FETCH FIRST %s ROWS ONLY) f"
                .formatted(
                    binds ? part.openRange() : part.range(position, through),
                    Subscription.count(n)),
            row -> new Page(row.getLong(1), row.getLong(2), row.getLong(3)),
            binds ? new Object[] {part.start(position), through} : new Object[0])
        .orElseThrow();
  }

  /** A column of the last record in a range. */
  Optional<Long> last(SqlRunner sql, String column, long after, long through) throws SQLException {
    return parts.isEmpty()
        ? Optional.empty()
        : sql.number(
            "SELECT MAX(n) FROM ("
                + union(
                    after,
                    through,
                    range ->
                        "SELECT r.%s AS n%s ORDER BY r.pos DESC FETCH FIRST ROW ONLY"
                            .formatted(column, range))
                + ") u");
  }

  /** The transaction of the first record in a range, if an earlier record belongs to it too. */
  Optional<Long> begunBefore(SqlRunner sql, long after, long through) throws SQLException {
    UnaryOperator<String> first =
        range -> "SELECT r.txn AS n" + range + " ORDER BY r.pos FETCH FIRST ROW ONLY";
    Optional<Long> txn = sql.number("SELECT MIN(n) FROM (" + union(after, through, first) + ") u");
    return txn.isPresent() && txn.get() <= after && nth(sql, txn.get() - 1, after, 1).isPresent()
        ? txn
        : Optional.empty();
  }

  /** Where the transaction of the last record in a range ends, if a later record belongs to it. */
  Optional<Long> goesOnAfter(SqlRunner sql, long after, long through) throws SQLException {
    Optional<Long> end = last(sql, "txn_end", after, through);
    return end.isPresent() && end.get() > through && nth(sql, through, end.get(), 1).isPresent()
        ? end
        : Optional.empty();
  }

  private String union(long after, long through, UnaryOperator<String> query) {
    return Stream.concat(
            parts.stream().map(part -> part.range(after, through)),
            asJson ? Stream.of(new DdlRecords(parts).range(after, through)) : Stream.empty())
        .map(query)
        .collect(joining(") UNION ALL (", "(", ")"));
  }
}
