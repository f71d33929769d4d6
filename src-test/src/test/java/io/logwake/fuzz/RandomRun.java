package io.logwake.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import io.logwake.harness.Polling;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** One seed: random views and bookmarks, then random transactions, with all checked after each. */
final class RandomRun {
  private static final int VIEWS = 5;
  private static final int TRANSACTIONS = 25;
  private static final List<String> LEVELS =
      List.of("READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SNAPSHOT", "SERIALIZABLE");

  private interface Attempt {
    boolean succeeds() throws SQLException;
  }

  private final Random random;

  /** With an even seed, it makes about half of the views REFRESH ON READ. */
  private final Random modes;

  private final boolean postgres;
  private final RandomWrites writes;
  private final Client main;
  private final Client plain;
  private final Client judge;
  private final Map<String, String> views = new LinkedHashMap<>();
  private final Map<Replay, String> replays = new LinkedHashMap<>();
  private final List<String> script = new ArrayList<>();
  private final InjectedClock clock = new InjectedClock();

  /** Whether the views may read the clock. Such a seed is odd, so none is REFRESH ON READ. */
  private final boolean timed;

  private String deferred = "";
  private Client current;

  RandomRun(long seed, TestDatabase database) throws SQLException {
    this.random = new Random(seed);
    this.modes = seed % 2 == 0 ? new Random(seed) : null;
    this.timed = seed % 4 == 3;
    this.postgres = database.isPostgres();
    this.writes = new RandomWrites(random, postgres);
    this.main = database.connect();
    this.plain = database.connectPlain();
    this.judge = database.connect();
    this.current = main;
  }

  /** What has been run so far, in the format of the test scripts. */
  String script() {
    return String.join("\n", script);
  }

  void run() throws SQLException {
    if (postgres) {
      judge.run("SET jit = off");
    }
    for (String table : writes.schema()) {
      must(main, table);
    }
    for (int i = random.nextInt(25); i > 0; i--) {
      attempt(main, writes.write());
    }
    define();
    for (int i = 0; i < TRANSACTIONS; i++) {
      Client client = random.nextInt(3) == 0 ? plain : main;
      try {
        transaction(client);
      } catch (SQLException e) {
        forgiveConflictWithItself(client, e);
      }
      if (timed && i % 4 == 1) {
        must(main, clock.move(random));
        Polling.awaitPassing(this::verifyViews);
      }
      verify();
      if (i % 5 == 4) {
        refreshDeferred();
      }
    }
    assertThat(
            judge.rows(
                "SELECT message FROM logwake.alerts UNION ALL SELECT error FROM logwake.sources WHERE error IS NOT NULL"))
        .isEmpty();
  }

  /**
   * Above READ COMMITTED, bare H2 can take a row that one transaction wrote twice for a conflict.
   */
  private void forgiveConflictWithItself(Client client, SQLException failure) throws SQLException {
    boolean onUsersTable =
        failure.getMessage().matches("(?s)Deadlock.*Details: \"(PARENT|CHILD|BAG)\".*");
    if (!onUsersTable
        || client.connection().getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED) {
      throw failure;
    }
    script.add("-- error: 40001");
    must(client, "ROLLBACK");
  }

  private void define() throws SQLException {
    RandomQueries queries = new RandomQueries(random, postgres);
    if (timed) {
      // The first of Logwake's statements installs it.
      must(main, "CREATE BOOKMARK first_of_all FOR bag");
      must(main, clock.move(random));
      queries.withClock();
    }
    for (int i = 0; i < VIEWS; i++) {
      String view = "v" + i;
      do {
        views.put(view, queries.query());
      } while (!create(view));
      Oracle.verifyColumns(judge, view, views.get(view));
      if (i == 1) {
        queries.offer(view);
      }
    }
    deferred = views.get("v" + random.nextInt(VIEWS));
    must(main, "CREATE MATERIALIZED VIEW d REFRESH DEFERRED AS " + deferred);
    for (String source :
        Stream.concat(RandomWrites.TABLES.stream(), views.keySet().stream()).toList()) {
      // A subset pads a CHAR, which a view's expression may have left trimmed.
      boolean pads =
          views.containsKey(source)
              && Cells.columns(judge.prepare("SELECT s FROM " + source).getMetaData())
                  .get(0)
                  .matches("S CHARACTER \\d.*");
      String subset = random.nextInt(3) == 0 && !pads ? " WHERE x > 1 OR s IS NULL" : "";
      must(main, "CREATE BOOKMARK of_" + source + " FOR " + source + subset + " WITH SNAPSHOT");
      replays.put(new Replay(source, "of_" + source), "SELECT * FROM " + source + subset);
    }
  }

  private boolean create(String view) throws SQLException {
    try {
      String mode = modes != null && modes.nextBoolean() ? " REFRESH ON READ" : "";
      must(main, "CREATE MATERIALIZED VIEW " + view + mode + " AS " + views.get(view));
      return true;
    } catch (SQLException e) {
      if (!QueryRun.isRefusal(e) && !QueryRun.failsOnH2(judge, views.get(view))) {
        throw e;
      }
      script.add("-- error: " + e.getSQLState());
      return false;
    }
  }

