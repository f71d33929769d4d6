/**
 * PostgreSQL. Capture, sealing, purging and upkeep run in the server, as the SQL beside this
 * package.
 */
@NullMarked
package io.logwake.internal.db.postgres;

import org.jspecify.annotations.NullMarked;
