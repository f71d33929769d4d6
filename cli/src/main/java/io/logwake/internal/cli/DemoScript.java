package io.logwake.internal.cli;

import io.logwake.internal.cli.output.OutputFormat;
import io.logwake.internal.cli.output.StandardOutput;
import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.cli.process.StopRequest;
import io.logwake.internal.cli.script.StatementRunner;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.sql.SqlState;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * The demo's story: a view follows stock quotes, a bookmark delivers its changes, and another view
 * answers a slow query.
 */
final class DemoScript {
  private static final int TICKS = 3;
  private static final int TRADES = 60_000;
  private static final int TIMINGS = 10;
  private static final Duration PAUSE = Duration.ofMillis(300);
  private static final List<String> SYMBOLS = List.of("ACME", "BOLT", "CRUX");
  private static final String QUERY =
      """
      SELECT h.owner, SUM(h.shares * q.price) AS worth
        FROM holdings h JOIN quotes q ON q.symbol = h.symbol
        GROUP BY h.owner""";

  private static final String REPORT =
      "SELECT symbol, SUM(shares) AS volume FROM trades GROUP BY symbol";

  private final SqlClient db;
  private final String bookmark;
  private final StandardOutput out;
  private final StatementRunner runner;
  private final Random random = new Random();
  private int quotes;

  DemoScript(Connection connection, String bookmark, ProcessEnvironment environment)
      throws SQLException {
    this.db = new SqlClient(connection);
    this.bookmark = bookmark;
    this.out = environment.out();
    this.runner = new StatementRunner(connection, OutputFormat.TABLE, out, environment.messages());
  }

  void run(StopRequest stop) throws SQLException, IOException {
    showView();
    showChanges(stop);
    if (!stop.isRequested()) {
      showRewrite();
      out.line("\n-- Try your own with: logwake sql");
    }
    out.flush();
  }

  private void showView() throws SQLException, IOException {
    out.line(
        "-- 1. A LIVE VIEW\n-- Two ordinary tables: stock quotes, and who holds which shares.");
    show("CREATE TABLE quotes(symbol VARCHAR(8) PRIMARY KEY, price DECIMAL(9, 2) NOT NULL)");
    show(
        "CREATE TABLE holdings(owner VARCHAR(20), symbol VARCHAR(8) REFERENCES quotes,\n  shares INT NOT NULL, PRIMARY KEY (symbol, owner))");
    show("INSERT INTO quotes VALUES ('ACME', 120.00), ('BOLT', 45.50), ('CRUX', 78.25)");
    show(
        "INSERT INTO holdings VALUES ('Ada', 'ACME', 10), ('Ada', 'BOLT', 40),\n  ('Ben', 'BOLT', 25), ('Ben', 'CRUX', 30), ('Cleo', 'ACME', 5)");
    out.line("\n-- Each commit keeps this view current, without running its query again.");
    show("CREATE MATERIALIZED VIEW portfolios AS\n  " + QUERY);
    show("SELECT * FROM portfolios ORDER BY owner");
    show(nextQuote());
    show("SELECT * FROM portfolios ORDER BY owner");
  }

  private void showChanges(StopRequest stop) throws SQLException, IOException {
    out.line("\n-- 2. ITS CHANGES\n-- A bookmark keeps them until its reader acknowledges them.");
    show("CREATE BOOKMARK " + bookmark + " FOR portfolios");
    String changes = " FROM CHANGES('portfolios', '" + bookmark + "')";
    for (int tick = 1; tick <= TICKS && !stop.await(PAUSE); tick++) {
      out.line(
          "\n-- Quote " + tick + " of " + TICKS + ": only the portfolios with this stock change.");
      show(nextQuote());
      show("SELECT _position, _op, owner, _old_worth, worth" + changes);
      show("ACKNOWLEDGE " + bookmark + " THROUGH " + db.number("SELECT MAX(_position)" + changes));
    }
    out.line("");
    show("CHECK MATERIALIZED VIEW portfolios");
    if (!worths("SELECT * FROM portfolios").equals(worths(QUERY))) {
      throw SqlState.WOULD_BREAK.error(
          "The view portfolios differs from its query, which is a bug in Logwake");
    }
    out.line("-- The view equals its query.");
  }

  private void showRewrite() throws SQLException, IOException {
    out.line("\n-- 3. AN UNCHANGED QUERY MADE FAST\n-- An application's report reads every trade.");
    show("CREATE TABLE trades(symbol VARCHAR(8) NOT NULL, shares INT NOT NULL)");
    show(
        "INSERT INTO trades SELECT symbol, 1 + MOD(n, 9) FROM quotes, GENERATE_SERIES(1, %s) g(n)"
            .formatted(TRADES / SYMBOLS.size()));
    showTimed();
    out.line(
        "\n-- This view answers that report from now on. The application's SQL stays as it is.");
    show("CREATE MATERIALIZED VIEW volumes ENABLE QUERY REWRITE AS\n  " + REPORT);
    showTimed();
    show(
        "SELECT name, rewrites FROM logwake.views WHERE schema_name = CURRENT_SCHEMA AND rewrites > 0");
  }

  /** A trade comes before each run, since H2 would otherwise repeat its last result. */
  private void showTimed() throws SQLException, IOException {
    long fastest = Long.MAX_VALUE;
    for (int i = 0; i < TIMINGS; i++) {
      db.run("INSERT INTO trades VALUES ('ACME', 1)");
      long started = System.nanoTime();
      db.texts(REPORT + " ORDER BY symbol");
      fastest = Math.min(fastest, System.nanoTime() - started);
    }
    show(REPORT + " ORDER BY symbol");
    out.line(
        String.format(
            Locale.ROOT,
            "-- It takes %.1f ms, at best, in %s runs with a new trade before each.",
            fastest / 1e6,
            TIMINGS));
  }

  void moveQuotesUntil(StopRequest stop) throws SQLException {
    while (!stop.await(PAUSE)) {
      db.run(nextQuote());
    }
  }

  private String nextQuote() {
    return "UPDATE quotes SET price = ABS(price %s %s) WHERE symbol = '%s'"
        .formatted(
            random.nextBoolean() ? "+" : "-",
            BigDecimal.valueOf(random.nextInt(1, 300), 2),
            SYMBOLS.get(quotes++ % SYMBOLS.size()));
  }

  private void show(String sql) throws SQLException, IOException {
    out.line(sql + ";");
    out.flush();
    runner.run(sql);
  }

  /** The rows of a query, sorted, with any duplicates. */
  private List<String> worths(String query) throws SQLException {
    SqlClient.Call<ResultSet, String> worth =
        row -> row.getString(1) + " " + row.getBigDecimal(2).stripTrailingZeros();
    return db.list(query, worth).stream().sorted().toList();
  }
}
