package io.logwake.scripts;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a case says in one way for both databases, as one of them has it. */
final class Dialect {
  private static final Pattern WORD = Pattern.compile("\\w+");
  private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"");

  private static final String OWN_SCHEMAS =
      " NOT IN ('INFORMATION_SCHEMA', 'PG_CATALOG', 'PG_TOAST')";

  private final boolean postgres;
  private final Set<String> folded;

  Dialect(boolean postgres, ScriptCase script) {
    this.postgres = postgres;
    String sql = script.lines().stream().map(ScriptCase.Line::sql).collect(joining("\n"));
    this.folded =
        postgres && script.isShared()
            ? WORD.matcher("public " + QUOTED.matcher(sql).replaceAll(" "))
                .results()
                .map(MatchResult::group)
                .filter(word -> word.equals(lower(word)))
                .map(word -> word.toUpperCase(Locale.ROOT))
                .collect(toSet())
            : Set.of();
  }

  /** Relations that list the database's objects, apart from its built-in ones. */
  Map<String, String> catalog() {
    return Map.of(
        "schemas",
        "(SELECT schema_name FROM information_schema.schemata"
            + (" WHERE UPPER(schema_name)" + OWN_SCHEMAS + ") schemas"),
        "tables",
        "(SELECT UPPER(table_schema) AS table_schema, table_name FROM information_schema.tables"
            + (" WHERE UPPER(table_schema)" + OWN_SCHEMAS + ") tables"),
        "triggers",
        postgres
            ? "(SELECT tgname FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid WHERE NOT"
                + " tgisinternal AND relnamespace::regnamespace::text <> 'logwake') triggers"
            : "(SELECT * FROM information_schema.triggers WHERE UPPER(event_object_schema) <> 'LOGWAKE') triggers");
  }

  /** Shared cases expect unquoted names in upper case, which PostgreSQL folds to lower. */
  String fold(String expected) {
    return WORD.matcher(expected)
        .replaceAll(
            word ->
                Matcher.quoteReplacement(
                    folded.contains(word.group()) ? lower(word.group()) : word.group()));
  }

  /** Of {@code 42S22|42703}, the first is H2's SQLSTATE and the second PostgreSQL's. */
  String state(String states) {
    String[] each = states.split("\\|", -1);
    return each[postgres ? each.length - 1 : 0];
  }

  String sql(String sql) {
    return postgres
        ? sql.replace("ISOLATION LEVEL SNAPSHOT", "ISOLATION LEVEL REPEATABLE READ")
        : sql;
  }

  private static String lower(String word) {
    return word.toLowerCase(Locale.ROOT);
  }
}
