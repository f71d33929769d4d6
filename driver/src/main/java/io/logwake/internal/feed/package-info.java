/** Reading the log: CHANGES, bookmarks, watches and change tables. */
@NullMarked
package io.logwake.internal.feed;

import org.jspecify.annotations.NullMarked;
