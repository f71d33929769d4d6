/** The part of Logwake that runs inside the JVM that owns an H2 database, on H2's engine API. */
@NullMarked
package io.logwake.internal.db.h2.engine;

import org.jspecify.annotations.NullMarked;
