/**
 * Live queries: a source's rows and then its transactions, as server-sent events.
 *
 * <p>A {@code LiveSource} with clients runs one {@code Broadcast}, whose {@code LogReader} feeds a
 * {@code FilteredStream} for each filter. A stream writes each event once, to an {@code EventFile},
 * and a {@code LiveClient} is only an offset in that file. {@code SnapshotTaker} supplies the rows
 * that come before.
 */
@org.jspecify.annotations.NullMarked
package io.logwake.internal.server.live;
