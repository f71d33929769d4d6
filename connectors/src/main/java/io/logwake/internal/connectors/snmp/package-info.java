/** Alerts as SNMP traps. */
@NullMarked
package io.logwake.internal.connectors.snmp;

import org.jspecify.annotations.NullMarked;
