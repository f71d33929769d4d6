package io.logwake.internal.sql.match;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.match.MatchCatalog.Call;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A view's query, parsed so that other queries can be matched with it. */
public final class RewritableView {
  /** Built-ins that no setting of a session changes, given values without a time zone. */
  private static final Set<String> SESSION_FREE =
      Token.words(
          "COUNT SUM MIN MAX AVG COALESCE NULLIF ABS ROUND LOWER UPPER SUBSTRING LENGTH TRIM EXTRACT");

  private static final Pattern SESSION_FREE_TYPE =
      Pattern.compile(
          "(?i)(tiny|small|big)int|integer|real|double precision|numeric|decimal|decfloat|boolean|uuid|text|enum|character( varying)?|varchar_ignorecase|date|timestamp( without time zone)?");
  private static final Pattern ZONED =
      Pattern.compile("(?is).*(zone|tz|epoch|\\d:\\d\\d.*[-+a-z]).*");

  final Name name;
  final QueryBlock block;
  final List<String> columns;
  final List<ColumnType> types;
  final List<String> altered;
  private final Set<String> commonTables;

  private RewritableView(
      Name name,
      QueryBlock block,
      List<String> columns,
      List<ColumnType> types,
      BlockParser parser) {
    this.name = name;
    this.block = block;
    this.columns = columns;
    this.types = types;
    this.commonTables = parser.commonTables;
    this.altered =
        IntStream.range(0, columns.size())
            .filter(i -> parser.catalog.lookup().dialect().isAlteredInPassing(types.get(i)))
            .mapToObj(columns::get)
            .toList();
  }

  /** Fails with the reason unless queries can be matched with this one. */
  public static void check(String query, MatchCatalog catalog) throws SQLException {
    parse(parser(query, catalog));
  }

  /** {@code columns} and {@code types} are those of the view's table. */
  public static RewritableView of(
      Name name, String query, List<String> columns, List<ColumnType> types, MatchCatalog catalog)
      throws SQLException {
    BlockParser parser = parser(query, catalog);
    QueryBlock block = parse(parser);
    if (block.items().size() != columns.size()) {
      throw new Mismatch("its table has other columns than its query");
    }
    return new RewritableView(name, block, columns, types, parser);
  }

  private static BlockParser parser(String query, MatchCatalog catalog) {
    return new BlockParser(SqlPart.split(query, catalog.naming().syntax()).get(0), catalog);
  }

  private static QueryBlock parse(BlockParser parser) throws SQLException {
    QueryBlock block = parser.alone(0);
    if (block.deep().anyMatch(term -> term.call() == Call.ANYTHING)) {
      throw new Mismatch("it calls a function that is not deterministic");
    }
    if (block.deep().anyMatch(term -> term.call() == Call.CLOCK)) {
      throw new Mismatch("it reads the clock, so it may be a moment behind its query");
    }
    return block;
  }

  /** Whether its query is certain to mean the same in every time zone and current schema. */
  public boolean isSessionFree() {
    return commonTables.isEmpty() && block.deep().allMatch(RewritableView::isSessionFree);
  }

  private static boolean isSessionFree(Term term) {
    ColumnType type = term.type();
    return switch (term.kind()) {
      case COLUMN ->
          type == null
              || SESSION_FREE_TYPE.matcher(type.name().replaceAll("(?s)\\(.*\\)", "")).matches();
      case CALL -> SESSION_FREE.contains(term.text());
      case WORD, LITERAL -> !ZONED.matcher(term.text()).matches();
      case UNKNOWN -> false;
      default -> true;
    };
  }

  /** Its number of group columns, by which a smaller view is tried first. */
  public int fineness() {
    return block.aggregates() ? block.groups().size() : Integer.MAX_VALUE;
  }
}
