package io.logwake.tpcds;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import io.logwake.harness.Client;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of TPC-DS's query templates, filled in by a seed and spelled for PostgreSQL. A parameter that
 * the benchmark draws from a distribution is drawn from the column that it is compared with.
 */
final class QueryTemplate {
  private static final Pattern DEFINE = Pattern.compile("(?is)\\bdefine\\s+(\\w+)\\s*=\\s*(.*?);");
  private static final Pattern PARAMETER = Pattern.compile("\\[(\\w+)(\\.\\d+)?]");
  private static final Pattern RANDOM =
      Pattern.compile("random\\(\\s*(-?\\d+)\\s*,\\s*(\\d+)\\s*,");
  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"");
  private static final Pattern COLUMN = Pattern.compile("\\b[a-z]+_\\w+");
  private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("u-M-d");
  private static final int SEEDS = 60;

  private final Client client;
  private final Random random;
  private final Map<String, String> definitions = new HashMap<>();
  private final Map<String, String> values = new HashMap<>();

  private QueryTemplate(Client client, long seed) {
    this.client = client;
    this.random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** With parameters for which each query finds something. Four templates have two queries. */
  static List<String> answered(int number, Client client) throws IOException, SQLException {
    String text = read("/query_templates/query" + number + ".tpl").replaceAll("--.*", "");
    Optional<String> writes =
        Arrays.stream(read("/tpcds/answers.sql").split("\n\n"))
            .filter(paragraph -> paragraph.startsWith("-- " + number + "\n"))
            .findFirst();
    for (int seed = 0; seed < SEEDS; seed++) {
      QueryTemplate template = new QueryTemplate(client, seed);
      List<String> queries =
          Arrays.stream(template.filled(text).split(";"))
              .filter(query -> !query.isBlank())
              .map(QueryTemplate::respelled)
              .toList();
      if (writes.isPresent()) {
        client.run(template.filled(writes.get()).split(";"));
      }
      boolean answered = true;
      for (String query : queries) {
        answered =
            answered && client.rows(query).stream().anyMatch(row -> !row.matches("(0|NULL|,)*"));
      }
      if (answered) {
        return queries;
      }
    }
    throw new IllegalStateException("Query " + number + " finds nothing");
  }

  private static String read(String resource) throws IOException {
    try (InputStream file = QueryTemplate.class.getResourceAsStream(resource)) {
      return new String(file.readAllBytes(), ISO_8859_1);
    }
  }

  private String filled(String template) throws SQLException {
    DEFINE
        .matcher(template)
        .results()
        .forEach(d -> definitions.put(d.group(1).toUpperCase(Locale.ROOT), d.group(2)));
    String text =
        DEFINE
            .matcher(template)
            .replaceAll("")
            .replaceAll("\\[_LIMIT[AB]]", "")
            .replace("[_LIMITC]", " LIMIT 100");
    StringBuilder sql = new StringBuilder();
    Matcher parameter = PARAMETER.matcher(text);
    while (parameter.find()) {
      String before = text.substring(0, text.lastIndexOf(parameter.group()));
      String value = value(parameter.group(1), parameter.group(2), before);
      parameter.appendReplacement(sql, Matcher.quoteReplacement(value));
    }
    return parameter.appendTail(sql).toString();
  }

  private String value(String name, String item, String before) throws SQLException {
    String key = name.toUpperCase(Locale.ROOT) + requireNonNullElse(item, "");
    if (!values.containsKey(key)) {
      values.put(key, drawn(definitions.get(name.toUpperCase(Locale.ROOT)), before));
    }
    return values.get(key);
  }

  private String drawn(String definition, String before) throws SQLException {
    List<String> texts = QUOTED.matcher(definition).results().map(text -> text.group(1)).toList();
    Matcher range = RANDOM.matcher(definition);
    if (definition.startsWith("text")) {
      return texts.get(random.nextInt(texts.size()));
    } else if (definition.startsWith("date")) {
      String year = value("YEAR", null, before);
      LocalDate first = LocalDate.parse(year + texts.get(0), DATE);
      return first
          .plusDays(
              random.nextLong(
                  1 + first.until(LocalDate.parse(year + texts.get(1), DATE), ChronoUnit.DAYS)))
          .toString();
    } else if (range.find()) {
      return Integer.toString(
          random.nextInt(Integer.parseInt(range.group(1)), Integer.parseInt(range.group(2)) + 1));
    } else if (definition.matches("(?is).*rowcount\\(\"store_sales.*")) {
      return Long.toString(
          1 + random.nextLong(client.number("SELECT COUNT(*) / 5 FROM store_sales")));
    }
    String column =
        COLUMN
            .matcher(before)
            .results()
            .map(MatchResult::group)
            .filter(word -> Warehouse.withColumn(word).isPresent())
            .reduce((first, last) -> last)
            .orElseThrow();
    List<String> held =
        client.rows(
            "SELECT rtrim(v::text) FROM (SELECT %s AS v FROM %s WHERE %1$s IS NOT NULL LIMIT 2000) t ORDER BY v"
                .formatted(column, Warehouse.withColumn(column).orElseThrow().getName()));
    return held.get(random.nextInt(held.size())).replace("'", "\'\'");
  }

  private static String respelled(String query) {
    String sql =
        query
            .replaceAll("(?i)([-+]\\s*\\d+) +days\\b", "$1")
            .replaceAll("\\)\\s+returns\\b", ") AS returns")
            .replaceAll("\\bc_last_review_date\\b", "c_last_review_date_sk");
    // PostgreSQL's ORDER BY takes an alias only by itself.
    Matcher level =
        Pattern.compile("(grouping\\(\\w+\\) ?\\+ ?grouping\\(\\w+\\)) as lochierarchy")
            .matcher(sql);
    return withAliases(
            level.find() ? sql.replace("when lochierarchy", "when " + level.group(1)) : sql)
        .strip();
  }

  /** PostgreSQL 15 wants an alias for each derived table. */
  private static String withAliases(String query) {
    StringBuilder sql = new StringBuilder();
    Deque<Boolean> derived = new ArrayDeque<>();
    for (int i = 0; i < query.length(); i++) {
      sql.append(query.charAt(i));
      if (query.charAt(i) == '(') {
        derived.push(query.substring(0, i).stripTrailing().matches("(?is).*\\bfrom"));
      } else if (query.charAt(i) == ')'
          && derived.pop()
          && query
              .substring(i + 1)
              .matches("(?is)\\s*(([),]|(where|group|order|union|LIMIT)\\b).*)?")) {
        sql.append(" derived").append(i);
      }
    }
    return sql.toString();
  }
}
