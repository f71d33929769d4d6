package io.logwake.rights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a user with SELECT does through JDBC, and a script cannot. */
class ReaderTest {
  private static Client prepare(TestDatabase database) throws SQLException {
    Client owner = database.connect();
    database.createUser("guest");
    owner.run(
        "CREATE TABLE t(id INT PRIMARY KEY)",
        "CREATE CHANGE TABLE kept FOR t",
        "GRANT SELECT, INSERT ON t TO guest");
    return owner;
  }

  private static Client guest(TestDatabase database) throws SQLException {
    return database.connect(database.url(), "guest", "guest");
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "TCP", "POSTGRES"})
  void aRevokeReachesAPreparedRead(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client owner = prepare(database);
      Client guest = guest(database);
      guest.run("CREATE BOOKMARK b FOR t", "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)");
      guest.update(
          "ALTER BOOKMARK b RESET TO ?", guest.number("SELECT _position FROM CHANGES('t', b)"));
      assertThat(guest.rows("SELECT id FROM CHANGES('t', ?)", "b")).containsExactly("2");
      try (PreparedStatement read = guest.prepare("SELECT id FROM CHANGES('t', ?)", "b")) {
        assertThat(read.getMetaData().getColumnCount()).isOne();
        read.executeQuery().close();
        owner.run("REVOKE SELECT ON t FROM guest");
        assertThatThrownBy(read::executeQuery).hasFieldOrPropertyWithValue("SQLState", "42501");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "TCP", "POSTGRES"})
  void aWatchEndsWithItsConnection(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client owner = prepare(database);
      String watches = "SELECT COUNT(*) FROM logwake.retention WHERE kind = 'WATCH'";
      Client guest = guest(database);
      guest.run("WATCH t");
      assertThat(owner.number(watches)).isOne();
      guest.close();
      assertThat(owner.number(watches)).isZero();
    }
  }

  @Test
  void aBookmarkKeepsItsOwnerWhenH2Reopens() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE)) {
      prepare(database);
      guest(database).run("CREATE BOOKMARK b FOR t WHERE id > 1", "INSERT INTO t VALUES (1), (2)");
      database.disconnect();
      Client guest = guest(database);
      assertThat(guest.rows("SELECT id FROM CHANGES('t', b)")).containsExactly("2");
      long position = guest.number("SELECT _position FROM CHANGES('t', b)");
      assertThat(guest.update("ACKNOWLEDGE b THROUGH ?", position)).isOne();
    }
  }
}
