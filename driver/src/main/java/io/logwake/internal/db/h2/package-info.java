/** The H2 backend, on the driver's side of the connection. */
@NullMarked
package io.logwake.internal.db.h2;

import org.jspecify.annotations.NullMarked;
