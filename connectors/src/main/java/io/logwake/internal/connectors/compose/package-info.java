/** Keeps each client's subset of a publication, and what it has yet to fetch. */
@NullMarked
package io.logwake.internal.connectors.compose;

import org.jspecify.annotations.NullMarked;
