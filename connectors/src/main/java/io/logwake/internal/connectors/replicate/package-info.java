/** Applies a bookmark's records to the tables of another database. */
@NullMarked
package io.logwake.internal.connectors.replicate;

import org.jspecify.annotations.NullMarked;
