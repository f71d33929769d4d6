package io.logwake.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.zaxxer.hikari.HikariDataSource;
import io.logwake.api.Listener;
import io.logwake.api.Operation;
import io.logwake.connectors.Publication;
import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.Polling;
import io.logwake.harness.Seed;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import io.logwake.internal.cli.Main;
import io.logwake.internal.cli.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.w3c.dom.Element;

/**
 * Each consumer is killed under concurrent writers, and its output must still reproduce the source.
 * With {@code -Dkills} each runs on both databases; without, on one, by turns.
 */
@ExtendWith(Seed.class)
@LongRun
class ConsumerCrashTest {
  private static final String BALANCES = "SELECT id, balance FROM accounts";

  private static final String BALANCES_CFG =
      "source=accounts\nrelation=id\ndate=opened\ncolumns=balance\nformat=xml";

  @TempDir Path dir;

  static Stream<Deployment> mostlyH2() {
    return Stream.of(Deployment.TCP, Deployment.POSTGRES).limit(Program.LONG_RUN ? 2 : 1);
  }

  static Stream<Deployment> mostlyPostgres() {
    return Stream.of(Deployment.POSTGRES, Deployment.TCP).limit(Program.LONG_RUN ? 2 : 1);
  }

  /** A repeat would be a conflict, or a second copy in the table that has no key. */
  @ParameterizedTest
  @MethodSource("mostlyH2")
  void replicationIsExactlyOnce(Deployment deployment) throws Exception {
    try (TestDatabase source = TestDatabase.patient(deployment);
        TestDatabase target =
            TestDatabase.patient(deployment.isPostgres() ? Deployment.TCP : Deployment.POSTGRES)) {
      Client from = source.connect();
      Client to = target.connect();
      Bank.create(from);
      Bank.create(to);
      to.run("DELETE FROM accounts");
      List<String> line =
          List.of(
              "replicate",
              "--url",
              source.url(),
              "--to",
              target.url(),
              "--tables",
              "accounts,moves");
      try (Bank bank = new Bank(source)) {
        Program.killRepeatedly(
            () -> {
              assertThat(to.number("SELECT COALESCE(SUM(balance), 0) FROM accounts"))
                  .as("only whole transactions")
                  .isZero();
              return to.rows("SELECT COUNT(*) FROM moves");
            },
            Main.class,
            line.toArray(String[]::new));
      }
      finish(line);
      for (String query : List.of(Bank.ACCOUNTS, "SELECT * FROM moves")) {
        assertThat(Cells.bag(to.table(query))).isEqualTo(Cells.bag(from.table(query)));
      }
    }
  }

  private static void finish(List<String> line) {
    try (Running last =
        new Running(Stream.concat(line.stream(), Stream.of("--once")).toArray(String[]::new))) {
      assertThat(last.code()).as(last.said()).isZero();
    }
  }

