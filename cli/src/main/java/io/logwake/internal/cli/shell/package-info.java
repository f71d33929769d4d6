/** The interactive SQL shell: line editing, history, completion and cancelling. */
@NullMarked
package io.logwake.internal.cli.shell;

import org.jspecify.annotations.NullMarked;
