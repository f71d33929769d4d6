/** What Logwake needs from a database. Each subpackage knows one database. */
@NullMarked
package io.logwake.internal.db;

import org.jspecify.annotations.NullMarked;
