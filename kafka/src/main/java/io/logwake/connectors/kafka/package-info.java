/** The plug-in for Kafka Connect. */
@NullMarked
package io.logwake.connectors.kafka;

import org.jspecify.annotations.NullMarked;
