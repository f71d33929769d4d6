/** Expresses each of SQL's constructs through the few operators of a plan. */
@NullMarked
package io.logwake.internal.sql.rewrite;

import org.jspecify.annotations.NullMarked;
