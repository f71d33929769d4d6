package io.logwake.internal.consume;

import static java.util.Objects.requireNonNullElse;

import io.logwake.api.Change;
import io.logwake.api.Operation;
import io.logwake.api.RowKey;
import io.logwake.api.Source;
import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A record as it was read.
 *
 * @param changed column {@code _changed}, which is parsed only if someone asks
 */
record ChangeRecord(
    long position,
    Operation operation,
    RowImage row,
    RowImage oldRow,
    @Nullable String changed,
    long transaction,
    boolean isFirst,
    boolean isLast,
    Instant time,
    @Nullable String origin,
    int bytes,
    @Nullable String user)
    implements Change {

  private static final Pattern STRING = Pattern.compile("\"((?:[^\"\\\\]|\\\\.)*+)\"");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(u....|.)");

  /** The same record, in a stream of several sources. */
  ChangeRecord placed(boolean first, boolean last) {
    return first == isFirst && last == isLast
        ? this
        : new ChangeRecord(
            position,
            operation,
            row,
            oldRow,
            changed,
            transaction,
            first,
            last,
            time,
            origin,
            bytes,
            user);
  }

  @Override
  public Source source() {
    return row.source();
  }

  @Override
  public RowKey key() {
    return operation == Operation.RESET || operation == Operation.DDL
        ? new RowKey(source().schema(), source().name(), List.of())
        : row.key();
  }

  @Override
  public List<String> changedColumns() {
    return STRING
        .matcher(requireNonNullElse(changed, ""))
        .results()
        .map(name -> ESCAPE.matcher(name.group(1)).replaceAll(ChangeRecord::unescaped))
        .toList();
  }

  private static String unescaped(MatchResult escape) {
    String code = escape.group(1);
    return Matcher.quoteReplacement(
        code.length() > 1
            ? Character.toString(Integer.parseInt(code.substring(1), 16))
            : code.equals("/") ? code : escape.group().translateEscapes());
  }

  @Override
  public String toJson() {
    return ChangeJson.of(this);
  }

  @Override
  public String toString() {
    return operation + " in " + source() + " at " + position;
  }
}
