/** Alerts: how they are raised, and how they reach SLF4J and listeners. */
@NullMarked
package io.logwake.internal.alert;

import org.jspecify.annotations.NullMarked;
