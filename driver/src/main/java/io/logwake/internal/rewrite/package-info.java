/** Answers an application's queries from the views that are ENABLE QUERY REWRITE. */
@org.jspecify.annotations.NullMarked
package io.logwake.internal.rewrite;
