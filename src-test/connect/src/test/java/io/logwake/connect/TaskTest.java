package io.logwake.connect;

import static io.logwake.connect.SteppedTask.BOOKMARK;
import static io.logwake.connect.SteppedTask.operation;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Offsets, bookmarks and resets, through restarts and changes of the settings. */
@ParameterizedClass
@MethodSource("databases")
class TaskTest {
  private static final String RESET = "ALTER BOOKMARK " + BOOKMARK + " RESET WITH SNAPSHOT";

  @Parameter Deployment deployment;

  private TestDatabase database;
  private Client db;
  private SteppedTask task;

  @BeforeEach
  void create() throws Exception {
    database = TestDatabase.installed(deployment);
    db = database.connect();
    db.run(
        "CREATE TABLE t(id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)");
    task = new SteppedTask(database, db);
  }

  @AfterEach
  void drop() throws Exception {
    task.close();
    database.close();
  }

  private void restartWith(String setting, String value) {
    task.stop();
    task.settings.put(setting, value);
  }

  private static List<Object> ids(List<SourceRecord> records, String operation) {
    return records.stream()
        .filter(record -> operation(record).equals(operation))
        .map(record -> ((Struct) record.key()).get("id"))
        .toList();
  }

  /** An offset with a position and an order alone, after the bookmark's waiting records. */
  private void storeBareOffset(String bookmark) throws Exception {
    long position = db.number("SELECT MAX(_position) FROM CHANGES('t', '" + bookmark + "')");
    task.offsets.put(
        Map.of("source", database.isPostgres() ? "\"public\".\"t\"" : "\"PUBLIC\".\"T\""),
        Map.of("position", position, "order", 3L));
  }

  @Test
  void aNewTopicGetsASnapshotAndAFormerOneIsNotTrusted() throws Exception {
    task.settles("rrr");
    restartWith("topic.prefix", "q");
    db.run("DELETE FROM t WHERE id = 1");
    task.storesOffsets = false;
    assertThat(task.sends("trr")).extracting(SourceRecord::topic).containsOnly("q.public.t");
    task.stop();
    task.storesOffsets = true;
    db.run("DELETE FROM t WHERE id = 2");
    task.settles("trrd-");

    restartWith("topic.prefix", "p");
    assertThat(task.failure()).contains("topic p.public.t may hold rows that have been deleted");
    restartWith("topic.prefix", "r");
    task.settles("tr");
  }

  @Test
  void onlyATransformThatRoutesBringsASnapshot() throws Exception {
    task.settles("rrr");
    restartWith("transforms", "a");
    task.settings.put("transforms.a.type", "io.debezium.transforms.ExtractNewRecordState");
    task.settles("");
    restartWith("transforms.a.type", "org.apache.kafka.connect.transforms.RegexRouter");
    db.run("DELETE FROM t WHERE id = 1");
    task.settles("td-rr");
    restartWith("transforms.a.replacement", "other");
    task.settles("trr");
  }

  @Test
  void anOffsetWithoutATopicFindsItsBookmarkAndLearnsTheTopic() throws Exception {
    task.settings.put("name", "a-connector-whose-name-is-too-long-for-a-whole-bookmark-name");
    String bookmark = "\"kafka:a-connector-whose-name-is-too-lonbee49fb532f548e3141625dc\"";
    db.run("CREATE BOOKMARK " + bookmark + " FOR t WITH SNAPSHOT");
    storeBareOffset(bookmark);
    task.settles("");
    task.until(() -> !task.written.isEmpty());
    restartWith("topic.prefix", "q");
    task.settles("trrr");
  }

  @Test
  void anOffsetWithoutATopicLosesNothing() throws Exception {
    db.run("CREATE BOOKMARK " + BOOKMARK + " FOR t WITH SNAPSHOT");
    storeBareOffset(BOOKMARK);
    db.run("DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (4, 0)");
    task.settles("d-c");
  }

  @Test
  void aKeyThatWouldGetOtherBytesStopsTheTask() throws Exception {
    db.run(
        "DROP TABLE t",
        "CREATE TABLE t(id DATE PRIMARY KEY)",
        "INSERT INTO t VALUES (DATE '2020-01-01')",
        "CREATE BOOKMARK " + BOOKMARK + " FOR t WITH SNAPSHOT");
    storeBareOffset(BOOKMARK);
    db.run("DELETE FROM t");
    assertThat(task.failure()).contains("set time.precision.mode=isostring");
    restartWith("time.precision.mode", "isostring");
    assertThat(ids(task.settles("d-"), "-")).containsExactly("2020-01-01Z");

    restartWith("time.precision.mode", "microseconds");
    db.run("INSERT INTO t VALUES (DATE '2020-01-01')");
    assertThat(task.failure()).contains("other fields or types", "new topic.prefix");
  }

  @Test
  void aDeleteNeedsNoTombstoneAndLosesNone() throws Exception {
    task.settles("rrr");
    db.run("DELETE FROM t WHERE id = 1");
    task.diesBefore(record -> record.value() == null);
    task.settles("d-");

    task.drops = record -> record.value() == null;
    db.run("DELETE FROM t WHERE id = 2");
    task.settles("d");
    assertThat(task.written).as("heartbeats").isEmpty();
    task.stop();
    task.drops = record -> false;
    db.run("UPDATE t SET n = 1");
    task.settles("u");
  }

  @Test
  void droppedRecordsDoNotHoldTheLog() throws Exception {
    task.drops = record -> !operation(record).isEmpty();
    task.settles("");
    assertThat(task.written).extracting(SourceRecord::topic).containsOnly("__debezium-heartbeat.p");
    task.stop();
    task.drops = record -> false;
    db.run("INSERT INTO t VALUES (4, 0)");
    task.settles("c");
  }

