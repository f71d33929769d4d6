package io.logwake.internal.db.postgres.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.db.postgres.PostgresDialect;
import io.logwake.internal.sql.delta.Step;
import io.logwake.internal.sql.delta.Tally;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The short way for a {@link Tally} when one input has changed a little: one query for the change
 * of each group, then an UPDATE of its state and one of its row. PostgreSQL's cost is in starting
 * statements, and the general steps need three times as many.
 */
record TallyRun(Layout layout, Tally tally) {
  private static final Pattern NEW_COLUMN = Pattern.compile("\\bn\\.c(\\d+)");
  private static final int MOST_GROUPS = 256;

  /** Statements that return from the function if they have done the upkeep. */
  String code(List<Step> inputs) {
    StringBuilder changes = new StringBuilder();
    for (Step input : inputs) {
      List<Step> readers =
          layout.program().steps().stream()
              .filter(
                  step ->
                      step.kind() == Step.Kind.QUERY
                          && step.when() != Step.When.TOGETHER
                          && step.source().equals(input.target()))
              .toList();
      if (readers.size() == 1
          && readers.get(0).when() == Step.When.ALONE
          && readers.get(0).target().equals(tally.rows())) {
        String alone =
            inputs.stream()
                .filter(other -> !other.equals(input))
                .map(other -> " AND cardinality(" + layout.array(other.target()) + ") = 0")
                .collect(joining());
        changes
            .append(changes.isEmpty() ? "IF" : "ELSIF")
            .append(
                " NOT _careful" + alone + " THEN _groups := " + changes(readers.get(0)) + ";\n");
      }
    }
    if (changes.isEmpty()) {
      return "";
    }
    return """
        DECLARE _groups logwake.%1$s[]; _g logwake.%1$s; _s logwake.%2$s; BEGIN
        %3$sEND IF;
        IF cardinality(_groups) <= %4$d THEN
        FOREACH _g IN ARRAY _groups LOOP
        _shared := _shared AND pg_advisory_xact_lock(_g.w) IS NOT NULL;
        %5$s
        END LOOP;
        RETURN true;
        END IF; END;
        """
        .formatted(tally.delta(), tally.state(), changes, MOST_GROUPS, group());
  }

  /**
   * Each group's change, with the key of its claim in place of the weight, in the order of those.
   */
  private String changes(Step join) {
    Step claim =
        layout.program().steps().stream()
            .filter(step -> step.kind() == Step.Kind.CLAIM)
            .findFirst()
            .orElseThrow();
    List<String> row = new ArrayList<>(groupColumns(""));
    tally.terms().forEach(term -> row.add("SUM(" + term + ")"));
    tally.results().forEach(result -> row.add("NULL"));
    String key = layout.claimKey(claim, "");
    String groups = Layout.list(key, groupColumns(""));
    return "ARRAY(SELECT ROW("
        + Layout.list(key, row)
        + ")::logwake."
        + tally.delta()
        + " FROM ("
        + layout.smallQuery(join)
        + ") q("
        + Layout.list("w", layout.columns(tally.rows(), ""))
        + ")"
        + (tally.groups() == 0
            ? ""
            : " GROUP BY " + groups + " ORDER BY " + groups + " LIMIT " + (MOST_GROUPS + 1))
        + ")";
  }

  private List<String> groupColumns(String qualifier) {
    return IntStream.range(0, tally.groups()).mapToObj(i -> qualifier + "c" + i).toList();
  }

