package io.logwake.rights;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A table whose rows user {@code guest} may not read, with one of each of Logwake's objects over
 * it. The user reads another table and owns a bookmark there, so has all that a reader is given.
 */
final class Vault implements AutoCloseable {
  static final String SECRET = "classified";

  private static final List<String> CATALOG =
      List.of("source_def", "source_column", "holder", "subscription", "view_def", "view_step");

  final TestDatabase database;
  final Client owner;

  /** The user, without Logwake. */
  final Client guest;

  /** The statements {@code first} run once the tables exist, and before Logwake is installed. */
  Vault(Deployment deployment, String... first) throws SQLException, IOException {
    database = new TestDatabase(deployment);
    try {
      owner = database.connect();
      fill(first);
      guest = database.connect(database.plainUrl(), "guest", "guest");
    } catch (SQLException | RuntimeException e) {
      database.close();
      throw e;
    }
  }

  private void fill(String... first) throws SQLException {
    database.createUser("guest");
    owner.run(
        "CREATE TABLE secret(id INT PRIMARY KEY, word VARCHAR(40))",
        "CREATE TABLE open_to_all(id INT PRIMARY KEY)",
        "INSERT INTO secret VALUES (1, 'classified 1')");
    owner.run(first);
    owner.run(
        "CREATE MATERIALIZED VIEW words AS SELECT word, MAX(word) m FROM secret GROUP BY word",
        "CREATE BOOKMARK theirs FOR secret, words WITH SNAPSHOT",
        "CREATE BOOKMARK failing FOR secret WHERE CAST(word AS INT) > 0",
        "CREATE CHANGE TABLE history FOR secret",
        "CREATE BOOKMARK shared FOR open_to_all",
        "WATCH secret",
        "GRANT SELECT, INSERT ON open_to_all TO guest",
        "UPDATE secret SET word = 'classified 2'");
    database
        .connect(database.url(), "guest", "guest")
        .run("CREATE BOOKMARK mine FOR open_to_all", "SELECT * FROM CHANGES('open_to_all', mine)");
  }

  long source(String table) throws SQLException {
    return owner.number("SELECT id FROM logwake.source_def WHERE table_name = ?", table);
  }

  /** The tables and views in schema {@code logwake}. */
  List<String> relations() throws SQLException {
    return owner.rows(
        "SELECT 'logwake.' || table_name FROM information_schema.tables WHERE UPPER(table_schema) = 'LOGWAKE'");
  }

  /** The catalog apart from the user's own bookmark, and what the owner reads through it. */
  List<String> state() throws SQLException {
    List<String> state = new ArrayList<>();
    String mine =
        owner.rows("SELECT id FROM logwake.holder WHERE UPPER(name) = 'MINE'").stream()
            .findFirst()
            .orElse("0");
    for (String table : CATALOG) {
      String others =
          switch (table) {
            case "holder" -> " WHERE id <> " + mine;
            case "subscription" -> " WHERE holder_id <> " + mine;
            default -> "";
          };
      state.addAll(owner.rows("SELECT * FROM logwake." + table + others + " ORDER BY 1, 2"));
    }
    state.addAll(owner.rows("SELECT * FROM CHANGES('*', theirs)"));
    state.addAll(owner.rows("SELECT * FROM history"));
    state.addAll(owner.rows("SELECT * FROM secret"));
    state.addAll(owner.rows("SELECT * FROM words"));
    return state;
  }

  /** All that a statement shows the user: its rows, or its errors. */
  String shown(String query) {
    try {
      return String.join("\n", guest.rows(query));
    } catch (SQLException e) {
      StringBuilder messages = new StringBuilder();
      e.forEach(error -> messages.append(error).append('\n'));
      return messages.toString();
    }
  }

  @Override
  public void close() throws SQLException, IOException {
    database.close();
  }
}