  private void verify(Client client, String view, String query) throws SQLException {
    try {
      Oracle.verify(client, view, clock.in(query));
    } catch (SQLException e) {
      if (!QueryRun.failsOnH2(client, query)) {
        throw e;
      }
    }
  }

  private void transaction(Client client) throws SQLException {
    if (random.nextInt(4) == 0) {
      must(
          client,
          "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL "
              + LEVELS
                  .get(random.nextInt(LEVELS.size()))
                  .replace("SNAPSHOT", postgres ? "REPEATABLE READ" : "SNAPSHOT"));
    }
    if (random.nextInt(3) == 0) {
      if (random.nextBoolean()) {
        batch(client);
      } else {
        attempt(
            client,
            random.nextInt(12) == 0 && (postgres || client.equals(main))
                ? "TRUNCATE TABLE bag"
                : write(client));
      }
      return;
    }
    must(client, "BEGIN");
    must(client, "SAVEPOINT s");
    for (int i = 1 + random.nextInt(7); i > 0; i--) {
      switch (random.nextInt(postgres ? 11 : 10)) {
        case 0 -> must(client, "SAVEPOINT s");
        case 1 -> must(client, "ROLLBACK TO SAVEPOINT s");
        case 2 -> readOwnEffects(client);
        case 3 -> survive(client, () -> batch(client));
        case 10 -> must(client, "SET CONSTRAINTS ALL " + (i % 3 == 0 ? "DEFERRED" : "IMMEDIATE"));
        default -> survive(client, () -> attempt(client, write(client)));
      }
    }
    if (random.nextInt(8) == 0) {
      must(client, "CREATE SEQUENCE IF NOT EXISTS commits_by_the_way");
    }
    must(client, random.nextInt(6) == 0 ? "ROLLBACK" : "COMMIT");
  }

  /** On PostgreSQL a failure ends the transaction, unless it goes back to a savepoint. */
  private void survive(Client client, Attempt attempt) throws SQLException {
    if (postgres && random.nextBoolean()) {
      must(client, "SAVEPOINT s");
    }
    if (!attempt.succeeds() && postgres) {
      must(client, "ROLLBACK TO SAVEPOINT s");
    }
  }

  /** Without Logwake, H2 does not undo a write inside a query that fails. */
  private String write(Client client) {
    return !postgres && client.equals(plain) ? writes.withoutResult() : writes.write();
  }

  /**
   * Above READ COMMITTED, H2's own reads after a rollback to a savepoint can show undone rows. On
   * PostgreSQL, a transaction without Logwake does not see its own effects.
   */
  private void readOwnEffects(Client client) throws SQLException {
    boolean throughLogwake = client.equals(main);
    if (postgres
        ? throughLogwake
        : (throughLogwake || modes == null)
            && client.connection().getTransactionIsolation()
                <= Connection.TRANSACTION_READ_COMMITTED) {
      String view = "v" + random.nextInt(VIEWS);
      note(client, "SELECT * FROM " + view);
      verify(client, view, views.get(view));
    }
  }

  private boolean batch(Client client) throws SQLException {
    try (Statement batch = client.connection().createStatement()) {
      script.add("-- The next three are one batch.");
      for (int i = 0; i < 3; i++) {
        String write = writes.withoutResult();
        note(client, write);
        batch.addBatch(write);
      }
      batch.executeBatch();
      return true;
    } catch (BatchUpdateException e) {
      for (SQLException failure = e.getNextException();
          failure != null;
          failure = failure.getNextException()) {
        tolerate(failure);
      }
      return false;
    }
  }

  /** The deferred view takes in several transactions at once. */
  private void refreshDeferred() throws SQLException {
    must(main, "REFRESH MATERIALIZED VIEW d" + (random.nextInt(6) == 0 ? " FULL" : ""));
    verify(judge, "d", deferred);
  }

  private void verifyViews() throws SQLException {
    for (String view : views.keySet()) {
      verify(judge, view, views.get(view));
    }
  }

  private void verify() throws SQLException {
    verifyViews();
    for (Map.Entry<Replay, String> replay : replays.entrySet()) {
      if (random.nextInt(3) == 0) {
        replay.getKey().read(judge, 2);
        replay.getKey().verify(judge, Oracle.fresh(replay.getValue()));
      }
    }
  }

  private boolean attempt(Client client, String sql) throws SQLException {
    try {
      must(client, sql);
      return true;
    } catch (SQLException e) {
      tolerate(e);
      return false;
    }
  }

  /** Only the tables' own constraints may fail a write. */
  private void tolerate(SQLException failure) throws SQLException {
    if (!failure.getSQLState().startsWith("23")) {
      throw failure;
    }
    script.add("-- error: " + failure.getSQLState());
  }

  private void must(Client client, String sql) throws SQLException {
    note(client, sql);
    client.run(sql);
  }

  private void note(Client client, String sql) {
    if (!client.equals(current)) {
      script.add("-- on: " + (client.equals(plain) ? "plain" : "main"));
      current = client;
    }
    script.add(sql + ";");
  }
}
