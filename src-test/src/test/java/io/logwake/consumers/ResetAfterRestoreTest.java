package io.logwake.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.Operation;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The remedy that a restored database's error names works, also if nothing is written before it.
 */
class ResetAfterRestoreTest {
  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void aResetLeadsOnFromAPositionThatTheLogNeverHad(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE t(id INT PRIMARY KEY)",
          "CREATE BOOKMARK b FOR t",
          "INSERT INTO t VALUES (1)");
      long lost = db.number("SELECT _position FROM CHANGES('t', 'b')") + 1;
      try (ChangeReader reader = ChangeReader.bookmark(db.connection(), "b")) {
        assertThatThrownBy(() -> reader.resumeAfter(lost)).hasMessageContaining("restored");

        db.run("ALTER BOOKMARK b RESET WITH SNAPSHOT");
        reader.resumeAfter(lost);

        assertThat(reader.poll(Duration.ZERO))
            .extracting(Change::operation)
            .containsExactly(Operation.RESET, Operation.INSERT);
        // A reset from before the output's end mends nothing.
        long later = reader.position() + 1;
        assertThatThrownBy(() -> reader.resumeAfter(later)).hasMessageContaining("restored");
      }
    }
  }
}
