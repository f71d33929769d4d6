package io.logwake.internal.session;

import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.rewrite.RewritableQuery;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.SqlPart;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A string of statements, parsed as far as Logwake has a part in it.
 *
 * @param items one for each statement
 * @param statementRun how to run the string if it goes to the database whole
 * @param reads the names that its statements read
 * @param query null unless it is one query
 */
public record ParsedScript(
    List<Item> items,
    TransactionTracker.StatementRun statementRun,
    RelationsRead reads,
    @Nullable RewritableQuery query) {
  /**
   * A statement: Logwake's own if it has a command, else the database's, with any CHANGES calls.
   */
  public record Item(SqlPart part, @Nullable Command command, List<ChangesCall> calls) {
    boolean isLogwakes() {
      return command != null || !calls.isEmpty();
    }
  }

  /** Whether it has a Logwake statement or a CHANGES call. */
  public boolean usesLogwake() {
    for (Item item : items) {
      if (item.isLogwakes()) {
        return true;
      }
    }
    return false;
  }

  public List<SqlPart> parts() {
    return items.stream().map(Item::part).toList();
  }

  public int parameterCount() {
    return items.isEmpty() ? 0 : items.get(items.size() - 1).part().lastParameter();
  }
}
