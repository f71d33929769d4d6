/** Plain delegation of the JDBC interfaces, with no logic. */
@NullMarked
package io.logwake.internal.forward;

import org.jspecify.annotations.NullMarked;
