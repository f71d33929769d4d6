package io.logwake.races;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.harness.Client;
import io.logwake.harness.Threads;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;

/** One process of an application on the {@link Shop}: some writers, and perhaps a worker. */
public final class Member {
  private static final String PAGE = "CHANGES('*', 'work', max_rows => 20, wait_ms => 20)";

  private final BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private final List<Client> clients = new ArrayList<>();

  /** What to do on one database. It travels as one line. */
  record Job(String url, int isolation, int firstWriter, int writers, int commits, boolean works) {
    String line() {
      return "%s %s %s %s %s %s".formatted(url, isolation, firstWriter, writers, commits, works);
    }

    static Job parse(String line) {
      String[] words = line.split(" ", -1);
      return new Job(
          words[0],
          Integer.parseInt(words[1]),
          Integer.parseInt(words[2]),
          Integer.parseInt(words[3]),
          Integer.parseInt(words[4]),
          Boolean.parseBoolean(words[5]));
    }

    boolean mayConflict() {
      return isolation > java.sql.Connection.TRANSACTION_READ_COMMITTED;
    }
  }

  private Member() {}

  public static void main(String[] arguments) {
    Member member = new Member();
    try {
      for (String job = member.orders.readLine(); job != null; job = member.orders.readLine()) {
        member.run(Job.parse(job));
      }
    } catch (Exception e) {
      System.out.println(e.toString().replace('\n', ' '));
      System.exit(1);
    }
  }

  private void run(Job job) throws Exception {
    AtomicBoolean stop = new AtomicBoolean();
    try (Threads writers = new Threads();
        Threads workers = new Threads()) {
      for (int i = 0; i < job.writers(); i++) {
        connect(job).connection().setAutoCommit(i == 2);
      }
      report("ready");
      for (int i = 0; i < job.writers(); i++) {
        Client writer = clients.get(i);
        int number = job.firstWriter() + i;
        writers.start(() -> Shop.keepWriting(writer, number, job.commits(), job.mayConflict()));
      }
      if (job.works()) {
        Client worker = connect(job).manual();
        workers.start(() -> work(worker, job, stop));
      }
      writers.join();
      report("written");
      stop.set(true);
      workers.join();
    }
    for (Client client : clients) {
      client.close();
    }
    clients.clear();
    System.out.println("stopped");
  }

  /** Says how far it is, and waits for the word to go on. */
  private void report(String state) throws Exception {
    System.out.println(state);
    if (orders.readLine() == null) {
      throw new IllegalStateException("The test has ended");
    }
  }

  private Client connect(Job job) throws SQLException {
    Client client = new Client(DriverManager.getConnection(job.url()));
    clients.add(client);
    client.connection().setTransactionIsolation(job.isolation());
    return client;
  }

  private static void work(Client worker, Job job, AtomicBoolean stop) throws SQLException {
    Random random = new Random(job.firstWriter());
    while (!stop.get()) {
      try {
        worker.run(
            "LOCK BOOKMARK work",
            "INSERT INTO sink SELECT _position, _source, _op, _row, _old_row FROM " + PAGE,
            "ACKNOWLEDGE work THROUGH (SELECT MAX(_position) FROM sink)",
            random.nextInt(8) == 0 ? "ROLLBACK" : "COMMIT");
      } catch (SQLException e) {
        if (!job.mayConflict() || !e.getSQLState().equals("40001")) {
          throw e;
        }
        worker.connection().rollback();
      }
    }
  }
}
