package io.logwake.internal.rewrite;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of EXPLAIN REWRITE. */
final class RewriteExplanation {
  private final Syntax syntax;
  private final List<String> rows = new ArrayList<>();
  private boolean hasAnswer;

  RewriteExplanation(Syntax syntax) {
    this.syntax = syntax;
  }

  boolean hasAnswer() {
    return hasAnswer;
  }

  void answers(Name view, String sql) {
    hasAnswer = true;
    rows.add(0, row(view.toString(), sql, null));
  }

  void declines(Name view, String reason) {
    rows.add(row(view.toString(), null, reason));
  }

  private String row(@Nullable String view, @Nullable String sql, @Nullable String reason) {
    return "%s, %s, %s, %s)".formatted(text(view), sql != null, text(sql), text(reason));
  }

  private String text(@Nullable String value) {
    return "CAST(" + (value == null ? "NULL" : syntax.literal(value)) + " AS VARCHAR)";
  }

  String query() {
    List<String> all =
        rows.isEmpty() ? List.of(row(null, null, "no view is ENABLE QUERY REWRITE")) : rows;
    return IntStream.range(0, all.size())
        .mapToObj(i -> "(" + i + ", " + all.get(i))
        .collect(
            joining(
                ", ",
                "SELECT name, used, sql, reason FROM (VALUES ",
                ") t(n, name, used, sql, reason) ORDER BY n"));
  }
}
