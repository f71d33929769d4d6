package io.logwake.internal.sql.match;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.syntax.Token;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A parameter that stands where a view's query has a literal. The view answers only if it has that
 * value.
 *
 * @param value a String, a BigDecimal or a Boolean
 */
public record RequiredValue(int parameter, Object value) {
  private static final Set<String> PLAIN_CASTS = Token.words("VARCHAR INT INTEGER BIGINT BOOLEAN");

  /** Whether the application has set it to that, as a type that compares as the literal does. */
  public boolean holdsFor(@Nullable Object bound) {
    if (value instanceof BigDecimal number) {
      boolean exact =
          bound instanceof Integer
              || bound instanceof Long
              || bound instanceof Short
              || bound instanceof BigDecimal;
      return exact && new BigDecimal(String.valueOf(bound)).compareTo(number) == 0;
    }
    return value.equals(bound);
  }

  /** The value under which a query's condition is a view's, if both compare one column. */
  static Optional<RequiredValue> of(Term viewed, Term asked, CanonicalTexts keys) throws Mismatch {
    if (viewed.kind() != Term.Kind.COMPARISON
        || asked.kind() != Term.Kind.COMPARISON
        || !viewed.text().equals(asked.text())) {
      return Optional.empty();
    }
    int side = viewed.parts().get(0).column() != null ? 0 : 1;
    int askedSide = asked.parts().get(0).column() != null ? 0 : 1;
    Term column = viewed.parts().get(side);
    Term literal = viewed.parts().get(1 - side);
    Term parameter = asked.parts().get(1 - askedSide);
    List<Term> cast = parameter.text().equals("CAST") ? parameter.arguments() : List.of();
    if (cast.size() == 3
        && cast.get(2).isIn(PLAIN_CASTS)
        && literal.text().matches("(?s)'.*'|\\d{1,9}|TRUE|FALSE")
        && cast.get(2).is("VARCHAR") == literal.text().startsWith("'")
        && cast.get(2).is("BOOLEAN") == literal.text().matches("TRUE|FALSE")) {
      parameter = cast.get(0);
    }
    ColumnType type = column.type();
    boolean symmetric = viewed.text().equals("=") || viewed.text().equals("<>");
    if (type == null
        || literal.kind() != Term.Kind.LITERAL
        || parameter.kind() != Term.Kind.PARAMETER
        || (side != askedSide && !symmetric)
        || !keys.of(column).equals(keys.of(asked.parts().get(askedSide)))) {
      return Optional.empty();
    }
    int number = Integer.parseInt(parameter.text());
    return value(literal.text(), type).map(value -> new RequiredValue(number, value));
  }

  private static Optional<Object> value(String literal, ColumnType type) {
    if (type.isNumber() && !type.isFloating() && literal.matches("-?\\d+(\\.\\d+)?")) {
      return Optional.of(new BigDecimal(literal));
    }
    if (type.name().matches("(?i)text|character varying(\\(\\d+\\))?")
        && literal.matches("'[^'\\\\]+'")) {
      return Optional.of(literal.substring(1, literal.length() - 1));
    }
    return type.name().equalsIgnoreCase("boolean") && literal.matches("TRUE|FALSE")
        ? Optional.of(literal.equals("TRUE"))
        : Optional.empty();
  }
}
