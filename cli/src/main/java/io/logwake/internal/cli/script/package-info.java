/** Decodes SQL scripts, splits them into statements as they arrive, and runs those. */
@NullMarked
package io.logwake.internal.cli.script;

import org.jspecify.annotations.NullMarked;
