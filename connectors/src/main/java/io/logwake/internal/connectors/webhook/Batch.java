package io.logwake.internal.connectors.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.api.Change;
import io.logwake.internal.connectors.ShortDigest;
import io.logwake.internal.connectors.ValueText;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The records of one request. Its id and its body follow from them alone. */
record Batch(String bookmark, List<Entry> entries) {
  private static final int ID_BYTES = 16;
  private static final byte[] END = "]}}".getBytes(UTF_8);

  /** A record that waits to be sent. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared, and its bytes are not changed.
  record Entry(long position, boolean first, boolean last, Instant time, byte[] json) {
    static Entry of(Change change) {
      return new Entry(
          change.position(),
          change.isFirst(),
          change.isLast(),
          change.time(),
          change.toJson().getBytes(UTF_8));
    }

    /** With the comma that follows it. */
    int bytes() {
      return json.length + 1;
    }
  }

  /** The positions of a batch's first and last records. */
  record Range(long first, long last) {}

  /** At least the size of a body, less that of its entries. */
  static int overhead(String bookmark) {
    return start(bookmark, Instant.MAX).length + END.length;
  }

  Range range() {
    return new Range(entries.get(0).position(), lastEntry().position());
  }

  private Entry lastEntry() {
    return entries.get(entries.size() - 1);
  }

  /** Whether it has several records, and is not exactly one whole transaction. */
  boolean isDivisible() {
    return entries.size() > 1
        && (!entries.get(0).first() || entries.stream().filter(Entry::last).count() != 1);
  }

  /** Positions are never reused. The count differs if the bookmark has lost a source since. */
  String id() {
    Range range = range();
    String identity = range.first() + " " + range.last() + " " + entries.size() + " " + bookmark;
    return "msg_" + ShortDigest.hex(identity.getBytes(UTF_8), ID_BYTES);
  }

  byte[] body() {
    byte[] start = start(bookmark, lastEntry().time());
    int records = entries.stream().mapToInt(Entry::bytes).sum() - 1;
    ByteBuffer body = ByteBuffer.allocate(start.length + records + END.length).put(start);
    for (int i = 0; i < entries.size(); i++) {
      (i == 0 ? body : body.put((byte) ',')).put(entries.get(i).json());
    }
    return body.put(END).array();
  }

  private static byte[] start(String bookmark, Instant time) {
    String data = ValueText.of(Map.of("bookmark", bookmark));
    return "{\"type\":\"logwake.changes\",\"timestamp\":\"%s\",\"data\":%s,\"records\":["
        .formatted(time, data.substring(0, data.length() - 1))
        .getBytes(UTF_8);
  }
}