  /** A group goes on, ends with its last row, or begins with its first. */
  private String group() {
    int totals = tally.groups() + tally.terms().size();
    IntFunction<String> merged =
        i ->
            i < tally.groups()
                ? "s.c" + i
                : "COALESCE(s.c%1$d + _g.c%1$d, s.c%1$d, _g.c%1$d)".formatted(i);
    List<String> sets = new ArrayList<>();
    IntStream.range(tally.groups(), totals)
        .forEach(i -> sets.add("c" + i + " = " + merged.apply(i)));
    List<String> fresh =
        new ArrayList<>(IntStream.range(0, totals).mapToObj(i -> "_g.c" + i).toList());
    for (int i = 0; i < tally.results().size(); i++) {
      sets.add("c" + (totals + i) + " = " + over(tally.results().get(i), merged));
      fresh.add(over(tally.results().get(i), column -> "_g.c" + column));
    }
    List<Dialect.Value> stored =
        IntStream.range(0, tally.groups())
            .mapToObj(i -> new Dialect.Value("s.c" + i, layout.types(tally.delta()).get(i)))
            .toList();
    String count = "c" + tally.groups();
    String inGroup =
        tally.groups() == 0
            ? "true"
            : String.join(" AND ", new PostgresDialect().same(stored, groupColumns("_g.")));
    List<String> outputs =
        tally.outputs().stream().map(output -> over(output, column -> "_s.c" + column)).toList();
    List<Integer> key = requireNonNull(layout.program().key());
    String shownSets =
        IntStream.range(0, outputs.size())
            .filter(i -> !key.contains(i))
            .mapToObj(i -> "c" + i + " = " + outputs.get(i))
            .collect(joining(", "));
    return """
        UPDATE logwake.%1$s s SET %2$s WHERE %3$s AND %4$s RETURNING s.* INTO _s;
        IF FOUND THEN %5$s
        ELSE
        DELETE FROM logwake.%1$s s WHERE %3$s RETURNING s.* INTO _s;
        IF FOUND THEN DELETE FROM %6$s s WHERE %7$s;
        ELSIF _g.%8$s = 0 THEN CONTINUE;
        ELSIF _g.%8$s > 0 THEN
        INSERT INTO logwake.%1$s AS s VALUES (%9$s) RETURNING s.* INTO _s;
        INSERT INTO %6$s(%10$s) VALUES (%11$s);
        END IF;
        END IF;
        IF NOT FOUND THEN %12$s END IF;"""
        .formatted(
            tally.state(),
            String.join(", ", sets),
            inGroup,
            tally.groups() == 0 ? "true" : "s." + count + " + _g." + count + " <> 0",
            shownSets.isEmpty()
                ? "NULL;"
                : "UPDATE "
                    + layout.object("rows")
                    + " s SET "
                    + shownSets
                    + " WHERE "
                    + shown(outputs, key)
                    + ";",
            layout.object("rows"),
            shown(outputs, key),
            count,
            String.join(", ", fresh),
            IntStream.range(0, outputs.size()).mapToObj(i -> "c" + i).collect(joining(", ")),
            String.join(", ", outputs),
            layout.lacksRow());
  }

  /** A condition that row {@code s} of the view is the group's. */
  private String shown(List<String> outputs, List<Integer> key) {
    List<Integer> lookup = layout.program().lookup();
    String same =
        Layout.identical(
            key.stream().map(i -> "s.c" + i).toList(), key.stream().map(outputs::get).toList());
    return lookup.isEmpty()
        ? same
        : PostgresDialect.hash(lookup.stream().map(i -> "s.c" + i).toList())
            + " = "
            + PostgresDialect.hash(lookup.stream().map(outputs::get).toList())
            + " AND "
            + same;
  }

  /**
   * An expression with each of the state's new columns replaced. The user's own tokens have spaces
   * around a dot.
   */
  private String over(String expression, IntFunction<String> column) {
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (Token token : Lexer.tokens(expression, layout.syntax())) {
      Matcher matcher = NEW_COLUMN.matcher(expression).region(token.start(), expression.length());
      if (token.is("n") && matcher.lookingAt()) {
        result
            .append(expression, copied, token.start())
            .append(column.apply(Integer.parseInt(matcher.group(1))));
        copied = matcher.end();
      }
    }
    return layout
        .syntax()
        .unescape(result.append(expression, copied, expression.length()).toString());
  }
}
