package io.logwake.internal.sql.match;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.render.SchemaLookup;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The tables and functions that queries name.
 *
 * @param known what has been found out so far, which may serve other sessions too
 */
public record MatchCatalog(SchemaLookup lookup, Tables tables, Known known) {
  /** What a name in a FROM clause stands for, and what the database knows of that. */
  public interface Tables {
    /** Fails with a {@link Mismatch} if it is none that is looked for. */
    Name resolve(Name written) throws SQLException;

    Set<String> columnsWithoutNull(Name table) throws SQLException;
  }

  /** Facts that hold until the next DDL. */
  public static final class Known {
    private final ConcurrentMap<Name, Table> tables = new ConcurrentHashMap<>();
    private final ConcurrentMap<Name, Call> functions = new ConcurrentHashMap<>();
  }

  /** A column; its type is null if it is computed. */
  record Field(String name, @Nullable ColumnType type, boolean visible, boolean neverNull) {}

  /** A table or an ordinary view. {@code key} is empty if it has none. */
  record Table(Name name, List<Field> fields, List<Integer> key, List<List<Integer>> indexes) {}

  /** What a call's value depends on. */
  enum Call {
    ARGUMENTS,
    GROUP,
    WINDOW,
    SEVERAL_ROWS,
    CLOCK,
    ANYTHING
  }

  NamingRules naming() {
    return lookup.naming();
  }

  Table table(Name written) throws SQLException {
    Name name = tables.resolve(written);
    Table table = known.tables.get(name);
    if (table == null) {
      table = read(name);
      known.tables.put(name, table);
    }
    return table;
  }

  private Table read(Name name) throws SQLException {
    Optional<SchemaLookup.Definition> ordinary = lookup.definition(name);
    if (ordinary.isPresent()) {
      List<String> names = ordinary.get().columns();
      List<ColumnType> types = lookup.types("SELECT * FROM " + name.sql());
      return new Table(
          name,
          IntStream.range(0, names.size())
              .mapToObj(i -> new Field(names.get(i), types.get(i), true, false))
              .toList(),
          List.of(),
          List.of());
    }
    Relation relation = lookup.relation(name);
    Set<String> filled = tables.columnsWithoutNull(name);
    return new Table(
        name,
        relation.columns().stream()
            .map(
                column ->
                    new Field(
                        column.name(),
                        column.type(),
                        column.visible(),
                        filled.contains(column.name())))
            .toList(),
        requireNonNullElse(relation.key(), List.of()),
        relation.indexes());
  }

  /** The kind of a function that is written without brackets, if the word is one. */
  Optional<Call> builtIn(String word, boolean hasBrackets) {
    Dialect dialect = lookup.dialect();
    if (dialect.clockType(word, hasBrackets).isPresent() || word.equals("CURRENT_DATE")) {
      return Optional.of(Call.CLOCK);
    }
    return dialect.isVolatile(word, hasBrackets) ? Optional.of(Call.ANYTHING) : Optional.empty();
  }

  Call function(Name name) throws SQLException {
    String word = name.name().toUpperCase(Locale.ROOT);
    Optional<Call> builtIn = builtIn(word, true);
    if (builtIn.isPresent()) {
      return builtIn.get();
    }
    if (name.schema() == null && lookup.dialect().isAggregate(word)) {
      return Call.GROUP;
    }
    Call call = known.functions.get(name);
    if (call == null) {
      call = lookup.routine(name).map(MatchCatalog::kind).orElse(Call.ARGUMENTS);
      known.functions.put(name, call);
    }
    return call;
  }

  private static Call kind(SchemaLookup.Routine routine) {
    if (routine.aggregate()) {
      return Call.GROUP;
    }
    if (!routine.deterministic()) {
      return Call.ANYTHING;
    }
    return routine.returnsSet() ? Call.SEVERAL_ROWS : Call.ARGUMENTS;
  }
}
