/** The lexer, Logwake's statements, and CHANGES calls. Nothing here loads Calcite. */
@NullMarked
package io.logwake.internal.sql.syntax;

import org.jspecify.annotations.NullMarked;
