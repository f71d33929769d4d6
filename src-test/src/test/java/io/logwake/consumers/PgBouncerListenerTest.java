package io.logwake.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.logwake.api.Change;
import io.logwake.api.Listener;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A listener keeps nothing in its session. */
@Tag("pgbouncer")
class PgBouncerListenerTest {
  @Test
  void oneTakesOverAndAWatchHearsAll() throws Exception {
    List<Change> first = new CopyOnWriteArrayList<>();
    List<Change> second = new CopyOnWriteArrayList<>();
    List<Change> watched = new CopyOnWriteArrayList<>();
    try (TestDatabase database = TestDatabase.installed(Deployment.PGBOUNCER);
        HikariDataSource pool = ListenerTest.pool(database.url())) {
      Client db = database.connect();
      db.run("CREATE TABLE t(id INT PRIMARY KEY)", "CREATE BOOKMARK b FOR t");
      Listener active = Listener.start(pool, "b", first::add);
      try (Listener standby = Listener.start(pool, "b", second::add);
          Listener cache = Listener.watch(pool, "t", watched::add)) {
        try (active) {
          db.run("INSERT INTO t VALUES (1)");
          Polling.await(() -> !first.isEmpty());
        }
        db.run("INSERT INTO t VALUES (2)");
        Polling.await(() -> !second.isEmpty() && watched.size() == 2);
      }
    }
    assertThat(first).map(change -> change.row().get("id")).containsExactly(1);
    assertThat(second).map(change -> change.row().get("id")).containsExactly(2);
  }
}
