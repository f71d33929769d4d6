package io.logwake.internal.connectors.db;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.List;
import java.util.ServiceLoader;

/**
 * All that the consumers know about one kind of database. Each kind has a package below this one,
 * with a {@link Provider} that must load without the database's jar.
 *
 * @param product as {@link java.sql.DatabaseMetaData#getDatabaseProductName} gives it
 * @param subprotocol what follows {@code jdbc:} in its URLs
 */
public record DatabaseAdapter(
    String product,
    String subprotocol,
    ValueSpelling values,
    TypeRules types,
    TableAccess tables,
    SequenceAccess sequences,
    SessionSetup session,
    LoginRules logins) {
  /** The service that supplies an adapter. */
  public interface Provider {
    DatabaseAdapter adapter();
  }

  /** They are looked for beside this class, since a Kafka plug-in has a class loader of its own. */
  private static final List<DatabaseAdapter> ALL =
      ServiceLoader.load(Provider.class, Provider.class.getClassLoader()).stream()
          .map(provider -> provider.get().adapter())
          .toList();

  public static List<DatabaseAdapter> all() {
    return ALL;
  }

  static DatabaseAdapter of(String product) throws SQLException {
    for (DatabaseAdapter adapter : ALL) {
      if (adapter.product.equals(product)) {
        return adapter;
      }
    }
    String known = ALL.stream().map(DatabaseAdapter::product).collect(joining(" or "));
    throw SqlState.UNSUPPORTED.error(product + " is not supported; use " + known);
  }
}
