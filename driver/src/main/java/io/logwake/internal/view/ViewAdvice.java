package io.logwake.internal.view;

import io.logwake.internal.db.Backend;
import io.logwake.internal.rewrite.EnabledView;
import io.logwake.internal.rewrite.RewritableQuery;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.match.MatchCatalog;
import io.logwake.internal.sql.match.Mismatch;
import io.logwake.internal.sql.match.ViewProposal;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The view that would answer a query, found without creating anything.
 *
 * @param uncaptured the tables whose writers would begin to pay for capture
 * @param captured those whose writers pay for it already
 */
public record ViewAdvice(ViewProposal proposal, List<Name> uncaptured, List<Name> captured) {
  /**
   * The query's parameters may be spelled {@code ?}, {@code $1} or {@code :name}. It fails with the
   * reason if there is no such view.
   */
  public static ViewAdvice of(Backend backend, String query) throws SQLException {
    Syntax syntax = backend.metadata().naming().syntax();
    SqlPart statement = SqlPart.split(withPlainParameters(query, syntax), syntax).get(0);
    if (RewritableQuery.of(List.of(statement), Set::of) == null) {
      throw new Mismatch("it is no query");
    }
    EnabledView.Resolver tables =
        name ->
            Optional.of(
                backend
                    .metadata()
                    .resolve(name)
                    .orElseThrow(() -> new Mismatch("there is no table " + name)));
    ViewProposal proposal =
        ViewProposal.of(statement, EnabledView.catalog(backend, tables, new MatchCatalog.Known()));
    List<Name> uncaptured = new ArrayList<>();
    List<Name> captured = new ArrayList<>();
    for (Relation source :
        new ViewCreation(backend)
            .analyze(new Name(null, "for it"), proposal.query())
            .plan()
            .sources()) {
      (backend.installed() && backend.sources().find(source.name()).isPresent()
              ? captured
              : uncaptured)
          .add(source.name());
    }
    return new ViewAdvice(proposal, uncaptured, captured);
  }

  private static String withPlainParameters(String query, Syntax syntax) {
    StringBuilder plain = new StringBuilder();
    List<Token> tokens = Lexer.tokens(query, syntax);
    int copied = 0;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      boolean named =
          token.is(":")
              && i + 1 < tokens.size()
              && tokens.get(i + 1).kind() == Token.Kind.WORD
              && tokens.get(i + 1).start() == token.end();
      if (named || token.text().matches("\\$\\d+")) {
        plain.append(query, copied, token.start()).append('?');
        copied = named ? tokens.get(i + 1).end() : token.end();
      }
    }
    return plain.append(query, copied, query.length()).toString();
  }
}
