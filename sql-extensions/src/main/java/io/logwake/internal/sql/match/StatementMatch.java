package io.logwake.internal.sql.match;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.match.MatchCatalog.Call;
import io.logwake.internal.sql.render.SchemaLookup;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The SELECTs of a statement that a view can answer: the whole, or else some within brackets. */
public final class StatementMatch {
  /** The longest statement that is matched. */
  public static final int MAX_LENGTH = 100_000;

  private static final Set<String> WRITES =
      Token.words("INSERT UPDATE DELETE MERGE INTO SHARE NEXTVAL ROWNUM");

  /** A statement, and the application's number for each of its parameters. */
  public record Text(String sql, List<Integer> parameters) {}

  /** What the database says of a query's columns. The query is not run. */
  public interface Describer {
    List<Column> describe(Text query) throws SQLException;
  }

  /** A result's column. {@code type} has what its values depend on. */
  public record Column(String label, String type) {}

  private record Part(int start, int end, BlockMatcher.Match match) {}

  private final SqlPart statement;
  private final List<Part> parts = new ArrayList<>();
  private final Set<Name> unqualified = new HashSet<>();
  private final Set<String> commonTables = new HashSet<>();

  private StatementMatch(SqlPart statement) {
    this.statement = statement;
  }

  /** Fails with a {@link Mismatch} if there is none. */
  public static StatementMatch of(SqlPart statement, RewritableView view, MatchCatalog catalog)
      throws SQLException {
    if (statement.text().length() > MAX_LENGTH
        || statement.text().indexOf(ViewQueryWriter.MARK) >= 0) {
      throw new Mismatch("the query has more than " + MAX_LENGTH + " characters, or a NUL");
    }
    StatementMatch match = new StatementMatch(statement);
    BlockParser parser = new BlockParser(statement, catalog);
    match.find(parser, view);
    requireRepeatable(parser);
    return match;
  }

  private void find(BlockParser parser, RewritableView view) throws SQLException {
    TokenCursor tokens = parser.tokens;
    Mismatch reason = null;
    for (boolean operands : List.of(false, true)) {
      for (int i : operands ? parser.operandStarts() : parser.queryStarts()) {
        parser.unqualified.clear();
        int start = tokens.get(i).start();
        try {
          if (parts.stream().noneMatch(part -> part.start() <= start && start < part.end())) {
            QueryBlock block = operands ? parser.operandAlone(i) : parser.alone(i);
            Part found = new Part(start, tokens.peek(-1).end(), BlockMatcher.match(view, block));
            parts.removeIf(part -> start <= part.start() && part.end() <= found.end());
            parts.add(found);
            unqualified.addAll(parser.unqualified);
            commonTables.addAll(parser.commonTables);
          }
        } catch (Mismatch e) {
          // That of a query on the view's own tables says most.
          reason =
              reason == null || String.valueOf(reason.getMessage()).contains("other tables")
                  ? e
                  : reason;
        }
      }
    }
    if (parts.isEmpty()) {
      throw requireNonNullElse(reason, new Mismatch("there is no query"));
    }
    parts.sort(Comparator.comparingInt(Part::start));
  }

  /** It must neither write nor lock, since it is run again as it was if anything goes wrong. */
  private static void requireRepeatable(BlockParser parser) throws SQLException {
    TokenCursor tokens = parser.tokens;
    for (int i = 0; tokens.get(i).kind() != Token.Kind.END; i++) {
      Token token = tokens.get(i);
      if (token.in(WRITES)
          || (token.is("NEXT") && tokens.get(i + 1).is("VALUE"))
          || token.is(":=")) {
        throw new Mismatch("the statement writes, locks or numbers rows");
      }
      if (token.isIdentifier() && tokens.get(i + 1).is("(")) {
        String schema =
            tokens.get(i - 1).is(".") && tokens.get(i - 2).isIdentifier()
                ? tokens.get(i - 2).identifier(tokens.naming())
                : null;
        if (parser.catalog.function(new Name(schema, token.identifier(tokens.naming())))
            == Call.ANYTHING) {
          throw new Mismatch("the function " + token.shown() + " is not deterministic");
        }
      }
    }
  }

  public List<RequiredValue> requiredValues() {
    return parts.stream().flatMap(part -> part.match().requiredValues().stream()).toList();
  }

  /** The tables that the session must find by their names alone. */
  public List<Name> unqualified() {
    return List.copyOf(unqualified);
  }

  /** The names that it takes for common table expressions. */
  public Set<String> commonTables() {
    return commonTables;
  }

  /**
   * The statement over the view, once the database has confirmed that each part keeps its columns.
   */
  public Text write(SchemaLookup lookup, Describer database) throws SQLException {
    StringBuilder sql = new StringBuilder();
    int copied = 0;
    for (Part part : parts) {
      List<Column> columns = database.describe(text(marked(part.start(), part.end())));
      List<String> labels = columns.stream().map(Column::label).toList();
      ViewQueryWriter writer = part.match().writer();
      if (labels.size() != writer.width()) {
        throw new Mismatch("the query has a * whose columns are not certain");
      }
      String written =
          writer.write(
              labels,
              part.start() == 0 && part.end() == statement.text().length(),
              lookup.dialect(),
              (term, from) ->
                  lookup
                      .types(
                          "SELECT "
                              + statement.text().substring(term.start(), term.end())
                              + " "
                              + from)
                      .get(0));
      requireColumns(database, text(written), columns);
      sql.append(marked(copied, part.start())).append(written);
      copied = part.end();
    }
    return text(sql + marked(copied, statement.text().length()));
  }

  private static void requireColumns(Describer database, Text query, List<Column> wanted)
      throws SQLException {
    List<Column> columns;
    try {
      columns = database.describe(query);
    } catch (SQLException e) {
      boolean refused =
          String.valueOf(e.getSQLState()).matches("(42|90).*") && !SqlState.NO_RIGHT.matches(e);
      throw refused
          ? new Mismatch(
              "the database refuses the query over the view, with SQLSTATE " + e.getSQLState())
          : e;
    }
    for (int i = 0; i < wanted.size(); i++) {
      if (!columns.get(i).equals(wanted.get(i))) {
        throw new Mismatch("column " + (i + 1) + " would get another type");
      }
    }
  }

  private String marked(int start, int end) {
    StringBuilder sql = new StringBuilder();
    int copied = start;
    for (Map.Entry<Integer, Integer> parameter :
        statement.parameters().subMap(start, end).entrySet()) {
      sql.append(statement.text(), copied, parameter.getKey())
          .append(ViewQueryWriter.MARK)
          .append(parameter.getValue())
          .append(ViewQueryWriter.MARK);
      copied = parameter.getKey() + 1;
      while (copied < end && Character.isDigit(statement.text().charAt(copied))) {
        copied++;
      }
    }
    return sql.append(statement.text(), copied, end).toString();
  }

  private static Text text(String marked) {
    String[] pieces = marked.split(String.valueOf(ViewQueryWriter.MARK), -1);
    StringBuilder sql = new StringBuilder(pieces[0]);
    List<Integer> parameters = new ArrayList<>();
    for (int i = 1; i < pieces.length; i += 2) {
      parameters.add(Integer.valueOf(pieces[i]));
      sql.append('?').append(pieces[i + 1]);
    }
    return new Text(sql.toString(), parameters);
  }
}
