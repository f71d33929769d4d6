/** The JDBC wrappers. They hold only the methods that Logwake intercepts. */
@NullMarked
package io.logwake.internal.jdbc;

import org.jspecify.annotations.NullMarked;
