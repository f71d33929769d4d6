package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.plan.Limit;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What follows a query's body: ORDER BY, and LIMIT, OFFSET and FETCH in any of their spellings. */
record Tail(Span span) {
  private static final Set<String> LIMITS = Set.of("LIMIT", "OFFSET", "FETCH");
  private static final Set<String> ROWS = Set.of("ROW", "ROWS");

  /** The offset at which a query's tail starts, or its size. */
  static int start(Span query) throws SQLException {
    for (int i : query.all("FOR")) {
      if (query.get(i + 1).in(Set.of("UPDATE", "SHARE", "NO", "KEY"))) {
        throw query.unsupported(i, "FOR " + query.get(i + 1).upper());
      }
    }
    return query.find(
        i -> query.isKeyword(i, LIMITS) || (query.get(i).is("ORDER") && query.get(i + 1).is("BY")));
  }

  /** The offset in an item of ORDER BY at which its expression ends. */
  static int directionAt(Span item) {
    return item.find(
        i ->
            i > 0
                && (item.isKeyword(i, Set.of("ASC", "DESC", "USING"))
                    || (item.get(i).is("NULLS") && item.get(i + 1).in(Set.of("FIRST", "LAST")))));
  }

  /** What follows that offset, in a form that an index takes too. */
  static String direction(Span words) throws SQLException {
    Text text = new Text();
    if (words.get(0).is("USING")) {
      if (!words.get(1).in(Set.of("<", ">")) || (words.size() > 2 && !words.get(2).is("NULLS"))) {
        throw words.unsupported(0, "ORDER BY … USING an operator other than < and >");
      }
      text.add(words.get(1).is("<") ? "ASC" : "DESC").addAll(words.skip(2));
    } else {
      text.addAll(words);
    }
    return words.size() == 0 ? "" : " " + text.pieces().get(0);
  }

  List<Span> order() {
    int end = span.find(i -> span.isKeyword(i, LIMITS));
    return span.slice(Math.min(2, end), end).items();
  }

  /** The limit, unless it keeps all rows. {@code top} is H2's clause of that name, or empty. */
  Optional<Limit> limit(Span top) throws SQLException {
    String offset = null;
    String count = top.size() == 0 ? null : number(top.slice(1, top.after(1)));
    List<Integer> starts =
        span.outermost().stream().filter(i -> span.isKeyword(i, LIMITS)).toList();
    for (int n = 0; n < starts.size(); n++) {
      Span clause =
          span.slice(starts.get(n), n + 1 < starts.size() ? starts.get(n + 1) : span.size());
      int first = clause.get(0).is("FETCH") ? 2 : 1;
      Span value = clause.slice(first, clause.find(i -> clause.get(i).in(ROWS)));
      List<Span> items = value.items();
      if (clause.get(0).is("OFFSET")) {
        offset = number(value);
      } else if (items.size() == 2) {
        offset = number(items.get(0));
        count = number(items.get(1));
      } else {
        count = items.isEmpty() ? "1" : number(value);
      }
    }
    for (Span clause : List.of(top, span)) {
      if (!clause.all("PERCENT").isEmpty()
          && (clause.equals(top) || clause.all("FETCH").size() > 0)) {
        throw clause.unsupported(clause.all("PERCENT").get(0), "a limit in PERCENT");
      }
    }
    boolean ties = top.get(top.size() - 1).is("TIES") || !span.all("WITH").isEmpty();
    return offset == null && count == null
        ? Optional.empty()
        : Optional.of(new Limit(offset, count, ties));
  }

  /** A number or arithmetic on numbers, or null for ALL and NULL. */
  private static @Nullable String number(Span written) throws SQLException {
    Span value = written.bare();
    if (value.get(0).in(Set.of("ALL", "NULL"))) {
      return null;
    }
    for (int i = 0; i < value.size(); i++) {
      Token token = value.get(i);
      if (token.kind() != Token.Kind.NUMBER
          && !token.in(Set.of("+", "-", "*", "/", "(", ")", "::", "BIGINT", "PERCENT"))) {
        throw value.unsupported(i, "a limit that is not a number");
      }
    }
    String text = value.tokens().text(value.from(), value.to());
    return text.matches("\\d+") ? text : "(CAST(" + text + " AS BIGINT))";
  }
}
