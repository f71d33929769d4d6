/** Consumers that an application can run: replication, per-client composition and SNMP traps. */
@NullMarked
package io.logwake.connectors;

import org.jspecify.annotations.NullMarked;
