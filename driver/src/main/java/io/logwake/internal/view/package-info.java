/** The statements on materialized views. */
@NullMarked
package io.logwake.internal.view;

import org.jspecify.annotations.NullMarked;
