package io.logwake.consumers;

import static io.logwake.consumers.Receiver.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.logwake.connectors.Webhook;
import io.logwake.consumers.Receiver.Request;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What a webhook's batches hold, and how they are cut. */
@ParameterizedClass
@EnumSource(names = {"MEMORY", "POSTGRES"})
class WebhookTest {
  private static final String LAG = "SELECT lag_records FROM logwake.bookmarks";

  @AutoClose private final TestDatabase database;
  @AutoClose private final Receiver receiver = new Receiver(0);
  private final Client db;

  WebhookTest(Deployment deployment) throws SQLException, IOException {
    database = TestDatabase.installed(deployment);
    db = database.connect();
    db.run("CREATE TABLE t(id INT PRIMARY KEY, note VARCHAR)", "CREATE BOOKMARK b FOR t");
  }

  private Webhook webhook() {
    return Webhook.of(database::open, "b", receiver.url());
  }

  private List<String> waiting() throws SQLException {
    return db.rows("SELECT _position FROM CHANGES('*', 'b')");
  }

  private static List<String> positions(List<Request> requests) {
    return requests.stream()
        .flatMap(request -> request.records().stream())
        .map(record -> record.get("_position").asText())
        .toList();
  }

  @Test
  void recordsAgreeWithChanges() throws Exception {
    db.run("INSERT INTO t VALUES (1, 'é')", "ALTER BOOKMARK b RESET WITH SNAPSHOT");
    db.run("ALTER TABLE t ADD n NUMERIC(5, 2)", "SET CHANGE ORIGIN 'me'");
    db.run("UPDATE t SET n = 1.5", "DELETE FROM t");
    List<List<String>> expected =
        db.table(
            "SELECT _position, _op, _source, _txn, _origin, _row, _old_row, _changed FROM CHANGES('*', 'b')");
    webhook().drain();
    List<JsonNode> records = new ArrayList<>();
    receiver.requests.forEach(request -> records.addAll(request.records()));
    assertThat(records)
        .map(record -> record.get("_op").asText())
        .containsExactly("RESET", "INSERT", "DDL", "UPDATE", "DELETE");
    for (int i = 0; i < records.size(); i++) {
      JsonNode record = records.get(i);
      List<String> row = expected.get(i);
      assertThat(List.of("_position", "_op", "_source", "_txn", "_origin"))
          .map(field -> record.get(field).isNull() ? null : record.get(field).asText())
          .containsExactlyElementsOf(row.subList(0, 5));
      if (row.get(1).equals("DDL")) {
        assertThat(record.get("_row").findValuesAsText("name"))
            .isEqualTo(Receiver.parse(row.get(5)).findValuesAsText("name"));
      } else {
        assertThat(record.get("_row")).isEqualTo(Receiver.parse(String.valueOf(row.get(5))));
      }
      assertThat(record.get("_old_row")).isEqualTo(Receiver.parse(String.valueOf(row.get(6))));
      assertThat(record.get("_changed")).isEqualTo(Receiver.parse(String.valueOf(row.get(7))));
    }
    assertThat(db.number(LAG)).isZero();
  }

  @Test
  void aBatchKeepsItsIdWhenASenderStartsAgain() throws Exception {
    db.run("INSERT INTO t VALUES (1, 'a')", "INSERT INTO t VALUES (2, 'b')");
    receiver.answerNext(status(410));
    assertThatThrownBy(webhook()::drain).hasMessageContaining("410 Gone");
    assertThat(db.number(LAG)).isEqualTo(2);
    assertThat(db.rows("SELECT kind FROM logwake.alerts WHERE message LIKE '%410 Gone%'"))
        .containsExactly("replication failed");
    db.run("INSERT INTO t VALUES (3, 'c')");
    webhook().drain();
    List<Request> requests = receiver.requests;
    assertThat(requests).map(request -> request.records().size()).containsExactly(2, 2, 1);
    assertThat(requests.get(1).id())
        .isEqualTo(requests.get(0).id())
        .isNotEqualTo(requests.get(2).id());
    assertThat(requests.get(1).text()).isEqualTo(requests.get(0).text());
  }

