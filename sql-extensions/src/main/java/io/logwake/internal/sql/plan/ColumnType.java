package io.logwake.internal.sql.plan;

/**
 * What the compiler needs to know about a type.
 *
 * @param name the database's name for it
 * @param indexable whether an index can hold it
 * @param loose whether values that compare equal can differ in stored form, as 'a' and 'A' can
 */
public record ColumnType(String name, int precision, int scale, boolean indexable, boolean loose) {

  public boolean isNumber() {
    return name.matches(
        "(?i)(tiny|small|big)int|integer|real|double precision|(numeric|decimal|decfloat)(\\([-\\d, ]+\\))?");
  }

  /** Whether it is a number whose sums depend on the order of their terms. */
  public boolean isFloating() {
    return name.matches("(?i)real|double precision|decfloat");
  }

  /** Whether it is a date or a timestamp. */
  public boolean isTime() {
    return name.matches("(?i)date|timestamp(\\(\\d\\))?( with(out)? time zone)?");
  }

  public boolean hasTimeZone() {
    return name.matches("(?i).* with time zone");
  }
}
