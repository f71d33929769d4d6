package io.logwake.internal.server.live;

import io.logwake.internal.connectors.SpillingQueue;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/**
 * Bytes on disk, which one thread appends and any reads by their offset. The oldest can be dropped.
 * Its files have no names, so nothing outlasts the process.
 */
final class EventFile implements AutoCloseable {
  private static final class Segment {
    final FileChannel file;
    long end;
    long writtenNanos;

    Segment(FileChannel file) {
      this.file = file;
    }
  }

  private final long segmentBytes;

  /** By the offsets at which they start. */
  private final TreeMap<Long, Segment> segments = new TreeMap<>();

  private volatile long end;
  private boolean closed;

  EventFile(long segmentBytes) {
    this.segmentBytes = segmentBytes;
  }

  synchronized void append(byte[] bytes) throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    if (segments.isEmpty() || end - segments.lastKey() >= segmentBytes) {
      segments.put(end, new Segment(SpillingQueue.temporaryFile()));
    }
    Segment last = segments.lastEntry().getValue();
    for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
      last.file.write(rest);
    }
    last.writtenNanos = System.nanoTime();
    last.end = end + bytes.length;
    end = last.end;
  }

  /** Some bytes from an offset before the end. It fails if they have been dropped. */
  synchronized ByteBuffer read(long offset, int most) throws IOException {
    Map.Entry<Long, Segment> found = segments.floorEntry(offset);
    if (found == null) {
      throw new ClosedChannelException();
    }
    ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(most, found.getValue().end - offset));
    if (found.getValue().file.read(bytes, offset - found.getKey()) <= 0) {
      throw new EOFException();
    }
    return bytes.flip();
  }

  synchronized long start() {
    return segments.isEmpty() ? end : segments.firstKey();
  }

  long end() {
    return end;
  }

  synchronized long size() {
    return end - start();
  }

  /** Drops what lies before an offset and is at least so old, in whole segments. */
  synchronized void trim(long offset, Duration age) throws IOException {
    while (!segments.isEmpty()) {
      Segment first = segments.firstEntry().getValue();
      if (first.end > offset || System.nanoTime() - first.writtenNanos < age.toNanos()) {
        return;
      }
      dropOldest();
    }
  }

  synchronized void dropOldest() throws IOException {
    segments.pollFirstEntry().getValue().file.close();
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    while (!segments.isEmpty()) {
      dropOldest();
    }
  }
}
