/**
 * The driver and the data source. With the SQL they accept, they are Logwake's whole public
 * surface.
 */
@NullMarked
package io.logwake.jdbc;

import org.jspecify.annotations.NullMarked;
