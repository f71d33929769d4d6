package io.logwake.scripts;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows the tables and views that a case creates, and checks them after every statement. */
final class Follower {
  private static final Pattern CREATES =
      Pattern.compile(
          "(?is)CREATE (TABLE|MATERIALIZED VIEW) (\"[^\"]+\"|[\\w.\\P{ASCII}]+)(?: AS\\s(.*);)?.*");

  private final List<Replay> replays = new ArrayList<>();
  private final Client judge;

  Follower(Client judge) {
    this.judge = judge;
  }

  void follow(String sql) throws SQLException {
    Matcher creates = CREATES.matcher(sql);
    if (creates.matches() && !sql.contains(" PARTITION OF ")) {
      replays.add(Replay.follow(judge, creates.group(2), "replay_" + replays.size()));
      if (creates.group(3) != null && !creates.group(1).equalsIgnoreCase("TABLE")) {
        Oracle.verifyColumns(judge, creates.group(2), creates.group(3));
      }
    }
  }

  /** Each view must equal its query, and each replay its source. */
  void verify() throws SQLException {
    if (replays.isEmpty()) {
      return;
    }
    for (List<String> view : judge.table("SELECT schema_name, name, query FROM logwake.views")) {
      String name = '"' + view.get(0) + "\".\"" + view.get(1) + '"';
      Oracle.verify(judge, name, view.get(2));
      assertThat(judge.rows("CHECK MATERIALIZED VIEW " + name)).containsExactly("0,0");
    }
    for (Replay replay : replays) {
      replay.verify(judge, Oracle.fresh("SELECT * FROM " + replay.source()));
    }
  }
}
