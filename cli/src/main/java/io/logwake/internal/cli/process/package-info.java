/** What a command gets from its process: streams, variables, the console and signals. */
@NullMarked
package io.logwake.internal.cli.process;

import org.jspecify.annotations.NullMarked;
