/** Logwake's stored format: what is captured, who holds the log, and which views exist. */
@NullMarked
package io.logwake.internal.catalog;

import org.jspecify.annotations.NullMarked;
