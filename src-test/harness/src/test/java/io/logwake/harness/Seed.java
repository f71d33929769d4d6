package io.logwake.harness;

import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * The one seed of the random choices in the tests of faults, from {@code -Dseed} or {@code
 * -DfirstSeed}. As an extension, it names the seed in each failure.
 */
public final class Seed implements TestExecutionExceptionHandler {
  public static final long VALUE = Long.getLong("seed", Long.getLong("firstSeed", 1));

  /** The choices for one purpose, which no other thread's or test's choices disturb. */
  public static Random random(String purpose) {
    // Random's first values are alike for seeds that are close.
    return new Random(new SplittableRandom(VALUE * 1_000_003 + purpose.hashCode()).nextLong());
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure) {
    throw new AssertionError("With -Dseed=" + VALUE + ": " + failure, failure);
  }
}
