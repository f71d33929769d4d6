package io.logwake.internal.db.postgres.dialect;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.DatabaseCatalog;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.render.SchemaLookup;
import io.logwake.internal.sql.syntax.SqlEscaping;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** PostgreSQL's catalog, with names resolved by the session's own search path. */
public record PostgresMetadata(
    SqlRunner sql, PhysicalConnection physical, @Nullable ColumnTypeLookup remembered)
    implements DatabaseCatalog {
  private static final NamingRules WITH_BACKSLASHES =
      new NamingRules(NamingRules.Folding.LOWER, false, PostgresSyntax.WITH_BACKSLASHES);
  private static final String CLASS =
      " FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = pg_catalog.to_regclass(?)";

  @Override
  public NamingRules naming() {
    return physical.pgjdbc().getStandardConformingStrings()
        ? PostgresSyntax.NAMING
        : WITH_BACKSLASHES;
  }

  @Override
  public Dialect dialect() {
    return new PostgresDialect();
  }

  @Override
  public Optional<Name> resolve(Name name) throws SQLException {
    return sql.first(
        "SELECT n.nspname, c.relname" + CLASS,
        row -> new Name(row.getString(1), row.getString(2)),
        name.sql());
  }

  @Override
  public boolean isNativeView(Name name) throws SQLException {
    return sql.holds("SELECT c.relkind = 'm'" + CLASS, name.sql());
  }

  @Override
  public Name placed(Name name) throws SQLException {
    return name.schema() != null
        ? name
        : name.in(sql.text("SELECT pg_catalog.current_schema()").orElse("public"));
  }

  @Override
  public Relation relation(Name given) throws SQLException {
    Optional<Name> resolved = resolve(given);
    if (resolved.isEmpty()) {
      throw SqlState.UNKNOWN_SOURCE.error(
          "There is no table or view " + given + "; check its spelling, letter case and schema");
    }
    Name name = resolved.get();
    Optional<String> kind =
        sql.text(
            """
        SELECT CASE
          WHEN c.relkind NOT IN ('r', 'p') OR c.relpersistence = 't' OR n.nspname IN ('logwake', 'pg_catalog', 'information_schema')
            THEN 'an ordinary view, a native materialized one, or a temporary, foreign or system table'
          WHEN c.relpersistence = 'u' THEN 'an unlogged table, which a crash empties unseen'
          WHEN c.relkind = 'r' AND EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhparent = c.oid) THEN 'a table that others inherit from'
          WHEN EXISTS (SELECT FROM pg_catalog.pg_partition_tree(c.oid) t JOIN pg_catalog.pg_class p ON p.oid = t.relid
                       WHERE p.relkind = 'f' OR p.relpersistence = 'u') THEN 'a table with a foreign or unlogged partition'
          WHEN EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v') THEN 'a table with a virtual column'
        END"""
                + CLASS,
            name.sql());
    if (kind.isPresent()) {
      throw SqlState.UNSUPPORTED.error(name + ", " + kind.get() + ",");
    }

    List<Integer> numbers = new ArrayList<>();
    List<Relation.Attribute> columns =
        sql.list(
            "SELECT attnum, attname, atttypid, atttypmod FROM pg_catalog.pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
            row -> {
              numbers.add(row.getInt(1));
              return new Relation.Attribute(
                  row.getString(2), columnTypes().of(row.getLong(3), row.getInt(4)), true);
            },
            name.sql());
    String indexes =
        "SELECT (indkey::int2[])[0:indnkeyatts - 1]::int4[] FROM pg_catalog.pg_index i WHERE indrelid = ?::regclass AND indisvalid AND ";
    SqlRunner.RowReader<List<Integer>> ordinals =
        row ->
            Arrays.stream((Integer[]) row.getArray(1).getArray())
                .map(numbers::indexOf)
                .takeWhile(ordinal -> ordinal >= 0)
                .toList();
    List<List<Integer>> usable =
        sql.list(
            indexes
                + "indpred IS NULL AND indkey[0] > 0 AND EXISTS (SELECT FROM pg_catalog.pg_class c"
                + " JOIN pg_catalog.pg_am a ON a.oid = c.relam WHERE c.oid = i.indexrelid AND a.amname IN ('btree', 'hash')) ORDER BY indexrelid",
            ordinals,
            name.sql());
    // A deferrable key can be duplicated for a while, so it is none.
    return new Relation(
        name,
        columns,
        sql.first(indexes + "indisprimary AND indimmediate", ordinals, name.sql()).orElse(null),
        usable);
  }

  @Override
  public Optional<Definition> definition(Name name) throws SQLException {
    return sql.first(
        "SELECT n.nspname, c.relname, pg_catalog.pg_get_viewdef(c.oid), ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute"
            + " WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum)"
            + CLASS
            + " AND c.relkind = 'v' AND c.relpersistence <> 't' AND n.nspname NOT IN ('logwake', 'pg_catalog', 'information_schema')",
        row ->
            new Definition(
                new Name(row.getString(1), row.getString(2)),
                List.of((String[]) row.getArray(4).getArray()),
                SqlEscaping.escape(row.getString(3), naming().syntax())),
        name.sql());
  }

  /**
   * Overloads are judged together, and leniently: once a view's query is parsed, PostgreSQL tells
   * which it means. A name that PostgreSQL has too keeps no schema, so that all its overloads
   * count.
   */
  @Override
  public Optional<Routine> routine(Name name) throws SQLException {
    return sql.first(
        """
        SELECT CASE WHEN bool_or(n.nspname = 'pg_catalog') OR count(DISTINCT n.oid) > 1 THEN ?::text ELSE min(n.nspname) END,
          bool_or(p.prokind = 'a'), bool_or(%s), bool_or(p.proretset), min(fields)
        FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace, LATERAL (SELECT COALESCE(
          (SELECT array_agg(attname::text ORDER BY attnum) FROM pg_catalog.pg_type t JOIN pg_catalog.pg_attribute ON attrelid = t.typrelid
           WHERE t.oid = p.prorettype AND attnum > 0 AND NOT attisdropped),
          ARRAY(SELECT COALESCE(a.name, '') FROM unnest(p.proargmodes, p.proargnames) a(mode, name) WHERE a.mode IN ('o', 'b', 't')))) f(fields)
        WHERE p.proname = ? AND COALESCE(n.nspname = ?, n.nspname = ANY (pg_catalog.current_schemas(true))) HAVING count(*) > 0"""
            .formatted(DeterminismCondition.OF_FUNCTION),
        row ->
            new Routine(
                new Name(row.getString(1), name.name()),
                row.getBoolean(2),
                row.getBoolean(3),
                row.getBoolean(4),
                List.of((String[]) row.getArray(5).getArray())),
        name.schema(),
        name.name(),
        name.schema());
  }

  @Override
  public boolean hasRoutine(String name) throws SQLException {
    return sql.holds(
        "SELECT true FROM pg_catalog.pg_proc WHERE proname = ? AND pg_catalog.pg_function_is_visible(oid)",
        name);
  }

  @Override
  public List<ColumnType> types(String query) throws SQLException {
    return columnTypes().of(query);
  }

  private ColumnTypeLookup columnTypes() {
    return remembered == null ? new ColumnTypeLookup(sql) : remembered;
  }

  @Override
  public SchemaLookup remembering() {
    return new PostgresMetadata(sql, physical, new ColumnTypeLookup(sql));
  }

  @Override
  public List<String> labels(String query) throws SQLException {
    if (new TokenCursor(query, naming())
        .peek()
        .in(Set.of("INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE", "CALL"))) {
      throw SqlState.SYNTAX.error("A view needs a query after AS, such as a SELECT");
    }
    try {
      return ColumnTypeLookup.fields(sql, query).stream()
          .map(org.postgresql.core.Field::getColumnLabel)
          .toList();
    } catch (PSQLException e) {
      ServerErrorMessage server = e.getServerErrorMessage();
      String message = String.valueOf(server == null ? e.getMessage() : server.getMessage());
      if ("42P01".equals(e.getSQLState()) || "3F000".equals(e.getSQLState())) {
        throw SqlState.UNKNOWN_SOURCE.error(
            message + "; check its spelling, letter case and schema");
      }
      throw SqlState.SYNTAX.matches(e) ? SqlState.SYNTAX.error(message) : e;
    }
  }

  @Override
  public boolean resolvesInAnySchema(String query) throws SQLException {
    sql.run("SAVEPOINT logwake_path; SET LOCAL search_path = pg_catalog");
    try {
      ColumnTypeLookup.fields(sql, query);
      return true;
    } catch (SQLException e) {
      return false;
    } finally {
      sql.run("ROLLBACK TO logwake_path; RELEASE logwake_path");
    }
  }

  /** NOWAIT would end the transaction if it failed. */
  @Override
  public boolean lockRows(String query, boolean noWait) throws SQLException {
    return !sql.list(query + " FOR NO KEY UPDATE" + (noWait ? " SKIP LOCKED" : ""), row -> true)
            .isEmpty()
        || !noWait;
  }

  @Override
  public boolean fits(ColumnType value, ColumnType column) {
    return value.name().equals(column.name());
  }

  @Override
  public Set<String> columnsWithoutNull(Name table) throws SQLException {
    return Set.copyOf(
        sql.list(
            "SELECT attname FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_class c ON c.oid = attrelid JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace"
                + " WHERE nspname = ? AND relname = ? AND attnotnull",
            row -> row.getString(1),
            table.schema(),
            table.name()));
  }
}