  @Test
  void dropsThatAnExactlyOnceWorkerDoesNotReportDoNotHoldTheLog() throws Exception {
    task.settings.put("transforms", "a");
    task.settles("rrr");
    db.run("DELETE FROM t WHERE id = 1");
    task.diesBefore(record -> record.value() == null);
    task.reportsDrops = false;
    task.drops = record -> !operation(record).isEmpty();
    task.settles("d");
    db.run("UPDATE t SET n = 1");
    task.settles("");
  }

  @Test
  void aResetThatDeletesNothingReachesEveryPartition() throws Exception {
    task.partitions = 3;
    task.settles("rrr");
    db.run("UPDATE t SET id = 4 WHERE id = 1");
    task.settles("d-c");
    task.stop();
    db.run("ALTER TABLE t ADD COLUMN m INT DEFAULT 5");
    assertThat(task.settles("tttrrr").subList(0, 3))
        .extracting(SourceRecord::kafkaPartition)
        .containsExactly(0, 1, 2);
    db.run(RESET);
    task.settles("tttrrr");
  }

  @Test
  void aResetThatMayLeaveRowsStopsTheTask() throws Exception {
    task.settles("rrr");
    db.run("UPDATE t SET id = 4 WHERE id = 1", RESET);
    assertThat(task.failure()).contains("reset.consumer.bootstrap.servers", "LW003");
    assertThat(task.failure()).as("after a restart").contains("LW003");
    restartWith("reset.truncate.partitions", "2");
    task.settles("ttrrr");
  }

  @Test
  void aRowThatWasSentBeyondTheOffsetIsNotForgotten() throws Exception {
    task.settles("rrr");
    task.storesOffsets = false;
    db.run("INSERT INTO t VALUES (4, 0)");
    task.sends("c");
    task.stop();
    db.run("DELETE FROM t WHERE id = 4", RESET);
    assertThat(task.failure()).contains("may hold rows that have been deleted");
  }

  @Test
  void withoutItsOffsetsItDeletesWhatItMissed() throws Exception {
    db.run("INSERT INTO t SELECT x, 0 FROM " + db.range(4, 5_200));
    task.settles("r".repeat(5_200));
    task.stop();
    task.offsets.clear();
    db.run("DELETE FROM t WHERE id > 1");
    task.diesBefore(record -> task.written.size() == 10_100);
    task.written.clear();
    assertThat(ids(task.settles("t" + "d-".repeat(5_199) + "r"), "d"))
        .doesNotHaveDuplicates()
        .doesNotContain(1);
  }

  @Test
  void withoutItsOffsetsItDoesNotFinishAHalfSentSnapshot() throws Exception {
    task.diesBefore(record -> task.written.size() == 1);
    // This one acknowledges the first row.
    task.diesBefore(record -> true);
    task.offsets.clear();
    task.settles("rtrrr");
  }

  @Test
  void aSourceThatBeganEmptyOutlastsAnEarlyDeath() throws Exception {
    db.run("DELETE FROM t");
    task.storesOffsets = false;
    task.settles("");
    db.run("INSERT INTO t VALUES (1, 0)");
    task.sends("c");
    task.stop();
    task.storesOffsets = true;
    db.run("DELETE FROM t");
    task.settles("td-");
  }

  @Test
  void aBookmarkThatIsGoneOrMadeAnewStopsTheTask() throws Exception {
    task.settles("rrr");
    db.run("DROP BOOKMARK " + BOOKMARK, "DELETE FROM t WHERE id = 1");
    db.run("CREATE BOOKMARK other FOR t", "DELETE FROM t WHERE id = 2");
    assertThat(task.failure()).contains("is gone", "LW003");
    db.run("CREATE BOOKMARK " + BOOKMARK + " FOR t WITH SNAPSHOT");
    assertThat(task.failure()).contains("has moved past", "LW003");
  }

  @Test
  void anotherSourcesBookmarkIsLeftAlone() throws Exception {
    db.run("CREATE TABLE u(id INT)", "CREATE BOOKMARK " + BOOKMARK + " FOR u");
    assertThat(task.failure()).contains("give the connector another name");
  }

  @Test
  void aKeyThatChangesOnlyItsSpellingIsDeletedFirst() throws Exception {
    db.run(
        "DROP TABLE t",
        "CREATE TABLE t(id %s PRIMARY KEY)"
            .formatted(database.isPostgres() ? "NUMERIC" : "VARCHAR_IGNORECASE"),
        "INSERT INTO t VALUES ('1e0')");
    task.settles("r");
    db.run("UPDATE t SET id = '%s'".formatted(database.isPostgres() ? "1.0" : "1E0"));
    List<SourceRecord> records = task.settles("d-c");
    assertThat(ids(records, "-")).isNotEqualTo(ids(records, "c"));
  }

  @Test
  void recordsWithoutAKeyStayInOrder() throws Exception {
    db.run("DROP TABLE t", "CREATE TABLE t(n INT)", "INSERT INTO t VALUES (1), (2)");
    task.partitions = 3;
    task.settles("rr");
    db.run("DELETE FROM t WHERE n = 1", RESET, "DELETE FROM t");
    assertThat(task.settles("trd")).extracting(SourceRecord::kafkaPartition).containsOnly(0);
  }

  static List<Deployment> databases() {
    return Sample.first(1, List.of(Deployment.MEMORY, Deployment.POSTGRES));
  }
}
