/** What the consumers share. All of them use the driver's public API and SQL alone. */
@NullMarked
package io.logwake.internal.connectors;

import org.jspecify.annotations.NullMarked;
