package io.logwake.internal.consume;

import io.logwake.internal.alert.BackgroundFailures;
import org.jspecify.annotations.Nullable;

/** A failure as it may be logged: its kind and its stack. Its messages could quote row values. */
final class TraceWithoutMessages extends Exception {
  private static final long serialVersionUID = 1;
  private static final int MOST_CAUSES = 10;

  private TraceWithoutMessages(Throwable failure, int causes) {
    super(BackgroundFailures.describe(failure), cause(failure, causes));
    setStackTrace(failure.getStackTrace());
  }

  static Throwable of(Throwable failure) {
    return new TraceWithoutMessages(failure, MOST_CAUSES);
  }

  private static @Nullable Throwable cause(Throwable failure, int causes) {
    Throwable cause = failure.getCause();
    return cause == null || causes == 0 ? null : new TraceWithoutMessages(cause, causes - 1);
  }
}
