package io.logwake.harness;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/**
 * A test that kills, soaks or repeats for a long time. It runs with {@code -Dall}, or when {@code
 * -Dtest} names it.
 */
@Retention(RetentionPolicy.RUNTIME)
@Tag("long")
public @interface LongRun {}
