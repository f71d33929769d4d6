/** The Kafka Connect source's task, and its records in Debezium's envelope. */
@NullMarked
package io.logwake.internal.connectors.kafka;

import org.jspecify.annotations.NullMarked;
