package io.logwake.internal.sql.syntax;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.Command.FilteredSource;
import io.logwake.internal.sql.syntax.Command.Mode;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Parses the statements for which {@link SqlPart#logwake} holds. */
public final class CommandParser {
  private static final long DEFAULT_BUFFER = 100_000;
  private static final Duration DEFAULT_RETAIN = Duration.ofDays(7);
  private static final Duration MAX_DURATION = Duration.ofDays(365_000);
  private static final int MAX_SELECTS = 200;
  private static final String SOURCE = "the name of a table or view";
  private static final String VIEW = "a view's name";

  private final SqlPart part;
  private final TokenCursor tokens;
  private boolean hasStream;

  private CommandParser(SqlPart part, NamingRules naming) throws SQLException {
    TokenCursor.requireLength(part);
    this.part = part;
    this.tokens = new TokenCursor(part.text(), naming);
  }

  public static Command parse(SqlPart part, NamingRules naming) throws SQLException {
    CommandParser parser = new CommandParser(part, naming);
    Command command = parser.command();
    if (!(command instanceof Command.Native || command instanceof Command.CreateNativeView)) {
      if (parser.hasStream && !parser.tokens.atEnd()) {
        throw parser.tokens.expected(
            "the end, or a source's options in the order (columns) or EXCEPT (columns), EACH OPERATION, WITH USER, WHERE, and then the statement's own");
      }
      parser.tokens.expectEnd();
    }
    return command;
  }

  private Command command() throws SQLException {
    return switch (tokens.take().upper()) {
      case "CREATE" -> create();
      case "ALTER" ->
          tokens.accept("BOOKMARK")
              ? alterBookmark()
              : tokens.accept("CHANGE") ? alterChangeTable() : alterView();
      case "DROP" -> drop();
      case "REFRESH" -> refresh();
      case "COMMENT" -> comment();
      case "EXPLAIN" ->
          tokens.accept("REWRITE") ? explainRewrite() : new Command.ExplainView(view());
      case "CHECK" -> new Command.CheckView(view());
      case "ACKNOWLEDGE" -> acknowledge();
      case "WATCH" -> watch();
      case "REPAIR" -> {
        tokens.expect("SOURCE");
        yield new Command.RepairSource(tokens.name(SOURCE));
      }
      case "UNWATCH" -> new Command.Unwatch(tokens.name(SOURCE));
      case "LOCK" -> {
        tokens.expect("BOOKMARK");
        yield new Command.LockBookmark(tokens.bookmark(), tokens.accept("NOWAIT"));
      }
      default -> {
        if (tokens.accept("CHANGE", "LOG")) {
          yield logWarning();
        }
        boolean local = tokens.accept("LOCAL");
        tokens.expect("CHANGE", "ORIGIN");
        yield new Command.SetOrigin(argument(Token.Kind.STRING, "a string, ? or NULL"), local);
      }
    };
  }

  private Command logWarning() throws SQLException {
    tokens.expect("WARNING");
    if (tokens.accept("NONE")) {
      return new Command.SetLogWarning(0);
    }
    long records = tokens.count("a number of records, or NONE");
    tokens.expect("RECORDS");
    return new Command.SetLogWarning(records);
  }

  private Command create() throws SQLException {
    if (tokens.accept("BOOKMARK")) {
      boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
      String name = tokens.bookmark();
      tokens.expect("FOR");
      List<FilteredSource> sources = new ArrayList<>();
      Command.AllTables all = null;
      do {
        if (all == null && tokens.accept("ALL", "TABLES")) {
          all = allTables();
        } else {
          sources.add(filteredSource());
        }
      } while (tokens.accept(","));
      return new Command.CreateBookmark(name, ifNotExists, sources, all, withSnapshot());
    }
    if (tokens.accept("CHANGE")) {
      tokens.expect("TABLE");
      boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
      Name name = tokens.name("a change table's name");
      tokens.expect("FOR");
      FilteredSource source = filteredSource();
      boolean snapshot = withSnapshot();
      Duration retain = tokens.sees("RETAIN") ? retention() : DEFAULT_RETAIN;
      return new Command.CreateChangeTable(
          name, ifNotExists, source, snapshot || withSnapshot(), retain);
    }
    return createView();
  }

  private Command.AllTables allTables() throws SQLException {
    String schema = tokens.accept("IN", "SCHEMA") ? tokens.identifier("a schema's name") : null;
    Selection selection = Selection.parse(tokens);
    if (selection.names() != null || tokens.sees("WHERE")) {
      throw SqlState.UNSUPPORTED.error(
          "ALL TABLES takes no columns and no condition; name such a table beside it, as in FOR ALL TABLES, users EXCEPT (password)");
    }
    return new Command.AllTables(schema, selection);
  }

  private Command alterChangeTable() throws SQLException {
    tokens.expect("TABLE");
    return new Command.AlterChangeTable(tokens.name("a change table's name"), retention());
  }

  private Duration retention() throws SQLException {
    tokens.expect("RETAIN");
    return tokens.accept("FOREVER") ? MAX_DURATION : duration();
  }

  private Command createView() throws SQLException {
    boolean orReplace = tokens.accept("OR", "REPLACE");
    tokens.expect("MATERIALIZED", "VIEW");
    boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
    Name name = tokens.name(VIEW);
    List<String> columns = new ArrayList<>();
    if (tokens.accept("(")) {
      do {
        columns.add(tokens.identifier("a column's name"));
      } while (tokens.accept(","));
      tokens.expect(")");
    }
    Mode mode = tokens.sees("REFRESH") ? mode() : null;
    boolean rewrite = !tokens.accept("DISABLE", "QUERY", "REWRITE") && tokens.accept("ENABLE");
    if (rewrite) {
      tokens.expect("QUERY", "REWRITE");
      mode =
          requireNonNullElse(
              mode == null && tokens.sees("REFRESH") ? mode() : mode, Mode.IMMEDIATE);
    }
    if (mode == null && tokens.peek().in(Set.of("USING", "TABLESPACE", "WITH", "COMMENT"))) {
      return new Command.CreateNativeView(name, tokens.peek().upper());
    }
    tokens.expect("AS");
    String query =
        textUntil(
            "a query", () -> tokens.sees("WITH", "DATA") || tokens.sees("WITH", "NO", "DATA"));
    if (tokens.sees("WITH", "DATA", "AS") || tokens.sees("WITH", "DATA", "(")) {
      query += " " + textUntil("a query", () -> false);
    }
    if (mode == null && tokens.sees("WITH", "NO")) {
      return new Command.CreateNativeView(name, "WITH NO DATA");
    }
    boolean withData = tokens.accept("WITH", "DATA");
    if (IntStream.range(0, tokens.index()).filter(i -> tokens.get(i).is("SELECT")).count()
        > MAX_SELECTS) {
      throw SqlState.LIMIT.error(
          "A view's query may have at most " + MAX_SELECTS + " SELECTs; split it into views");
    }
    return new Command.CreateView(
        name, orReplace, ifNotExists, columns, mode, rewrite, query, withData);
  }

  private Mode mode() throws SQLException {
    tokens.expect("REFRESH");
    if (tokens.accept("IMMEDIATE")) {
      return Mode.IMMEDIATE;
    }
    if (tokens.accept("ON", "READ")) {
      return Mode.ON_READ;
    }
    if (!tokens.accept("DEFERRED")) {
      throw tokens.expected("IMMEDIATE, ON READ or DEFERRED");
    }
    boolean full = !tokens.accept("INCREMENTAL") && tokens.accept("FULL");
    Duration every = tokens.accept("EVERY") ? duration() : null;
    if (every != null && every.isZero()) {
      throw SqlState.INVALID_ARGUMENT.error("EVERY must be at least 1 MILLISECONDS");
    }
    return new Mode(true, full, every, false);
  }

  private Command alterView() throws SQLException {
    tokens.expect("MATERIALIZED", "VIEW");
    if (tokens.sees("ALL", "IN")) {
      return new Command.Native();
    }
    boolean ifExists = tokens.accept("IF", "EXISTS");
    Name name = tokens.name(VIEW);
    if (tokens.sees("REFRESH") || tokens.atEnd()) {
      return new Command.AlterView(name, ifExists, mode());
    }
    if (tokens.peek().in(Set.of("ENABLE", "DISABLE")) && tokens.peek(1).is("QUERY")) {
      boolean enabled = tokens.take().is("ENABLE");
      tokens.expect("QUERY", "REWRITE");
      return new Command.SetRewrite(name, ifExists, enabled);
    }
    boolean moves = tokens.sees("OWNER", "TO") || tokens.sees("SET", "SCHEMA");
    // H2's ALTER TABLE cannot do without the word COLUMN.
    String start = tokens.peek(2).is("TO") && tokens.accept("RENAME") ? "RENAME COLUMN " : "";
    return new Command.AlterViewTable(
        name, ifExists, start + textUntil("an action", () -> false), moves);
  }

  private Command explainRewrite() throws SQLException {
    String verb = tokens.peek().upper();
    return new Command.ExplainRewrite(
        new SqlPart(
            textUntil("a query", () -> false),
            verb,
            false,
            part.mentionsChanges(),
            true,
            part.firstParameter(),
            part.lastParameter(),
            part.syntax()));
  }

  private Command comment() throws SQLException {
    tokens.expect("ON");
    Name name = view();
    tokens.expect("IS");
    return new Command.CommentOnView(name, textUntil("a string or NULL", () -> false));
  }

  private Command refresh() throws SQLException {
    tokens.expect("MATERIALIZED", "VIEW");
    tokens.accept("CONCURRENTLY");
    Name name = tokens.name(VIEW);
    if (tokens.accept("WITH", "NO", "DATA")) {
      return new Command.EmptyView(name);
    }
    tokens.accept("WITH", "DATA");
    boolean full = tokens.accept("FULL");
    boolean incremental = !full && tokens.accept("INCREMENTAL");
    return new Command.RefreshView(name, incremental, full, tokens.accept("CASCADE"));
  }

  private Command alterBookmark() throws SQLException {
    String name = tokens.bookmark();
    if (tokens.accept("ADD")) {
      return new Command.AddSource(name, filteredSource(), withSnapshot());
    }
    if (tokens.accept("DROP")) {
      return new Command.DropSource(name, tokens.name(SOURCE));
    }
    if (tokens.accept("RESET", "TO", "TIMESTAMP")) {
      tokens.accept("WITH", "TIME", "ZONE");
      if (tokens.peek().kind() != Token.Kind.STRING) {
        throw tokens.expected("a timestamp in quotes");
      }
      return new Command.ResetToTime(name, tokens.take().content());
    }
    if (tokens.accept("RESET", "TO")) {
      return new Command.ResetToPosition(name, argument(Token.Kind.NUMBER, "a position"));
    }
    if (tokens.accept("RESET")) {
      return new Command.Reset(name, withSnapshot());
    }
    if (tokens.accept("SET", "MAX", "LAG")) {
      return new Command.SetMaxLag(name, tokens.accept("NONE") ? null : duration());
    }
    if (tokens.accept("OWNER", "TO")) {
      return new Command.SetOwner(
          name, tokens.accept("CURRENT_USER") ? null : tokens.identifier("a user's name"));
    }
    throw tokens.expected("ADD, DROP, RESET, SET MAX LAG or OWNER TO");
  }

  private Command drop() throws SQLException {
    if (tokens.accept("BOOKMARK")) {
      boolean ifExists = tokens.accept("IF", "EXISTS");
      return new Command.DropBookmark(tokens.bookmark(), ifExists);
    }
    boolean changeTable = tokens.accept("CHANGE");
    tokens.expect(changeTable ? new String[] {"TABLE"} : new String[] {"MATERIALIZED", "VIEW"});
    boolean ifExists = tokens.accept("IF", "EXISTS");
    if (changeTable) {
      return new Command.DropChangeTable(tokens.name("a change table's name"), ifExists);
    }
    List<Name> names = new ArrayList<>();
    do {
      names.add(tokens.name(VIEW));
    } while (tokens.accept(","));
    return new Command.DropViews(
        names, ifExists, !tokens.accept("RESTRICT") && tokens.accept("CASCADE"));
  }

  private Command acknowledge() throws SQLException {
    String name = tokens.bookmark();
    tokens.expect("THROUGH");
    if (!tokens.sees("(")) {
      return new Command.Acknowledge(
          name, argument(Token.Kind.NUMBER, "a position, ? or a subquery in brackets"));
    }
    int from = tokens.index();
    tokens.skipBrackets();
    String query = "SELECT " + tokens.text(from, tokens.index());
    return new Command.AcknowledgeQuery(
        name,
        new SqlPart(
            query,
            "SELECT",
            false,
            part.mentionsChanges(),
            true,
            part.firstParameter(),
            part.lastParameter(),
            part.syntax()));
  }

  private Command watch() throws SQLException {
    FilteredSource source = filteredSource();
    if (!tokens.accept("BUFFER")) {
      return new Command.Watch(source, DEFAULT_BUFFER);
    }
    long rows = tokens.count("a number of rows");
    if (!tokens.accept("ROW")) {
      tokens.expect("ROWS");
    }
    if (rows == 0) {
      throw SqlState.INVALID_ARGUMENT.error("A watch's BUFFER must hold at least 1 row");
    }
    return new Command.Watch(source, rows);
  }

  private FilteredSource filteredSource() throws SQLException {
    hasStream = true;
    Name source = tokens.name(SOURCE);
    Selection selection = Selection.parse(tokens);
    if (!tokens.accept("WHERE")) {
      return new FilteredSource(source, selection, null);
    }
    BooleanSupplier ends =
        () ->
            tokens.sees(",")
                || tokens.sees("WITH", "SNAPSHOT")
                || tokens.sees("WITH", "USER")
                || tokens.sees("EACH", "OPERATION")
                || tokens.sees("RETAIN", "FOREVER")
                || (tokens.peek().in(Set.of("BUFFER", "RETAIN"))
                    && tokens.peek(1).kind() == Token.Kind.NUMBER);
    return new FilteredSource(source, selection, textUntil("a condition", ends));
  }

  private String textUntil(String what, BooleanSupplier stop) throws SQLException {
    int from = tokens.index();
    tokens.skipUntil(stop);
    if (tokens.index() == from && !tokens.sees("WITH", "DATA")) {
      throw tokens.expected(what);
    }
    return tokens.text(from, tokens.index());
  }

  private CallArgument argument(Token.Kind literal, String what) throws SQLException {
    Token.Kind kind = tokens.peek().kind();
    if (kind != literal && kind != Token.Kind.PARAMETER && !tokens.sees("NULL")) {
      throw tokens.expected(what);
    }
    return CallArgument.parse(tokens, part, what);
  }

  private Name view() throws SQLException {
    tokens.expect("MATERIALIZED", "VIEW");
    return tokens.name(VIEW);
  }

  private boolean withSnapshot() {
    return tokens.accept("WITH", "SNAPSHOT");
  }

  private Duration duration() throws SQLException {
    long amount = tokens.count("a duration, such as 7 DAYS");
    Duration unit =
        switch (tokens.peek().upper()) {
          case "MILLISECOND", "MILLISECONDS" -> Duration.ofMillis(1);
          case "SECOND", "SECONDS" -> Duration.ofSeconds(1);
          case "MINUTE", "MINUTES" -> Duration.ofMinutes(1);
          case "HOUR", "HOURS" -> Duration.ofHours(1);
          case "DAY", "DAYS" -> Duration.ofDays(1);
          // The longest of each, so that a retention never falls short.
          case "MONTH", "MONTHS" -> Duration.ofDays(31);
          case "YEAR", "YEARS" -> Duration.ofDays(366);
          default ->
              throw tokens.expected("MILLISECONDS, SECONDS, MINUTES, HOURS, DAYS, MONTHS or YEARS");
        };
    tokens.take();
    if (amount > MAX_DURATION.dividedBy(unit)) {
      throw SqlState.LIMIT.error("A duration may be at most " + MAX_DURATION.toDays() + " DAYS");
    }
    return unit.multipliedBy(amount);
  }
}
