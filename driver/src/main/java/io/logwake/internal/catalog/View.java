package io.logwake.internal.catalog;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.delta.Program;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Logwake view. A view's id is higher than those of the views it reads.
 *
 * @param defaultSchema where the query's unqualified names are looked up
 * @param timeZone the zone in which the query is evaluated
 * @param key see {@link Program#key}
 * @param grouped see {@link Program#grouped}
 */
public record View(
    int id,
    Name name,
    String query,
    String defaultSchema,
    String timeZone,
    @Nullable List<Integer> key,
    boolean grouped,
    Phase phase) {

  /** The start of the names of the view's tables in schema {@code logwake}. */
  public static String prefix(int id) {
    return "view_" + id + "_";
  }
}
