package io.logwake.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;

/** The time that some work took, and the most heap that a full collection left in use meanwhile. */
record Phase(double seconds, long peakLiveBytes) {
  private static final long SAMPLE_EVERY_SECONDS = 2;

  interface Work {
    void run() throws Exception;
  }

  /** The time includes the pauses of the collections that take the samples. */
  static Phase measure(Work work) throws Exception {
    LongAccumulator peak = new LongAccumulator(Math::max, 0);
    ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
    try {
      var unused =
          sampler.scheduleWithFixedDelay(
              () -> peak.accumulate(liveBytes()), 1, SAMPLE_EVERY_SECONDS, TimeUnit.SECONDS);
      long start = System.nanoTime();
      work.run();
      double seconds = (System.nanoTime() - start) / 1e9;
      peak.accumulate(liveBytes());
      return new Phase(seconds, peak.get());
    } finally {
      sampler.shutdownNow();
    }
  }

  private static long liveBytes() {
    System.gc();
    long bytes = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getType() == MemoryType.HEAP && pool.getCollectionUsage() != null) {
        bytes += pool.getCollectionUsage().getUsed();
      }
    }
    return bytes;
  }

  void print(String label, int records) {
    System.out.printf(
        "  %-6s %7.1f s  %,9.0f records/s  peak live heap %d MiB%n",
        label, seconds, records / seconds, peakLiveBytes >> 20);
  }
}
