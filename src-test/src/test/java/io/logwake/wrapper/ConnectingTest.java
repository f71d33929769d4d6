package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.logwake.harness.Client;
import io.logwake.jdbc.LogwakeDataSource;
import io.logwake.jdbc.LogwakeDriver;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** URLs and settings. */
class ConnectingTest {
  private static final String URL = "jdbc:logwake:h2:mem:";
  private static final String SETTING = "logwake.materializedViews";

  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "derby"})
  void refusesOtherDatabasesByName(String kind) {
    assertThat(refusal("jdbc:logwake:" + kind + ":memory;password=secret", new Properties()))
        .contains(kind, "H2")
        .doesNotContain("secret");
  }

  @Test
  void leavesOtherUrlsToTheirDrivers() throws SQLException {
    assertThat(DriverManager.getDriver(URL)).isInstanceOf(LogwakeDriver.class);
    assertThat(new LogwakeDriver().connect("jdbc:h2:mem:", new Properties())).isNull();
  }

  @Test
  void refusesUnknownSettingsByName() {
    assertThat(refusal(URL + ";logwake.colour=red", new Properties()))
        .contains("logwake.colour", SETTING);
    assertThat(refusal(URL, properties("logwake.colour", "red")))
        .contains("logwake.colour", SETTING);
    assertThat(refusal(URL, properties(SETTING, "sometimes"))).contains(SETTING, "native");
    assertThatThrownBy(
            () -> new LogwakeDataSource(new JdbcDataSource(), properties("logwake.colour", "red")))
        .hasMessageContaining("logwake.colour");
  }

  @Test
  void takesSettingsFromTheUrlBeforeProperties() throws SQLException {
    Properties none = new Properties();
    Properties nativeViews = properties(SETTING, "native");
    assertThat(keptViews(DriverManager.getConnection(URL, none))).containsExactly("BARE", "MODED");
    assertThat(keptViews(DriverManager.getConnection(URL, nativeViews))).containsExactly("MODED");
    assertThat(keptViews(DriverManager.getConnection(URL + ";" + SETTING + "=native", none)))
        .containsExactly("MODED");
    assertThat(
            keptViews(DriverManager.getConnection(URL + ";" + SETTING + "=logwake", nativeViews)))
        .containsExactly("BARE", "MODED");
    assertThat(nativeViews).containsOnlyKeys(SETTING);
  }

  @Test
  void aDataSourceTakesSettings() throws SQLException {
    JdbcDataSource h2 = new JdbcDataSource();
    h2.setURL("jdbc:h2:mem:");
    assertThat(keptViews(new LogwakeDataSource(h2, properties(SETTING, "native")).getConnection()))
        .containsExactly("MODED");
  }

  @Test
  void passesOtherSettingsToH2() throws SQLException {
    String url = URL + ";MODE=MySQL;LOGWAKE.MATERIALIZEDVIEWS=NATIVE;LOCK_TIMEOUT=1234";
    try (Client client = new Client(DriverManager.getConnection(url, properties("user", "ann")))) {
      assertThat(
              client.rows(
                  "SELECT CURRENT_USER, LOCK_TIMEOUT(), setting_value FROM INFORMATION_SCHEMA.SETTINGS WHERE setting_name = 'MODE'"))
          .containsExactly("ANN,1234,MySQL");
    }
  }

  /** Creates one view without a mode and one with, and lists those that Logwake keeps. */
  private static List<String> keptViews(Connection connection) throws SQLException {
    try (Client client = new Client(connection)) {
      client.run(
          "CREATE TABLE a(id INT PRIMARY KEY)",
          "CREATE TABLE b(id INT PRIMARY KEY)",
          "CREATE MATERIALIZED VIEW bare AS SELECT id FROM a",
          "CREATE MATERIALIZED VIEW moded REFRESH IMMEDIATE AS SELECT id FROM b");
      return client.rows("SELECT name FROM logwake.views ORDER BY name");
    }
  }

  private static String refusal(String url, Properties properties) {
    SQLException refusal =
        catchThrowableOfType(
            SQLException.class, () -> DriverManager.getConnection(url, properties));
    assertThat(refusal.getSQLState()).isEqualTo("08001");
    return refusal.getMessage();
  }

  private static Properties properties(String key, String value) {
    Properties properties = new Properties();
    properties.setProperty(key, value);
    return properties;
  }
}
