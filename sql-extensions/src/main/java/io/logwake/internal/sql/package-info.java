/** Names and errors, shared by every layer. */
@NullMarked
package io.logwake.internal.sql;

import org.jspecify.annotations.NullMarked;
