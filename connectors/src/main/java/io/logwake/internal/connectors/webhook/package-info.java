/** Posts a bookmark's records to a URL, in batches. */
@org.jspecify.annotations.NullMarked
package io.logwake.internal.connectors.webhook;
