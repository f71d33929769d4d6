package io.logwake.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.Sample;
import io.logwake.harness.Seed;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The plug-in's archive in real workers: two in exactly-once mode, and one in the default mode. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@ExtendWith(Seed.class)
class ConnectTest {
  private static final String CLASS = "io.logwake.connectors.kafka.LogwakeSourceConnector";
  private static final String LAG = "SELECT COUNT(*), SUM(lag_records) FROM logwake.bookmarks";

  @TempDir static Path folder;
  private static Broker broker;
  private static Worker first;
  private static Worker second;
  private static Worker plain;

  @BeforeAll
  static void start() throws Exception {
    try (ZipFile zip =
        new ZipFile(
            Path.of(System.getProperty("project.root"), "kafka/target/logwake-kafka.zip")
                .toFile())) {
      for (ZipEntry entry : zip.stream().filter(each -> !each.isDirectory()).toList()) {
        assertThat(entry.getName()).doesNotContain("kafka-clients", "connect-api", "slf4j");
        Path file = folder.resolve("plugins").resolve(entry.getName());
        Files.createDirectories(file.getParent());
        try (InputStream in = zip.getInputStream(entry)) {
          Files.copy(in, file);
        }
      }
    }
    broker = new Broker(folder);
    first = new Worker(folder, broker, "exact", true);
    second = new Worker(folder, broker, "exact", true);
    plain = new Worker(folder, broker, "plain", false);
    first.ask("GET", "/health", null);
    second.ask("GET", "/health", null);
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable each : new AutoCloseable[] {first, second, plain, broker}) {
      if (each != null) {
        each.close();
      }
    }
  }

  private static Map<String, String> settings(
      TestDatabase database, String prefix, String sources) {
    return new HashMap<>(
        Map.of(
            "connector.class",
            CLASS,
            "connection.url",
            database.plainUrl(),
            "topic.prefix",
            prefix,
            "sources",
            sources,
            "tasks.max",
            "2"));
  }

  @Test
  @Order(1)
  @LongRun
  void aWorkerIsKilledUnderLoadAndNothingIsLostOrRepeated() throws Exception {
    try (TestDatabase h2 = TestDatabase.patient(Deployment.TCP);
        TestDatabase postgres = TestDatabase.patient(Deployment.POSTGRES);
        Topic h2Sales = new Topic(broker, "h2.public.sales");
        Topic h2Totals = new Topic(broker, "h2.public.totals");
        Topic pgSales = new Topic(broker, "pg.public.sales");
        Topic pgTotals = new Topic(broker, "pg.public.totals")) {
      Map<String, TestDatabase> databases = Map.of("h2", h2, "pg", postgres);
      List<Topic> topics = List.of(h2Sales, h2Totals, pgSales, pgTotals);
      AtomicBoolean writing = new AtomicBoolean(true);
      try (Threads writers = new Threads()) {
        try {
          for (Map.Entry<String, TestDatabase> each : databases.entrySet()) {
            Client db = each.getValue().connect();
            db.run(
                "CREATE TABLE sales(id INT PRIMARY KEY, region INT, amount INT)",
                "INSERT INTO sales SELECT x, NULLIF(MOD(x, 5), 0), x FROM " + db.range(1, 6_000),
                "CREATE MATERIALIZED VIEW totals AS SELECT region, COUNT(*) AS n, SUM(amount) AS total FROM sales GROUP BY region");
            writers.start(() -> write(db, writing));
            Map<String, String> settings =
                settings(each.getValue(), each.getKey(), "sales, totals");
            settings.put("exactly.once.support", "required");
            assertThat(
                    first
                        .ask("PUT", "/connectors/" + each.getKey() + "/config", settings)
                        .path("message")
                        .asText())
                .isEmpty();
          }
          awaitMore(topics);
          // Of four tasks each worker has two, and the first is asked from here on.
          first.await("a task on each worker", () -> workers().equals(Set.of(first.id, second.id)));
          awaitMore(topics);
          second.close();
          first.await("the tasks' move", () -> workers().equals(Set.of(first.id)));
          awaitMore(topics);
        } finally {
          writing.set(false);
        }
        writers.join();
      }
      rebuilds(h2.connect(), h2Sales, h2Totals);
      rebuilds(postgres.connect(), pgSales, pgTotals);
      for (String name : databases.keySet()) {
        first.ask("DELETE", "/connectors/" + name, null);
      }
    }
  }

  private static void write(Client db, AtomicBoolean writing) throws Exception {
    Random random = Seed.random("sales");
    db.manual();
    for (int id = 10_000; writing.get(); id++) {
      db.update("INSERT INTO sales VALUES (?, ?, 1)", id, random.nextInt(9));
      db.update(
          "UPDATE sales SET amount = amount + 1, region = ? WHERE id = ?",
          random.nextInt(9),
          random.nextInt(6_000));
      db.update("DELETE FROM sales WHERE id = ?", random.nextInt(6_000));
      db.commit();
      // The pause leaves the workers some of the machine.
      Thread.sleep(20);
    }
  }

  private static Set<String> workers() throws Exception {
    Set<String> workers = new HashSet<>();
    for (String name : List.of("h2", "pg")) {
      first
          .tasks(name)
          .forEach(
              task ->
                  workers.add(
                      task.path("state").asText().equals("RUNNING")
                          ? task.path("worker_id").asText()
                          : "none"));
    }
    return workers;
  }

  private static void awaitMore(List<Topic> topics) throws Exception {
    for (Topic topic : topics) {
      int before = topic.read().values.size();
      first.await("more records", () -> topic.read().values.size() > before + 20);
    }
  }

  private static void rebuilds(Client db, Topic sales, Topic totals) throws Exception {
    first.await("the bookmarks", () -> db.rows(LAG).equals(List.of("2,0")));
    Set<String> table = Set.copyOf(db.rows("SELECT * FROM sales"));
    Set<String> view =
        Set.copyOf(db.rows("SELECT region, COUNT(*), SUM(amount) FROM sales GROUP BY region"));
    first.await("the table", () -> sales.read().rows().equals(table));
    first.await("the view", () -> totals.read().rows().equals(view));
    assertThat(sales.operations()).contains("r", "c", "u", "d-").doesNotContain("t");
  }

  @ParameterizedTest
  @MethodSource("databases")
  @Order(2)
  void itFollowsTypesSchemaChangesOutagesAndResets(Deployment deployment) throws Exception {
    String name = "life-" + deployment;
    String path = "/connectors/" + name;
    try (TestDatabase database = new TestDatabase(deployment);
        Topic items = new Topic(broker, name + ".public.items");
        Topic changes = new Topic(broker, name)) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE items(id SMALLINT PRIMARY KEY, price NUMERIC(30, 2), ratio DOUBLE PRECISION, part REAL, sold BOOLEAN, picture BYTEA, made DATE,"
              + " opens TIME(6), seen TIMESTAMP(6), paid TIMESTAMP(6) WITH TIME ZONE, code UUID, sizes INT ARRAY, \"Say \"\"hi\"\"\" VARCHAR(9))",
          "CREATE TABLE \"it ems\"(id INT)");
      db.update(
          "INSERT INTO items VALUES (1, 1234567890123456789012345678.90, CAST('NaN' AS DOUBLE PRECISION), 0.5, TRUE, ?, DATE '1969-07-20', TIME '01:02:03.000004',"
              + " TIMESTAMP '2026-03-29 02:30:00.123456', TIMESTAMP WITH TIME ZONE '2026-01-01 00:00:00+00', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', ARRAY[1, NULL], 'ж\"')",
          (Object) new byte[] {1});
      refuses(settings(database, name, "nope"), "no table or view");
      refuses(settings(database, name, "\"it ems\", it_ems"), "would share the topic");
      refuses(settings(database, "a b", "items"), "topic.prefix must be");
      Map<String, String> wrong = settings(database, name, "items");
      wrong.put(
          "connection.url",
          database.plainUrl() + (database.isPostgres() ? "&password=hush" : ";PASSWORD=hush"));
      refuses(wrong, "SQLSTATE 28");
      Map<String, String> routed = settings(database, name, "items");
      routed.putAll(
          Map.of(
              "reset.consumer.bootstrap.servers", broker.address,
              "transforms", "a",
              "transforms.a.type", "org.apache.kafka.connect.transforms.TimestampRouter"));
      refuses(routed, "topics that a transform renames");

      Map<String, String> settings = settings(database, name, "items");
      settings.put("time.precision.mode", "isostring");
      settings.put("datatype.handling.mode", "string");
      plain.ask("PUT", path + "/config", settings);
      arrives(items, "r");
      assertThat(items.last().at("/payload/after"))
          .isEqualTo(
              Worker.JSON.readTree(
                  """
              {"id": 1, "price": "1234567890123456789012345678.90", "ratio": "NaN", "part": 0.5, "sold": true,
               "picture": "AQ==", "made": "1969-07-20Z", "opens": "01:02:03.000004Z",
               "seen": "2026-03-29T02:30:00.123456Z", "paid": "2026-01-01T00:00:00Z",
               "code": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "sizes": "[1,null]", "Say \\"hi\\"": "ж\\""}"""));
      assertThat(items.last().at("/schema/name").asText())
          .isEqualTo("life_" + deployment + ".public.items.Envelope");
      assertThat(items.last().at("/payload/source/snapshot").asText()).isEqualTo("true");

      db.run("ALTER TABLE items ADD COLUMN stock INT");
      plain.await(
          "the schema change",
          () -> !changes.read().values.isEmpty() && db.rows(LAG).equals(List.of("1,0")));
      assertThat(changes.last().at("/payload/columns/13").asText()).isEqualTo("stock");
      cutOff(database, db);
      db.run("INSERT INTO items(id, stock) VALUES (2, 7), (3, 7)");
      arrives(items, "rcc");
      assertThat(items.last().at("/payload/after/stock").asInt()).isEqualTo(7);
      assertThat(items.last().at("/payload/transaction/data_collection_order").asInt())
          .isEqualTo(2);

      // Without its offsets, it starts over.
      plain.await("the bookmark", () -> db.rows(LAG).equals(List.of("1,0")));
      whileStopped(name, "DELETE", null);
      db.run("DELETE FROM items WHERE id > 1");
      plain.ask("PUT", path + "/resume", null);
      arrives(items, "rcctd-d-r");

      plain.await("the bookmark", () -> db.rows(LAG).equals(List.of("1,0")));

      // Without its bookmark, it stops, and its message says how to go on.
      db.run("DROP BOOKMARK \"kafka:" + name + ":public.items\"", "DELETE FROM items");

      Matcher remedy =
          Pattern.compile("start over with (.*) \\(SQLSTATE LW003").matcher(failure(name));
      assertThat(remedy.find()).isTrue();
      db.run(remedy.group(1), "INSERT INTO items(id) VALUES (4)");
      settings.put("reset.consumer.bootstrap.servers", broker.address);
      plain.ask("PUT", path + "/config", settings);
      arrives(items, "rcctd-d-rtd-c");
      assertThat(items.rows()).singleElement().asString().startsWith("4,NULL");

      // An offset that the log does not hold is what a restored database shows.
      plain.await("the bookmark", () -> db.rows(LAG).equals(List.of("1,0")));
      JsonNode offsets = plain.ask("GET", path + "/offsets", null);
      ((ObjectNode) offsets.at("/offsets/0/offset"))
          .put("position", items.last().at("/payload/source/position").asLong() + 1);
      whileStopped(name, "PATCH", offsets);
      plain.ask("PUT", path + "/resume", null);
      assertThat(failure(name)).contains("restored from an older backup", "RESET WITH SNAPSHOT");
      db.run("ALTER BOOKMARK \"kafka:" + name + ":public.items\" RESET WITH SNAPSHOT");
      plain.ask("POST", path + "/tasks/0/restart", null);
      arrives(items, "rcctd-d-rtd-ctr");
      plain.ask("DELETE", path, null);
      assertThat(plain.log()).doesNotContain("hush", "password=", "a0eebc99");
    }
  }

  @ParameterizedTest
  @MethodSource("databases")
  @Order(3)
  void oneTaskReadsSeveralSourcesWithAndWithoutKeys(Deployment deployment) throws Exception {
    String name = "few" + deployment;
    try (TestDatabase database = new TestDatabase(deployment);
        Topic notes = new Topic(broker, name + ".public.notes").raw();
        Topic days = new Topic(broker, name + ".plans.Long_days").raw()) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE notes(n " + (database.isPostgres() ? "NUMERIC" : "DECFLOAT") + ")",
          "INSERT INTO notes VALUES ('NaN')",
          "CREATE SCHEMA plans",
          "CREATE TABLE plans.\"Long days\"(id INT PRIMARY KEY, due DATE)",
          "INSERT INTO plans.\"Long days\" VALUES (1, NULL)");
      Map<String, String> settings = settings(database, name, "notes, plans.\"Long days\"");
      settings.putAll(
          Map.of(
              "tasks.max",
              "1",
              "tombstones.on.delete",
              "false",
              "topic.creation.default.partitions",
              "1",
              "topic.creation.default.replication.factor",
              "1",
              "topic.creation.default.cleanup.policy",
              "delete"));
      plain.ask("PUT", "/connectors/" + name + "/config", settings);
      arrives(notes, "r");
      arrives(days, "r");
      assertThat(notes.last().at("/payload/after/n").asText()).isEqualTo("NaN");

      String end = database.isPostgres() ? "infinity" : "9999-12-31";
      db.run(
          "UPDATE notes SET n = 1",
          "ALTER TABLE plans.\"Long days\" RENAME TO weeks",
          "UPDATE plans.weeks SET due = '" + end + "'",
          "DELETE FROM plans.weeks");
      arrives(notes, "rdc");
      arrives(days, "rud");
      assertThat(notes.keys).containsOnlyNulls();
      assertThat(days.keys).containsOnly("{\"id\":1}");
      assertThat(days.last().at("/payload/before/due").asText())
          .isEqualTo(
              database.isPostgres() ? end : Long.toString(LocalDate.parse(end).toEpochDay()));
      assertThat(days.last().at("/payload/source/table").asText()).isEqualTo("weeks");

      db.run("ALTER BOOKMARK \"kafka:" + name + ":public.notes\" RESET WITH SNAPSHOT");
      arrives(notes, "rdctr");
      plain.await("the bookmarks", () -> db.rows(LAG).equals(List.of("2,0")));
      plain.ask("DELETE", "/connectors/" + name, null);
    }
  }

  @Test
  @Order(4)
  void debeziumsSinkEqualsTheSourceAfterAResetOverSeveralPartitions() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES);
        JdbcSink sink = new JdbcSink(database, "copy");
        Partitions topic = new Partitions(broker, "sunk.public.t")) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE t(id INT PRIMARY KEY, price NUMERIC(9, 2), made TIMESTAMP)",
          "CREATE TABLE copy(LIKE t INCLUDING ALL)",
          "INSERT INTO t SELECT x, x / 7.0, LOCALTIMESTAMP FROM " + db.range(1, 90));
      Map<String, String> settings = partitioned(database, "sunk");
      plain.ask("PUT", "/connectors/sunk/config", settings);
      plain.await("the snapshot", () -> isDrained(db));
      db.run("DELETE FROM t WHERE id < 10", "UPDATE t SET id = -id WHERE id < 20");
      plain.await("the changes", () -> isDrained(db));

      resetAfter(plain, db, "sunk", "DELETE FROM t WHERE id > 50");
      assertThat(failure("sunk")).contains("may hold rows that have been deleted");
      settings.put("reset.consumer.bootstrap.servers", broker.address);
      plain.ask("PUT", "/connectors/sunk/config", settings);
      plain.await("the reset", () -> isDrained(db));

      List<ConsumerRecord<byte[], byte[]>> records = topic.all();
      sink.put(records);
      assertThat(db.rows("SELECT * FROM copy ORDER BY id"))
          .isEqualTo(db.rows("SELECT * FROM t ORDER BY id"));
      assertThat(topic.compacted()).containsExactlyInAnyOrderElementsOf(ids(db));
      assertThat(records)
          .filteredOn(
              record ->
                  record.value() != null
                      && new String(record.value(), UTF_8).contains("\"op\":\"t\""))
          .extracting(ConsumerRecord::partition)
          .containsExactly(0, 1, 2);

      // Once retention has taken records, the topic no longer tells which rows the sink has.
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address))) {
        admin
            .deleteRecords(
                Map.of(new TopicPartition("sunk.public.t", 1), RecordsToDelete.beforeOffset(1)))
            .all()
            .get();
      }
      resetAfter(plain, db, "sunk", "DELETE FROM t");
      assertThat(failure("sunk")).contains("lacks records that were sent");
      plain.ask("DELETE", "/connectors/sunk", null);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Order(5)
  void recordsThatATransformDropsDoNotHoldTheLog(boolean exactlyOnce) throws Exception {
    Worker worker = exactlyOnce ? first : plain;
    String name = "flat-" + exactlyOnce;
    String path = "/connectors/" + name;
    try (TestDatabase database = new TestDatabase(Deployment.TCP);
        Partitions topic = new Partitions(broker, name + ".public.t")) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE t(zone INT, id INT, PRIMARY KEY (zone, id))",
          "INSERT INTO t SELECT 1, x FROM " + db.range(1, 9));
      Map<String, String> settings = partitioned(database, name);
      settings.putAll(
          Map.of(
              "transforms", "flat",
              "transforms.flat.type", "io.debezium.transforms.ExtractNewRecordState",
              "transforms.flat.delete.tombstone.handling.mode", "delete-to-tombstone",
              "key.converter", "org.apache.kafka.connect.json.JsonConverter",
              "key.converter.schemas.enable", "false",
              "reset.consumer.bootstrap.servers", broker.address));
      worker.ask("PUT", path + "/config", settings);
      worker.await(
          "the snapshot",
          () -> !worker.ask("GET", path + "/offsets", null).path("offsets").isEmpty());
      db.run("DELETE FROM t WHERE id = 1");
      worker.await("the delete without its tombstone", () -> isDrained(db));

      resetAfter(worker, db, name, "DELETE FROM t");
      worker.await("the reset", () -> isDrained(db));
      assertThat(topic.compacted()).isEmpty();

      // The transform drops the truncates, which are all that this reset sends.
      db.run("ALTER BOOKMARK \"kafka:" + name + ":public.t\" RESET WITH SNAPSHOT");
      worker.await("the heartbeat", () -> isDrained(db));
      assertThat(topic.all()).as("nine rows, each deleted once").hasSize(18);
      worker.ask("DELETE", path, null);
    }
  }

  private static Map<String, String> partitioned(TestDatabase database, String name) {
    Map<String, String> settings = settings(database, name, "t");
    settings.put("topic.creation.default.partitions", Integer.toString(Partitions.COUNT));
    settings.put("topic.creation.default.replication.factor", "1");
    settings.put("topic.creation.default.cleanup.policy", "compact,delete");
    return settings;
  }

  private static boolean isDrained(Client db) {
    try {
      return db.rows(LAG).equals(List.of("1,0"));
    } catch (SQLException notInstalledYet) {
      return false;
    }
  }

  private static List<Integer> ids(Client db) throws SQLException {
    return db.rows("SELECT id FROM t").stream().map(Integer::valueOf).toList();
  }

  /** The connector is paused meanwhile, so the reset skips the statement's records. */
  private static void resetAfter(Worker worker, Client db, String name, String statement)
      throws Exception {
    worker.ask("PUT", "/connectors/" + name + "/pause", null);
    worker.await(
        "the pause", () -> worker.tasks(name).path(0).path("state").asText().equals("PAUSED"));
    db.run(statement, "ALTER BOOKMARK \"kafka:" + name + ":public.t\" RESET WITH SNAPSHOT");
    worker.ask("PUT", "/connectors/" + name + "/resume", null);
  }

  private static void whileStopped(String name, String method, JsonNode offsets) throws Exception {
    plain.ask("PUT", "/connectors/" + name + "/stop", null);
    plain.await("the stop", () -> plain.tasks(name).isEmpty());
    plain.await(
        "the new offsets",
        () ->
            plain
                .ask(method, "/connectors/" + name + "/offsets", offsets)
                .path("message")
                .asText()
                .contains("successfully"));
  }

  private static String failure(String name) throws Exception {
    plain.await(
        "the failure", () -> plain.tasks(name).path(0).path("state").asText().equals("FAILED"));
    return plain.tasks(name).path(0).path("trace").asText();
  }

  /** Ends every other session of the database. */
  private static void cutOff(TestDatabase database, Client db) throws SQLException {
    assertThat(
            db.rows(
                database.isPostgres()
                    ? "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()"
                    : "SELECT ABORT_SESSION(session_id) FROM information_schema.sessions WHERE session_id <> SESSION_ID()"))
        .contains("TRUE");
  }

  private static void refuses(Map<String, String> settings, String cause) throws Exception {
    assertThat(plain.ask("PUT", "/connectors/refused/config", settings).path("message").asText())
        .contains(cause)
        .doesNotContain("hush");
  }

  private static void arrives(Topic topic, String operations) throws Exception {
    plain.await(
        "records " + operations, () -> topic.read().operations().length() >= operations.length());
    assertThat(topic.operations()).isEqualTo(operations);
  }

  static List<Deployment> databases() {
    return Sample.first(1, List.of(Deployment.POSTGRES, Deployment.TCP));
  }
}
