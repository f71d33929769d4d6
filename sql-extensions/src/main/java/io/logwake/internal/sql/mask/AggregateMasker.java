package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Operator;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Masks one call of an aggregate or a window function.
 *
 * @param call from the function's name to the end of its last clause
 * @param open the offset of the bracket after the name
 */
record AggregateMasker(TokenSpan call, int open, ScalarMasker scalars) {
  static final Set<String> FROM_TOTALS = Set.of("COUNT", "SUM", "AVG", "MIN", "MAX");

  /** The other aggregates that follow from totals, by each of their names. */
  private static final Map<String, String> ALSO_FROM_TOTALS =
      Map.ofEntries(
          Map.entry("VAR_POP", "VAR_POP"),
          Map.entry("VARP", "VAR_POP"),
          Map.entry("VAR_SAMP", "VAR_SAMP"),
          Map.entry("VAR", "VAR_SAMP"),
          Map.entry("VARIANCE", "VAR_SAMP"),
          Map.entry("STDDEV_POP", "STDDEV_POP"),
          Map.entry("STDDEVP", "STDDEV_POP"),
          Map.entry("STDDEV_SAMP", "STDDEV_SAMP"),
          Map.entry("STDDEV", "STDDEV_SAMP"),
          Map.entry("BOOL_OR", "ANY"),
          Map.entry("ANY", "ANY"),
          Map.entry("SOME", "ANY"),
          Map.entry("BOOL_AND", "EVERY"),
          Map.entry("EVERY", "EVERY"));

  /** The offset after the clauses that follow a call's arguments, which end at {@code end}. */
  static int end(TokenSpan span, int end) {
    TokenSpan after = span.skip(end);
    if (after.get(0).is("WITHIN") && after.get(1).is("GROUP")) {
      return end(span, span.partner(end + 2) + 1);
    }
    if (after.get(0).in(Set.of("FILTER", "OVER")) && after.get(1).is("(")) {
      return end(span, span.partner(end + 1) + 1);
    }
    boolean twoWords =
        (after.get(0).is("OVER") && after.get(1).isIdentifier())
            || (after.get(0).in(Set.of("RESPECT", "IGNORE")) && after.get(1).is("NULLS"))
            || isFromFirstOrLast(span, end);
    return twoWords ? end(span, end + 2) : end;
  }

  /** Whether the FROM at this offset is that of NTH_VALUE(…) FROM LAST. */
  static boolean isFromFirstOrLast(TokenSpan span, int offset) {
    return span.sees(offset - 1, ")", "FROM")
        && span.get(offset + 1).in(Set.of("FIRST", "LAST"))
        && span.get(offset + 2).in(Set.of("OVER", "RESPECT", "IGNORE"));
  }

  boolean isWindow() {
    return over() < call.size();
  }

  private int over() {
    return call.find(i -> i > open && call.get(i).is("OVER"));
  }

  /**
   * An aggregate; {@code name} is its upper-case name if it is built in, and {@code text} starts
   * with it.
   */
  MaskedExpr aggregate(String name, MaskedExprBuilder text) throws SQLException {
    TokenSpan argument = call.inside(open);
    boolean distinct = argument.takes(0, "DISTINCT");
    TokenSpan value = (distinct ? argument.skip(1) : argument.without("ALL")).bare();
    boolean mayBeRow =
        name.equals("COUNT") && !distinct && value.size() == (value.get(2).is("*") ? 3 : 1);
    Optional<NameScope.Row> row =
        mayBeRow ? scalars.scope().wholeRow(value).map(NameScope.Table::row) : Optional.empty();
    boolean star = value.isStar() && (value.size() == 1 || !call.has(Trait.WHOLE_ROWS));
    boolean plain =
        value.items().size() == 1
            && value.all("ORDER").isEmpty()
            && !value.get(0).is("ROW")
            && !(value.isBracketed() && !value.isQuery());
    String kept = FROM_TOTALS.contains(name) ? name : ALSO_FROM_TOTALS.get(name);
    if (kept == null || !plain) {
      function(text, call, distinct ? List.of() : impliedOrder(name));

      return MaskedExpr.call(
          new Operator.Aggregate(Input.Aggregate.OTHER, false, text.pieces()),
          call,
          text.arguments());
    }
    if (star || row.isPresent()) {
      value.cover();
    }
    MaskedExpr counted =
        row.isPresent()
            ? row.get().present()
            : star ? MaskedExpr.text(List.of("1")) : scalars.mask(value);
    int filter = call.after(open);
    if (call.takes(filter, "FILTER", "(", "WHERE")) {
      MaskedExpr condition = scalars.mask(call.inside(filter + 1).skip(1));
      counted = MaskedExpr.text(List.of("CASE WHEN ", " THEN ", " END"), condition, counted);
    }
    if (kept.equals("ANY") || kept.equals("EVERY")) {
      return quantified(counted, kept.equals("EVERY"));
    }
    Input.Aggregate function = Input.Aggregate.valueOf(kept);
    boolean counts = function != Input.Aggregate.MIN && function != Input.Aggregate.MAX;
    return MaskedExpr.call(
        new Operator.Aggregate(function, distinct && counts, List.of()),
        call,
        star && filter == call.size() ? List.of() : List.of(counted));
  }

