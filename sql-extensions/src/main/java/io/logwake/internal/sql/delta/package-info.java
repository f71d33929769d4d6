/** Plan to upkeep program: one class for each operator's delta. */
@NullMarked
package io.logwake.internal.sql.delta;

import org.jspecify.annotations.NullMarked;
