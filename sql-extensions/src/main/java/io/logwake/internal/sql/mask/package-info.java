/** Hides scalar expressions from Calcite, so that only the database interprets them. */
@NullMarked
package io.logwake.internal.sql.mask;

import org.jspecify.annotations.NullMarked;
