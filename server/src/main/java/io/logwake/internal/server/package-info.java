/** The HTTP server: the changeset feed, health, metrics and the status page. */
@NullMarked
package io.logwake.internal.server;

import org.jspecify.annotations.NullMarked;
