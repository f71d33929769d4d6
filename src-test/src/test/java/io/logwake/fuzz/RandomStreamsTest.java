package io.logwake.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random transactions under readers with column lists and EACH OPERATION that come and go, and
 * AS_OF against the tables as they were. {@code -Dseeds} and {@code -DfirstSeed} make a longer run.
 */
class RandomStreamsTest {
  private static final int TRANSACTIONS = 30;

  /** What a source had at a position. */
  private record Past(String source, long position, Map<List<String>, Long> rows) {}

  private final Map<String, Map.Entry<Replay, String>> readers = new LinkedHashMap<>();
  private final List<Past> history = new ArrayList<>();
  private final List<String> script = new ArrayList<>();
  private Random random;
  private Client main;

  static Stream<Arguments> seeds() {
    long first = Long.getLong("firstSeed", 1);
    return LongStream.range(first, first + Long.getLong("seeds", 2))
        .boxed()
        .flatMap(
            seed ->
                Stream.of(Deployment.MEMORY, Deployment.POSTGRES)
                    .map(each -> Arguments.of(each, seed)))
        .filter(
            each ->
                System.getProperty("deployments", "MEMORY,POSTGRES")
                    .contains(each.get()[0].toString()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void replaysAndPastStatesEqualTheTables(Deployment deployment, long seed) throws Exception {
    random = new Random(new SplittableRandom(seed).nextLong());
    try (TestDatabase database = new TestDatabase(deployment)) {
      main = database.connect();
      RandomWrites writes = new RandomWrites(random, database.isPostgres());
      main.run(writes.schema().toArray(String[]::new));
      boolean remembers = seed % 2 == 1;
      if (remembers) {
        main.run("CREATE MATERIALIZED VIEW v AS SELECT x, COUNT(*) AS n FROM child GROUP BY x");
        for (String source : sources()) {
          main.run("CREATE CHANGE TABLE " + source + "_history FOR " + source);
        }
      }
      Client plain = database.connectPlain();
      for (int i = 0; i < TRANSACTIONS; i++) {
        if (i < 3 || random.nextInt(6) == 0) {
          changeReaders("r" + i, i < 3 ? RandomWrites.TABLES.get(i) : pick(RandomWrites.TABLES));
        }
        Client writer = random.nextBoolean() ? main : plain;
        write(writer, writes);
        if (remembers && i > 0 && writer.equals(main)) {
          verify(pick(history));
        }
        run(writer, random.nextInt(6) == 0 ? "ROLLBACK" : "COMMIT");
        if (remembers) {
          verifyAndRemember();
        }
        for (Map.Entry<Replay, String> reader : readers.values()) {
          if (random.nextInt(3) == 0 || i == TRANSACTIONS - 1) {
            reader.getKey().verify(main, Oracle.fresh(reader.getValue()));
          }
        }
      }
    } catch (SQLException | AssertionError e) {
      throw new AssertionError(
          "Seed " + seed + ": " + e.getMessage() + "\n" + String.join(";\n", script), e);
    }
  }

  private static List<String> sources() {
    return Stream.concat(RandomWrites.TABLES.stream(), Stream.of("v")).toList();
  }

  private void changeReaders(String name, String table) throws SQLException {
    if (readers.size() > 3 && random.nextBoolean()) {
      String dropped = pick(List.copyOf(readers.keySet()));
      run(main, "DROP BOOKMARK " + dropped);
      readers.remove(dropped);
      return;
    }
    List<String> columns =
        pick(
            List.of(List.of("", "*"), List.of("(k, x)", "k, x"), List.of("EXCEPT (x, y)", "k, s")));
    boolean operations = random.nextInt(3) > 0;
    String where = random.nextInt(4) == 0 ? " WHERE y > 1 OR y IS NULL" : "";
    run(
        main,
        "CREATE BOOKMARK %s FOR %s %s%s%s WITH SNAPSHOT"
            .formatted(name, table, columns.get(0), operations ? " EACH OPERATION" : "", where));
    // Without a key, a change to a column that the list leaves out is a removal and an addition.
    Replay replay =
        operations || table.equals("bag")
            ? new Replay(table, name).ofOperations()
            : new Replay(table, name);
    readers.put(name, Map.entry(replay, "SELECT " + columns.get(1) + " FROM " + table + where));
  }

  private void write(Client writer, RandomWrites writes) throws SQLException {
    run(writer, "BEGIN");
    for (int i = 1 + random.nextInt(8); i > 0; i--) {
      run(writer, "SAVEPOINT s");
      try {
        run(
            writer,
            writer.equals(main) || writer.onPostgres() ? writes.write() : writes.withoutResult());
        if (random.nextInt(8) == 0) {
          run(writer, "ROLLBACK TO SAVEPOINT s");
        }
      } catch (SQLException e) {
        assertThat(e.getSQLState()).as(e.toString()).startsWith("23");
        run(writer, "ROLLBACK TO SAVEPOINT s");
      }
    }
  }

  private void verifyAndRemember() throws SQLException {
    if (!history.isEmpty()) {
      verify(pick(history));
    }
    String source = pick(sources());
    main.rows("SELECT COUNT(*) FROM " + source + "_history");
    history.add(
        new Past(
            source,
            main.number(Oracle.fresh("SELECT last_position FROM logwake.log")),
            Cells.bag(main.table(Oracle.fresh("SELECT * FROM " + source)))));
  }

  private void verify(Past past) throws SQLException {
    String query = "SELECT * FROM AS_OF('" + past.source() + "', ?)";
    assertThat(Cells.bag(main.table(Oracle.fresh(query), past.position())))
        .as(query)
        .isEqualTo(past.rows());
  }

  private void run(Client client, String sql) throws SQLException {
    script.add(sql);
    client.run(sql);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
