package io.logwake.internal.session;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.TableReference;
import io.logwake.internal.sql.syntax.Token;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The names that some statements read when they run. They are looked for once, when asked for. */
public final class RelationsRead implements Supplier<Set<String>> {
  private static final Set<String> QUERIES = Token.words("SELECT WITH VALUES TABLE ( EXPLAIN");
  private static final Set<String> WRITES = Token.words("INSERT UPDATE DELETE MERGE REPLACE");
  private static final Set<String> WITH_QUERIES = Token.words("DECLARE CALL SET PREPARE");
  private static final Set<String> NEW_TABLES =
      Token.words("TABLE TEMP TEMPORARY LOCAL GLOBAL UNLOGGED CACHED MEMORY");

  private final List<SqlPart> parts;
  private final NamingRules naming;
  private volatile @Nullable Set<String> names;

  RelationsRead(List<SqlPart> parts, NamingRules naming) {
    this.parts = parts;
    this.naming = naming;
  }

  @Override
  public Set<String> get() {
    Set<String> known = names;
    if (known == null) {
      known =
          parts.stream()
              .filter(this::readsNow)
              .flatMap(part -> SqlPart.namesRead(part.text(), naming).stream())
              .collect(toUnmodifiableSet());
      names = known;
    }
    return known;
  }

  /** A definition, such as a view's, must keep the names that it has. */
  private boolean readsNow(SqlPart part) {
    String verb = part.verb();
    boolean runs =
        QUERIES.contains(verb)
            || WRITES.contains(verb)
            || WITH_QUERIES.contains(verb)
            || (NEW_TABLES.contains(part.created()) && createsTableFromQuery(part));
    return runs && !part.logwake() && !TableReference.in(part.text(), naming).isEmpty();
  }

  private static boolean createsTableFromQuery(SqlPart part) {
    Lexer lexer = new Lexer(part.text(), part.syntax());
    while (lexer.next() && !lexer.is("TABLE") && !lexer.is("VIEW")) {
      if (lexer.is("AS")) {
        return false;
      }
    }
    return lexer.is("TABLE") && part.has("AS");
  }

  /** Whether they are one query, which writes nothing and so may be run twice. */
  boolean isRepeatable() {
    if (parts.size() != 1 || !QUERIES.contains(parts.get(0).verb())) {
      return false;
    }
    Token before = null;
    for (Token token : Lexer.tokens(parts.get(0).text(), naming.syntax())) {
      boolean locks = before != null && (before.is("FOR") || before.is("KEY"));
      if (token.is("INTO") || (token.in(WRITES) && !token.is("REPLACE") && !locks)) {
        return false;
      }
      before = token;
    }
    return true;
  }
}
