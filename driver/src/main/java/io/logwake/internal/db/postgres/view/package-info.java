/** Turns a compiled view into PostgreSQL's tables and PL/pgSQL functions. */
@NullMarked
package io.logwake.internal.db.postgres.view;

import org.jspecify.annotations.NullMarked;
