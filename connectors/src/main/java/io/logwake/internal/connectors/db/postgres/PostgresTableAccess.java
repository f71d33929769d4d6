package io.logwake.internal.connectors.db.postgres;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableAccess;
import io.logwake.internal.connectors.db.TableColumn;
import io.logwake.internal.connectors.db.TableName;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Reads PostgreSQL's {@code pg_catalog}. */
final class PostgresTableAccess implements TableAccess {
  /** The driver takes more, but gains nothing from it. */
  private static final int PARAMETERS_PER_INSERT = 1_000;

  private static final String TABLES =
      "SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace";

  private static final String COLUMNS =
      """
      SELECT attname, format_type(atttypid, atttypmod), NOT attnotnull, attgenerated <> '',
        (WITH RECURSIVE under(id, size, depth) AS (
           SELECT atttypid, atttypmod, 0
           UNION ALL SELECT typbasetype, typtypmod, depth + 1 FROM under JOIN pg_type t ON t.oid = id AND typtype = 'd')
         SELECT format_type(id, size) FROM under ORDER BY depth DESC LIMIT 1)
      FROM pg_attribute
      WHERE attrelid = to_regclass(format('%I.%I', CAST(? AS text), CAST(? AS text))) AND attnum > 0 AND NOT attisdropped
      ORDER BY attnum""";

  private static final String EQUAL_BY_TEXT =
      """
      SELECT attname FROM pg_attribute LEFT JOIN pg_collation c ON c.oid = attcollation
      WHERE attrelid = to_regclass(?) AND attnum > 0 AND c.collisdeterministic IS NOT FALSE
        AND atttypid = ANY (CAST('{int2,int4,int8,uuid,text,varchar}' AS regtype[]))""";

  /** A view depends through its rule, and a function on a table through its row type. */
  private static final String DEPENDENTS =
      """
      WITH RECURSIVE own AS (
        SELECT oid, reltype FROM pg_class
        WHERE relnamespace = 'logwake'::regnamespace OR oid IN (SELECT to_regclass(name) FROM unnest(?) name)),
      gone(classid, objid, part) AS (
        SELECT 'pg_class'::regclass::oid, oid, 0 FROM own UNION SELECT 'pg_type'::regclass::oid, reltype, 0 FROM own
        UNION
        SELECT CASE WHEN r.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass::oid END, COALESCE(r.ev_class, d.objid), d.objsubid
        FROM gone g JOIN pg_depend d ON d.refclassid = g.classid AND d.refobjid = g.objid AND d.deptype = 'n' AND g.part IN (0, d.refobjsubid)
        LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid AND r.rulename = '_RETURN')
      SELECT o.type, o.identity FROM gone, pg_identify_object(classid, objid, part) o
      WHERE objid NOT IN (SELECT oid FROM own UNION ALL SELECT reltype FROM own) AND o.identity !~ '(^| )logwake[._]'""";

  @Override
  public boolean exists(SqlClient db, TableName table) throws SQLException {
    return db.any(TABLES + " WHERE n.nspname = ? AND c.relname = ?", table.schema(), table.name());
  }

  @Override
  public Optional<TableName> resolve(SqlClient db, List<String> parts) throws SQLException {
    String name = parts.stream().map(SqlClient::quote).collect(joining("."));
    return db.first(TABLES + " WHERE c.oid = to_regclass(?)", TableName::read, name);
  }

  @Override
  public List<TableColumn> columns(SqlClient db, TableName table) throws SQLException {
    return db.list(COLUMNS, PostgresTableAccess::column, table.schema(), table.name());
  }

  private static TableColumn column(ResultSet row) throws SQLException {
    return new TableColumn(
        row.getString(1), type(row, 2), type(row, 5), row.getBoolean(3), row.getBoolean(4));
  }

  /** With {@code quote_all_identifiers}, PostgreSQL quotes even its own types. */
  private static String type(ResultSet row, int column) throws SQLException {
    return row.getString(column).replaceFirst("^\"(date|uuid|jsonb?|bytea|text|money)\"", "$1");
  }

  @Override
  public List<String> equalByText(SqlClient db, TableName table) throws SQLException {
    return db.texts(EQUAL_BY_TEXT, table.sql());
  }

  @Override
  public boolean lacksType(SqlClient db, String type) throws SQLException {
    return db.any("SELECT 1 WHERE to_regtype(?) IS NULL", type);
  }

  @Override
  public boolean hidesRows(SqlClient db, TableName table) throws SQLException {
    return db.any("SELECT 1 WHERE row_security_active(CAST(? AS text))", table.sql());
  }

  @Override
  public boolean mayIgnoreCase() {
    return false;
  }

  @Override
  public List<Dependent> dependents(SqlClient db, List<TableName> own) throws SQLException {
    Array names = db.connection().createArrayOf("text", own.stream().map(TableName::sql).toArray());
    return db.list(DEPENDENTS, row -> new Dependent(row.getString(1), row.getString(2)), names);
  }

  /** Text stands in for the equality that some types lack. */
  @Override
  public String same(String left, String right) {
    return "CAST(" + left + " AS text) IS NOT DISTINCT FROM CAST(" + right + " AS text)";
  }

  @Override
  public String deleteOne(TableName table, String where) {
    return "DELETE FROM %1$s WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM %1$s%2$s LIMIT 1)"
        .formatted(table.sql(), where);
  }

  /** Many rows to a statement cost much less than a batch of single rows. */
  @Override
  public int rowsPerInsert(int columns) {
    return Math.max(1, PARAMETERS_PER_INSERT / columns);
  }
}
