package io.logwake.tpch;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A TPC-H query kept as a view, with a reader that rebuilds the view from its changes. */
final class Report {
  private final String view;
  private final String query;
  private final Replay replay;
  private Map<List<String>, Long> answer;

  Report(Client client, int number) throws IOException, SQLException {
    view = "q" + number;
    query = Queries.text(number);
    client.run("CREATE MATERIALIZED VIEW " + view + " AS " + query);
    Oracle.verifyColumns(client, view, query);
    replay = Replay.follow(client, view, view + "_reader");
    answer = verified(client);
  }

  /**
   * Checks that the view equals its query, and that the answer is not the one of the last check.
   */
  void verifyChanged(Client client, String cause) throws SQLException {
    Map<List<String>, Long> before = answer;
    answer = verified(client);
    assertThat(answer).as("%s after %s", view, cause).isNotEqualTo(before);
  }

  /** Reads and acknowledges a few records, which leaves the reader's copy behind the view. */
  void readPart(Client client) throws SQLException {
    assertThat(replay.read(client, 2)).as("records of %s", view).isEqualTo(2);
    assertThat(replay.copy()).as("partial copy of %s", view).isNotEqualTo(answer);
  }

  void readRest(Client client) throws SQLException {
    replay.catchUp(client, 50);
    assertThat(replay.copy()).as("copy of %s", view).isEqualTo(answer);
  }

  private Map<List<String>, Long> verified(Client client) throws SQLException {
    Oracle.verify(client, view, query);
    return Cells.bag(client.table(Oracle.fresh("SELECT * FROM " + view)));
  }
}
