package io.logwake.internal.server.live;

import io.logwake.api.Source;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One filter's events, and the clients that have that filter. The broadcast's lock guards it. */
final class FilteredStream {
  final RowFilter filter;
  private final EventIds ids = new EventIds();
  private final EventFile backlog;
  private final List<LiveClient> following = new ArrayList<>();

  /** Those that wait for a snapshot. */
  private final List<LiveClient> waiting = new ArrayList<>();

  /** Those that are being written or sent, the newest last. */
  private final Deque<Snapshot> snapshots = new ArrayDeque<>();

  private final long backlogLimit;
  private @Nullable Overlap overlap;

  /** When the first of the reads since the last snapshot could not be made exact. */
  private OptionalLong unsettledSince = OptionalLong.empty();

  /** The transaction of which a part has been sent, or 0. */
  private long unfinished;

  private long usedAt = System.nanoTime();

  FilteredStream(RowFilter filter, long backlogLimit) {
    this.filter = filter;
    this.backlogLimit = backlogLimit;
    backlog = new EventFile(backlogLimit / 64);
  }

  /** The client goes on from its last event if the events since are still here. */
  void join(LiveClient client) {
    OptionalLong offset = ids.offsetOf(client.lastEventId);
    if (offset.isPresent() && offset.getAsLong() >= backlog.start()) {
      following.add(client);
      client.follow(null, backlog, offset.getAsLong());
    } else {
      waiting.add(client);
      client.accept();
    }
  }

  void publish(LogPage page) throws IOException {
    List<RowChange> changes = page.filtered(filter);
    if (changes.isEmpty() && (unfinished == 0 || unfinished == page.unfinished())) {
      return;
    }
    if (overlap != null) {
      changes.forEach(overlap::add);
    }
    long start = backlog.end();
    EventWriter events = new EventWriter();
    for (RowChange change : changes) {
      boolean isNext = change.transaction() != unfinished;
      if (unfinished != 0 && (isNext || events.isPartFull())) {
        events.endChanges(unfinished, isNext, ids, start);
      }
      unfinished = change.transaction();
      events.change(change);
    }
    boolean ends = unfinished != page.unfinished();
    events.endChanges(unfinished, ends, ids, start);
    unfinished = ends ? 0 : unfinished;
    byte[] bytes = events.take();
    backlog.append(bytes);
    for (LiveClient client : following) {
      client.offer(start, bytes);
    }
  }

  boolean wantsSnapshot() {
    return !waiting.isEmpty() && sharedSnapshot() == null;
  }

  /**
   * The newest snapshot, if newcomers should get it. While the events since are less than it, that
   * is quicker than another, and keeps slow clients from each holding a copy of the source.
   */
  private @Nullable Snapshot sharedSnapshot() {
    Snapshot newest = snapshots.peekLast();
    if (newest == null || newest.offset < backlog.start()) {
      return null;
    }
    return switch (newest.state()) {
      case WRITING -> newest;
      case FAILED -> null;
      case DONE ->
          !newest.wasSent
                  || backlog.end() - newest.offset < Math.min(newest.file.end(), backlogLimit / 2)
              ? newest
              : null;
    };
  }

  /** Notes the changes from now on in an overlap, or with null no longer. */
  void noteChangesIn(@Nullable Overlap next) {
    overlap = next;
  }

  /** Notes a read of the table that could not be made exact. */
  void readWasUnsettled() {
    unsettledSince = OptionalLong.of(unsettledSince.orElse(System.nanoTime()));
  }

  boolean isUnsettledFor(Duration time) {
    return unsettledSince.isPresent()
        && System.nanoTime() - unsettledSince.getAsLong() >= time.toNanos();
  }

  /** Begins the snapshot that the next event will follow. */
  Snapshot beginSnapshot(Source source) {
    unsettledSince = OptionalLong.empty();
    snapshots.add(new Snapshot(filter, backlog.end(), ids.of(backlog.end()), source));
    return snapshots.getLast();
  }

  void tellWaiting(byte[] notice) {
    waiting.forEach(client -> client.tell(notice));
  }

  /** Hands out a finished snapshot, and frees what nobody needs, or has needed for some time. */
  void tend(Duration resume) throws IOException {
    following.removeIf(LiveClient::hasEnded);
    waiting.removeIf(LiveClient::hasEnded);
    Snapshot shared = sharedSnapshot();
    if (shared != null && shared.state() == Snapshot.State.DONE) {
      shared.wasSent = true;
      waiting.forEach(client -> client.follow(shared.file, backlog, shared.offset));
      following.addAll(waiting);
      waiting.clear();
    }
    for (Snapshot snapshot : List.copyOf(snapshots)) {
      if (waiting.isEmpty() || !snapshot.equals(shared)) {
        if (following.stream().noneMatch(client -> client.isReading(snapshot.file))) {
          snapshots.remove(snapshot);
          snapshot.file.close();
        }
      }
    }
    long needed = snapshots.isEmpty() ? backlog.end() : snapshots.getFirst().offset;
    for (LiveClient client : following) {
      needed = Math.min(needed, client.offset());
    }
    backlog.trim(needed, resume);
    unsettledSince = waiting.isEmpty() ? OptionalLong.empty() : unsettledSince;
    usedAt = hasClients() ? System.nanoTime() : usedAt;
  }

  boolean hasClients() {
    return !following.isEmpty() || !waiting.isEmpty();
  }

  boolean isUnusedFor(Duration time) {
    return !hasClients() && System.nanoTime() - usedAt >= time.toNanos();
  }

  long backlogBytes() {
    return backlog.size();
  }

  /** Drops the oldest events, and returns how many clients that has cut off. */
  int dropOldest() throws IOException {
    backlog.dropOldest();
    List<LiveClient> slow =
        following.stream()
            .filter(client -> !client.hasEnded() && client.offset() < backlog.start())
            .toList();
    slow.forEach(LiveClient::cut);
    return slow.size();
  }

  /** Takes all clients out, so that they can join another stream. */
  List<LiveClient> detachClients() {
    List<LiveClient> all = new ArrayList<>(following);
    all.addAll(waiting);
    following.clear();
    waiting.clear();
    all.forEach(LiveClient::detach);
    return all;
  }

  void close() throws IOException {
    for (Snapshot snapshot : snapshots) {
      snapshot.file.close();
    }
    backlog.close();
  }
}
