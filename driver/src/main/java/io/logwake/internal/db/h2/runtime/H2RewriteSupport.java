package io.logwake.internal.db.h2.runtime;

import io.logwake.internal.db.RewriteSupport;
import io.logwake.internal.sql.Name;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Asks the JVM that owns the database whether a view may answer a query. */
public record H2RewriteSupport(H2Transactions transactions, @Override Object database)
    implements RewriteSupport {
  @Override
  public long tick() {
    return System.nanoTime() >> 30;
  }

  @Override
  public boolean isInstalled() throws SQLException {
    return transactions.catalogCache.installedNow();
  }

  @Override
  public State state(
      int view, List<Name> unqualified, Set<String> commonTables, boolean sessionFree)
      throws SQLException {
    String[] names =
        Stream.concat(
                unqualified.stream().flatMap(name -> Stream.of(name.schema(), name.name())),
                commonTables.stream().flatMap(name -> Stream.of(null, name)))
            .toArray(String[]::new);
    boolean inTransaction = !transactions.commitsAtOnce();
    return State.of(
        transactions
            .sql
            .text(
                "SELECT logwake.rewrite_state(?, ?, ?, ?)", view, names, sessionFree, inTransaction)
            .orElseThrow());
  }

  @Override
  public boolean answered(int view, State before) throws SQLException {
    return transactions.sql.holds("SELECT logwake.answered(?, ?)", view, before.stamp());
  }

  /** The scale of a quotient follows from its type. */
  @Override
  public String valueType(ResultSetMetaData columns, int column) throws SQLException {
    return columns.getColumnTypeName(column).replace("DECIMAL", "NUMERIC")
        + " "
        + columns.getScale(column);
  }
}
