package io.logwake.internal.db;

import java.sql.Connection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection came from, and so where a second one can.
 *
 * @param dataSource null if it came from a URL; a data source may be a pool
 */
public record Opener(Work<Connection> open, @Nullable DataSource dataSource) {}
