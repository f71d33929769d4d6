/** What applications call beside JDBC. */
@NullMarked
package io.logwake.api;

import org.jspecify.annotations.NullMarked;
