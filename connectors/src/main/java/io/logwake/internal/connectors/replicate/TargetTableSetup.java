package io.logwake.internal.connectors.replicate;

import io.logwake.api.Column;
import io.logwake.api.Source;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableColumn;
import io.logwake.internal.connectors.db.TableName;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds each source's table in the target, and gives it the columns that it lacks. */
record TargetTableSetup(SqlClient from, SqlClient to) {
  /** May start the bookmark over. It runs before the DDL, so that a crash cannot come between. */
  interface Recopy {
    /** Takes the source's columns that the target lacks; none if it lacks the table. */
    void run(List<String> columns) throws SQLException;
  }

  TargetTable align(int id, Source source, Recopy recopy) throws SQLException {
    TableName name = nameOf(TableName.of(source));
    List<TableColumn> present = to.tables().columns(to, name);
    List<String> wanted = columnNames(source);
    Map<String, String> types = new HashMap<>();
    from.tables()
        .columns(from, TableName.of(source))
        .forEach(field -> types.put(field.name(), field.type()));
    List<String> missing = new ArrayList<>();
    List<String> lacking = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      String column = source.columns().get(i).name();
      String type = types.get(column);
      if (type == null) {
        throw SqlState.SERIALIZATION.error(source + " was altered while it was read");
      }
      if (type.startsWith("ROW(")) {
        throw SqlState.UNSUPPORTED.error(
            "Column %s of %s is a ROW, which cannot be replicated; replicate a view of its fields",
            column, source);
      }
      TableColumn existing = find(present, wanted, i);
      if (existing != null && existing.cutsIntervalsOf(type)) {
        throw SqlState.UNSUPPORTED.error(
            """
            Column %s of %s in the target has type %s, which may cut the source's values; give it \
            the source's type, or text"""
                .formatted(existing.name(), name, existing.type()));
      }
      if (existing == null) {
        lacking.add(column);
        missing.add(SqlClient.quote(wanted.get(i)) + " " + typeFor(type, column, source));
      }
    }
    if (!missing.isEmpty()) {
      recopy.run(present.isEmpty() ? List.of() : lacking);
    }
    if (present.isEmpty()) {
      create(name, missing, source, wanted);
    } else {
      for (String column : missing) {
        to.run("ALTER TABLE " + name.sql() + " ADD COLUMN " + column);
      }
    }
    return describe(id, source, name, wanted);
  }

  /** Between two databases of one kind a column keeps its type, which may be a user's own. */
  private String typeFor(String type, String column, Source source) throws SQLException {
    if (from.types().equals(to.types()) && to.tables().lacksType(to, type)) {
      throw SqlState.UNSUPPORTED.error(
          "Column %s of %s has type %s, which the target lacks; create the type there, or the column with another type",
          column, source, type);
    }
    return to.types().nearest(type, from.types());
  }

  /** The target reads money in the locale in which the source writes it. */
  String moneyLocale(List<TargetTable> tables) throws SQLException {
    String locale = from.session().moneyLocale(from);
    try {
      to.session().fixFormats(to, locale);
      return locale;
    } catch (SQLException e) {
      if (!SqlState.INVALID_ARGUMENT.matches(e)) {
        throw e;
      }
      if (tables.stream()
          .flatMap(table -> table.fields().stream())
          .anyMatch(field -> field.base().startsWith("money"))) {
        throw SqlState.UNSUPPORTED.error(
            "The target lacks locale "
                + locale
                + ", in which the source writes money; install it there, or give those columns a text type");
      }
      return "C";
    }
  }

  TableName nameOf(TableName source) throws SQLException {
    boolean own = source.schema().equals(from.connection().getSchema());
    String schema = own ? to.connection().getSchema() : local(source.schema());
    TableName exact = new TableName(schema, source.name());
    TableName folded = new TableName(schema, local(source.name()));
    return to.has(exact) && !to.has(folded) ? exact : folded;
  }

  /** Only a name that needs no quotes takes the target's letter case. */
  String local(String name) {
    return from.names().fold(name).equals(name)
        ? to.names().local(from.names().portable(name))
        : name;
  }

  /** A column keeps its spelling if it would otherwise take another's. */
  private List<String> columnNames(Source source) {
    List<String> exact = source.columns().stream().map(Column::name).toList();
    return exact.stream().map(name -> exact.contains(local(name)) ? name : local(name)).toList();
  }

  private static @Nullable TableColumn find(
      List<TableColumn> fields, List<String> wanted, int column) {
    String name = wanted.get(column);
    return fields.stream()
        .filter(
            field ->
                field.name().equals(name)
                    || (field.name().equalsIgnoreCase(name) && !wanted.contains(field.name())))
        .min(Comparator.comparing(field -> !field.name().equals(name)))
        .orElse(null);
  }

  /** A view's key may hold NULL, so there the index is no primary key. */
  private void create(TableName name, List<String> columns, Source source, List<String> wanted)
      throws SQLException {
    if (!to.any("SELECT 1 FROM information_schema.schemata WHERE schema_name = ?", name.schema())) {
      to.run("CREATE SCHEMA " + SqlClient.quote(name.schema()));
    }
    List<String> key =
        source.key().stream()
            .map(column -> SqlClient.quote(wanted.get(source.columns().indexOf(column))))
            .toList();
    boolean nullable =
        from.tables().columns(from, TableName.of(source)).stream()
            .anyMatch(
                field ->
                    field.nullable() && source.columns().get(source.indexOf(field.name())).key());
    String unique = !nullable ? "PRIMARY KEY" : "UNIQUE NULLS NOT DISTINCT";
    to.run(
        "CREATE TABLE %s(%s%s)"
            .formatted(
                name.sql(),
                String.join(", ", columns),
                key.isEmpty() ? "" : ", " + unique + " (" + String.join(", ", key) + ")"));
  }

  private TargetTable describe(int id, Source source, TableName name, List<String> wanted)
      throws SQLException {
    List<TableColumn> present = to.tables().columns(to, name);
    List<TableColumn> fields = new ArrayList<>();
    List<Integer> places = new ArrayList<>();
    List<Integer> key = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      TableColumn field = find(present, wanted, i);
      boolean inKey = source.columns().get(i).key();
      if (field == null || (field.computed() && inKey)) {
        throw SqlState.UNSUPPORTED.error(
            "Table %s of the target cannot take column %s; give it an ordinary column of that name",
            name, wanted.get(i));
      }
      if (inKey) {
        key.add(fields.size());
      }
      if (!field.computed()) {
        fields.add(field);
        places.add(i);
      }
    }
    return new TargetTable(to, id, source, name, fields, places, key);
  }
}
