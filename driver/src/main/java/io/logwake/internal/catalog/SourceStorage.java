package io.logwake.internal.catalog;

import java.util.List;
import java.util.Set;

/**
 * What a source's images and records hold, as its users want it.
 *
 * @param withheld the slots of the columns that are not stored
 * @param operations whether each operation gets a record too, beside the net effect
 * @param users whether a record has its writer's login
 * @param history whether it has a change table, and so indexes by key and by time
 * @param lingering the dropped columns that change tables still show
 */
public record SourceStorage(
    Set<Integer> withheld,
    boolean operations,
    boolean users,
    boolean history,
    List<Lingering> lingering) {
  /** All columns of the net effect. */
  public static final SourceStorage PLAIN =
      new SourceStorage(Set.of(), false, false, false, List.of());

  /** A dropped column, which the change tables with ids up to {@code lastHolder} show. */
  public record Lingering(int slot, String name, int lastHolder) {}
}
