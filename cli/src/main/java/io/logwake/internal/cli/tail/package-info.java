/** Follows a source's changes, through a watch or a bookmark. */
@NullMarked
package io.logwake.internal.cli.tail;

import org.jspecify.annotations.NullMarked;
