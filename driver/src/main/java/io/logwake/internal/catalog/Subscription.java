package io.logwake.internal.catalog;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.Selection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a source's records a reader gets. All conditions are over a log row called {@code r}.
 *
 * @param earliest records up to this position may lack what it asks for
 * @param since records up to this position predate the subscription
 * @param snapshot the id of its own snapshot, or 0
 * @param snapshotPurged the last position of that snapshot that has been purged, or 0
 */
public record Subscription(
    StoredSource source,
    Selection selection,
    @Nullable Filter filter,
    long earliest,
    long since,
    long snapshot,
    long snapshotPurged) {

  /**
   * A filter's condition.
   *
   * @param text as written
   * @param tests as stored
   * @param settings its author's, if the tests can depend on any
   * @param evaluated the tests, in a form that gives the same answer in every session
   */
  public record Filter(String text, Tests tests, @Nullable String settings, Tests evaluated) {
    public String after() {
      return evaluated.after();
    }

    String before() {
      return evaluated.before();
    }
  }

  /** Whether the row is in a filter after a change, and whether it was before. */
  public record Tests(String after, String before) {}

  /** The slots of the columns that the filter tests. */
  public List<Integer> testedSlots(Syntax syntax) {
    String test = filter == null ? "" : filter.tests().after();
    List<Integer> slots = new ArrayList<>();
    for (Lexer lexer = new Lexer(test, syntax); lexer.next(); ) {
      Matcher copy = COPY.matcher(test).region(lexer.start(), test.length());
      if (lexer.is("r") && copy.lookingAt()) {
        slots.add(Integer.valueOf(copy.group(1)));
      }
    }
    return slots;
  }

  /** The slot of a column that the filter tests, and that the source no longer has. */
  public Optional<Integer> lostSlot(Syntax syntax) {
    return testedSlots(syntax).stream().filter(slot -> !source.slots().contains(slot)).findFirst();
  }

  /** The places of the columns that its records have. */
  public List<Integer> columns() {
    return IntStream.range(0, source.columns().size())
        .filter(i -> source.stores(i) && shows(i))
        .boxed()
        .toList();
  }

  /** Whether it asks for the column at a place. */
  public boolean shows(int column) {
    return source.isKey(column) || selection.admits(source.columns().get(column));
  }

  /** The places of the columns that it shows or tests. */
  public List<Integer> needs(Syntax syntax) {
    List<Integer> tested = testedSlots(syntax);
    return IntStream.range(0, source.columns().size())
        .filter(i -> shows(i) || tested.contains(source.slots().get(i)))
        .boxed()
        .toList();
  }

  /** Whether it gets each record of its kind as that is stored. */
  public boolean isWhole() {
    return filter == null && selection.names() == null && lingering().isEmpty();
  }

  /** The same from another start, with the id of its snapshot or 0. */
  public Subscription from(long position, long newSnapshot, long purged) {
    return new Subscription(source, selection, filter, earliest, position, newSnapshot, purged);
  }

  public Subscription of(StoredSource other) {
    return new Subscription(other, selection, filter, earliest, since, snapshot, snapshotPurged);
  }

  /** The position after which the log has all the records that it could deliver. */
  public long oldest(SourceCatalog.Horizon horizon) {
    return Math.max(
        Math.max(earliest, horizon.purged()),
        selection.eachOperation() ? horizon.operationsPurged() : 0);
  }

  /** In place of a snapshot's id, it marks the record of a single operation. */
  public static final long OPERATION = -2;

  private static final Pattern COPY = Pattern.compile("r\\.c(\\d+)");

  /** The id of a snapshot that DDL gives to every reader. Deferred views pass over it. */
  public static final long FOR_ALL = -1;

  /** All that it could deliver under any condition. */
  public Subscription unfiltered() {
    return new Subscription(source, selection, null, earliest, since, snapshot, snapshotPurged);
  }

  /** A question about the records that a subscription delivers. */
  public interface Question<T> {
    T ask(Subscription subscription) throws SQLException;
  }

  /** Asks about all records instead if the condition fails on one, so that none is overlooked. */
  public <T> T atMost(Question<T> question) throws SQLException {
    try {
      return question.ask(this);
    } catch (SQLException e) {
      if (filter == null) {
        throw e;
      }
      return question.ask(unfiltered());
    }
  }

  /** Every public record of a source. */
  public static Subscription whole(StoredSource source) {
    return new Subscription(source, Selection.PLAIN, null, 0, 0, 0, 0);
  }

  /** One of these conditions, over a log row called {@code alias} instead. */
  public static String aliased(String condition, String alias, Syntax syntax) {
    StringBuilder sql = new StringBuilder();
    int copied = 0;
    for (Lexer lexer = new Lexer(condition, syntax); lexer.next(); ) {
      // The user's own tokens are all set off by spaces, so only Logwake's "r." matches.
      if (lexer.is("r") && condition.startsWith(".", lexer.end())) {
        sql.append(condition, copied, lexer.start()).append(alias);
        copied = lexer.end();
      }
    }
    return sql.append(condition, copied, condition.length()).toString();
  }

  /** A condition that the record is delivered. */
  public String delivers() {
    String audience =
        "r.snapshot_id IN (%s, %s%s)"
            .formatted(
                FOR_ALL,
                selection.eachOperation() ? OPERATION : 0,
                snapshot == 0 ? "" : ", " + snapshot);
    String shown = selection.names() == null ? "TRUE" : changesShown();
    if (filter == null) {
      return selection.names() == null
          ? audience
          : audience + " AND (r.op <> 'UPDATE' OR " + shown + ")";
    }
    // A DELETE holds the deleted row on both sides.
    return ("%1$s AND CASE r.op WHEN 'RESET' THEN TRUE WHEN 'UPDATE' THEN "
            + (selection.names() == null
                ? "%2$s OR %3$s"
                : "CASE WHEN %4$s THEN %2$s OR %3$s ELSE %2$s <> %3$s END")
            + " ELSE %2$s END")
        .formatted(audience, filter.after(), filter.before(), shown);
  }

  private String changesShown() {
    return changeTests().map(Map.Entry::getValue).collect(joining(" OR ", "(", " OR FALSE)"));
  }

  /** For each column's name, whether an update has changed it. No record lists a dropped one. */
  private Stream<Map.Entry<String, String>> changeTests() {
    return Stream.concat(
        columns().stream().map(i -> Map.entry(source.columns().get(i), changes(i))),
        lingering().stream()
            .map(
                column ->
                    Map.entry(
                        column.name(),
                        "r.c%1$s IS DISTINCT FROM r.o%1$s".formatted(column.slot()))));
  }

  /** The dropped columns that it shows, which only a change table's source has. */
  public List<SourceStorage.Lingering> lingering() {
    return source.storage().lingering().stream()
        .filter(column -> selection.admits(column.name()))
        .toList();
  }

  private String changes(int column) {
    return "POSITION(%s IN CONCAT(',', SUBSTRING(r.changed FROM 2 FOR CHAR_LENGTH(r.changed) - 2), ',')) > 0"
        .formatted(literal("," + Name.json(source.columns().get(column)) + ","));
  }

  /** It reads the same whatever a session takes a backslash for. */
  private static String literal(String text) {
    return "(" + Name.literal(text).replace("\\", "' || CHR(92) || '") + ")";
  }

  /** For an update, its list of changed columns, without those that this reader does not get. */
  public String changed() {
    return selection.names() == null && lingering().isEmpty()
        ? "r.changed"
        : changeTests()
            .map(
                test ->
                    "CASE WHEN %s THEN %s END"
                        .formatted(test.getValue(), literal(Name.json(test.getKey()))))
            .collect(joining(", ", "CONCAT('[', CONCAT_WS(',', NULL, ", "), ']')"));
  }

  /** The record's operation for this reader: an update may enter or leave the filter. */
  public String op() {
    return filter == null
        ? "r.op"
        : "CASE WHEN r.op <> 'UPDATE' THEN r.op WHEN NOT %s THEN 'INSERT' WHEN NOT %s THEN 'DELETE' ELSE r.op END"
            .formatted(filter.before(), filter.after());
  }

  /** FROM and WHERE clauses for the delivered records in a range of positions. */
  public String range(long after, long through) {
    return range(Long.toString(start(after)), Long.toString(through));
  }

  /** The same with two parameters, for {@link #start} and the last position. */
  public String openRange() {
    return range("?", "?");
  }

  /** The position after which its records follow, from another one on. */
  public long start(long after) {
    return Math.max(after, since);
  }

  private String range(String after, String through) {
    return " FROM %s r WHERE r.pos > %s AND r.pos <= %s AND %s"
        .formatted(source.log(), after, through, delivers());
  }

  /** A query for the position of the last RESET in a range, or 0. What precedes that is void. */
  public String lastReset(long after, long through) {
    return "SELECT COALESCE(MAX(r.pos), 0)"
        + unfiltered().range(after, through)
        + " AND r.op = 'RESET'";
  }

  /** The position of the n-th delivered record in a range, counting from 1. */
  public Optional<Long> nth(SqlRunner sql, long after, long through, long n) throws SQLException {
    return sql.number(
        "SELECT r.pos%s ORDER BY r.pos OFFSET %s ROWS FETCH FIRST ROW ONLY"
            .formatted(range(after, through), count(n - 1)));
  }

  /**
   * A number for OFFSET or FETCH that the planner cannot see. Without statistics PostgreSQL takes a
   * range of the log for fewer rows than a page, and would sort the whole backlog for each page.
   */
  public static String count(long rows) {
    return rows <= 1 ? Long.toString(rows) : "(SELECT " + rows + ")";
  }
}
