package io.logwake.internal.cli.script;

/**
 * How many rows of one result to fetch at a time. A driver counts rows and not bytes, so this goes
 * by the widest of the recent rows, and leaves room in the heap for far wider ones.
 */
final class FetchSize {
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final long BYTES = Math.min(HEAP / 16, 16 << 20);

  /** One row for each megabyte of the heap. */
  private static final long MOST = Math.min(HEAP >> 20, 5_000);

  /** Before any row has been seen. */
  static final int FIRST = (int) Math.max(1, MOST / 32);

  /** One wide row must not slow down all the rest. */
  private static final double FADING = 0.999;

  private double widest = 1;

  /** Takes note of a row, and returns the size of the next fetch. */
  int after(long rowBytes) {
    widest = Math.max((double) rowBytes, widest * FADING);
    return (int) Math.max(1, Math.min(MOST, (long) (BYTES / widest)));
  }
}
