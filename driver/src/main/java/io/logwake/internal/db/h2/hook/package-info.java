/** The classes whose names are stored in users' H2 databases. They must never move. */
@NullMarked
package io.logwake.internal.db.h2.hook;

import org.jspecify.annotations.NullMarked;
