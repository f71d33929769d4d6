package io.logwake.internal.server.status;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.server.live.LiveQueries;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;

/** The status relations, as Prometheus metrics. */
public final class PrometheusMetrics {
  /** A gauge, from a query that gives its labels, under their names, and then its value. */
  private record Gauge(String name, String help, String query) {}

  private static final List<Gauge> GAUGES =
      List.of(
          new Gauge(
              "log_position",
              "The last position in the log.",
              "SELECT last_position FROM logwake.log"),
          new Gauge(
              "source_records",
              "Records that the log holds.",
              "SELECT schema_name AS \"schema\", name AS \"source\", records FROM logwake.sources"),
          new Gauge(
              "source_failed",
              "1 if capture is broken.",
              "SELECT schema_name AS \"schema\", name AS \"source\", CASE WHEN error IS NULL THEN 0 ELSE 1 END FROM logwake.sources"),
          new Gauge(
              "bookmark_lag_records",
              "Records that wait.",
              "SELECT name AS \"bookmark\", lag_records FROM logwake.bookmarks"),
          new Gauge(
              "bookmark_lag_seconds",
              "Age of the oldest record that waits.",
              "SELECT name AS \"bookmark\", lag_seconds FROM logwake.bookmarks"),
          new Gauge(
              "bookmark_active",
              "0 if it needs a reset.",
              "SELECT name AS \"bookmark\", CASE state WHEN 'ACTIVE' THEN 1 ELSE 0 END FROM logwake.bookmarks"),
          new Gauge(
              "view_lag_records",
              "Records that await a refresh.",
              "SELECT schema_name AS \"schema\", name AS \"view\", lag_records FROM logwake.views"),
          new Gauge(
              "view_failed",
              "1 if the view reports an error.",
              "SELECT schema_name AS \"schema\", name AS \"view\", CASE WHEN error IS NULL THEN 0 ELSE 1 END FROM logwake.views"),
          new Gauge(
              "alert_occurrences",
              "How often the listed alerts were raised.",
              "SELECT kind AS \"kind\", SUM(occurrences) FROM logwake.alerts GROUP BY kind"));

  private PrometheusMetrics() {}

  public static String metrics(SqlClient db) throws SQLException {
    StringBuilder text = new StringBuilder();
    for (Gauge gauge : db.hasLogwake() ? GAUGES : List.<Gauge>of()) {
      text.append(head(gauge.name(), "gauge", gauge.help()));
      db.list(gauge.query(), row -> sample(gauge.name(), row)).forEach(text::append);
    }
    return text.toString();
  }

  /** The names of live sources need no escaping. */
  public static String live(List<LiveQueries.Counts> sources) {
    return live(
            sources,
            "live_clients",
            "gauge",
            "Clients that are connected.",
            LiveQueries.Counts::clients)
        + live(
            sources,
            "live_snapshots_total",
            "counter",
            "Snapshots that were begun.",
            LiveQueries.Counts::snapshots)
        + live(
            sources,
            "live_cut_off_total",
            "counter",
            "Clients that fell out of the backlog.",
            LiveQueries.Counts::cutOff);
  }

  private static String live(
      List<LiveQueries.Counts> sources,
      String name,
      String type,
      String help,
      ToLongFunction<LiveQueries.Counts> value) {
    return sources.isEmpty()
        ? ""
        : sources.stream()
            .map(
                source ->
                    "logwake_"
                        + name
                        + "{name=\""
                        + source.name()
                        + "\"} "
                        + value.applyAsLong(source)
                        + "\n")
            .collect(joining("", head(name, type, help), ""));
  }

  public static String head(String name, String type, String help) {
    return "# HELP logwake_" + name + " " + help + "\n# TYPE logwake_" + name + " " + type + "\n";
  }

  /** Empty if the value is NULL. */
  private static String sample(String name, ResultSet row) throws SQLException {
    ResultSetMetaData columns = row.getMetaData();
    StringJoiner labels = new StringJoiner(",", "{", "}").setEmptyValue("");
    for (int i = 1; i < columns.getColumnCount(); i++) {
      String text = requireNonNullElse(row.getString(i), "");
      String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
      labels.add(columns.getColumnLabel(i) + "=\"" + escaped + '"');
    }
    String value = row.getString(columns.getColumnCount());
    return value == null ? "" : "logwake_" + name + labels + " " + value + "\n";
  }
}
