package io.logwake.internal.sql.plan;

import org.jspecify.annotations.Nullable;

/** OFFSET and FETCH. Both numbers are constant SQL, or null where the query gives none. */
public record Limit(@Nullable String offset, @Nullable String count, boolean withTies) {
  public String sql() {
    return (offset == null ? "" : " OFFSET " + offset + " ROWS")
        + (count == null
            ? ""
            : " FETCH FIRST " + count + (withTies ? " ROWS WITH TIES" : " ROWS ONLY"));
  }
}
