package io.logwake.debezium;

import java.util.function.LongConsumer;

/** A way to follow table {@code events}. It keeps all that is committed after it was made. */
interface Tap {
  /** Hands each new row's {@code sent} to the consumer, on another thread, until it is closed. */
  AutoCloseable open(LongConsumer consumer) throws Exception;
}
