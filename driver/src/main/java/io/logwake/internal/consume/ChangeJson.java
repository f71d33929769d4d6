package io.logwake.internal.consume;

import io.logwake.api.Change;
import io.logwake.api.Column;
import io.logwake.api.Operation;
import io.logwake.api.Row;
import io.logwake.internal.sql.Name;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rows and records as JSON, in the manner of {@code CHANGES('*')}. The driver has no JSON library.
 */
final class ChangeJson {
  /** The types whose text is JSON already, and their arrays. */
  private static final Set<String> JSON_TYPES =
      Set.of("JSON", "JSON ARRAY", "json", "jsonb", "_json", "_jsonb");

  /** The types in which Java's extremes stand for values that Java lacks. */
  private static final Set<String> UNBOUNDED_TYPES =
      Set.of(
          "date",
          "timestamp",
          "timestamptz",
          "time",
          "timetz",
          "_date",
          "_timestamp",
          "_timestamptz",
          "_time",
          "_timetz");

  private static final Map<Temporal, String> INFINITIES =
      Map.of(
          LocalDate.MAX, "infinity",
          LocalDateTime.MAX, "infinity",
          OffsetDateTime.MAX, "infinity",
          LocalDate.MIN, "-infinity",
          LocalDateTime.MIN, "-infinity",
          OffsetDateTime.MIN, "-infinity");

  private final StringBuilder json = new StringBuilder(256);

  private ChangeJson() {}

  static String of(RowImage row) {
    ChangeJson out = new ChangeJson();
    out.row(row.source().columns(), row);
    return out.json.toString();
  }

  static String of(Change change) {
    ChangeJson out = new ChangeJson();
    out.change(change);
    return out.json.toString();
  }

  private void change(Change change) {
    Operation operation = change.operation();
    List<Column> columns = change.source().columns();
    json.append("{\"_position\":").append(change.position());
    field("_op", operation.name());
    field("_source", change.source().toString());
    json.append(",\"_row\":");
    switch (operation) {
      case RESET -> json.append("null");
      case DDL -> columns(columns);
      default -> row(columns, change.row());
    }
    json.append(",\"_old_row\":");
    if (operation == Operation.UPDATE || operation == Operation.DELETE) {
      row(columns, change.oldRow());
    } else {
      json.append("null");
    }
    field("_changed", operation == Operation.UPDATE ? change.changedColumns() : null);
    field("_txn", change.transaction());
    field("_first", change.isFirst());
    field("_last", change.isLast());
    field("_time", change.time().toString());
    field("_origin", change.origin());
    if (change.user() != null) {
      field("_user", change.user());
    }
    json.append('}');
  }

  private void field(String name, @Nullable Object value) {
    json.append(",\"").append(name).append("\":");
    value(value, "");
  }

  private void columns(List<Column> columns) {
    json.append('[');
    for (int i = 0; i < columns.size(); i++) {
      json.append(i == 0 ? "" : ",").append("{\"name\":");
      string(columns.get(i).name());
      field("type", columns.get(i).typeName());
      json.append('}');
    }
    json.append(']');
  }

  private void row(List<Column> columns, Row row) {
    json.append('{');
    for (int i = 0; i < columns.size(); i++) {
      json.append(i == 0 ? "" : ",");
      string(columns.get(i).name());
      json.append(':');
      value(row.values().get(i), columns.get(i).typeName());
    }
    json.append('}');
  }

  private void value(@Nullable Object value, String type) {
    if (value instanceof BigDecimal number) {
      json.append(number.scale() >= 0 ? number.toPlainString() : number.toString());
    } else if (value == null
        || value instanceof Boolean
        || (value instanceof Number number && Double.isFinite(number.doubleValue()))
        || (value instanceof String && JSON_TYPES.contains(type))) {
      json.append(value);
    } else if (value instanceof List<?> elements) {
      json.append('[');
      for (int i = 0; i < elements.size(); i++) {
        json.append(i == 0 ? "" : ",");
        value(elements.get(i), type);
      }
      json.append(']');
    } else if (value instanceof byte[] bytes) {
      string(Base64.getEncoder().encodeToString(bytes));
    } else {
      string(value instanceof Temporal time ? text(time, type) : value.toString());
    }
  }

  /** Unlike {@code toString}, the formatters always give the seconds. */
  private static String text(Temporal value, String type) {
    boolean unbounded = UNBOUNDED_TYPES.contains(type);
    String infinity = unbounded ? INFINITIES.get(value) : null;
    if (infinity != null) {
      return infinity;
    }
    if (value instanceof LocalTime time) {
      return unbounded && time.equals(LocalTime.MAX)
          ? "24:00:00"
          : DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    if (value instanceof OffsetTime time) {
      return text(time.toLocalTime(), type) + time.getOffset();
    }
    if (value instanceof OffsetDateTime) {
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(value);
    }
    return value instanceof LocalDateTime
        ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(value)
        : value.toString();
  }

  /** Half of a surrogate pair is escaped, since UTF-8 cannot hold it. */
  private void string(String text) {
    json.append(Name.json(text));
  }
}
