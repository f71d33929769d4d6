package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.jdbc.LogwakeDataSource;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.xa.PGXADataSource;

/** {@link LogwakeDataSource} above a pool whose transactions a manager commits through XA. */
class XaTest {
  private record Branch(int getFormatId) implements Xid {
    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[] {(byte) getFormatId};
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void viewsAndRecordsFollowTwoPhaseCommit(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client owner = database.connect();
      owner.run(
          "CREATE TABLE t(id INT PRIMARY KEY)",
          "CREATE MATERIALIZED VIEW v AS SELECT SUM(id) s FROM t",
          "CREATE BOOKMARK b FOR t",
          "INSERT INTO t VALUES (1)");
      XAConnection physical = source(database).getXAConnection();
      XAResource manager = physical.getXAResource();
      try (Client client =
          new Client(
              new LogwakeDataSource(handingOut(physical, source(database))).getConnection())) {
        for (int id = 2; id <= 3; id++) {
          Xid branch = new Branch(id);
          manager.start(branch, XAResource.TMNOFLAGS);
          assertThat(client.rows("SELECT id FROM CHANGES('t', 'b')")).containsExactly("1");
          client.update("INSERT INTO t VALUES (?)", id);
          manager.end(branch, XAResource.TMSUCCESS);
          manager.prepare(branch);
          assertThat(owner.rows("SELECT id FROM CHANGES('t', 'b')")).containsExactly("1");
          if (id == 2) {
            manager.rollback(branch);
          } else {
            manager.commit(branch, false);
          }
        }
        assertThat(owner.rows("SELECT s FROM v")).containsExactly("4");
        assertThat(owner.rows("SELECT id FROM CHANGES('t', 'b')")).containsExactly("1", "3");
        assertThat(owner.rows("SELECT message FROM logwake.alerts")).isEmpty();
      } finally {
        physical.close();
      }
    }
  }

  private static XADataSource source(TestDatabase database) {
    if (database.isPostgres()) {
      PGXADataSource source = new PGXADataSource();
      source.setURL(database.plainUrl());
      return source;
    }
    JdbcDataSource source = new JdbcDataSource();
    source.setURL(database.plainUrl());
    return source;
  }

  /**
   * A pool whose first connection is in the manager's transactions. Later ones are outside them.
   */
  private static DataSource handingOut(XAConnection physical, XADataSource others) {
    AtomicBoolean lent = new AtomicBoolean();
    return (DataSource)
        Proxy.newProxyInstance(
            XaTest.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getConnection" ->
                      (lent.getAndSet(true) ? others.getXAConnection() : physical).getConnection();
                  case "isWrapperFor" -> false;
                  case "hashCode" -> 1;
                  case "equals" -> proxy == arguments[0];
                  default -> throw new SQLException(method.getName());
                });
  }
}
