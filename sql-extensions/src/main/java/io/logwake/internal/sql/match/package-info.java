/**
 * Finds out whether a view can answer a query, and writes the query that reads it. No Calcite is
 * needed.
 */
@org.jspecify.annotations.NullMarked
package io.logwake.internal.sql.match;
