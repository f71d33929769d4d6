package io.logwake.internal.session;

import io.logwake.internal.read.BoundRead;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.SqlEscaping;
import io.logwake.internal.sql.syntax.SqlPart;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/**
 * A statement with its CHANGES calls replaced, and the application's number for each {@code ?}
 * left.
 */
record RewrittenStatement(String sql, List<Integer> parameters, List<Long> own) {
  /** In place of the application's number, for the next of Logwake's {@code own} values. */
  static final int OWN = 0;

  RewrittenStatement(String sql, List<Integer> parameters) {
    this(sql, parameters, List.of());
  }

  /** Rewrites a statement with one call, up to offset {@code end}, for a page of its records. */
  static RewrittenStatement of(SqlPart part, int end, ChangesCall call, BoundRead.Page page) {
    RewrittenStatement plain = of(part, end, List.of(call), List.of(page.sql()));
    List<Integer> parameters = new ArrayList<>(plain.parameters());
    parameters.addAll(
        part.parameters().headMap(call.start()).size(),
        Collections.nCopies(page.parameters().size(), OWN));
    return new RewrittenStatement(plain.sql(), parameters, page.parameters());
  }

  /**
   * Rewrites the statement's text up to offset {@code end}; {@code queries} has one for each call.
   */
  static RewrittenStatement of(
      SqlPart part, int end, List<ChangesCall> calls, List<String> queries) {
    StringBuilder sql = new StringBuilder();
    List<Integer> parameters = new ArrayList<>();
    NavigableMap<Integer, Integer> numbers = part.parameters();
    int from = 0;
    for (int i = 0; i <= calls.size(); i++) {
      int to = i < calls.size() ? calls.get(i).start() : end;
      for (Map.Entry<Integer, Integer> parameter : numbers.subMap(from, to).entrySet()) {
        sql.append(part.text(), from, parameter.getKey()).append('?');
        parameters.add(parameter.getValue());
        from = parameter.getKey() + 1;
        while (from < to && Character.isDigit(part.text().charAt(from))) {
          from++;
        }
      }
      sql.append(part.text(), from, to);
      if (i < calls.size()) {
        sql.append('(')
            .append(queries.get(i))
            .append(calls.get(i).aliased() ? ")" : ") " + calls.get(i).defaultAlias() + " ");
        from = calls.get(i).end();
      }
    }
    return new RewrittenStatement(sql.toString(), parameters);
  }

  /** As a plain statement's text, in which a {@code ?} may be part of an operator. */
  RewrittenStatement withoutParameters(Syntax syntax) {
    return syntax.has(Trait.CUSTOM_OPERATORS) && !parameters.isEmpty()
        ? new RewrittenStatement(SqlEscaping.escape(sql, syntax), List.of())
        : this;
  }
}
