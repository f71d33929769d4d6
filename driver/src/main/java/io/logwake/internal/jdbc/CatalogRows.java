package io.logwake.internal.jdbc;

import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.syntax.Token;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A list of tables, columns or routines from {@link DatabaseMetaData}. It leaves out the internal
 * objects of schema {@code logwake}, and says which columns of a view cannot be NULL.
 */
final class CatalogRows implements InvocationHandler {
  /** These list objects by pattern, each with its schema in column 2 and its name in column 3. */
  private static final Set<String> METHODS =
      Token.words(
          "getTables getColumns getPseudoColumns getTablePrivileges getUDTs getAttributes"
              + " getFunctions getFunctionColumns getProcedures getProcedureColumns");

  private static final Set<String> DOCUMENTED =
      Token.words(
          "alerts bookmarks columns log maintain progress retention sources subscriptions views");
  private static final int NULLABLE = 11;
  private static final int IS_NULLABLE = 18;

  private final ResultSet rows;
  private final boolean listsColumns;
  private final InstalledObjects objects;
  private int row;

  private CatalogRows(ResultSet rows, boolean listsColumns, InstalledObjects objects) {
    this.rows = rows;
    this.listsColumns = listsColumns;
    this.objects = objects;
  }

  /** What the application gets of a method's result. */
  static ResultSet of(String method, ResultSet rows, LogwakeSession session) {
    return METHODS.contains(method)
        ? (ResultSet)
            Proxy.newProxyInstance(
                CatalogRows.class.getClassLoader(),
                new Class<?>[] {ResultSet.class},
                new CatalogRows(rows, method.equals("getColumns"), new InstalledObjects(session)))
        : rows;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
      throws SQLException {
    return switch (method.getName()) {
      case "next" -> next();
      case "getRow" -> rows.getRow() == 0 ? 0 : row;
      case "beforeFirst" -> moveTo(0);
      case "first" -> moveTo(1);
      case "previous" -> moveTo(row - 1);
      case "relative" -> moveTo(row + (int) arguments[0]);
      case "absolute" -> moveTo((int) arguments[0] + ((int) arguments[0] < 0 ? end() : 0));
      case "last" -> moveTo(end() - 1);
      case "afterLast" -> moveTo(Integer.MAX_VALUE);
      case "isFirst" -> rows.getRow() > 0 && row == 1;
      case "isLast" -> isLast();
      case "getString", "getObject", "getInt", "getShort", "getLong", "getBoolean" ->
          corrected(arguments[0], StandInStatement.call(method, rows, arguments));
      default -> StandInStatement.call(method, rows, arguments);
    };
  }

  private boolean next() throws SQLException {
    row += rows.isAfterLast() ? 0 : 1;
    while (rows.next()) {
      if (!objects.isOwnSchema(rows.getString(2))
          || DOCUMENTED.contains(rows.getString(3).toLowerCase(Locale.ROOT))) {
        return true;
      }
    }
    return false;
  }

  private boolean moveTo(int place) throws SQLException {
    rows.beforeFirst();
    row = 0;
    boolean found = place > 0;
    while (found && row < place) {
      found = next();
    }
    return found;
  }

  /** The place after the last row. */
  private int end() throws SQLException {
    moveTo(Integer.MAX_VALUE);
    return row;
  }

  private boolean isLast() throws SQLException {
    int here = row;
    boolean last = rows.getRow() > 0 && end() == here + 1;
    moveTo(here);
    return last;
  }

  private @Nullable Object corrected(Object column, @Nullable Object value) throws SQLException {
    int number = column instanceof String label ? rows.findColumn(label) : (int) column;
    if (!listsColumns
        || (number != NULLABLE && number != IS_NULLABLE)
        || !objects.lacksNull(new Name(rows.getString(2), rows.getString(3)), rows.getString(4))) {
      return value;
    }
    if (value instanceof String) {
      return number == IS_NULLABLE ? "NO" : "0";
    }
    // DatabaseMetaData.columnNoNulls, in the type that was asked for.
    return Stream.<Object>of(0, (short) 0, 0L, false)
        .filter(zero -> zero.getClass().isInstance(value))
        .findFirst()
        .orElse(value);
  }
}
