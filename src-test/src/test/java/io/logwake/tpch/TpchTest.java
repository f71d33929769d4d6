package io.logwake.tpch;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Q1, Q5 and Q6 as views, under a program that does not know Logwake. It takes {@code -Dscale}. */
@ParameterizedClass
@EnumSource(names = {"FILE", "POSTGRES"})
@LongRun
class TpchTest {
  // Q5 sees about one order in 200, and every step must change its answer.
  private static final int ORDERS_PER_STEP = 600;

  @AutoClose private final TestDatabase database;
  private final Wholesaler program;
  private Client reader;
  private List<Report> reports;

  TpchTest(Deployment deployment) {
    database = new TestDatabase(deployment);
    program = new Wholesaler(database.url());
  }

  @Test
  void viewsCreatedBeforeTheLoad() throws SQLException, IOException {
    reader = database.connect();
    program.createTables();
    createViews();
    program.load();
    verifyChanged("the load");
    tradeAndReplay();
  }

  /** By default {@link AllQueriesTest} loads views, and the test above does the rest. */
  @Test
  @EnabledIfSystemProperty(named = "scale", matches = ".+")
  void viewsCreatedAfterTheLoad() throws SQLException, IOException {
    reader = database.connect();
    program.createTables();
    program.load();
    createViews();
    tradeAndReplay();
  }

  private void createViews() throws SQLException, IOException {
    reports = List.of(new Report(reader, 1), new Report(reader, 5), new Report(reader, 6));
  }

  private void tradeAndReplay() throws SQLException {
    assertThat(Table.LINEITEM.rows()).hasSize((int) reader.number("SELECT COUNT(*) FROM lineitem"));
    program.insertOrders(ORDERS_PER_STEP);
    verifyChanged("inserts");
    program.updateOrders(ORDERS_PER_STEP);
    verifyChanged("updates");
    for (Report report : reports) {
      report.readPart(reader);
    }

    // The reader was the last connection, so an H2 database closes too, and reopens without it.
    database.disconnect();
    program.deleteOrders(ORDERS_PER_STEP);
    reader = database.connect();

    verifyChanged("deletes");
    for (Report report : reports) {
      report.readRest(reader);
    }
  }

  private void verifyChanged(String cause) throws SQLException {
    for (Report report : reports) {
      report.verifyChanged(reader, cause);
    }
  }
}
