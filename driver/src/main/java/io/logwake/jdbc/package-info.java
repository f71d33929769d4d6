/** The driver and the data source. */
@NullMarked
package io.logwake.jdbc;

import org.jspecify.annotations.NullMarked;
