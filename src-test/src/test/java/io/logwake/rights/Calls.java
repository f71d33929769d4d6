package io.logwake.rights;

import static java.util.stream.Collectors.joining;

import io.logwake.harness.Client;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Calls, with the id of every object, of each routine in schema {@code logwake} that can do more
 * than its caller.
 */
final class Calls {
  private static final String H2_ROUTINES =
      "SELECT r.routine_name, p.data_type FROM information_schema.routines r"
          + " LEFT JOIN information_schema.parameters p ON p.specific_name = r.specific_name"
          + " WHERE r.routine_schema = 'LOGWAKE' ORDER BY 1, p.ordinal_position";
  private static final String POSTGRES_ROUTINES =
      "SELECT p.proname, CAST(CAST(a.type AS regtype) AS text) FROM pg_proc p"
          + " LEFT JOIN unnest(p.proargtypes) WITH ORDINALITY a(type, n) ON TRUE"
          + " WHERE p.prosecdef AND p.pronamespace = CAST('logwake' AS regnamespace) ORDER BY 1, p.oid, a.n";

  private Calls() {}

  static List<String> all(Client administrator) throws SQLException {
    Map<String, List<String>> routines = new LinkedHashMap<>();
    for (List<String> row :
        administrator.table(administrator.onPostgres() ? POSTGRES_ROUTINES : H2_ROUTINES)) {
      List<String> types = routines.computeIfAbsent(row.get(0), name -> new ArrayList<>());
      if (row.get(1) != null) {
        types.add(row.get(1).toUpperCase(Locale.ROOT));
      }
    }
    List<String> ids =
        administrator.rows(
            "SELECT id FROM logwake.source_def UNION SELECT id FROM logwake.holder UNION SELECT id FROM logwake.view_def");
    List<String> calls = new ArrayList<>();
    routines.forEach(
        (name, types) ->
            ids.stream()
                .flatMap(id -> Stream.of(arguments(types, id, true), arguments(types, id, false)))
                .distinct()
                .forEach(
                    arguments -> {
                      calls.add("SELECT logwake." + name + arguments);
                      calls.add("SELECT * FROM logwake." + name + arguments);
                    }));
    return calls;
  }

  /** The id goes into the first or the last integer; 0 in the others stands for "any". */
  private static String arguments(List<String> types, String id, boolean first) {
    int place = first ? types.indexOf("INTEGER") : types.lastIndexOf("INTEGER");
    return Stream.iterate(0, i -> i < types.size(), i -> i + 1)
        .map(
            i ->
                switch (types.get(i)) {
                  case "INTEGER" -> i == place ? id : "0";
                  case "BIGINT" -> i == types.lastIndexOf("BIGINT") ? "9000000000000000" : "0";
                  case "BOOLEAN" -> Boolean.toString(first);
                  case "ARRAY", "INTEGER[]" -> "ARRAY[" + id + "]";
                  case "CHARACTER VARYING", "TEXT", "NAME", "REGCLASS" ->
                      first ? "'secret'" : "'records'";
                  default -> "NULL";
                })
        .collect(joining(", ", "(", ")"));
  }
}
