package io.logwake.scripts;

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
 * One case of a test script. The format is in docs/contributing.md.
 *
 * @param options appended to the database's URL
 * @param followsAll whether every view and table is replayed from its creation on
 */
record ScriptCase(String title, String options, boolean followsAll, List<Line> lines) {
  /** A statement, on a named connection, with what is expected of it. */
  record Line(int number, String connection, String sql, Map<String, String> expectations) {}

  private static final Pattern DIRECTIVE = Pattern.compile("-- (\\w+):(.*)");

  static List<ScriptCase> parse(Path file) throws IOException {
    List<ScriptCase> cases = new ArrayList<>();
    List<Line> lines = null;
    boolean followsAll = false;
    String connection = "main";
    StringBuilder sql = new StringBuilder();
    int number = 0;
    for (String text : Files.readAllLines(file)) {
      number++;
      Matcher directive = DIRECTIVE.matcher(text);
      if (directive.matches()) {
        String argument = directive.group(2).strip();
        switch (directive.group(1)) {
          case "follow" -> followsAll = argument.equals("all");
          case "on" -> connection = argument;
          case "case" -> {
            String[] title = argument.split(" (?=;)", 2);
            lines = new ArrayList<>();
            connection = "main";
            cases.add(
                new ScriptCase(title[0], title.length > 1 ? title[1] : "", followsAll, lines));
          }
          case "expect", "ordered", "eventually", "count", "error", "columns", "warning" ->
              lines.get(lines.size() - 1).expectations().put(directive.group(1), argument);
          default ->
              throw new IllegalArgumentException(file + ":" + number + ": unknown directive");
        }
      } else if (!text.isBlank() && !text.startsWith("--")) {
        sql.append(text).append('\n');
        if (text.endsWith(";")) {
          lines.add(new Line(number, connection, sql.toString().strip(), new HashMap<>()));
          sql.setLength(0);
        }
      }
    }
    return cases;
  }
}
