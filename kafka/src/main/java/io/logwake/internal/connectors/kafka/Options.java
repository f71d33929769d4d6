package io.logwake.internal.connectors.kafka;

import io.logwake.internal.connectors.Db;
import io.logwake.internal.connectors.Names;
import io.logwake.jdbc.LogwakeDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.config.types.Password;

/** A connector's settings, and those of each of its tasks. */
public final class Options {
  public static final String VERSION =
      Objects.requireNonNullElse(
          Options.class.getPackage().getImplementationVersion(), "unpackaged");

  private static final String URL = "connection.url";
  private static final String USER = "connection.user";
  private static final String PASSWORD = "connection.password";
  private static final String SOURCES = "sources";
  private static final String PREFIX = "topic.prefix";
  private static final String TOMBSTONES = "tombstones.on.delete";

  /** Of the sources, a task takes the one with its number, and every so many after it. */
  private static final String TASK = "logwake.task";

  private static final String TASKS = "logwake.tasks";

  private final Map<String, String> given;
  private final Map<String, Object> values;

  Options(Map<String, String> given) {
    this.given = given;
    values = definition().parse(given);
  }

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            URL,
            ConfigDef.Type.PASSWORD,
            ConfigDef.NO_DEFAULT_VALUE,
            rule("(?s)jdbc:.+", "must be the JDBC URL of H2 or PostgreSQL"),
            ConfigDef.Importance.HIGH,
            "The JDBC URL of H2 or PostgreSQL, with or without logwake:.")
        .define(
            USER, ConfigDef.Type.STRING, null, ConfigDef.Importance.HIGH, "The database's user.")
        .define(
            PASSWORD,
            ConfigDef.Type.PASSWORD,
            null,
            ConfigDef.Importance.HIGH,
            "That user's password.")
        .define(
            SOURCES,
            ConfigDef.Type.STRING,
            ConfigDef.NO_DEFAULT_VALUE,
            rule("(?s).*[^\\s,].*", "must name a table or view"),
            ConfigDef.Importance.HIGH,
            "Tables and Logwake views, named as in SQL and separated by commas.")
        .define(
            PREFIX,
            ConfigDef.Type.STRING,
            ConfigDef.NO_DEFAULT_VALUE,
            rule(
                "\\w[\\w.-]{0,99}",
                "must be 1 to 100 letters, digits, dots, dashes and underscores"),
            ConfigDef.Importance.HIGH,
            "Topics are named PREFIX.schema.source, and schema changes go to PREFIX.")
        .define(
            TOMBSTONES,
            ConfigDef.Type.BOOLEAN,
            true,
            ConfigDef.Importance.LOW,
            "Whether a record without a value follows each delete.");
  }

  /** Its message leaves the value out, since a URL may hold a password. */
  private static ConfigDef.Validator rule(String pattern, String demand) {
    return (name, value) -> {
      String text = value instanceof Password secret ? secret.value() : (String) value;
      if (text == null || !text.matches(pattern)) {
        throw new ConfigException(name + " " + demand);
      }
    };
  }

  public static Config validate(Map<String, String> given) {
    Map<String, ConfigValue> checked = definition().validateAll(given);
    if (checked.values().stream().allMatch(value -> value.errorMessages().isEmpty())) {
      Options options = new Options(given);
      String blamed = URL;
      try (Connection connection = options.connect()) {
        blamed = SOURCES;
        Db db = new Db(connection);
        for (Route route : Route.all(db, options)) {
          route.check(db);
        }
      } catch (SQLException e) {
        Objects.requireNonNull(checked.get(blamed)).addErrorMessage(options.explain(e));
      }
    }
    return new Config(List.copyOf(checked.values()));
  }

  public static List<Map<String, String>> divide(Map<String, String> given, int mostTasks) {
    int tasks = Math.min(mostTasks, new Options(given).sources().size());
    List<Map<String, String>> parts = new ArrayList<>();
    for (int task = 0; task < tasks; task++) {
      Map<String, String> part = new HashMap<>(given);
      part.put(TASK, Integer.toString(task));
      part.put(TASKS, Integer.toString(tasks));
      parts.add(part);
    }
    return parts;
  }

  /** This task's part of a list that has an element for each source. */
  <T> List<T> share(List<T> all) {
    int task = Integer.parseInt(given.getOrDefault(TASK, "0"));
    int tasks = Integer.parseInt(given.getOrDefault(TASKS, "1"));
    return IntStream.iterate(task, i -> i < all.size(), i -> i + tasks).mapToObj(all::get).toList();
  }

  String name() {
    return given.getOrDefault("name", "");
  }

  List<String> sources() {
    return Names.split(text(SOURCES));
  }

  String prefix() {
    return text(PREFIX);
  }

  boolean tombstones() {
    return Boolean.TRUE.equals(values.get(TOMBSTONES));
  }

  private String text(String key) {
    Object value = values.get(key);
    return value instanceof Password secret ? secret.value() : Objects.toString(value, "");
  }

  /** {@code DriverManager} looked for drivers before this plug-in was loaded. */
  Connection connect() throws SQLException {
    String url = text(URL).replaceFirst("^jdbc:(logwake:)?", "jdbc:logwake:");
    Properties properties = new Properties();
    if (values.get(USER) != null) {
      properties.setProperty("user", text(USER));
    }
    if (values.get(PASSWORD) != null) {
      properties.setProperty("password", text(PASSWORD));
    }
    // Or H2 would answer a mistyped URL with a new, empty database.
    if (url.startsWith("jdbc:logwake:h2:")
        && !url.toUpperCase(Locale.ROOT).contains(";IFEXISTS=")) {
      properties.setProperty("IFEXISTS", "TRUE");
    }
    return Objects.requireNonNull(new LogwakeDriver().connect(url, properties));
  }

  /** A driver's message may repeat the URL, password and all. */
  String explain(SQLException e) {
    return String.valueOf(e.getMessage()).replaceAll("(?i)(password=)[^;&\\s]*", "$1***")
        + " (SQLSTATE "
        + e.getSQLState()
        + ")";
  }
}
