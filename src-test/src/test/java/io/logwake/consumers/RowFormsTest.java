package io.logwake.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.Row;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A row as a map, as JSON and in print. */
class RowFormsTest {
  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void everyKindOfValue(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.installed(deployment)) {
      Client db = database.connect();
      boolean postgres = database.isPostgres();
      db.run(
          """
          CREATE TABLE t("i" BIGINT PRIMARY KEY, "q""\\" VARCHAR, "n" NUMERIC(30, 9), "f" DOUBLE PRECISION,
            "b" BYTEA, "a" INT ARRAY, "j" JSON, "t" TIMESTAMP, "z" TIMESTAMP WITH TIME ZONE, "c" TIME(%s), "d" DATE, "no" BOOLEAN)"""
              .formatted(postgres ? 6 : 9),
          "CREATE BOOKMARK b FOR t");
      db.update(
          "INSERT INTO t VALUES (9007199254740993, ?, 0.00000001, CAST('NaN' AS DOUBLE PRECISION), 'hi', ARRAY[1, NULL],"
              + " JSON '{\"k\":[1]}', TIMESTAMP '2026-01-02 03:04:00', TIMESTAMP WITH TIME ZONE '2026-01-02 03:04:00+00', "
              + (postgres ? "'24:00', 'infinity'" : "'23:59:59.999999999', '999999999-12-31'")
              + ", NULL)",
          "a\"\n😀");
      db.update("UPDATE t SET \"q\"\"\\\" = ?", "😀".repeat(300));
      List<Change> changes = ChangeReader.bookmark(db.connection(), "b").poll(Duration.ZERO);
      Row row = changes.get(0).row();
      assertThat(row.toJson())
          .isEqualTo(
              """
              {"i":9007199254740993,"q\\"\\\\":"a\\"\\n😀","n":0.000000010,"f":"NaN","b":"aGk=","a":[1,null],\
              "j":{"k":[1]},"t":"2026-01-02T03:04:00","z":"2026-01-02T03:04:00Z",%s,"no":null}"""
                  .formatted(
                      postgres
                          ? "\"c\":\"24:00:00\",\"d\":\"infinity\""
                          : "\"c\":\"23:59:59.999999999\",\"d\":\"+999999999-12-31\""));
      assertThat(row.toMap().keySet())
          .containsExactly("i", "q\"\\", "n", "f", "b", "a", "j", "t", "z", "c", "d", "no");
      assertThat(row.toMap().values()).containsExactlyElementsOf(row.values());
      assertThatThrownBy(() -> row.toMap().clear())
          .isInstanceOf(UnsupportedOperationException.class);
      assertThat(row.toString())
          .startsWith("{i=9007199254740993, ")
          .contains("b=0x6869, a=[1, null]")
          .endsWith("no=null}");

      Change update = changes.get(1);
      assertThat(update.row().toString()).contains("=" + "😀".repeat(200) + "…, n=");
      assertThat(update.toString()).doesNotContain("😀");
      ObjectMapper parser = new ObjectMapper();
      JsonNode json = parser.readTree(update.toJson());
      assertThat(json.get("_old_row")).isEqualTo(parser.readTree(row.toJson()));
      assertThat(json.get("_row").get("q\"\\").asText()).isEqualTo("😀".repeat(300));
      assertThat(json.get("_changed").get(0).asText()).isEqualTo("q\"\\");
      assertThat(json.get("_position").asLong()).isEqualTo(update.position());
    }
  }
}
