package io.logwake.internal.db.postgres.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.postgres.dialect.PostgresDialect;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.SqlEscaping;
import io.logwake.internal.sql.syntax.Token;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SQL that both of a view's step runners share.
 *
 * @param sources each source that the view reads, by its name
 * @param views the ids of those that are views
 */
record ViewFunctionSql(
    int view,
    Name name,
    DeltaProgram program,
    Map<Name, StoredSource> sources,
    Set<Integer> views,
    Syntax syntax) {
  private static final String FIXED =
      "boolean|smallint|integer|bigint|uuid|date|time(stamp)?(\\(\\d\\))? without time zone|timestamp(\\(\\d\\))? with time zone|numeric\\(.*\\)";
  private static final Pattern ONE_FORM =
      Pattern.compile(FIXED + "|text|bytea|character varying(\\(\\d+\\))?");
  private static final Pattern NARROW =
      Pattern.compile(FIXED + "|real|double precision|numeric|character( varying)?\\(\\d{1,3}\\)");

  /** The SQL name of one of the view's objects. */
  String object(String job) {
    return "logwake." + StoredView.prefix(view) + job;
  }

  List<DeltaStep> steps(DeltaStep.Kind kind) {
    return program.steps().stream().filter(step -> step.kind() == kind).toList();
  }

  List<String> deltas() {
    return program.tables().stream()
        .filter(DeltaProgram.Storage::delta)
        .map(DeltaProgram.Storage::name)
        .toList();
  }

  /** The number that ends a table's name, for naming its variables. */
  String number(String table) {
    return table.substring(StoredView.prefix(view).length());
  }

  List<ColumnType> types(String table) {
    return program.tables().stream()
        .filter(t -> t.name().equals(table))
        .findFirst()
        .orElseThrow()
        .types();
  }

  /** A table's columns, without the weight, each after {@code qualifier}. */
  List<String> columns(String table, String qualifier) {
    return IntStream.range(0, types(table).size()).mapToObj(i -> qualifier + "c" + i).toList();
  }

  static String list(String first, List<String> rest) {
    return Stream.concat(Stream.of(first), rest.stream()).collect(joining(", "));
  }

  /** A condition that two lists of values have the same stored forms. */
  static String identical(List<String> left, List<String> right) {
    return "record_image_eq(ROW(%s), ROW(%s))"
        .formatted(String.join(", ", left), String.join(", ", right));
  }

  /** The source of an INPUT or RECORDS step. */
  StoredSource source(DeltaStep step) {
    return sources.values().stream()
        .filter(source -> step.source().equals(Integer.toString(source.id())))
        .findFirst()
        .orElseThrow();
  }

  /**
   * The ordinary view through which the steps read a source. It has only the columns that they
   * read, under the names that those had at compilation, so it follows renamings and leaves the
   * others free.
   */
  String input(StoredSource source) {
    return object("source_" + source.id());
  }

  /** The statement that creates it. */
  String createInput(StoredSource source) {
    String columns =
        program.steps().stream()
            .filter(step -> step.readsSource() && source(step).id() == source.id())
            .flatMap(step -> step.columns().stream())
            .distinct()
            .sorted()
            .map(column -> Name.quote(source.columns().get(column)))
            .collect(joining(", "));
    return "CREATE OR REPLACE VIEW %s WITH (security_invoker) AS SELECT %s FROM %s"
        .formatted(input(source), columns, source.name().sql());
  }

  /** The images in a range of a RECORDS step's log, where a new row has this weight. */
  String logged(DeltaStep step, String weight, String range) {
    StoredSource source = source(step);
    return "SELECT %1$s FROM %3$s AND op <> 'INSERT' UNION ALL SELECT %2$s FROM %3$s AND op <> 'DELETE'"
        .formatted(
            list("-(" + weight + ") AS w", copies(step, source::before)),
            list(weight, copies(step, source::after)),
            source.logTable() + " WHERE snapshot_id = 0 AND " + range);
  }

  /**
   * The images that a step takes in, cut to its columns: the transaction's new ones, or those in a
   * refresh's range of the log.
   */
  String images(DeltaStep step) {
    if (step.kind() == DeltaStep.Kind.RECORDS) {
      return "("
          + logged(step, "1", "pos > %s AND pos <= %s".formatted(after(step), through(step)))
          + ")";
    }
    return "(SELECT %s FROM logwake.pending_%s WHERE txid = _me AND seq >= _since AND began = now() AND snapshot_id = 0)"
        .formatted(list("w", copies(step, source(step)::after)), step.source());
  }

  /** The position after which a refresh takes a step's records; see deferred-refresh.sql. */
  private String after(DeltaStep step) {
    return views.contains(source(step).id())
        ? "(SELECT logwake.taken_until(%s, %s, _after))".formatted(view, step.source())
        : "_after";
  }

  /** The position up to which it takes them. */
  String through(DeltaStep step) {
    return views.contains(source(step).id())
        ? "(SELECT logwake.taking_through(%s, _through))".formatted(step.source())
        : "_through";
  }

  /** A query for the one row of the clock's delta. */
  String moment() {
    return "SELECT 1, logwake.advance_clock(" + view + ")";
  }

  /** The copies of a step's source columns, under the names that its delta table has. */
  List<String> copies(DeltaStep step, IntFunction<String> copy) {
    return IntStream.range(0, step.columns().size())
        .mapToObj(
            i ->
                source(step).typed(step.columns().get(i), copy.apply(step.columns().get(i)))
                    + " AS c"
                    + i)
        .toList();
  }

  /**
   * A query for the rows of {@code from}, which has a delta table's columns, with the weights of
   * equal stored forms added up. See netting.sql for how it compares.
   */
  String netted(String delta, String from) {
    if (types(delta).stream().allMatch(ViewFunctionSql::hasOneForm)) {
      List<String> columns = columns(delta, "x.");
      return "SELECT %s FROM %s x%s HAVING sum(x.w) <> 0"
          .formatted(
              list("sum(x.w)::bigint AS w", columns),
              from,
              columns.isEmpty() ? "" : " GROUP BY " + String.join(", ", columns));
    }
    return ("SELECT %s FROM (SELECT sum(w)::bigint AS w, r FROM (SELECT x.w, ROW(%s)::logwake.%s AS r FROM %s x OFFSET 0) y"
            + " GROUP BY r ORDER BY r USING *<) z WHERE w <> 0")
        .formatted(list("w", columns(delta, "(r).")), list("0", columns(delta, "x.")), delta, from);
  }

  /** Whether equal values are stored alike, so that the type's own, quicker equality will do. */
  static boolean hasOneForm(ColumnType type) {
    return ONE_FORM.matcher(type.name()).matches() && !type.loose();
  }

  /** Whether a table's rows are short, so that many fit in memory. */
  boolean isNarrow(String table) {
    return types(table).stream().allMatch(type -> NARROW.matcher(type.name()).matches());
  }

  /**
   * A statement that applies a delta in a FROM item as a whole. Removals come first, so that a
   * unique index of the user's sees no passing duplicate.
   */
  String applyAll(DeltaStep step, String from) {
    boolean visible = step.target().isEmpty();
    return """
        WITH n AS MATERIALIZED (%1$s),
        removed AS (DELETE FROM %2$s t USING n, LATERAL (SELECT s.%3$s AS id FROM %2$s s WHERE %4$s LIMIT greatest(-n.w, 0)) m
          WHERE n.w < 0 AND t.%3$s = m.id RETURNING 1),
        added AS (INSERT INTO %2$s(%5$s) SELECT %6$s FROM n, generate_series(1, n.w) WHERE (SELECT count(*) FROM removed) >= 0)
        SELECT (SELECT count(*) FROM removed) = coalesce(-sum(w) FILTER (WHERE w < 0), 0), %7$s INTO _whole, _applied FROM n;
        IF NOT _whole THEN %8$s END IF;"""
        .formatted(
            netted(step.source(), from),
            target(step),
            visible ? "id" : "ctid",
            finds(step, "n."),
            String.join(", ", columns(step.source(), "")),
            String.join(", ", columns(step.source(), "n.")),
            visible ? "count(*) > 0" : "_applied",
            lacksRow());
  }

  /**
   * What an APPLY step writes to. The visible table is reached through a view, which follows a
   * renaming.
   */
  String target(DeltaStep step) {
    return step.target().isEmpty() ? object("rows") : "logwake." + step.target();
  }

  /**
   * A condition that row {@code s} of an APPLY step's target is the delta's row with this
   * qualifier.
   */
  String finds(DeltaStep step, String qualifier) {
    String same = identical(columns(step.source(), "s."), columns(step.source(), qualifier));
    return step.columns().isEmpty()
        ? same
        : hash(step, "s.") + " = " + hash(step, qualifier) + " AND " + same;
  }

  /** The hash of the columns that a step names. */
  static String hash(DeltaStep step, String qualifier) {
    return step.columns().isEmpty()
        ? "0::integer"
        : PostgresDialect.hash(step.columns().stream().map(c -> qualifier + "c" + c).toList());
  }

  /** A statement that claims all groups of a CLAIM step. */
  String claimAll(DeltaStep step) {
    return "PERFORM pg_advisory_xact_lock(%s + k) FROM generate_series(0, 127) k;"
        .formatted(firstClaim(step));
  }

  /** A statement that claims the groups of a CLAIM step's rows, in one order for all writers. */
  String claim(DeltaStep step, String from) {
    return "PERFORM pg_advisory_xact_lock(k) FROM (SELECT DISTINCT %s AS k FROM %s x ORDER BY 1) claims;"
        .formatted(claimKey(step, "x."), from);
  }

  /** Groups share 128 locks for each step, so that a transaction needs few of the server's. */
  String claimKey(DeltaStep step, String qualifier) {
    return firstClaim(step) + " + (" + hash(step, qualifier) + " & 127)";
  }

  private String firstClaim(DeltaStep step) {
    int locks = 128 * Math.min(steps(DeltaStep.Kind.CLAIM).indexOf(step) + 1, 31);
    return "logwake.lock_key('view', %s) + %s".formatted(view, locks);
  }

  String lacksRow() {
    String message =
        "View %s lacks a row that it should have, so it or a table was changed outside Logwake";
    return "RAISE USING ERRCODE = 'LW005', MESSAGE = "
        + syntax.literal(message.formatted(name))
        + ";";
  }

  /** A condition that a step runs in maintenance; see {@link DeltaStep#runs}. */
  static String runs(DeltaStep step, Function<String, String> filled) {
    if (step.kind() == DeltaStep.Kind.CLOCK) {
      return "true";
    }
    String others =
        step.others().isEmpty()
            ? "false"
            : step.others().stream().map(filled).collect(joining(" OR ", "(", ")"));
    return filled.apply(step.source())
        + switch (step.when()) {
          case ALONE -> step.others().isEmpty() ? "" : " AND NOT " + others;
          case TOGETHER -> " AND " + others;
          default -> "";
        };
  }

  /**
   * A step's query as the server takes it. Each source is read through the view that follows its
   * renaming, and each delta table through what {@code delta} gives.
   */
  String query(String sql, UnaryOperator<String> delta) {
    NamingRules naming = new NamingRules(NamingRules.Folding.LOWER, false, syntax);
    Set<String> deltas = Set.copyOf(deltas());
    List<Token> tokens = Lexer.tokens(sql, syntax);
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (int i = 0; i + 2 < tokens.size(); i++) {
      if (tokens.get(i).isIdentifier()
          && tokens.get(i + 1).is(".")
          && tokens.get(i + 2).isIdentifier()
          && !(i + 3 < tokens.size() && tokens.get(i + 3).is("("))) {
        Name named =
            new Name(tokens.get(i).identifier(naming), tokens.get(i + 2).identifier(naming));
        // What only gives a value its type may as well read the empty table.
        boolean isDelta =
            "logwake".equals(named.schema())
                && deltas.contains(named.name())
                && !(i + 5 < tokens.size()
                    && tokens.get(i + 4).is("WHERE")
                    && tokens.get(i + 5).is("FALSE"));
        // The compiler quotes a source's schema, and never an alias.
        if (isDelta || (tokens.get(i).kind() == Token.Kind.QUOTED && sources.containsKey(named))) {
          result
              .append(sql, copied, tokens.get(i).start())
              .append(
                  isDelta ? delta.apply(named.name()) : input(requireNonNull(sources.get(named))));
          copied = tokens.get(i + 2).end();
        }
      }
    }
    return SqlEscaping.unescape(result.append(sql, copied, sql.length()).toString(), syntax);
  }

  /** A step's query over the delta tables. */
  String largeQuery(DeltaStep step) {
    return query(step.query(), delta -> "logwake." + delta);
  }

  /** A step's query over the arrays that hold small deltas. */
  String smallQuery(DeltaStep step) {
    return query(LookupJoinRewrite.forced(step.query(), syntax), this::unnested);
  }

  /** The query of a step that reads one delta, over a FROM item in place of that. */
  String forcedQuery(DeltaStep step, String from) {
    return query(LookupJoinRewrite.forced(step.query(), syntax), delta -> from);
  }

  /** The variable that holds a small delta. */
  String array(String delta) {
    return "_d" + number(delta);
  }

  /** A FROM item for that variable's rows. */
  String unnested(String delta) {
    return "unnest(" + array(delta) + ")";
  }

  /** The names of so many columns. */
  static String numbered(int columns) {
    return IntStream.range(0, columns).mapToObj(i -> "c" + i).collect(joining(", "));
  }
}
