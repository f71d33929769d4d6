/** Runs a connection's statements: finds Logwake's among them, and rewrites CHANGES. */
@NullMarked
package io.logwake.internal.session;

import org.jspecify.annotations.NullMarked;
