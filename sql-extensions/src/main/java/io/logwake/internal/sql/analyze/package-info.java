/** Query text to plan. The only package that uses Calcite. */
@NullMarked
package io.logwake.internal.sql.analyze;

import org.jspecify.annotations.NullMarked;
