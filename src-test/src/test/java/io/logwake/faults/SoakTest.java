package io.logwake.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.faults.Soak.Sample;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.Polling;
import io.logwake.harness.Seed;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs H2 on file and PostgreSQL side by side, for {@code -Dminutes}, or else for two seconds. */
@ExtendWith(Seed.class)
@LongRun
class SoakTest {
  private static final int MINUTES = Integer.getInteger("minutes", 0);
  private static final int STRETCHES = MINUTES == 0 ? 2 : 20;
  private static final Duration STRETCH =
      MINUTES == 0 ? Duration.ofSeconds(1) : Duration.ofMinutes(MINUTES).dividedBy(STRETCHES);

  @Test
  void nothingPilesUp() throws Exception {
    List<Long> heap = new ArrayList<>();
    List<Sample> onH2 = new ArrayList<>();
    List<Sample> onPostgres = new ArrayList<>();
    Duration retain = STRETCH.dividedBy(2);
    try (Soak postgres = new Soak(Deployment.POSTGRES, retain);
        Soak h2 = new Soak(Deployment.FILE, retain)) {
      for (int stretch = 1; stretch <= STRETCHES; stretch++) {
        Thread.sleep(STRETCH.toMillis());
        onH2.add(h2.sample());
        onPostgres.add(postgres.sample());
        System.gc();
        heap.add(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
        System.out.printf(
            "%2d: heap %.1f MiB; H2 %s; PostgreSQL %s%n",
            stretch, last(heap) / 0x1p20, describe(last(onH2)), describe(last(onPostgres)));
      }
      for (Soak soak : List.of(h2, postgres)) {
        soak.verify();
      }
      for (Soak soak : List.of(h2, postgres)) {
        Polling.await(
            () -> "an empty log", retain.plus(Polling.TIMEOUT), () -> soak.logRows() == 0);
      }
    }
    // Caches fill and vacuum starts only after minutes. Latency is shown, but no test is timed.
    if (MINUTES > 0) {
      assertThat(growth(heap, bytes -> bytes)).as("heap").isLessThan(1.25);
      for (List<Sample> samples : List.of(onH2, onPostgres)) {
        assertThat(growth(samples, Sample::logRows)).as("rows of the log").isLessThan(1.5);
        assertThat(growth(samples, Sample::bytes)).as("size on disk").isLessThan(1.5);
      }
    }
  }

  /** The last quarter's peak against the second's. Steady growth would make it 2. */
  private static <T> double growth(List<T> samples, ToDoubleFunction<T> measure) {
    return samples.subList(15, 20).stream().mapToDouble(measure).max().orElseThrow()
        / samples.subList(5, 10).stream().mapToDouble(measure).max().orElseThrow();
  }

  private static String describe(Sample s) {
    return "%d commits, median %.1f ms, p99 %.1f ms, %d log rows, %.1f MiB"
        .formatted(s.commits(), s.medianMs(), s.p99Ms(), s.logRows(), s.bytes() / 0x1p20);
  }

  private static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }
}
