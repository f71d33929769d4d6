package io.logwake.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.harness.Client;
import io.logwake.harness.Threads;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An application on a {@link Ledger}: writers, one of them without Logwake and one in autocommit
 * mode, and a consumer. Each connects again after a failure, and tells a {@link Witness} what the
 * database has told it.
 */
final class Traffic implements AutoCloseable {
  /** The writer that uses the database's own driver. */
  static final int PLAIN_WRITER = 2;

  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final Threads threads = new Threads();
  private final Consumer<String> report;
  private volatile boolean stopped;

  private interface Step {
    void run(Client client) throws SQLException;
  }

  /** With a URL that is not Logwake's, there is no consumer. */
  Traffic(String url, Consumer<String> report) {
    this.report = report;
    for (int i = 0; i < Ledger.WRITERS; i++) {
      int writer = i;
      repeat(
          writer == PLAIN_WRITER ? plain(url) : url,
          client ->
              report.accept("commit " + writer + " " + Ledger.transfer(client.manual(), writer)));
    }
    repeat(
        url,
        client -> {
          report.accept("commit " + Ledger.WRITERS + " " + Ledger.tick(client));
          LockSupport.parkNanos(PAUSE_NANOS);
        });
    if (!url.equals(plain(url))) {
      repeat(url, this::consume);
    }
  }

  /** Runs in a process of its own until that is killed, or its parent is gone. */
  public static void main(String[] arguments) throws Exception {
    String url = new Scanner(System.in, UTF_8).nextLine();
    new Traffic(url, System.out::println);
    System.in.read();
    Runtime.getRuntime().halt(1);
  }

  static String plain(String url) {
    return url.replace("jdbc:logwake:", "jdbc:").replaceAll("[;&]logwake\\.[^;&]*", "");
  }

  private void consume(Client client) throws SQLException {
    List<String> records = Ledger.copy(client.manual());
    if (!records.isEmpty()) {
      report.accept("record " + records.get(records.size() - 1));
    }
    client.commit();
    LockSupport.parkNanos(PAUSE_NANOS);
  }

  private void repeat(String url, Step step) {
    threads.start(
        () -> {
          while (!stopped) {
            try (Client client = new Client(DriverManager.getConnection(url))) {
              while (!stopped) {
                attempt(client, step);
              }
            } catch (SQLException e) {
              report.accept("failure " + e.getSQLState() + " " + causes(e));
              LockSupport.parkNanos(5 * PAUSE_NANOS);
            } catch (AssertionError e) {
              requireH2s(e);
              report.accept("failure assertion " + e.getStackTrace()[0]);
            }
          }
        });
  }

  /** With assertions on, H2 can fail one of its own while it closes a file that has failed. */
  static void requireH2s(AssertionError error) {
    if (!error.getStackTrace()[0].getClassName().startsWith("org.h2.mvstore.")) {
      throw error;
    }
  }

  private static String causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .map(cause -> String.valueOf(cause.getMessage()).replaceAll("\\s+", " "))
        .collect(Collectors.joining(" / "));
  }

  /** The writer without Logwake locks views early, and so deadlocks with the others. */
  private static void attempt(Client client, Step step) throws SQLException {
    try {
      step.run(client);
    } catch (SQLException e) {
      if (!List.of("40001", "40P01", "HYT00").contains(String.valueOf(e.getSQLState()))) {
        throw e;
      }
      client.connection().rollback();
    }
  }

  @Override
  public void close() throws Exception {
    stopped = true;
    try (threads) {
      threads.join();
    }
  }
}
