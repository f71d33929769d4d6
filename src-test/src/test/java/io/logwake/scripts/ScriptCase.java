package io.logwake.scripts;

import io.logwake.harness.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One case of a test script. The format is in docs/internals/contributing.md.
 *
 * @param options appended to the database's URL
 * @param directives those that stand before the first statement of the case, or of its file
 */
record ScriptCase(String title, String options, Map<String, String> directives, List<Line> lines) {
  /** A statement, on a named connection, with the directives that follow it. */
  record Line(int number, String connection, String sql, Map<String, String> directives) {
    boolean runsOn(Deployment deployment) {
      return admits(directives, deployment);
    }
  }

  private static final Pattern DIRECTIVE = Pattern.compile("-- (\\w+):(.*)");

  private static final Pattern SET_UP =
      Pattern.compile("(?s)(CREATE (TABLE|INDEX|UNIQUE INDEX|VIEW|TYPE|DOMAIN)|INSERT) .*");
  private static final Pattern INSTALLS =
      Pattern.compile("(?s)(CREATE (BOOKMARK|MATERIALIZED VIEW|CHANGE TABLE)|WATCH) .*");

  /**
   * Whether the case does no more than fill tables before it installs Logwake, as the owner and
   * with the default settings. Such an installation is like every other.
   */
  boolean installsPlainly() {
    if (lines.stream().anyMatch(line -> line.sql().contains("{schemas}"))) {
      return false;
    }
    for (Line line : lines) {
      if (!options.isEmpty() || !line.connection().equals("main") || !line.directives().isEmpty()) {
        return false;
      }
      if (!SET_UP.matcher(line.sql()).matches()) {
        return INSTALLS.matcher(line.sql()).matches();
      }
      if (followsAll() && line.sql().startsWith("CREATE TABLE")) {
        return true;
      }
    }
    return false;
  }

  /** Whether every view and table is replayed from its creation on. */
  boolean followsAll() {
    return "all".equals(directives.get("follow"));
  }

  /** Whether the case is written for both databases. */
  boolean isShared() {
    return !directives.containsKey("only");
  }

  boolean runsOn(Deployment deployment) {
    return admits(directives, deployment)
        && !(deployment == Deployment.PGBOUNCER && directives.containsKey("session"));
  }

  private static boolean admits(Map<String, String> directives, Deployment deployment) {
    return switch (directives.getOrDefault("only", "")) {
      case "" -> true;
      case "h2" -> !deployment.isPostgres();
      case "postgres" -> deployment.isPostgres();
      default -> throw new IllegalArgumentException("only: takes h2 or postgres");
    };
  }

  static List<ScriptCase> parse(Path file) throws IOException {
    List<ScriptCase> cases = new ArrayList<>();
    Map<String, String> ofFile = new HashMap<>();
    Map<String, String> latest = ofFile;
    List<Line> lines = null;
    String connection = "main";
    StringBuilder sql = new StringBuilder();
    int number = 0;
    for (String text : Files.readAllLines(file)) {
      number++;
      Matcher directive = DIRECTIVE.matcher(text);
      if (directive.matches()) {
        String argument = directive.group(2).strip();
        switch (directive.group(1)) {
          case "on" -> connection = argument;
          case "case" -> {
            String[] title = argument.split(" (?=[;&])", 2);
            lines = new ArrayList<>();
            latest = new HashMap<>(ofFile);
            connection = "main";
            cases.add(new ScriptCase(title[0], title.length > 1 ? title[1] : "", latest, lines));
          }
          case "follow",
              "only",
              "session",
              "expect",
              "ordered",
              "eventually",
              "count",
              "error",
              "columns",
              "warning" ->
              latest.put(directive.group(1), argument);
          default ->
              throw new IllegalArgumentException(file + ":" + number + ": unknown directive");
        }
      } else if (!text.isBlank() && !text.startsWith("--")) {
        sql.append(text).append('\n');
        if (text.endsWith(";") && sql.toString().split("\\$\\$", -1).length % 2 == 1) {
          latest = new HashMap<>();
          lines.add(new Line(number, connection, sql.toString().strip(), latest));
          sql.setLength(0);
        }
      }
    }
    return cases;
  }
}