  /** The subscriber takes files as they appear, and checks each flag against what it has. */
  @ParameterizedTest
  @MethodSource("mostlyPostgres")
  void theSpoolShowsOnlyWholeFiles(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.patient(deployment)) {
      Client db = database.connect();
      Bank.create(db);
      Files.createDirectories(dir.resolve("spool/a/full"));
      Files.writeString(
          Files.createDirectories(dir.resolve("subscribers/a")).resolve("b.cfg"), BALANCES_CFG);
      List<String> line = List.of("spool", "--url", database.url(), "--dir", dir.toString());
      Map<String, String> copy = new HashMap<>();
      List<Path> taken = new ArrayList<>();
      try (Bank bank = new Bank(database)) {
        Program.killRepeatedly(() -> take(copy, taken), Main.class, line.toArray(String[]::new));
      }
      finish(line);
      take(copy, taken);
      assertThat(copy.values()).containsExactlyInAnyOrderElementsOf(db.rows(BALANCES));
      assertThat(taken).isSorted().doesNotHaveDuplicates();
      assertThat(dir.resolve("tmp")).isEmptyDirectory();
    }
  }

  /** H2 would lose its last second with the process, and with it the positions in the file. */
  @Test
  void aSpoolThatOwnsItsDatabaseGoesOn() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE, ";WRITE_DELAY=60000")) {
      Bank.create(database.connect());
      database.disconnect();
      Files.createDirectories(dir.resolve("spool/a/full"));
      Files.writeString(
          Files.createDirectories(dir.resolve("subscribers/a")).resolve("b.cfg"), BALANCES_CFG);
      List<String> line = List.of("spool", "--url", database.url(), "--dir", dir.toString());
      Map<String, String> copy = new HashMap<>();
      try (Program spool = new Program(Main.class, line.toArray(String[]::new))) {
        spool.await(() -> take(copy, new ArrayList<>()) > 0);
      }
      Client db = database.connect();
      db.run("UPDATE accounts SET balance = 1 WHERE id = 1");
      finish(line);
      take(copy, new ArrayList<>());
      assertThat(copy.values()).containsExactlyInAnyOrderElementsOf(db.rows(BALANCES));
    }
  }

  private int take(Map<String, String> copy, List<Path> taken) throws Exception {
    try (Stream<Path> files = Files.list(dir.resolve("spool/a/full"))) {
      for (Path file : files.sorted().toList()) {
        for (Element series : Xml.all(Xml.parse(Files.readString(file)), "mimdata")) {
          String id = Xml.all(series, "relation").get(0).getTextContent();
          for (Element row : Xml.all(series, "mimrow")) {
            List<String> values =
                Stream.of(Xml.all(row, "value").get(0).getTextContent().split(" ", -1))
                    .map(v -> id + "," + Cells.shortest(v))
                    .toList();
            String flag = row.getAttribute("action");
            String before = flag.equals("delete") ? copy.remove(id) : copy.put(id, values.get(0));
            assertThat(before)
                .as(flag)
                .isEqualTo(flag.equals("create") ? null : values.get(values.size() - 1));
          }
        }
        taken.add(file);
        Files.delete(file);
      }
    }
    return taken.size();
  }

  /** One client lets the server advance, and the other says where it is. Some stops are SIGTERM. */
  @ParameterizedTest
  @MethodSource("mostlyH2")
  void feedClientsEndEqual(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.patient(deployment)) {
      Client db = database.connect();
      Bank.create(db);
      String[] line = {
        "serve", "--url", database.url(), "--port", "0", "--feed", "a=accounts", "--advance-on-send"
      };
      Random random = Seed.random("feed kills");
      List<Subscriber> clients = List.of(new Subscriber(false), new Subscriber(true));
      try (Bank bank = new Bank(database)) {
        for (int kill = 0; kill < Program.KILLS; kill++) {
          try (Threads pulling = new Threads()) {
            try (Program server = new Program(Main.class, line)) {
              server.await(() -> Running.address(server.output()) != null);
              String address = Running.address(server.output());
              int before = clients.get(1).pulls.get();
              clients.forEach(client -> pulling.start(() -> client.pullUntilCutOff(address)));
              server.await(() -> clients.get(1).pulls.get() > before);
              Thread.sleep(random.nextInt(500));
              if (kill % 4 == 3) {
                assertThat(server.terminate()).isZero();
              }
            }
            pulling.join();
          }
        }
      }
      try (Running server = new Running(line)) {
        for (Subscriber client : clients) {
          client.pull(server.address());
          assertThat(client.copy.values())
              .containsExactlyInAnyOrderElementsOf(
                  db.rows(
                      "SELECT CONCAT(id, '[', owner, ', ', opened, ', ', balance, ']') FROM accounts"));
        }
      }
    }
  }

  private static final class Subscriber {
    final Map<String, String> copy = new HashMap<>();
    final AtomicInteger pulls = new AtomicInteger();
    private final boolean careful;
    private String position = "0";

    Subscriber(boolean careful) {
      this.careful = careful;
    }

    void pullUntilCutOff(String address) throws Exception {
      try {
        while (pull(address)) {
          pulls.incrementAndGet();
        }
      } catch (IOException cutOff) {
        return;
      }
    }

    boolean pull(String address) throws Exception {
      Pull pull =
          Pull.get(
              address
                  + "/ws/publisher/a?profile="
                  + careful
                  + (careful ? "&after=" + position : ""));
      if (pull.status() == 503) {
        return false;
      }
      List<String> items = pull.items();
      if (pull.type().equals("snapshot")) {
        copy.clear();
      }
      for (String item : items.subList(1, items.size())) {
        copy.compute(
            item.replaceAll("^-|\\[.*", ""), (id, old) -> item.startsWith("-") ? null : item);
      }
      position = pull.position();
      return true;
    }
  }

  /** Stores each request in a file, and is slow to answer, so that kills fall between the two. */
  public static final class StoringReceiver {
    private StoringReceiver() {}

    public static void main(String[] arguments) throws IOException {
      Path inbox = Path.of(arguments[0]);
      AtomicInteger number = new AtomicInteger(inbox.toFile().list().length);
      Receiver receiver = new Receiver(Integer.parseInt(arguments[1]));
      receiver.answerAll(
          (request, exchange) -> {
            Files.move(
                Files.writeString(
                    inbox.resolveSibling("incoming"), request.id() + "\n" + request.text()),
                inbox.resolve("%09d".formatted(number.incrementAndGet())),
                StandardCopyOption.ATOMIC_MOVE);
            Thread.sleep(100);
            exchange.sendResponseHeaders(204, -1);
          });
    }
  }

  /** Both ends are killed. Dropping repeats by their id alone must leave each record once. */
  @ParameterizedTest
  @MethodSource("mostlyPostgres")
  void aWebhookLosesNothing(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.installed(deployment)) {
      Client db = database.connect();
      Bank.create(db);
      db.run(
          "CREATE BOOKMARK hook FOR accounts, moves", "CREATE BOOKMARK kept FOR accounts, moves");
      Path inbox = Files.createDirectory(dir.resolve("inbox"));
      Program.Sign stored = () -> inbox.toFile().list().length;
      Receiver gone = new Receiver(0);
      gone.close();
      String[] receiving = {inbox.toString(), String.valueOf(gone.port())};
      List<String> line =
          List.of("webhook", "--url", database.url(), "--bookmark", "hook", "--to", gone.url());
      String[] sending = line.toArray(String[]::new);
      try (Bank bank = new Bank(database);
          Program sender = new Program(Main.class, sending)) {
        Program.killRepeatedly(stored, StoringReceiver.class, receiving);
        sender.await(() -> sender.output().contains("trying again"));
      }
      try (Program receiver = new Program(StoringReceiver.class, receiving)) {
        try (Bank bank = new Bank(database, 1_000_000)) {
          if (Program.LONG_RUN) {
            Program.killRepeatedly(stored, Main.class, sending);
          }
          Object before = stored.read();
          try (Running next = new Running(sending)) {
            receiver.await(() -> !stored.read().equals(before));
          }
        }
        finish(line);
      }
      Map<String, String> bodies = new LinkedHashMap<>();
      try (Stream<Path> files = Files.list(inbox)) {
        for (Path file : files.sorted().toList()) {
          String[] request = Files.readString(file).split("\n", 2);
          assertThat(bodies.computeIfAbsent(request[0], id -> request[1])).isEqualTo(request[1]);
        }
      }
      List<String> positions = new ArrayList<>();
      for (String body : bodies.values()) {
        List<JsonNode> records = Receiver.records(body);
        assertThat(records.get(0).get("_first").asBoolean()).isTrue();
        assertThat(records.get(records.size() - 1).get("_last").asBoolean()).isTrue();
        records.forEach(record -> positions.add(record.get("_position").asText()));
      }
      assertThat(positions).isEqualTo(db.rows("SELECT _position FROM CHANGES('*', 'kept')"));
    }
  }

  /** H2 would lose its last second with the process, and with it the note of the batch. */
  @Test
  void aWebhookThatOwnsItsDatabaseKeepsItsIds() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE, ";WRITE_DELAY=60000");
        Receiver receiver = new Receiver(0)) {
      database
          .connect()
          .run("CREATE TABLE t(id INT)", "CREATE BOOKMARK b FOR t", "INSERT INTO t VALUES (1)");
      database.disconnect();
      receiver.answerNext((request, exchange) -> Thread.currentThread().join());
      List<String> line =
          List.of("webhook", "--url", database.url(), "--bookmark", "b", "--to", receiver.url());
      try (Program sender = new Program(Main.class, line.toArray(String[]::new))) {
        sender.await(() -> !receiver.requests.isEmpty());
      }
      database.connect().run("INSERT INTO t VALUES (2)");
      finish(line);
      assertThat(receiver.requests).hasSize(3);
      assertThat(receiver.requests.get(1).id()).isEqualTo(receiver.requests.get(0).id());
    }
  }

  /** Copies each record's position to a table, with its own name. */
  public static final class Listening {
    private Listening() {}

    static Listener start(DataSource pool, String name) throws SQLException {
      return Listener.start(
          pool,
          "mark",
          change -> {
            try (Client db = new Client(pool.getConnection())) {
              db.update("INSERT INTO heard VALUES (?, ?)", change.position(), name);
            }
          });
    }

    public static void main(String[] arguments) throws Exception {
      start(ListenerTest.pool(arguments[0]), "killed");
      Thread.currentThread().join();
    }
  }

  @ParameterizedTest
  @MethodSource("mostlyH2")
  void aListenerTakesOverFromOneThatIsKilled(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.installed(deployment);
        HikariDataSource pool = ListenerTest.pool(database.url())) {
      Client db = database.connect();
      Bank.create(db);
      db.run("CREATE TABLE heard(pos BIGINT, listener VARCHAR(20))");
      db.run("CREATE BOOKMARK mark FOR accounts", "CREATE BOOKMARK kept FOR accounts");
      Program.Sign heard = () -> db.number("SELECT COUNT(*) FROM heard");
      Listener successor;
      try (Bank bank = new Bank(database)) {
        Program.killRepeatedly(heard, Listening.class, database.url());
        Object before = heard.read();
        try (Program first = new Program(Listening.class, database.url())) {
          first.await(() -> !heard.read().equals(before));
          successor = Listening.start(pool, "successor");
          assertThat(successor.isActive()).isFalse();
        }
        Polling.await(successor::isActive);
      }
      try (successor) {
        db.await("SELECT lag_records FROM logwake.bookmarks WHERE LOWER(name) = 'mark'", "0");
      }
      assertThat(db.rows("SELECT DISTINCT pos FROM heard ORDER BY pos"))
          .isEqualTo(db.rows("SELECT _position FROM CHANGES('accounts', 'kept')"));
    }
  }

  /** Defines a publication, and composes it for ever. */
  public static final class Composing {
    private Composing() {}

    static Publication open(String url) throws SQLException {
      Publication bank = Publication.open("bank", () -> DriverManager.getConnection(url));
      bank.addItem("accounts", BALANCES + " WHERE owner = :client", "id");
      return bank;
    }

    public static void main(String[] arguments) throws SQLException {
      Publication bank = open(arguments[0]);
      while (true) {
        bank.compose();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("mostlyPostgres")
  void composedClientsEndEqual(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.patient(deployment)) {
      Client db = database.connect();
      Bank.create(db);
      db.run("CREATE INDEX ON accounts(owner)");
      Publication publication = Composing.open(database.url());
      Map<Object, String> copy = new HashMap<>();
      Program.Sign sync =
          () -> {
            long version =
                publication.fetch(
                    "o1",
                    (item, operation, row) ->
                        copy.compute(
                            row.get("id"),
                            (id, old) ->
                                id == null || operation == Operation.DELETE
                                    ? null
                                    : id + "," + row.get("balance")));
            assertThat(publication.acknowledge("o1", version)).isTrue();
            return version;
          };
      try (Bank bank = new Bank(database)) {
        Program.killRepeatedly(sync, Composing.class, database.url());
      }
      publication.compose();
      sync.read();
      assertThat(copy.values())
          .containsExactlyInAnyOrderElementsOf(db.rows(BALANCES + " WHERE owner = 'o1'"));
    }
  }
}
