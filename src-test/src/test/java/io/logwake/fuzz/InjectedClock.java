package io.logwake.fuzz;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;

/** The time that a database's views take for the present, which a test moves back and forth. */
final class InjectedClock {
  /** A row's time is so many days after this, by one of its numbers. */
  static final String START = "2030-01-01 00:00:00";

  private static final DateTimeFormatter SQL = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

  private String now = START;

  /** A statement that moves it to a random time around those of the rows, often one of them. */
  String move(Random random) {
    now = LocalDateTime.parse(START, SQL).plusHours(12L * (random.nextInt(11) - 2)).format(SQL);
    return "UPDATE logwake.setting SET clock = TIMESTAMP '" + now + "'";
  }

  /** The query with this time in place of the database's own. */
  String in(String query) {
    String time = "CAST(TIMESTAMP '" + now + "' AS %s)";
    return query
        .replace("CURRENT_TIMESTAMP", time.formatted("TIMESTAMP WITH TIME ZONE"))
        .replace("LOCALTIMESTAMP", time.formatted("TIMESTAMP"))
        .replace("CURRENT_DATE", time.formatted("DATE"));
  }

  /** A comparison of the clock with the times of rows. */
  static String comparison(RandomScalars scalars, List<String> aliases) {
    String clock = scalars.pick("CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_DATE");
    String shifted = clock + scalars.pick("", "", " - INTERVAL '1' DAY", " + INTERVAL '12' HOUR");
    String operator = scalars.pick(" < ", " <= ", " > ", " >= ", " = ", " <> ");
    String time = time(scalars.column(aliases));
    return switch (scalars.random().nextInt(8)) {
      case 0 -> shifted + operator + time;
      case 1 ->
          shifted
              + scalars.pick(" ", " NOT ")
              + "BETWEEN "
              + time
              + " AND "
              + time(scalars.number(aliases));
      case 2 -> time + " BETWEEN " + clock + " - INTERVAL '1' DAY AND " + clock;
      case 3 -> "LOCALTIMESTAMP - " + time + operator + "INTERVAL '1' DAY";
      case 4 -> "EXTRACT(DAY FROM CURRENT_DATE)" + operator + scalars.column(aliases);
      default -> time + operator + shifted;
    };
  }

  private static String time(String days) {
    return "(TIMESTAMP '" + START + "' + INTERVAL '1' DAY * (" + days + " + 0))";
  }
}
