package io.logwake.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;

/** The wrapped database as the judge of views. */
public final class Oracle {
  private static final AtomicLong ASKED = new AtomicLong();

  private Oracle() {}

  /** Compares a view with its query as this client sees both: rows, duplicates and NULLs. */
  public static void verify(Client client, String view, String query) throws SQLException {
    assertThat(Cells.bag(client.table(fresh("SELECT * FROM " + view))))
        .as("view %s against %s", view, query)
        .isEqualTo(Cells.bag(client.table(fresh(query))));
  }

  /** Compares a view's column names and types with its query's. */
  public static void verifyColumns(Client client, String view, String query) throws SQLException {
    try (PreparedStatement ofView = client.prepare("SELECT * FROM " + view);
        PreparedStatement ofQuery = client.prepare(query)) {
      assertThat(Cells.columns(ofView.getMetaData()))
          .as("columns of %s", view)
          .isEqualTo(Cells.columns(ofQuery.getMetaData()));
    }
  }

  /** H2 can answer a repeated statement with a stale result, so no text is used twice. */
  public static String fresh(String query) {
    return query + " /* " + ASKED.incrementAndGet() + " */";
  }
}
