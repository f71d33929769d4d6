package io.logwake.internal.db.h2.engine;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.h2.command.Command;
import org.h2.command.CommandInterface;
import org.h2.engine.IsolationLevel;
import org.h2.engine.SessionLocal;

/**
 * Keeps Logwake's own commits out of a running SCRIPT. Below SNAPSHOT, that reads each table at
 * another moment, and would miss the rows that the sealer moves meanwhile.
 */
final class Dumps {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private Dumps() {}

  /** Commits one of Logwake's sessions, once no such SCRIPT is running. */
  static void commit(SessionLocal own) {
    while (own.hasPendingTransaction() && isRunning(own)) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    own.commit(false);
  }

  private static boolean isRunning(SessionLocal own) {
    for (SessionLocal session : Internals.sessions(own.getDatabase())) {
      Command command = session.getCurrentCommand();
      if (command != null
          && command.getCommandType() == CommandInterface.SCRIPT
          && session.getIsolationLevel().compareTo(IsolationLevel.SNAPSHOT) < 0) {
        return true;
      }
    }
    return false;
  }
}
