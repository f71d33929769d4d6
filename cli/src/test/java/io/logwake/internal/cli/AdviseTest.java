package io.logwake.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdviseTest {
  private static final String SLOW =
      "SELECT region, AVG(amount), COUNT(DISTINCT customer) FROM orders o JOIN customers c ON c.id = o.customer"
          + " WHERE status = %s AND (amount > 0 OR amount IS NULL) AND placed > CURRENT_DATE - 30 GROUP BY region HAVING SUM(amount) > %s";

  @AutoClose private final Cli cli = new Cli();

  @Test
  void printsViewsThatAnswerTheQueriesAndCreatesNone(@TempDir Path folder) throws IOException {
    cli.execute(
        "CREATE TABLE customers(id INT PRIMARY KEY, region VARCHAR(9)); CREATE TABLE orders(customer INT, status VARCHAR(9), amount INT, placed DATE)");
    Path queries =
        Files.writeString(
            folder.resolve("queries.sql"),
            SLOW.formatted(":status", "?")
                + ";\r\n"
                + SLOW.formatted("?", "?")
                + ";\nSELECT SUM(amount * ?) FROM orders;\nDELETE FROM orders");

    Cli.Result advice = cli.run("advise", "-f", queries.toString());

    assertThat(advice.code()).isZero();
    assertThat(advice.out())
        .containsSubsequence(
            "every value of status, placed",
            "would pay for capture",
            "unless you index PUBLIC.ORDERS(CUSTOMER)",
            "line 2",
            "advised_1 answers it too",
            "No view can answer it: a parameter",
            "No view can answer it: it is no query");
    assertThat(cli.query("SHOW SCHEMAS")).doesNotContain("LOGWAKE");
    cli.execute(advice.out());
    cli.query(SLOW.formatted("'paid'", "5"));
    assertThat(cli.query("SELECT rewrites FROM logwake.views")).containsExactly("1");
  }
}
