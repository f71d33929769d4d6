package io.logwake.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.logwake.clients.Chromium;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.LongRun;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar of {@code examples/shop}, used as its README says. */
class ShopTest {
  private static final Path JAR =
      Path.of(System.getProperty("project.root"), "examples/shop/target/shop.jar");
  private static final String COFFEE = line("coffee", 1, 900);
  private static final String THREE_TEAS = "{\"product\": \"tea\", \"quantity\": 3}";
  private static final String PASSWORD = "correct horse";

  @TempDir Path folder;

  @Test
  void onH2() throws Exception {
    try (RunningShop shop = start()) {
      sells(shop);
      audits(shop, "SA");
      cachesPrices(shop);
      assertThat(shop.text("")).contains("<title>Shop</title>");
    }
  }

  @Test
  void onPostgres() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES);
        RunningShop shop = start("--spring.datasource.url=" + database.url())) {
      Client plain = database.connectPlain();
      sells(shop);
      audits(shop, plain.rows("SELECT SESSION_USER").get(0));
      cachesPrices(shop);
      assertThat(plain.rows("SELECT password_hash FROM customers").get(0)).startsWith("$2a$");
      assertThat(plain.rows("SELECT id FROM outbox")).isEmpty();

      plain.run("UPDATE products SET cents = 475 WHERE name = 'tea'");
      awaitPrice(shop, 475);

      List<String> events = shop.dashboard();
      plain.run("UPDATE logwake.setting SET clock = now() + INTERVAL '20' DAY");
      awaitLines(events, line("tea", 5, 2000));
    }
  }

  @Test
  @LongRun
  void eachInstanceHearsEveryChangeAndOnePublishes() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES);
        RunningShop first = start("--spring.datasource.url=" + database.url());
        RunningShop second = start("--spring.datasource.url=" + database.url())) {
      awaitPrice(first, 400);
      awaitPrice(second, 400);
      List<List<String>> streams = new ArrayList<>();
      for (int i = 0; i < 10; i++) {
        streams.add(first.dashboard());
        streams.add(second.dashboard());
        assertThat((i % 2 == 0 ? first : second).send("POST", "orders", THREE_TEAS)).isEqualTo(200);
      }
      assertThat(first.send("PUT", "products/tea", "{\"cents\": 450}")).isEqualTo(200);

      streams.forEach(events -> awaitLines(events, COFFEE, line("tea", 32, 12800)));
      awaitPrice(first, 450);
      awaitPrice(second, 450);
      Polling.awaitPassing(
          () ->
              assertThat(List.of(first.json("messages").size(), second.json("messages").size()))
                  .containsExactlyInAnyOrder(10, 0));
    }
  }

  @Test
  @LongRun
  void thePageShowsAllFour() throws Exception {
    try (RunningShop shop = start();
        Chromium browser = new Chromium(folder)) {
      browser.open(shop.address().toString());
      browser.await(cell("sales", 2, 2), "800");

      browser.evaluate("document.querySelector('#order button').click()");
      browser.await(cell("sales", 2, 2), "1200");
      browser.await(cell("messages", 1, 1), "order-placed");

      browser.evaluate("document.querySelector('#reprice button').click()");
      browser.await(cell("price", 1, 1), "450");

      browser.evaluate(
          "document.forms.login.password.value = 'secret'; document.querySelector('#login button').click()");
      browser.await(cell("audit", 1, 5), "anne@example.com");
      assertThat(shop.send("PUT", "customers/1", login("<b>ann</b>@example.com", PASSWORD)))
          .isEqualTo(200);
      browser.await(cell("audit", 1, 5), "<b>ann</b>@example.com");
    }
  }

  private RunningShop start(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(Jvm.tool("java")));
    command.addAll(Jvm.QUICK_START);
    // On a busy machine a short lease could pass from one instance to the other.
    command.add("-Dlogwake.leaseSeconds=600");
    command.addAll(List.of("-Xms256m", "-jar", JAR.toString()));
    command.addAll(List.of(arguments));
    return new RunningShop(folder, new ProcessBuilder(command));
  }

  /** The first lines lack the order of 50 teas, which is 45 days old. */
  static void sells(RunningShop shop) throws Exception {
    List<String> events = shop.dashboard();
    awaitLines(events, COFFEE, line("tea", 2, 800));

    assertThat(shop.send("POST", "orders", THREE_TEAS.replace("tea", "gin"))).isEqualTo(404);
    assertThat(shop.send("POST", "orders", THREE_TEAS.replace("3", "0"))).isEqualTo(400);
    assertThat(shop.send("POST", "orders", THREE_TEAS.replace("3", "1.5"))).isEqualTo(400);
    assertThat(shop.send("POST", "orders", THREE_TEAS)).isEqualTo(200);

    awaitLines(events, COFFEE, line("tea", 5, 2000));
    Polling.awaitPassing(
        () ->
            assertThat(shop.json("messages").findValuesAsText("payload"))
                .singleElement()
                .asString()
                .matches("Order \\d+: 3 tea"));
  }

  private static void audits(RunningShop shop, String user) throws Exception {
    assertThat(shop.send("PUT", "customers/1", login("anne@example.com", "é".repeat(37))))
        .isEqualTo(400);
    assertThat(shop.send("PUT", "customers/1", login("anne@example.com", PASSWORD))).isEqualTo(200);

    JsonNode trail = shop.json("audit");
    assertThat(trail.findValuesAsText("_op")).containsExactly("UPDATE", "INSERT");
    assertThat(List.of("_old_email", "email", "_user", "_origin"))
        .map(column -> trail.get(0).path(column).asText())
        .containsExactly("ann@example.com", "anne@example.com", user, "shop page");
    assertThat(trail.toString()).doesNotContainIgnoringCase("hash", "$2a$", PASSWORD);
    assertThat(shop.log()).doesNotContain("$2a$", PASSWORD);
  }

  private static void cachesPrices(RunningShop shop) throws Exception {
    JsonNode coffee = shop.json("products/coffee");
    awaitPrice(shop, 400);
    assertThat(shop.json("products/tea")).isEqualTo(shop.json("products/tea"));

    assertThat(shop.send("PUT", "products/tea", "{\"cents\": 450}")).isEqualTo(200);

    awaitPrice(shop, 450);
    assertThat(shop.json("products/coffee")).as("with the time of its load").isEqualTo(coffee);
  }

  private static void awaitPrice(RunningShop shop, int cents) throws Exception {
    Polling.awaitPassing(
        () -> assertThat(shop.json("products/tea").path("cents").asInt()).isEqualTo(cents));
  }

  private static void awaitLines(List<String> events, String... lines) {
    Polling.awaitPassing(
        () -> assertThat(List.copyOf(events)).endsWith("[" + String.join(",", lines) + "]"));
  }

  private static String line(String product, int quantity, int cents) {
    return "{\"product\":\"%s\",\"quantity\":%d,\"cents\":%d}".formatted(product, quantity, cents);
  }

  private static String login(String email, String password) {
    return "{\"email\": \"%s\", \"password\": \"%s\"}".formatted(email, password);
  }

  private static String cell(String table, int row, int column) {
    return "document.getElementById('%s').rows[%d].cells[%d].textContent"
        .formatted(table, row, column);
  }
}
