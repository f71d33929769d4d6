package io.logwake.internal.db.h2.log;

import io.logwake.internal.db.h2.engine.LongJobs;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.tx.Transaction;

/**
 * A snapshot is in the log a moment before the transaction commits that gives it to its bookmark. A
 * reader of that bookmark who learned of a later record meanwhile would acknowledge past it. So
 * readers wait out that moment.
 */
public final class UnclaimedSnapshots {
  private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

  private final Map<SessionLocal, Transaction> claimants = new ConcurrentHashMap<>();

  /** Call it before the sealer goes on after the snapshot. */
  public void add(SessionLocal claimant) {
    claimants.put(claimant, claimant.getTransaction());
  }

  /**
   * Returns when the other sessions that have taken a snapshot so far have ended their
   * transactions.
   */
  public void await(SessionLocal reader) {
    if (claimants.isEmpty()) {
      return;
    }
    for (Map.Entry<SessionLocal, Transaction> claim : Map.copyOf(claimants).entrySet()) {
      while (isOpen(claim) && !claim.getKey().equals(reader)) {
        LongJobs.checkCancelled();
        LockSupport.parkNanos(POLL_NANOS);
      }
    }
    claimants.entrySet().removeIf(claim -> !isOpen(claim));
  }

  private static boolean isOpen(Map.Entry<SessionLocal, Transaction> claim) {
    return claim.getValue().getStatus() != Transaction.STATUS_CLOSED && !claim.getKey().isClosed();
  }
}
