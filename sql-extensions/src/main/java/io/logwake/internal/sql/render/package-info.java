/** What the compiler asks of a database and its dialect. */
@NullMarked
package io.logwake.internal.sql.render;

import org.jspecify.annotations.NullMarked;
