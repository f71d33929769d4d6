/** Writes results as tables, CSV or JSON, and messages as single lines without secrets. */
@NullMarked
package io.logwake.internal.cli.output;

import org.jspecify.annotations.NullMarked;
