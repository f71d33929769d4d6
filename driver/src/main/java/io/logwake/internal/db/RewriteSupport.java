package io.logwake.internal.db;

import io.logwake.internal.sql.Name;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the database must confirm before one of its views answers a query in place of its tables.
 */
public interface RewriteSupport {
  /**
   * Whether a view equals its query, as this session would run that now.
   *
   * @param obstacle why it may not, in words; null if it does
   * @param stamp differs from an earlier one if the view, its tables or the meaning of a name may
   */
  record State(@Nullable String obstacle, String stamp) {
    /** From a routine's answer, which starts with "=" before a stamp. */
    public static State of(String answer) {
      return answer.startsWith("=") ? new State(null, answer) : new State(answer, "");
    }
  }

  /** An object that is the same only for connections to one database, and that goes with them. */
  Object database();

  /** Changes about every second, since another process may enable a view. */
  long tick();

  /** Whether Logwake is installed. This costs a query at most. */
  boolean isInstalled() throws SQLException;

  /**
   * Asks for a view's state.
   *
   * @param unqualified tables that the session must find by their names alone
   * @param commonTables names that the query gives to its own common table expressions
   * @param sessionFree whether the view's query means the same in each time zone and current schema
   */
  State state(int view, List<Name> unqualified, Set<String> commonTables, boolean sessionFree)
      throws SQLException;

  /**
   * After a view has been read: counts that, unless the view has been replaced since that state.
   */
  boolean answered(int view, State before) throws SQLException;

  /** As much of a column's type as can show in its values. */
  String valueType(ResultSetMetaData columns, int column) throws SQLException;
}
