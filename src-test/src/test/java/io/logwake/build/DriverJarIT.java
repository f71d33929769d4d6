package io.logwake.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar that users put beside their database's driver. */
class DriverJarIT {
  private static final Path JAR =
      Path.of(System.getProperty("project.root"), "driver/target/logwake-driver-all.jar");
  private static final String CALCITE = "io.logwake.shaded.org.apache.calcite.";
  private static final String REVENUE =
      "SELECT c.region, SUM(o.amount) AS total"
          + " FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.region";
  private static final String CHANGES =
      "SELECT _op, region, _old_total, total FROM CHANGES('revenue', 'dashboard')";

  @Test
  void everyClassIsLogwakesOrRelocated() throws IOException {
    assertThat(entries())
        .filteredOn(name -> name.endsWith(".class"))
        .contains("io/logwake/jdbc/LogwakeDriver.class")
        .allMatch(name -> name.matches("io/logwake/(api|jdbc|internal|shaded)/.*"))
        .noneMatch(name -> name.contains("/org/h2/") || name.endsWith("module-info.class"));
  }

  @Test
  void keepsLicencesAndNoticesButNoSignatures() throws IOException {
    assertThat(entries()).noneMatch(name -> name.matches("META-INF/.*\\.(SF|DSA|RSA|EC)"));
    assertThat(text("META-INF/LICENSE")).contains("Apache License");
    assertThat(text("META-INF/THIRD-PARTY.txt")).contains("Janino", "JTS");
    assertThat(text("META-INF/LICENSE.txt")).contains("QOS.ch");
    assertThat(text("META-INF/NOTICE")).contains("Apache Calcite", "Avatica", "Jackson");
    assertThat(text("META-INF/NOTICE.txt")).contains("Commons Codec", "Commons Math");
  }

  @Test
  void offersOnlyLogwakesDriver() throws IOException {
    assertThat(text("META-INF/services/java.sql.Driver").lines())
        .containsExactly("io.logwake.jdbc.LogwakeDriver");
  }

  @Test
  void logsThroughTheJdk() throws IOException, ReflectiveOperationException {
    try (Application application = new Application(JAR)) {
      Object factory =
          application
              .loadClass("io.logwake.shaded.org.slf4j.LoggerFactory")
              .getMethod("getILoggerFactory")
              .invoke(null);
      assertThat(factory.getClass().getName())
          .isEqualTo("io.logwake.shaded.org.slf4j.jul.JDK14LoggerFactory");
    }
  }

  @Test
  void compilesAViewOnceAndKeepsItWithoutCalcite(@TempDir Path folder)
      throws IOException, SQLException {
    String url = "jdbc:logwake:h2:" + folder.resolve("shop");
    try (Application first = new Application(JAR);
        Client client = first.connect(url)) {
      createShop(client);
      client.run(
          "CREATE MATERIALIZED VIEW revenue ENABLE QUERY REWRITE AS " + REVENUE,
          "CREATE BOOKMARK dashboard FOR revenue",
          "UPDATE orders SET amount = 70 WHERE id = 1");
      assertThat(client.rows(CHANGES)).containsExactly("UPDATE,north,55,75");
      // Calcite's and Avatica's drivers register themselves as soon as they are initialised.
      assertThat(first.loaded())
          .anyMatch(name -> name.startsWith(CALCITE))
          .doesNotContain(CALCITE + "jdbc.Driver", CALCITE + "avatica.remote.Driver");
    }
    try (Application second = new Application(JAR);
        Client client = second.connect(url)) {
      client.run("INSERT INTO orders VALUES (4, 2, 2)", "DELETE FROM orders WHERE id = 2");
      assertThat(client.rows(REVENUE)).containsExactlyInAnyOrder("north,70", "south,10");
      assertThat(client.number("SELECT rewrites FROM logwake.views")).isEqualTo(1);
      assertThat(client.rows("SELECT * FROM revenue"))
          .containsExactlyInAnyOrder("north,70", "south,10");
      assertThat(client.rows(CHANGES))
          .containsExactly("UPDATE,north,55,75", "UPDATE,south,8,10", "UPDATE,north,75,70");
      assertThat(second.loaded())
          .contains("io.logwake.jdbc.LogwakeDriver")
          .noneMatch(name -> name.startsWith(CALCITE));
    }
  }

  /** The jar leaves out most of Calcite's libraries; no shape of query may miss one. */
  @Test
  void hasTheLibrariesForOtherShapesOfView() throws IOException, SQLException {
    List<String> queries =
        List.of(
            "SELECT DISTINCT customer FROM orders WHERE amount IN (5, 8) OR id BETWEEN 1 AND 2",
            "SELECT COUNT(*) AS n, AVG(amount) AS mean, MAX(amount) AS most FROM orders",
            "SELECT customer, MIN(amount) AS m FROM orders GROUP BY customer HAVING COUNT(*) > 1",
            "SELECT * FROM orders JOIN customers USING (id) WHERE region LIKE 'n%' ORDER BY 1",
            "SELECT n, COUNT(*) AS k FROM (SELECT COUNT(*) AS n FROM orders GROUP BY customer) t"
                + " GROUP BY n");
    try (Application application = new Application(JAR);
        Client client = application.connect("jdbc:logwake:h2:mem:")) {
      createShop(client);
      for (String query : queries) {
        client.run("CREATE MATERIALIZED VIEW v AS " + query, "UPDATE orders SET amount = amount+3");
        Oracle.verify(client, "v", query);
        client.run("DROP MATERIALIZED VIEW v");
      }
    }
  }

  private static void createShop(Client client) throws SQLException {
    client.run(
        "CREATE TABLE customers(id INT PRIMARY KEY, region VARCHAR(10))",
        "CREATE TABLE orders(id INT PRIMARY KEY, customer INT REFERENCES customers, amount INT)",
        "INSERT INTO customers VALUES (1, 'north'), (2, 'south')",
        "INSERT INTO orders VALUES (1, 1, 50), (2, 1, 5), (3, 2, 8)");
  }

  private static List<String> entries() throws IOException {
    try (ZipFile jar = new ZipFile(JAR.toFile())) {
      return jar.stream().map(ZipEntry::getName).toList();
    }
  }

  private static String text(String entry) throws IOException {
    try (ZipFile jar = new ZipFile(JAR.toFile())) {
      return new String(jar.getInputStream(jar.getEntry(entry)).readAllBytes(), UTF_8);
    }
  }
}
