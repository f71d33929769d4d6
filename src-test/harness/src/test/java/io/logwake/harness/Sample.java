package io.logwake.harness;

import java.util.List;

/**
 * Where a test repeats over databases or variants, a quick run takes some, and {@code -Dall} all.
 */
public final class Sample {
  public static final boolean ALL = Boolean.getBoolean("all");

  private Sample() {}

  public static <T> List<T> first(int usually, List<T> variants) {
    return ALL ? variants : variants.subList(0, usually);
  }
}
