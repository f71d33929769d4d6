package io.logwake.internal.sql;

import java.util.Locale;

/**
 * How a database reads names: the case it folds to, whether it then ignores case, and the lexical
 * rules around them.
 */
public record Naming(Folding folding, boolean ignoresCase, Syntax syntax) {
  public static final Naming STANDARD = new Naming(Folding.UPPER, false);
  public static final Naming POSTGRES = new Naming(Folding.LOWER, false, Syntax.POSTGRES);

  private static final int H2_CHARACTERS = 256;
  private static final int POSTGRES_BYTES = 63;

  /** One of H2's namings. */
  public Naming(Folding folding, boolean ignoresCase) {
    this(folding, ignoresCase, Syntax.H2);
  }

  /** What happens to an identifier written without quotes. */
  public enum Folding {
    UPPER,
    LOWER,
    NONE
  }

  public String fold(String word) {
    if (syntax.isPostgres()) {
      char[] letters = word.toCharArray();
      for (int i = 0; i < letters.length; i++) {
        letters[i] = letters[i] < 128 ? Character.toLowerCase(letters[i]) : letters[i];
      }
      return new String(letters);
    }
    return switch (folding) {
      case UPPER -> word.toUpperCase(Locale.ROOT);
      case LOWER -> word.toLowerCase(Locale.ROOT);
      case NONE -> word;
    };
  }

  /** The name that an identifier denotes: PostgreSQL cuts a long one, where H2 refuses it. */
  public String denoted(String identifier) {
    return syntax.isPostgres() ? cut(identifier, 0) : identifier;
  }

  /** The longest start of a name that leaves room for so many more ASCII characters. */
  public String cut(String name, int room) {
    int left = (syntax.isPostgres() ? POSTGRES_BYTES : H2_CHARACTERS) - room;
    int end = 0;
    while (end < name.length()) {
      int point = name.codePointAt(end);
      int bytes = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
      left -= syntax.isPostgres() ? bytes : Character.charCount(point);
      if (left < 0) {
        break;
      }
      end += Character.charCount(point);
    }
    return name.substring(0, end);
  }

  /** A key under which two exact identifiers are equal if the database confuses them. */
  public String key(String identifier) {
    return ignoresCase ? identifier.toUpperCase(Locale.ROOT) : identifier;
  }

  public boolean same(String left, String right) {
    return key(left).equals(key(right));
  }
}
