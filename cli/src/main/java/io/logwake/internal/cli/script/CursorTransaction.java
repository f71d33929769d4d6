package io.logwake.internal.cli.script;

import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.session.ParsedScript;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A transaction around one statement that would have committed by itself, for a driver that reads a
 * whole result at once in autocommit. Closing it rolls back what was not committed.
 */
final class CursorTransaction implements AutoCloseable {
  /** All of these may stand in a transaction, which CALL, VACUUM and some DDL may not. */
  private static final Set<String> QUERIES =
      Set.of("SELECT", "WITH", "VALUES", "TABLE", "(", "EXECUTE", "FETCH");

  private static final Set<String> WRITES = Set.of("INSERT", "UPDATE", "DELETE", "MERGE");

  private final SqlClient db;
  private final LogwakeSession session;
  private boolean written;
  private boolean committed;

  private CursorTransaction(SqlClient db, LogwakeSession session) {
    this.db = db;
    this.session = session;
  }

  /** Begins one, unless the statement needs none, or the user has a transaction open. */
  static @Nullable CursorTransaction around(String sql, SqlClient db, LogwakeSession session)
      throws SQLException {
    if (db.session().fetchesInAutoCommit() || !session.backend().transactions().commitsAtOnce()) {
      return null;
    }
    ParsedScript script = session.parse(sql);
    if (script.items().size() != 1) {
      return null;
    }
    ParsedScript.Item item = script.items().get(0);
    if (!givesRows(item.part()) || readsWatch(item)) {
      return null;
    }
    db.connection().setAutoCommit(false);
    return new CursorTransaction(db, session);
  }

  private static boolean givesRows(SqlPart part) {
    return QUERIES.contains(part.verb()) || (WRITES.contains(part.verb()) && part.has("RETURNING"));
  }

  /** A watch gives up its records with the first row, so a later row's failure would lose them. */
  private static boolean readsWatch(ParsedScript.Item item) {
    return item.calls().stream().anyMatch(call -> call.from() == null && call.moment() == null);
  }

  /** Whether the statement has changed or locked a row so far, which a SELECT may do too. */
  boolean hasWritten() throws SQLException {
    written = written || session.alone(session.backend().transactions()::current).isPresent();
    return written;
  }

  /** Returns the warnings of the work that was deferred until now. */
  @Nullable SQLWarning commit() throws SQLException {
    db.connection().clearWarnings();
    db.connection().commit();
    committed = true;
    return db.connection().getWarnings();
  }

  boolean isCommitted() {
    return committed;
  }

  @Override
  public void close() throws SQLException {
    db.abandon();
  }
}
