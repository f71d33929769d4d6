package io.logwake.internal.sql.syntax;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a reader asks for of a source's records, apart from a condition.
 *
 * @param names the columns that it lists, as they are spelled in the table; null for all
 * @param excepts whether it gets all but those
 */
public record Selection(
    @Nullable List<String> names, boolean excepts, boolean eachOperation, boolean withUser) {
  /** All columns of each transaction's net effect. */
  public static final Selection PLAIN = new Selection(null, false, false, false);

  /** Parses {@code [[EXCEPT] (columns)] [EACH OPERATION] [WITH USER]}. */
  public static Selection parse(TokenCursor tokens) throws SQLException {
    boolean excepts = tokens.accept("EXCEPT");
    List<String> names = null;
    if (excepts || tokens.sees("(")) {
      names = new ArrayList<>();
      tokens.expect("(");
      do {
        names.add(tokens.identifier("a column's name"));
      } while (tokens.accept(","));
      tokens.expect(")");
    }
    boolean userFirst = tokens.accept("WITH", "USER");
    boolean eachOperation = tokens.accept("EACH", "OPERATION");
    return new Selection(names, excepts, eachOperation, userFirst || tokens.accept("WITH", "USER"));
  }

  /** As it follows a source's name. */
  public String sql() {
    return (names == null
            ? ""
            : names.stream()
                .map(Name::quote)
                .collect(joining(", ", excepts ? " EXCEPT (" : " (", ")")))
        + (eachOperation ? " EACH OPERATION" : "")
        + (withUser ? " WITH USER" : "");
  }

  /** Whether it gets a column that is no part of the key. */
  public boolean admits(String column) {
    return names == null || names.contains(column) != excepts;
  }

  public Selection withNames(List<String> others) {
    return new Selection(others, excepts, eachOperation, withUser);
  }
}
