/** The {@code logwake} command: its options, its subcommands and its exit codes. */
@NullMarked
package io.logwake.internal.cli;

import org.jspecify.annotations.NullMarked;
