package io.logwake.internal.server.status;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.ValueText;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.server.live.LiveQueries;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The page at {@code /}. It has no script, and all of the database's text goes through {@link
 * #cell}.
 */
public final class StatusPage {
  private static final int MOST_ROWS = LagHistory.MOST_BOOKMARKS;
  private static final String FIRST = " FETCH FIRST " + MOST_ROWS + " ROWS ONLY";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private StatusPage() {}

  public static String of(
      SqlClient db, Set<String> feeds, List<LiveQueries.Counts> live, LagHistory history)
      throws SQLException {
    String sections =
        db.hasLogwake()
            ? alerts(db) + views(db) + bookmarks(history.read(db)) + sources(db)
            : "<p class=\"none\">This database has no views or bookmarks yet.</p>\n";
    String summary =
        db.connection().getMetaData().getDatabaseProductName()
            + " · "
            + TIME.format(history.now())
            + " UTC"
            + (feeds.isEmpty() ? "" : " · feeds: " + String.join(", ", feeds));
    return PageTemplate.fill(
        "Logwake",
        "<meta http-equiv=\"refresh\" content=\"10\"/>",
        "<p class=\"summary\">" + ValueText.xml(summary) + "</p>\n" + live(live) + sections);
  }

  private static String alerts(SqlClient db) throws SQLException {
    return section(
        "Alerts",
        "last raised|kind|subject|message|#times",
        db.list(
            "SELECT last_raised, kind, subject, message, occurrences FROM logwake.alerts ORDER BY last_raised DESC"
                + FIRST,
            row ->
                time(row, 1)
                    + cell("bad brief", row.getString(2))
                    + cell("", row.getString(3))
                    + cell("", row.getString(4))
                    + count(row, 5)));
  }

  private static String views(SqlClient db) throws SQLException {
    return section(
        "Views",
        "name|mode|#records behind|refreshed|state",
        db.list(
            "SELECT schema_name, name, mode, method, every_seconds, lag_records, refreshed, error FROM logwake.views ORDER BY error NULLS LAST, 1, 2"
                + FIRST,
            row ->
                name(row)
                    + cell("", mode(row))
                    + count(row, 6)
                    + time(row, 7)
                    + state(row.getString(8))));
  }

  private static String mode(ResultSet view) throws SQLException {
    String mode = (view.getString(3) + ", " + view.getString(4)).toLowerCase(Locale.ROOT);
    BigDecimal every = view.getBigDecimal(5);
    if (every == null) {
      return mode;
    }
    BigDecimal seconds = every.stripTrailingZeros();
    return mode
        + ", every "
        + (seconds.scale() > 0 ? seconds.toPlainString() + " s" : duration(seconds.longValue()));
  }

  private static String bookmarks(List<LagHistory.Lag> lags) {
    Instant from =
        lags.stream()
            .map(lag -> lag.samples().get(0).time())
            .min(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
    Instant to = lags.isEmpty() ? from : lags.get(0).present().time();
    String past = "last " + duration(Duration.between(from, to).toSeconds());
    List<String> rows = new ArrayList<>();
    for (LagHistory.Lag lag : lags) {
      rows.add(
          cell("", lag.name())
              + cell("number", number(lag.present().records()))
              + chart(
                  Sparkline.of(
                      lag.samples(), from, to, LagHistory.Sample::records, StatusPage::number))
              + cell("number", duration(lag.present().seconds()))
              + chart(
                  Sparkline.of(
                      lag.samples(), from, to, LagHistory.Sample::seconds, StatusPage::duration))
              + state(lag.state().equals("ACTIVE") ? null : lag.state().toLowerCase(Locale.ROOT)));
    }
    return section(
        "Bookmarks",
        "name|#records waiting|" + past + "|#age of the oldest|" + past + "|state",
        rows);
  }

  private static String sources(SqlClient db) throws SQLException {
    return section(
        "Sources",
        "name|kind|#records in the log|state",
        db.list(
            "SELECT schema_name, name, kind, records, error FROM logwake.sources ORDER BY error NULLS LAST, 1, 2"
                + FIRST,
            row ->
                name(row)
                    + cell("", row.getString(3).toLowerCase(Locale.ROOT))
                    + count(row, 4)
                    + state(row.getString(5))));
  }

  /** A heading that starts with # stands over numbers. */
  private static String section(String title, String headings, List<String> rows) {
    String head =
        Arrays.stream(headings.split("\\|", -1))
            .map(
                text ->
                    text.startsWith("#")
                        ? "<th class=\"number\">" + text.substring(1) + "</th>"
                        : "<th>" + text + "</th>")
            .collect(joining("", "<tr>", "</tr>\n"));
    String table =
        rows.stream()
            .map(row -> "<tr>" + row + "</tr>\n")
            .collect(joining("", "<table>\n" + head, "</table>\n"));
    String none = "<p class=\"none\">%s</p>\n";
    String body = rows.isEmpty() ? none.formatted("None") : table;
    if (rows.size() >= MOST_ROWS) {
      body += none.formatted("Only " + MOST_ROWS + " are shown; SQL lists them all.");
    }
    return "<section id=\"%s\"><h2>%s</h2>\n%s</section>\n"
        .formatted(title.toLowerCase(Locale.ROOT), title, body);
  }

  private static String cell(String style, @Nullable String text) {
    String open = style.isEmpty() ? "<td>" : "<td class=\"" + style + "\">";
    return open + ValueText.xml(text == null ? "" : text) + "</td>";
  }

  private static String chart(String svg) {
    return "<td class=\"chart\">" + svg + "</td>";
  }

  private static String name(ResultSet row) throws SQLException {
    return cell("", row.getString(1) + "." + row.getString(2));
  }

  private static String state(@Nullable String error) {
    return error == null ? cell("good", "ok") : cell("bad", error);
  }

  private static String count(ResultSet row, int column) throws SQLException {
    long count = row.getLong(column);
    return cell("number", row.wasNull() ? null : number(count));
  }

  private static String time(ResultSet row, int column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return cell("brief", time == null ? null : TIME.format(time));
  }

  private static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  private static String duration(long seconds) {
    Duration time = Duration.ofSeconds(seconds);
    if (time.toHours() > 0) {
      return time.toHours() + " h" + unlessZero(time.toMinutesPart(), " min");
    }
    return time.toMinutes() == 0
        ? seconds + " s"
        : time.toMinutes() + " min" + unlessZero(time.toSecondsPart(), " s");
  }

  private static String unlessZero(int amount, String unit) {
    return amount == 0 ? "" : " " + amount + unit;
  }

  private static String live(List<LiveQueries.Counts> sources) {
    return sources.isEmpty()
        ? ""
        : section(
            "Live",
            "name|#clients|#snapshots|#cut off as slow",
            sources.stream()
                .map(
                    source ->
                        "<td><a href=\"live/%1$s/table\">%1$s</a></td>"
                                .formatted(ValueText.xml(source.name()))
                            + cell("number", number(source.clients()))
                            + cell("number", number(source.snapshots()))
                            + cell("number", number(source.cutOff())))
                .toList());
  }
}
