package io.logwake.internal.sql.plan;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Which other rows of its partition a window function's value depends on.
 *
 * @param order empty unless each of its items is a column
 * @param before for {@link Kind#NEAR}, how many rows before the current one
 * @param after the same after it
 * @param byRows whether the value depends on the order among rows that tie
 */
public record WindowReach(
    Kind kind, List<Input.Sort> order, int before, int after, boolean byRows) {

  /** All but the last two read only the rows up to the current one, or up to its last peer. */
  public enum Kind {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    COUNT,
    SUM,
    MIN,
    MAX,
    /** A fixed number of neighbours. */
    NEAR,
    /** Any. */
    WHOLE
  }

  private static final String ITEM = "\\$(\\d+)((?: ASC| DESC)?(?: NULLS (?:FIRST|LAST))?)";
  private static final Pattern FRAME =
      Pattern.compile(
          "ORDER BY (?<items>%1$s(?:, ?%1$s)*) ?(?<rest>(?:ROWS|RANGE) .*)?".formatted(ITEM));
  private static final String BOUND = "(?:(\\d{1,4}) (PRECEDING|FOLLOWING)|CURRENT ROW)";
  private static final Pattern NEAR =
      Pattern.compile("ROWS (?:BETWEEN )?%1$s(?: AND %1$s)?".formatted(BOUND));
  private static final Pattern SO_FAR =
      Pattern.compile("|(ROWS|RANGE) (BETWEEN )?UNBOUNDED PRECEDING( AND CURRENT ROW)?");
  private static final Pattern SHIFT =
      Pattern.compile("(LAG|LEAD)\\([^,()]*(?:\\([^()]*\\)[^,()]*)*(?:, ?(\\d{1,4})(?:,.*)?)?\\)");
  private static final Set<String> WITHOUT_FRAME =
      Set.of("LAG", "LEAD", "NTILE", "PERCENT_RANK", "CUME_DIST", "RATIO_TO_REPORT");

  public static WindowReach of(Input.Window window) {
    Matcher frame = FRAME.matcher(text(window.frame()));
    if (!frame.matches()) {
      return new WindowReach(Kind.WHOLE, List.of(), 0, 0, true);
    }
    List<Input.Sort> order =
        Pattern.compile(ITEM)
            .matcher(frame.group("items"))
            .results()
            .map(item -> new Input.Sort(Integer.parseInt(item.group(1)), item.group(2)))
            .toList();
    String rest = requireNonNullElse(frame.group("rest"), "");
    String call = text(window.function());
    String name = call.split("\\(", 2)[0];
    Matcher shift = SHIFT.matcher(call);
    Matcher near = NEAR.matcher(rest);
    if (Set.of("ROW_NUMBER", "RANK", "DENSE_RANK").contains(name)) {
      return new WindowReach(Kind.valueOf(name), order, 0, 0, name.equals("ROW_NUMBER"));
    } else if (shift.matches()) {
      int distance = Integer.parseInt(requireNonNullElse(shift.group(2), "1"));
      boolean back = name.equals("LAG");
      return new WindowReach(Kind.NEAR, order, back ? distance : 0, back ? 0 : distance, true);
    } else if (near.matches() && !WITHOUT_FRAME.contains(name)) {
      return new WindowReach(
          Kind.NEAR, order, farthest(near, "PRECEDING"), farthest(near, "FOLLOWING"), true);
    }
    boolean runs =
        Set.of("COUNT", "SUM", "MIN", "MAX").contains(name)
            && !call.contains("DISTINCT")
            && SO_FAR.matcher(rest).matches();
    return new WindowReach(
        runs ? Kind.valueOf(name) : Kind.WHOLE, order, 0, 0, rest.startsWith("ROWS"));
  }

  private static int farthest(Matcher bounds, String side) {
    return IntStream.of(1, 3)
        .filter(i -> side.equals(bounds.group(i + 1)))
        .map(i -> Integer.parseInt(bounds.group(i)))
        .max()
        .orElse(0);
  }

  private static String text(Expr expression) {
    return expression.sql(ref -> "$" + ref.column()).toUpperCase(Locale.ROOT).strip();
  }

  /** Whether it numbers the rows, so that the first ones depend on no later one. */
  public boolean ranks() {
    return kind == Kind.ROW_NUMBER || kind == Kind.RANK || kind == Kind.DENSE_RANK;
  }
}
