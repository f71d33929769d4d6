package io.logwake.internal.db.h2.dialect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.DatabaseCatalog;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.Token;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.h2.api.ErrorCode;
import org.h2.jdbc.JdbcConnection;

/**
 * H2's catalog. Names are resolved by preparing a query, so H2's own rules apply.
 *
 * @param sql the user's session
 * @param writer the session that writes the catalog
 */
public record H2Metadata(SqlRunner sql, SqlRunner writer, JdbcConnection h2, NamingRules naming)
    implements DatabaseCatalog {
  private static final Set<Integer> NO_SUCH_RELATION =
      Set.of(
          ErrorCode.TABLE_OR_VIEW_NOT_FOUND_1, ErrorCode.TABLE_OR_VIEW_NOT_FOUND_WITH_CANDIDATES_2,
          ErrorCode.TABLE_OR_VIEW_NOT_FOUND_DATABASE_EMPTY_1, ErrorCode.SCHEMA_NOT_FOUND_1);

  @Override
  public Dialect dialect() {
    return new H2Dialect(h2.getMode());
  }

  @Override
  public Optional<Name> resolve(Name name) throws SQLException {
    // H2 writes each failed statement to its trace file, so the usual miss is found without one.
    if (!sql.holds(
        "SELECT EXISTS(SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_NAME = ?1)"
            + " OR EXISTS(SELECT 1 FROM INFORMATION_SCHEMA.SYNONYMS WHERE SYNONYM_NAME = ?1)",
        name.name())) {
      return Optional.empty();
    }
    try (PreparedStatement query = sql.prepare("SELECT * FROM " + name.sql())) {
      ResultSetMetaData columns = query.getMetaData();
      boolean known =
          columns.getColumnCount() > 0
              && !requireNonNullElse(columns.getTableName(1), "").isEmpty();
      return Optional.of(
          known ? new Name(columns.getSchemaName(1), columns.getTableName(1)) : placed(name));
    } catch (SQLException e) {
      if (NO_SUCH_RELATION.contains(e.getErrorCode())) {
        return Optional.empty();
      }
      // The relation is there, though this user may not read it, an ALTER is replacing it, or it is
      // a view that is broken.
      if (e.getErrorCode() == ErrorCode.NOT_ENOUGH_RIGHTS_FOR_1
          || e.getErrorCode() == ErrorCode.COLUMN_NOT_FOUND_1
          || e.getErrorCode() == ErrorCode.VIEW_IS_INVALID_2) {
        return Optional.of(placed(name));
      }
      throw e;
    }
  }

  /** H2 keeps such a view's rows in a table whose name ends in $1. */
  @Override
  public boolean isNativeView(Name name) throws SQLException {
    return resolve(new Name(name.schema(), name.name() + "$1")).isPresent();
  }

  @Override
  public Name placed(Name name) throws SQLException {
    return name.schema() == null ? name.in(sql.connection().getSchema()) : name;
  }

  @Override
  public Relation relation(Name given) throws SQLException {
    Optional<Name> resolved = resolve(given);
    if (resolved.isEmpty()) {
      throw SqlState.UNKNOWN_SOURCE.error(
          "There is no table or view " + given + "; check its spelling, letter case and schema");
    }
    Name name = resolved.get();
    String where = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
    boolean stored =
        sql.holds(
            "SELECT TABLE_TYPE = 'BASE TABLE' AND TABLE_CLASS LIKE '%.MVTable' FROM INFORMATION_SCHEMA.TABLES"
                + where,
            name.schema(),
            name.name());
    if (!stored || naming.fold("logwake").equals(name.schema())) {
      throw SqlState.UNSUPPORTED.error(
          name + ", an ordinary view or a temporary, linked or system table,");
    }
    List<Map.Entry<String, Boolean>> listed =
        sql.list(
            "SELECT COLUMN_NAME, IS_VISIBLE FROM INFORMATION_SCHEMA.COLUMNS"
                + where
                + " ORDER BY ORDINAL_POSITION",
            row -> Map.entry(row.getString(1), row.getBoolean(2)),
            name.schema(),
            name.name());
    List<String> names = listed.stream().map(Map.Entry::getKey).toList();
    List<ColumnType> types = types(name, names);
    List<Relation.Attribute> columns =
        IntStream.range(0, names.size())
            .mapToObj(
                i -> new Relation.Attribute(names.get(i), types.get(i), listed.get(i).getValue()))
            .toList();
    Map<String, List<Integer>> indexes = new LinkedHashMap<>();
    sql.list(
            "SELECT INDEX_NAME, COLUMN_NAME FROM INFORMATION_SCHEMA.INDEX_COLUMNS"
                + where
                + " ORDER BY INDEX_NAME, ORDINAL_POSITION",
            row -> Map.entry(row.getString(1), names.indexOf(row.getString(2))),
            name.schema(),
            name.name())
        .forEach(
            column ->
                indexes
                    .computeIfAbsent(column.getKey(), index -> new ArrayList<>())
                    .add(column.getValue()));
    Optional<String> key =
        sql.text(
            "SELECT INDEX_NAME FROM INFORMATION_SCHEMA.INDEXES"
                + where
                + " AND INDEX_TYPE_NAME = 'PRIMARY KEY'",
            name.schema(),
            name.name());
    return new Relation(
        name, columns, key.map(indexes::get).orElse(null), List.copyOf(indexes.values()));
  }

  private List<ColumnType> types(Name relation, List<String> columns) throws SQLException {
    String list = columns.stream().map(Name::quote).collect(joining(", "));
    try {
      return types("SELECT " + list + " FROM " + relation.sql(), rescales(relation));
    } catch (SQLException e) {
      throw e.getErrorCode() == ErrorCode.NOT_ENOUGH_RIGHTS_FOR_1 ? unreadable(relation) : e;
    }
  }

  /** Whether a table gives each decimal its column's scale. A Logwake view's does not. */
  private boolean rescales(Name table) throws SQLException {
    return !h2.getMode().convertOnlyToSmallerScale
        && !sql.holds(
            "SELECT TRUE FROM INFORMATION_SCHEMA.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ? AND TRIGGER_NAME LIKE ?",
            table.schema(),
            table.name(),
            naming.fold("logwake_guard_%"));
  }

  @Override
  public Optional<Definition> definition(Name given) throws SQLException {
    Name name = resolve(given).orElse(given);
    Optional<String> query =
        sql.text(
            "SELECT VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?"
                + " AND UPPER(TABLE_SCHEMA) NOT IN ('LOGWAKE', 'INFORMATION_SCHEMA', 'PG_CATALOG')",
            name.schema(),
            name.name());
    return query.isEmpty()
        ? Optional.empty()
        : Optional.of(new Definition(name, labels("SELECT * FROM " + name.sql()), query.get()));
  }

  @Override
  public Optional<Routine> routine(Name name) throws SQLException {
    List<Routine> named =
        sql.list(
            "SELECT ROUTINE_SCHEMA, ROUTINE_NAME, ROUTINE_TYPE, IS_DETERMINISTIC FROM INFORMATION_SCHEMA.ROUTINES WHERE UPPER(ROUTINE_NAME) = UPPER(?)",
            row ->
                new Routine(
                    new Name(row.getString(1), row.getString(2)),
                    "AGGREGATE".equals(row.getString(3)),
                    "YES".equals(row.getString(4)),
                    false,
                    List.of()),
            name.name());
    if (named.isEmpty()) {
      return Optional.empty();
    }
    List<String> path = new ArrayList<>(List.of(requireNonNull(placed(name).schema())));
    if (name.schema() == null) {
      Lexer.tokens(sql.text("SELECT CURRENT_PATH").orElse(""), H2Syntax.SYNTAX).stream()
          .filter(Token::isIdentifier)
          .forEach(token -> path.add(token.identifier(naming)));
    }
    return path.stream()
        .flatMap(
            schema ->
                named.stream().filter(r -> naming.same(schema, requireNonNull(r.name().schema()))))
        .findFirst();
  }

  @Override
  public boolean hasRoutine(String name) throws SQLException {
    return routine(new Name(null, naming.fold(name))).isPresent();
  }

  @Override
  public List<ColumnType> types(String query) throws SQLException {
    return types(query, false);
  }

  private List<ColumnType> types(String query, boolean rescaled) throws SQLException {
    boolean collated =
        sql.holds(
            "SELECT SETTING_VALUE <> 'OFF' FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'COLLATION'");
    try (PreparedStatement statement = sql.prepare(query)) {
      ResultSetMetaData columns = statement.getMetaData();
      List<ColumnType> types = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        types.add(
            H2Dialect.type(
                columns.getColumnTypeName(i),
                columns.getPrecision(i),
                columns.getScale(i),
                collated,
                rescaled));
      }
      return types;
    }
  }

  @Override
  public List<String> labels(String query) throws SQLException {
    try (PreparedStatement statement = sql.prepare(query)) {
      ResultSetMetaData columns = statement.getMetaData();
      if (columns == null) {
        throw SqlState.SYNTAX.error("A view needs a query after AS, such as a SELECT");
      }
      List<String> labels = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        labels.add(columns.getColumnLabel(i));
      }
      return labels;
    } catch (SQLException e) {
      String message = String.valueOf(e.getMessage()).replaceFirst("(?s); SQL statement:.*", "");
      if (NO_SUCH_RELATION.contains(e.getErrorCode())) {
        throw SqlState.UNKNOWN_SOURCE.error(
            message + "; check its spelling, letter case and schema");
      }
      throw e.getErrorCode() == ErrorCode.SYNTAX_ERROR_1
              || e.getErrorCode() == ErrorCode.SYNTAX_ERROR_2
          ? SqlState.SYNTAX.error(message)
          : e;
    }
  }

  @Override
  public boolean resolvesInAnySchema(String query) throws SQLException {
    String own = sql.connection().getSchema();
    sql.run("SET SCHEMA INFORMATION_SCHEMA");
    try {
      sql.prepare(query).close();
      return true;
    } catch (SQLException e) {
      return false;
    } finally {
      sql.run("SET SCHEMA " + Name.quote(own));
    }
  }

  @Override
  public boolean lockRows(String query, boolean noWait) throws SQLException {
    try {
      writer.run(query + " FOR UPDATE" + (noWait ? " NOWAIT" : ""));
      return true;
    } catch (SQLException e) {
      if (noWait && e.getErrorCode() == ErrorCode.LOCK_TIMEOUT_1) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public boolean fits(ColumnType value, ColumnType column) {
    return value.name().equals(column.name())
        && value.scale() == column.scale()
        && (value.precision() == column.precision()
            || (value.precision() < column.precision()
                && value.name().matches("NUMERIC|DECIMAL|.* VARYING")));
  }

  /** The error for a user who may not read a table or view. */
  public static SQLException unreadable(Name relation) {
    return SqlState.NO_RIGHT.error(
        "This user has no SELECT right on "
            + relation
            + "; have it granted, or connect as another");
  }

  @Override
  public Set<String> columnsWithoutNull(Name table) throws SQLException {
    return Set.copyOf(
        sql.list(
            "SELECT COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND IS_NULLABLE = 'NO'",
            row -> row.getString(1),
            table.schema(),
            table.name()));
  }
}
