/** Publishes changes as files, for the subscribers that cfg files describe. */
@NullMarked
package io.logwake.internal.connectors.spool;

import org.jspecify.annotations.NullMarked;
