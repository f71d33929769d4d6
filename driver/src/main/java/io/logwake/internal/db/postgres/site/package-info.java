/**
 * What the connections of one JVM to one database share: a spare connection and a background
 * thread.
 */
@NullMarked
package io.logwake.internal.db.postgres.site;

import org.jspecify.annotations.NullMarked;
