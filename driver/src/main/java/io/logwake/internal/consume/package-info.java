/** The readers, the consumption loop and the checkpoints behind {@code io.logwake.api}. */
@NullMarked
package io.logwake.internal.consume;

import org.jspecify.annotations.NullMarked;
