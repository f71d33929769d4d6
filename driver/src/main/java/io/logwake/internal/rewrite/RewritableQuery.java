package io.logwake.internal.rewrite;

import io.logwake.internal.sql.syntax.SqlPart;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One statement's text, which remembers that it matches none of some enabled views. */
public final class RewritableQuery {
  final SqlPart statement;
  final Supplier<Set<String>> names;
  @Nullable List<EnabledView> unmatched;

  private RewritableQuery(SqlPart statement, Supplier<Set<String>> names) {
    this.statement = statement;
    this.names = names;
  }

  /** Whether it may have groups, an aggregate or DISTINCT. This is quicker than lexing it. */
  boolean maySummarize() {
    String text = statement.text().toUpperCase(Locale.ROOT);
    return text.indexOf('(') >= 0 || text.contains("GROUP") || text.contains("DISTINCT");
  }

  /** Null unless the statements are one query. {@code names} are those that it reads. */
  public static @Nullable RewritableQuery of(List<SqlPart> parts, Supplier<Set<String>> names) {
    if (parts.size() != 1) {
      return null;
    }
    String verb = parts.get(0).verb();
    return verb.equals("SELECT") || verb.equals("WITH") || verb.equals("(")
        ? new RewritableQuery(parts.get(0), names)
        : null;
  }
}
