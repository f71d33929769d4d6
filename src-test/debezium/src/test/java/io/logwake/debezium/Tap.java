package io.logwake.debezium;

import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.function.LongConsumer;

/** A way to follow table {@code events}. It keeps all that is committed after it was made. */
interface Tap {
  /** Sets one up, before any row is written. */
  interface Maker {
    Tap on(TestDatabase database) throws SQLException;
  }

  /** Hands each new row's {@code sent} to the consumer, on another thread, until it is closed. */
  AutoCloseable open(LongConsumer consumer) throws Exception;
}
