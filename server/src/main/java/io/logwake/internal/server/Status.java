package io.logwake.internal.server;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.Db;
import io.logwake.internal.connectors.Texts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** The status relations, as a page and as Prometheus metrics. */
final class Status {
  /** A gauge, from a query that gives its labels and then its value. */
  private record Gauge(String name, String help, List<String> labels, String query) {}

  private static final List<Gauge> GAUGES =
      List.of(
          new Gauge(
              "log_position",
              "The last position in the log.",
              List.of(),
              "SELECT last_position FROM logwake.log"),
          new Gauge(
              "source_records",
              "Records that the log holds.",
              List.of("schema", "source"),
              "SELECT schema_name, name, records FROM logwake.sources"),
          new Gauge(
              "source_failed",
              "1 if capture is broken.",
              List.of("schema", "source"),
              "SELECT schema_name, name, CASE WHEN error IS NULL THEN 0 ELSE 1 END FROM logwake.sources"),
          new Gauge(
              "bookmark_lag_records",
              "Records that wait.",
              List.of("bookmark"),
              "SELECT name, lag_records FROM logwake.bookmarks"),
          new Gauge(
              "bookmark_lag_seconds",
              "Age of the oldest record that waits.",
              List.of("bookmark"),
              "SELECT name, lag_seconds FROM logwake.bookmarks"),
          new Gauge(
              "bookmark_active",
              "0 if it needs a reset.",
              List.of("bookmark"),
              "SELECT name, CASE state WHEN 'ACTIVE' THEN 1 ELSE 0 END FROM logwake.bookmarks"),
          new Gauge(
              "view_lag_records",
              "Records that await a refresh.",
              List.of("schema", "view"),
              "SELECT schema_name, name, lag_records FROM logwake.views"),
          new Gauge(
              "view_failed",
              "1 if the view reports an error.",
              List.of("schema", "view"),
              "SELECT schema_name, name, CASE WHEN error IS NULL THEN 0 ELSE 1 END FROM logwake.views"),
          new Gauge(
              "alert_occurrences",
              "How often the listed alerts were raised.",
              List.of("kind"),
              "SELECT kind, SUM(occurrences) FROM logwake.alerts GROUP BY kind"));

  private record Section(String title, String relation, String columns, String order) {}

  private static final List<Section> SECTIONS =
      List.of(
          new Section(
              "Alerts",
              "alerts",
              "last_raised, occurrences, kind, subject, message",
              "last_raised DESC"),
          new Section(
              "Views", "views", "schema_name, name, mode, lag_records, refreshed, error", "1, 2"),
          new Section("Bookmarks", "bookmarks", "name, lag_records, lag_seconds, state", "1"),
          new Section("Sources", "sources", "schema_name, name, kind, records, error", "1, 2"));

  private Status() {}

  static String metrics(Db db) throws SQLException {
    StringBuilder text = new StringBuilder();
    for (Gauge gauge : db.hasLogwake() ? GAUGES : List.<Gauge>of()) {
      text.append(head(gauge.name(), "gauge", gauge.help()));
      for (List<String> row : rows(db, gauge.query())) {
        StringJoiner labels = new StringJoiner(",", "{", "}").setEmptyValue("");
        for (int i = 0; i < gauge.labels().size(); i++) {
          labels.add(
              gauge.labels().get(i)
                  + "=\""
                  + row.get(i).replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
                  + '"');
        }
        String value = row.get(row.size() - 1);
        text.append(value.isEmpty() ? "" : "logwake_" + gauge.name() + labels + " " + value + "\n");
      }
    }
    return text.toString();
  }

  static String head(String name, String type, String help) {
    return "# HELP logwake_" + name + " " + help + "\n# TYPE logwake_" + name + " " + type + "\n";
  }

  static String page(Db db, Set<String> feeds) throws SQLException {
    StringBuilder html =
        new StringBuilder(
            """
        <!DOCTYPE html>
        <html lang="en"><head><meta charset="utf-8"/><title>Logwake</title>
        <style>body{font-family:sans-serif} td,th{padding:.2em 1em .2em 0;text-align:left}</style>
        </head><body><h1>Logwake</h1>
        """);
    html.append("<p>Feeds: ")
        .append(Texts.xml(feeds.isEmpty() ? "none" : String.join(", ", feeds)))
        .append("</p>\n");
    for (Section section : db.hasLogwake() ? SECTIONS : List.<Section>of()) {
      html.append("<h2>").append(section.title()).append("</h2>\n<table>\n");
      html.append(line("th", List.of(section.columns().replace('_', ' ').split(", ", -1))));
      rows(
              db,
              "SELECT "
                  + section.columns()
                  + " FROM logwake."
                  + section.relation()
                  + " ORDER BY "
                  + section.order())
          .forEach(row -> html.append(line("td", row)));
      html.append("</table>\n");
    }
    return html.append("</body></html>\n").toString();
  }

  private static String line(String tag, List<String> cells) {
    return cells.stream()
        .map(cell -> "<" + tag + ">" + Texts.xml(cell) + "</" + tag + ">")
        .collect(joining("", "<tr>", "</tr>\n"));
  }

  private static List<List<String>> rows(Db db, String query) throws SQLException {
    return db.list(
        query,
        row -> {
          List<String> cells = new ArrayList<>();
          for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            cells.add(requireNonNullElse(row.getString(i), ""));
          }
          return cells;
        });
  }
}
