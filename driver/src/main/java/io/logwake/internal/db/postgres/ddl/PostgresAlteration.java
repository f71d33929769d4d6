package io.logwake.internal.db.postgres.ddl;

import static java.util.stream.Collectors.toMap;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.LosslessRetypes;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.dialect.PostgresSyntax;
import io.logwake.internal.db.postgres.log.ConnectionSealer;
import io.logwake.internal.db.postgres.log.Reconciler;
import io.logwake.internal.db.postgres.runtime.DdlHook;
import io.logwake.internal.db.postgres.view.BlockingViews;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A DROP or an ALTER that passes through Logwake. It is followed as one from outside would be, but
 * its text tells whether values may change, and views can make way for it; see alterations.sql.
 */
public record PostgresAlteration(
    SqlRunner sql,
    TransactionControl control,
    ConnectionSealer sealer,
    PostgresDdlTracking tracking)
    implements DdlHook {

  @Override
  public <T> T around(SqlPart part, SqlWork<T> execution) throws SQLException {
    if (part.has("CONCURRENTLY") || part.has("FINALIZE") || !control.installed()) {
      return execution.run();
    }
    Optional<String> table = usedTable(part);
    List<T> result = new ArrayList<>();
    try {
      if (table.isEmpty()) {
        return new BlockingViews(sql, control).pass(null, execution);
      }
      if (control.endsWithStatement()) {
        sealer.sealApart();
        sealer.fillFor(table.get());
      }
      control.asDdl(() -> result.add(alter(table.get(), part, execution)));
      return result.get(0);
    } catch (SQLException e) {
      if (!SqlState.WOULD_BREAK.matches(e)) {
        SqlWork.cleanUp(e, control::failTransaction);
      }
      throw e;
    }
  }

  @Override
  public void after(boolean deep) throws SQLException {
    if (control.installed()) {
      tracking.followOwn(deep);
    }
  }

  @Override
  public void mend() throws SQLException {
    tracking.reconcile(Reconciler.Scope.ALL);
  }

  /** The id of the table of an ALTER TABLE, if Logwake uses it. */
  private Optional<String> usedTable(SqlPart part) throws SQLException {
    TokenCursor tokens = new TokenCursor(part.text(), PostgresSyntax.NAMING);
    if (!tokens.accept("ALTER", "TABLE")) {
      return Optional.empty();
    }
    tokens.accept("IF", "EXISTS");
    tokens.accept("ONLY");
    if (!tokens.peek().isIdentifier()) {
      return Optional.empty();
    }
    Name name = tokens.name("a table");
    if ("logwake".equals(name.schema()) && !part.has("TRIGGER") && !part.has("OWNER")) {
      throw SqlState.WOULD_BREAK.error(
          "Cannot alter %s, which is Logwake's own; DROP SCHEMA logwake CASCADE removes all of Logwake",
          name);
    }
    return sql.text(
        "SELECT t::oid FROM pg_catalog.to_regclass(?) t WHERE logwake.uses(t)", name.sql());
  }

  private <T> T alter(String table, SqlPart part, SqlWork<T> execution) throws SQLException {
    Map<Integer, String> before = types(table);
    boolean sound = sql.holds("SELECT logwake.is_followed(?::oid)", table);
    T result = new BlockingViews(sql, control).pass(table, execution);
    sql.run("SELECT logwake.keep_rights(?::oid)", table);
    Map<Integer, String> after = types(table);
    if (!after.keySet().equals(before.keySet())) {
      sql.run("SELECT logwake.refuse_if_view(?::oid)", table);
    }
    boolean keepsValues = true;
    for (Map.Entry<Integer, String> column : before.entrySet()) {
      String type = after.getOrDefault(column.getKey(), column.getValue());
      keepsValues &=
          type.equals(column.getValue()) || LosslessRetypes.keepsValues(column.getValue(), type);
    }
    if (sound && keepsValues && !part.has("USING") && !part.has("EXPRESSION")) {
      sql.run("SELECT logwake.vouch(?::oid)", table);
    }
    // Earlier transactions should come before the DDL record, and not wait for this one's end.
    sealer.sealApart();
    if (control.endsWithStatement()) {
      sql.run("SET LOCAL logwake.commits_next = on");
    }
    tracking.followOwn(true);
    return result;
  }

  private Map<Integer, String> types(String table) throws SQLException {
    return sql
        .list(
            "SELECT attnum, logwake.column_type(attrelid, attnum, true) FROM pg_catalog.pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped",
            row -> Map.entry(row.getInt(1), row.getString(2)),
            table)
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