  @Test
  void aTransactionIsWholeThoughItTakesSeveralPolls() throws Exception {
    db.run(
        "INSERT INTO t VALUES (0, 'a')", "INSERT INTO t SELECT x, 'b' FROM " + db.range(1, 5_100));
    db.run("INSERT INTO t VALUES (-1, 'c')");
    receiver.answerNext(status(204), status(410));
    assertThatThrownBy(webhook()::drain).hasMessageContaining("410 Gone");
    webhook().drain();
    assertThat(receiver.requests)
        .map(request -> request.records().size())
        .containsExactly(1, 5_100, 5_100, 1);
  }

  @Test
  void oneThatNoBodyHoldsComesInPartsAndResumesAmongThem() throws Exception {
    db.run("INSERT INTO t SELECT x, 'a' FROM " + db.range(1, 40));
    db.run("INSERT INTO t VALUES (0, REPEAT('x', 5000))");
    List<String> expected = waiting();
    receiver.answerNext(status(204), status(410));
    assertThatThrownBy(webhook().maxBytes(3_000)::drain).hasMessageContaining("410 Gone");
    webhook().maxBytes(3_000).drain();
    List<Request> requests = receiver.requests;
    assertThat(requests.remove(1).text()).isEqualTo(requests.get(1).text());
    assertThat(positions(requests)).isEqualTo(expected);
    assertThat(requests.remove(requests.size() - 1).records()).hasSize(1);
    assertThat(requests)
        .hasSizeGreaterThan(2)
        .allMatch(r -> r.text().getBytes(UTF_8).length <= 3_000);
    assertThat(requests.stream().flatMap(request -> request.records().stream()))
        .filteredOn(record -> record.get("_first").asBoolean() || record.get("_last").asBoolean())
        .map(record -> record.get("_position").asText())
        .containsExactly(expected.get(0), expected.get(39));
  }

  @Test
  void batchesShrinkForAReceiverThatRefusesTheirSize() throws Exception {
    for (int id = 0; id < 12; id += 2) {
      db.update("INSERT INTO t VALUES (?, 'a'), (?, 'b')", id, id + 1);
    }
    List<String> expected = waiting();
    List<Request> taken = new CopyOnWriteArrayList<>();
    receiver.answerAll(
        (request, exchange) ->
            exchange.sendResponseHeaders(
                request.text().length() < 1_000 && taken.add(request) ? 200 : 413, -1));
    webhook().drain();
    assertThat(positions(taken)).isEqualTo(expected);
    assertThat(taken).hasSizeGreaterThan(2).allMatch(request -> request.records().size() % 2 == 0);
  }

  @Test
  void ofSeveralSendersOneSendsAndAnotherTakesOver() throws Exception {
    List<String> said = new CopyOnWriteArrayList<>();
    Webhook first = webhook().header("Sender", "first");
    Webhook second = webhook().header("Sender", "second").reportTo(said::add);
    try (Threads threads = new Threads()) {
      threads.start(first::run);
      db.run("INSERT INTO t VALUES (1, 'a')");
      db.await(LAG, "0");
      threads.start(second::run);
      Polling.await(() -> said.toString().contains("stands by"));
      db.run("INSERT INTO t VALUES (2, 'b')");
      db.await(LAG, "0");
      first.stop();
      Polling.await(() -> said.toString().contains("taken over"));
      db.run("INSERT INTO t VALUES (3, 'c')");
      db.await(LAG, "0");
      second.stop();
      threads.join();
    }
    assertThat(receiver.requests)
        .map(request -> request.headers().getFirst("Sender"))
        .containsExactly("first", "first", "second");
  }
}