  /** Whether any value is true, or every one, from a sum of the true ones or of the false ones. */
  private MaskedExpr quantified(MaskedExpr value, boolean every) {
    MaskedExpr bit =
        MaskedExpr.text(
            List.of((every ? "1 - " : "") + "CAST(CAST(", " AS BOOLEAN) AS INTEGER)"), value);
    return MaskedExpr.text(
        List.of("(", every ? " = 0)" : " > 0)"),
        MaskedExpr.call(Operator.Aggregate.of(Input.Aggregate.SUM), call, List.of(bit)));
  }

  /** The keys by which an aggregate without ORDER BY must sort, to meet rows as the query does. */
  private List<RowOrder.Key> impliedOrder(String name) throws SQLException {
    boolean collects =
        name.matches("(ARRAY_|STRING_|LIST|XML|JSON.*)AGG|GROUP_CONCAT")
            || (call.has(Trait.ORDERED_USER_AGGREGATES) && name.contains("."));
    if (!collects
        || !call.inside(open).all("ORDER").isEmpty()
        || call.get(call.after(open)).is("WITHIN")) {
      return List.of();
    }
    // JSON_OBJECTAGG takes no ORDER BY.
    boolean sorts = !name.equals("JSON_OBJECTAGG") || !scalars.ofRows().exists();
    return (sorts ? scalars.ofRows() : RowOrder.UNKNOWN).keysFor(call, name, scalars.standIns());
  }

  /** A window function; {@code text} starts with its name. */
  MaskedExpr window(String name, MaskedExprBuilder text) throws SQLException {
    int over = over();
    function(text, call.slice(0, over), List.of());
    call.takes(over, "OVER");
    TokenSpan window = call.get(over + 1).is("(") ? call.takeInside(over + 1) : call.skip(over + 1);
    return new WindowMasker(call, window, scalars.windows(), scalars).mask(name, text);
  }

  private void function(MaskedExprBuilder text, TokenSpan span, List<RowOrder.Key> implied)
      throws SQLException {
    TokenSpan inside = span.takeInside(open);
    int first = inside.get(0).in(Set.of("DISTINCT", "ALL")) ? 1 : 0;
    int order = inside.find(i -> inside.sees(i, "ORDER", "BY"));
    text.add("(").addAll(inside.slice(0, first));
    List<TokenSpan> items = inside.slice(first, order).items();
    for (int i = 0; i < items.size(); i++) {
      TokenSpan item = items.get(i);
      if (i > 0) {
        text.add(",");
      }
      if (item.isStar() && (item.size() == 1 || !span.has(Trait.WHOLE_ROWS))) {
        item.cover();
        text.add("*");
      } else {
        text.add(scalars.mask(item));
      }
    }
    RowOrder.copy(inside.skip(order).without("ORDER", "BY"), scalars, text);
    if (!implied.isEmpty()
        && call.has(Trait.LISTAGG_WITHIN_GROUP)
        && span.get(0).in(Set.of("LISTAGG", "GROUP_CONCAT"))) {
      text.add(") WITHIN GROUP (");
    }
    RowOrder.write(implied, text);
    text.add(")");
    for (int i = span.partner(open) + 1; i < span.size(); i++) {
      text.add(span, i);
      if (span.get(i).is("(")) {
        TokenSpan clause = span.inside(i);
        if (clause.get(0).is("WHERE")) {
          text.add(clause, 0).add(scalars.mask(clause.skip(1)));
        } else {
          RowOrder.copy(clause.without("ORDER", "BY"), scalars, text);
        }
        i = span.partner(i) - 1;
      }
    }
  }
}
