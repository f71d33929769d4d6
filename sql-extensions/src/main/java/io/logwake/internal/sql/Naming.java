package io.logwake.internal.sql;

import java.util.Locale;

/** How a database treats identifiers: the case it folds to, and whether it then ignores case. */
public record Naming(Folding folding, boolean ignoresCase) {
  public static final Naming STANDARD = new Naming(Folding.UPPER, false);

  /** What happens to an identifier written without quotes. */
  public enum Folding {
    UPPER,
    LOWER,
    NONE
  }

  public String fold(String word) {
    return switch (folding) {
      case UPPER -> word.toUpperCase(Locale.ROOT);
      case LOWER -> word.toLowerCase(Locale.ROOT);
      case NONE -> word;
    };
  }

  /** A key under which two exact identifiers are equal if the database confuses them. */
  public String key(String identifier) {
    return ignoresCase ? identifier.toUpperCase(Locale.ROOT) : identifier;
  }

  public boolean same(String left, String right) {
    return key(left).equals(key(right));
  }
}
