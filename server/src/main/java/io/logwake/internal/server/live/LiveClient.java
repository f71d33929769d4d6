package io.logwake.internal.server.live;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.server.http.HttpRefusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Invocable.InvocationType;
import org.jspecify.annotations.Nullable;

/**
 * One open response. It holds no thread and no events but the chunk that is being written: only how
 * far it has come in a snapshot's file, and in its stream's.
 */
final class LiveClient {
  private static final int CHUNK_BYTES = 16 << 10;

  final Map<String, String> parameters;

  /** Empty if it gave none. */
  final String lastEventId;

  private final Response response;
  private final Callback done;
  private final Consumer<LiveClient> onEnd;
  private final EndPoint socket;
  private final Executor executor;
  private final Callback written =
      Callback.from(InvocationType.NON_BLOCKING, this::wrote, this::writeFailed);

  private boolean accepted;
  private boolean writing;
  private volatile boolean ended;

  /** Whether what it has been sent ends with a whole event. */
  private boolean betweenEvents = true;

  private byte @Nullable [] notice;
  private boolean endsAfterNotice;
  private @Nullable EventFile snapshot;
  private long snapshotOffset;
  private @Nullable EventFile backlog;
  private long offset;

  LiveClient(
      Map<String, String> parameters,
      Response response,
      Callback done,
      Consumer<LiveClient> onEnd) {
    Request request = response.getRequest();
    this.parameters = parameters;
    this.response = response;
    this.done = done;
    this.onEnd = onEnd;
    lastEventId = requireNonNullElse(request.getHeaders().get("Last-Event-ID"), "");
    socket = request.getConnectionMetaData().getConnection().getEndPoint();
    executor = request.getComponents().getExecutor();
  }

  boolean hasEnded() {
    return ended;
  }

  synchronized long offset() {
    return offset;
  }

  synchronized boolean isReading(EventFile file) {
    return file.equals(snapshot);
  }

  /** Sends the status and the headers, unless that has been done. */
  void accept() {
    pump();
  }

  /** Sends any snapshot, and then a stream's events from an offset. */
  void follow(@Nullable EventFile first, EventFile events, long from) {
    synchronized (this) {
      snapshot = first;
      snapshotOffset = 0;
      backlog = events;
      offset = from;
    }
    pump();
  }

  /**
   * Stops following. A client that has half an event can get no other, so it must connect again.
   */
  void detach() {
    boolean torn;
    synchronized (this) {
      snapshot = null;
      backlog = null;
      torn = !betweenEvents;
    }
    if (torn) {
      cut();
    }
  }

  /**
   * Tells of events that were just appended at an offset. A client that is up to date takes these
   * very bytes.
   */
  void offer(long start, byte[] events) {
    synchronized (this) {
      if (writing || ended) {
        return;
      }
      if (!accepted || snapshot != null || offset != start || events.length > CHUNK_BYTES) {
        pumpLater();
        return;
      }
      writing = true;
      offset += events.length;
    }
    response.write(false, ByteBuffer.wrap(events), written);
  }

  /** Sends an event that is in no stream, in place of any such that still waits. */
  void tell(byte[] event) {
    synchronized (this) {
      notice = event;
    }
    pump();
  }

  void keepAlive() {
    synchronized (this) {
      notice = requireNonNullElse(notice, EventWriter.KEEP_ALIVE);
    }
    pump();
  }

  /** Answers with the refusal's status, or with an event if it is too late for that. */
  void refuse(HttpRefusal refusal) {
    boolean answers;
    synchronized (this) {
      answers = !accepted && !ended;
      ended |= answers;
      notice = EventWriter.notice("refused", refusal.reason());
      endsAfterNotice = true;
    }
    if (answers) {
      onEnd.accept(this);
      refusal.send(response, done);
    } else {
      pump();
    }
  }

  /** Closes the connection, after which a browser opens another. */
  void cut() {
    boolean completes;
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      completes = !writing;
    }
    onEnd.accept(this);
    socket.close();
    if (completes) {
      complete();
    }
  }

  private void complete() {
    done.failed(new EofException("The stream has ended"));
  }

  private void pumpLater() {
    executor.execute(this::pump);
  }

  /** Starts one write, if there is something to send and none is under way. */
  private void pump() {
    ByteBuffer chunk;
    boolean first;
    try {
      synchronized (this) {
        if (writing || ended || !hasMore()) {
          return;
        }
        first = !accepted;
        chunk = nextChunk();
        writing = true;
      }
    } catch (IOException dropped) {
      cut();
      return;
    }
    if (first) {
      HttpFields.Mutable headers = response.getHeaders();
      headers.put("Content-Type", "text/event-stream");
      headers.put("Connection", "close");
      // Without this, nginx holds events back until its buffer is full.
      headers.put("X-Accel-Buffering", "no");
      awaitHangUp();
    }
    response.write(false, chunk, written);
  }

  private synchronized boolean hasMore() {
    return !accepted
        || notice != null
        || snapshot != null
        || (backlog != null && offset < backlog.end());
  }

  private synchronized ByteBuffer nextChunk() throws IOException {
    if (!accepted) {
      accepted = true;
      return ByteBuffer.wrap(EventWriter.OPENING);
    }
    ByteBuffer chunk;
    if (betweenEvents && notice != null) {
      chunk = ByteBuffer.wrap(notice);
      notice = null;
    } else if (snapshot != null) {
      chunk = snapshot.read(snapshotOffset, CHUNK_BYTES);
      snapshotOffset += chunk.remaining();
      betweenEvents = snapshotOffset == snapshot.end();
      snapshot = betweenEvents ? null : snapshot;
    } else if (backlog != null) {
      // Only whole events are appended, so each end that the file has had is an event's.
      long end = backlog.end();
      chunk = backlog.read(offset, (int) Math.min(CHUNK_BYTES, end - offset));
      offset += chunk.remaining();
      betweenEvents = offset == end;
    } else {
      throw new ClosedChannelException();
    }
    return chunk;
  }

  private void wrote() {
    boolean completes;
    boolean closes;
    boolean goesOn;
    synchronized (this) {
      writing = false;
      completes = ended;
      closes = endsAfterNotice && notice == null;
      goesOn = hasMore();
    }
    if (completes) {
      complete();
    } else if (closes) {
      cut();
    } else if (goesOn) {
      pumpLater();
    }
  }

  private void writeFailed(Throwable cause) {
    cut();
    wrote();
  }

  /**
   * Jetty does not read while it answers, so a client that had left would count until a write
   * failed.
   */
  private void awaitHangUp() {
    socket.tryFillInterested(Callback.from(this::readHangUp, failure -> cut()));
  }

  private void readHangUp() {
    try {
      if (socket.fill(BufferUtil.allocate(256)) < 0) {
        cut();
      } else {
        awaitHangUp();
      }
    } catch (IOException reset) {
      cut();
    }
  }
}
