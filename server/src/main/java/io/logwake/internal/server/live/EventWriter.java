package io.logwake.internal.server.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.api.Column;
import io.logwake.api.Source;
import io.logwake.internal.connectors.ValueText;
import java.io.ByteArrayOutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Spells events, as docs/reference/live.md describes them. Those that hold a list are written item
 * by item.
 */
final class EventWriter {
  /** Browsers differ in how long they would wait before they connect again. */
  static final byte[] OPENING = "retry: 1000\n\n".getBytes(UTF_8);

  static final byte[] KEEP_ALIVE = ": keep-alive\n\n".getBytes(UTF_8);

  private static final String ROWS = "event: rows\ndata: {\"rows\":[";
  private static final String CHANGES = "event: transaction\ndata: {\"changes\":[";

  /** A list is cut after the item that passes this size. */
  private static final int PART_BYTES = 64 << 10;

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  /** Where the open list starts, or -1. */
  private int listStart = -1;

  /** An event that tells a client why it gets nothing. */
  static byte[] notice(String event, String reason) {
    return ("event: " + event + "\ndata: " + ValueText.of(Map.of("reason", reason)) + "\n\n")
        .getBytes(UTF_8);
  }

  /** Its id is none to resume from, since half a snapshot leads nowhere. */
  void reset(Source source) {
    Map<String, Object> data = new LinkedHashMap<>();
    data.put(
        "columns",
        source.columns().stream()
            .map(column -> new TreeMap<>(Map.of("name", column.name(), "type", column.typeName())))
            .toList());
    data.put("key", source.key().stream().map(Column::name).toList());
    write("event: reset\ndata: " + ValueText.of(data) + "\nid: reset\n\n");
  }

  void row(byte[] row) {
    nextItem(ROWS);
    out.writeBytes(row);
  }

  /** The last part of a snapshot has an id, and the others have none. */
  void endRows(@Nullable String id) {
    endList(ROWS);
    write(id == null ? ",\"last\":false}\n\n" : ",\"last\":true}\nid: " + id + "\n\n");
  }

  void change(RowChange change) {
    nextItem(CHANGES);
    write("{\"op\":\"" + change.operation() + "\"");
    if (change.before() != null) {
      write(",\"old\":");
      out.writeBytes(change.before().json());
    }
    if (change.after() != null) {
      write(",\"row\":");
      out.writeBytes(change.after().json());
    }
    write("}");
  }

  /** {@code start} is the offset in their stream at which this writer's bytes will stand. */
  void endChanges(long transaction, boolean last, EventIds ids, long start) {
    endList(CHANGES);
    write(",\"txn\":" + transaction + ",\"last\":" + last + "}\nid: ");
    write(ids.of(start + out.size() + EventIds.LENGTH + 2) + "\n\n");
  }

  boolean isPartFull() {
    return listStart >= 0 && out.size() - listStart >= PART_BYTES;
  }

  /** The events that have been ended, which it then forgets. */
  byte[] take() {
    byte[] bytes = out.toByteArray();
    out.reset();
    return bytes;
  }

  private void nextItem(String head) {
    if (listStart < 0) {
      listStart = out.size();
      write(head);
    } else {
      write(",");
    }
  }

  private void endList(String head) {
    write(listStart < 0 ? head + "]" : "]");
    listStart = -1;
  }

  private void write(String text) {
    out.writeBytes(text.getBytes(UTF_8));
  }
}
