/** A view's query as relational operators over opaque scalar expressions. */
@NullMarked
package io.logwake.internal.sql.plan;

import org.jspecify.annotations.NullMarked;
