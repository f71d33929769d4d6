package io.logwake.internal.rewrite;

import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.match.MatchCatalog;
import io.logwake.internal.sql.match.Mismatch;
import io.logwake.internal.sql.match.RewritableView;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A view that is ENABLE QUERY REWRITE.
 *
 * @param relations what it reads; a query's names are taken to mean these until the session is
 *     asked
 * @param named the folded names of the tables in its query
 * @param summarizes whether its query has GROUP BY or an aggregate
 */
public record EnabledView(
    StoredView view, List<Name> relations, Set<String> named, boolean summarizes) {
  /** Finds the exact name of a table. */
  public interface Resolver {
    Optional<Name> find(Name written) throws SQLException;
  }

  public static EnabledView of(Backend backend, StoredView view) throws SQLException {
    NamingRules naming = backend.metadata().naming();
    List<Name> relations = backend.views().relations(view.id());
    Set<String> named =
        new HashSet<>(relations.stream().map(name -> naming.key(name.name())).toList());
    named.retainAll(SqlPart.namesRead(view.query(), naming));
    List<Token> tokens = Lexer.tokens(view.query(), naming.syntax());
    boolean summarizes =
        IntStream.range(1, tokens.size())
            .anyMatch(
                i ->
                    tokens.get(i).is("GROUP")
                        || (tokens.get(i).is("(")
                            && backend
                                .metadata()
                                .dialect()
                                .isAggregate(tokens.get(i - 1).upper())));
    return new EnabledView(view, relations, named, summarizes);
  }

  /** Refuses a view that could never answer a query. */
  public static void requireFit(
      Backend backend, Name name, String query, Command.Mode mode, Resolver resolver)
      throws SQLException {
    requireExact(name, mode);
    try {
      RewritableView.check(query, catalog(backend, resolver, new MatchCatalog.Known()));
    } catch (Mismatch e) {
      throw SqlState.UNSUPPORTED.error(
          "View %s cannot answer queries, because %s; write its query in another way, or leave out ENABLE QUERY REWRITE and read the view by its name",
          name, e.getMessage());
    }
  }

  public static void requireExact(Name name, Command.Mode mode) throws SQLException {
    if (mode.deferred() && !mode.onRead()) {
      throw SqlState.UNSUPPORTED.error(
          "View %s cannot be both REFRESH DEFERRED and ENABLE QUERY REWRITE, since its answers would be stale; use REFRESH ON READ, or DISABLE QUERY REWRITE",
          name);
    }
  }

  /**
   * The one among its relations that a name can mean. Where letter case is ignored, it still must
   * fit.
   */
  public Optional<Name> find(Name written) {
    List<Name> found =
        relations.stream()
            .filter(
                name ->
                    name.name().equals(written.name())
                        && (written.schema() == null || written.equals(name)))
            .toList();
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  MatchCatalog catalog(Backend backend, MatchCatalog.Known known) {
    return catalog(backend, this::find, known);
  }

  RewritableView parse(Backend backend, MatchCatalog.Known known) throws SQLException {
    Relation table = backend.metadata().relation(view.name());
    return RewritableView.of(
        view.name(),
        view.query(),
        table.columnNames(),
        table.columns().stream().map(Relation.Attribute::type).toList(),
        catalog(backend, known));
  }

  public static MatchCatalog catalog(Backend backend, Resolver resolver, MatchCatalog.Known known) {
    return new MatchCatalog(
        backend.metadata(),
        new MatchCatalog.Tables() {
          @Override
          public Name resolve(Name written) throws SQLException {
            return resolver
                .find(written)
                .orElseThrow(
                    () -> new Mismatch("the query reads other tables, such as " + written));
          }

          @Override
          public Set<String> columnsWithoutNull(Name table) throws SQLException {
            return backend.metadata().columnsWithoutNull(table);
          }
        },
        known);
  }
}
