package io.logwake.internal.db.postgres.runtime;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.RewriteSupport;
import io.logwake.internal.db.postgres.connection.DdlEpoch;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.sql.Name;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Asks {@code view/rewrite.sql} whether a view may answer a query. */
public final class PostgresRewriteSupport implements RewriteSupport {
  /**
   * The last answer stands while no transaction has ended and the session is as it was. A standby's
   * snapshot does not show every end, and one that a transaction keeps shows none.
   */
  private static final String STATE =
      """
      SELECT CASE WHEN lasts THEN basis END, CASE WHEN basis <> ? OR NOT lasts THEN logwake.rewrite_state(?,
        ARRAY(SELECT pg_catalog.to_regclass(name) FROM pg_catalog.unnest(?::text[]) name), ?::text[], pg_catalog.current_schemas(false), ?) END
      FROM (SELECT pg_catalog.pg_current_xact_id_if_assigned() IS NULL AND NOT pg_catalog.pg_is_in_recovery()
          AND (? OR pg_catalog.current_setting('transaction_isolation') ^@ 'read') AS lasts,
        pg_catalog.concat(pg_catalog.pg_current_snapshot(), pg_catalog.pg_backend_pid(), current_user, pg_catalog.current_schemas(true),
          ARRAY(SELECT pg_catalog.current_setting(name) FROM pg_catalog.unnest(logwake.format_settings() || '{transaction_isolation}') name)) AS basis
        OFFSET 0) now""";

  private static final int MOST_KNOWN = 256;

  private record Question(int view, List<Name> unqualified, boolean sessionFree) {}

  private record Known(String basis, String answer) {}

  private final SqlRunner sql;
  private final PhysicalConnection physical;
  private final TransactionControl control;
  private final DatabaseContext context;
  private final Map<Question, Known> known = new HashMap<>();

  public PostgresRewriteSupport(
      SqlRunner sql,
      PhysicalConnection physical,
      TransactionControl control,
      DatabaseContext context) {
    this.sql = sql;
    this.physical = physical;
    this.control = control;
    this.context = context;
  }

  @Override
  public Object database() {
    return context;
  }

  @Override
  public long tick() {
    return (System.nanoTime() >> 30) + DdlEpoch.current();
  }

  @Override
  public boolean isInstalled() throws SQLException {
    return control.installed();
  }

  @Override
  public State state(
      int view, List<Name> unqualified, Set<String> commonTables, boolean sessionFree)
      throws SQLException {
    Question question = new Question(view, unqualified, sessionFree);
    Known last = known.getOrDefault(question, new Known("", ""));
    Known now =
        sql.first(
                STATE,
                row ->
                    new Known(
                        requireNonNullElse(row.getString(1), ""),
                        requireNonNullElse(row.getString(2), last.answer())),
                last.basis(),
                view,
                unqualified.stream().map(name -> Name.quote(name.name())).toArray(String[]::new),
                unqualified.stream().map(Name::sql).toArray(String[]::new),
                sessionFree,
                physical.isIdle())
            .orElseThrow();
    if (known.size() > MOST_KNOWN) {
      known.clear();
    }
    known.put(question, now);
    return State.of(now.answer());
  }

  /** A replacement commits its rows together with its definition, which has another id. */
  @Override
  public boolean answered(int view, State before) throws SQLException {
    boolean stands = sql.holds("SELECT phase = 'ACTIVE' FROM logwake.view_def WHERE id = ?", view);
    if (stands) {
      context.answers.add(view);
    }
    return stands;
  }

  /** pgjdbc names the type of a column with a sequence after that. */
  @Override
  public String valueType(ResultSetMetaData columns, int column) throws SQLException {
    String name = columns.getColumnTypeName(column);
    return name.endsWith("serial") || name.matches("int[248]")
        ? String.valueOf(columns.getColumnType(column))
        : name;
  }
}
