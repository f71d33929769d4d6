package io.logwake.internal.sql.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.logwake.internal.sql.Name;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The expressions of a plan that a row may make fail, in the query's own names, for messages. */
public final class RiskyExpressions {

  private static final Pattern DIVIDES = Pattern.compile("(?i)[/%]|\\b(MOD|DIV)\\(");
  private static final Pattern CASTS =
      Pattern.compile("(?i)::|\\b(CAST|CONVERT|TO_\\w+|PARSEDATETIME)\\(");
  private static final Pattern COMPUTES =
      Pattern.compile(
          "(?i)[-+*/%]|::|[\\w\"](?<!\\bAND|\\bOR|\\bNOT|\\bIN|WHEN|THEN|ELSE|COALESCE|NULLIF)\\(");

  /** The compiler's own digests, counts of rows and of true values. */
  private static final Pattern NOT_THE_USERS =
      Pattern.compile("stored_form|sha256|VALUES \\(1\\)|AS BOOLEAN\\) AS INTEGER");

  private static final int MOST = 4;
  private static final int LONGEST = 120;

  /** A value in words, and the tables that it comes from. */
  private record Named(String text, Set<Name> tables) {}

  private RiskyExpressions() {}

  /** For divisions, for casts and for all: nothing, or such as " of public.t, in a / b". */
  public static List<String> of(JoinBlock plan) {
    String all = matching(plan, COMPUTES);
    return Stream.of(matching(plan, DIVIDES), matching(plan, CASTS), all)
        .map(some -> some.isEmpty() ? all : some)
        .toList();
  }

  private static String matching(JoinBlock plan, Pattern risk) {
    List<Named> found =
        plan.blocks()
            .flatMap(
                block ->
                    block
                        .expressions()
                        .flatMap(e -> e.largest(part -> has(part, risk)))
                        .map(e -> named(block, e)))
            .distinct()
            .toList();
    if (found.isEmpty()) {
      return "";
    }
    Set<String> tables = new TreeSet<>();
    found.forEach(each -> each.tables().forEach(table -> tables.add(table.toString())));
    return ((tables.isEmpty() ? "" : " of " + String.join(" or ", tables) + ",")
            + found.stream().limit(MOST).map(Named::text).collect(joining(" or ", " in ", ""))
            + (found.size() > MOST ? " or another such expression" : ""))
        .replaceAll("\\s+", " ");
  }

  private static boolean has(Expr part, Pattern risk) {
    if (!(part instanceof Expr.Template text) || part.inputs().isEmpty()) {
      return false;
    }
    String own = String.join(" x ", text.pieces()).replaceAll("'[^']*'", "''");
    return risk.matcher(own).find() && !NOT_THE_USERS.matcher(own).find();
  }

  private static Named named(JoinBlock block, Expr value) {
    Set<Name> tables = new HashSet<>();
    Expr plain = value.replace(part -> Optional.of(part.bare()).filter(Expr.Ref.class::isInstance));
    String text =
        plain.sql(
            ref -> {
              Named column = named(block.inputs().get(ref.input()), ref.column());
              tables.addAll(column.tables());
              return column.text();
            });
    return new Named(text.length() > LONGEST ? text.substring(0, LONGEST) + "…" : text, tables);
  }

  private static Named named(Input input, int column) {
    if (input instanceof Input.Scan scan) {
      Relation table = scan.relation();
      return new Named(table.columns().get(column).name(), Set.of(table.name()));
    }
    if (input instanceof Input.Grouping grouping && column >= grouping.groups()) {
      Input.Call call = grouping.calls().get(column - grouping.groups());
      Named argument =
          call.argument() < 0
              ? new Named(
                  "*", grouping.rows().sources().stream().map(Relation::name).collect(toSet()))
              : named(grouping.rows(), grouping.rows().output(call.argument()));
      boolean passes = call.function().compareTo(Input.Aggregate.ONLY) >= 0;
      return passes
          ? argument
          : new Named(call.function() + "(" + argument.text() + ")", argument.tables());
    }
    return input.feeds().stream()
        .filter(feed -> column < feed.width() && !(feed.output(column) instanceof Expr.Padding))
        .findFirst()
        .map(feed -> named(feed, feed.output(column).enclosed()))
        .orElse(new Named("…", Set.of()));
  }
}
