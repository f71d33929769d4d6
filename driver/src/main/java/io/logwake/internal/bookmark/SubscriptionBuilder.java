package io.logwake.internal.bookmark;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ClockLiterals;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.mask.FilterParser;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.Selection;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks a source and its WHERE condition before anything is created for them. */
public record SubscriptionBuilder(Backend backend) {
  /** A source that exists, and a condition that the database accepts for it. */
  public record Checked(Relation relation, Selection selection, @Nullable Condition condition) {}

  /** A condition as written and as parsed; see {@link Subscription.Filter}. */
  record Condition(String text, Expr parsed, boolean needsSettings) {}

  /** Words whose meaning no setting of a session changes, on values whose text none changes. */
  private static final Set<String> PLAIN_WORDS =
      Token.words(
          "AND OR NOT IS TRUE FALSE IN BETWEEN LIKE ILIKE DISTINCT FROM LOWER UPPER "
              + "COALESCE ABS MOD LENGTH");

  public Checked check(Command.FilteredSource wanted) throws SQLException {
    Relation relation;
    try {
      relation = new SourceCapture(backend).relation(wanted.source());
    } catch (SQLException e) {
      throw SqlState.UNSUPPORTED.matches(e)
          ? SqlState.UNKNOWN_SOURCE.error(
              "Cannot capture " + e.getMessage() + "; a source is a table or a Logwake view")
          : e;
    }
    Selection selection = spelled(wanted.selection(), relation);
    requireRead(relation, selection, List.of());
    if (selection.eachOperation()
        && backend.installed()
        && backend.views().find(relation.name()).isPresent()) {
      throw SqlState.UNSUPPORTED.error(
          "EACH OPERATION cannot follow view %s, which changes only by a transaction's net effect; follow its tables instead",
          relation.name());
    }
    if (wanted.condition() == null) {
      return new Checked(relation, selection, null);
    }
    String text =
        backend.sql().translated(wanted.condition(), backend.metadata().naming().syntax());
    Expr condition;
    try {
      String query = "SELECT 1 FROM " + relation.name().sql() + " WHERE (" + text + ") IS TRUE";
      backend.metadata().labels(query);
      if (new ClockLiterals(backend.sql(), backend.metadata()).in(query)) {
        throw SqlState.UNSUPPORTED.error("a time such as 'now' or 'today'");
      }
      condition = FilterParser.parse(text, relation.columnNames(), backend.metadata());
      String resolved = condition.sql(ref -> Name.quote(relation.columnNames().get(ref.column())));
      if (!backend
          .metadata()
          .resolvesInAnySchema(
              "SELECT 1 FROM " + relation.name().sql() + " WHERE (" + resolved + ") IS TRUE")) {
        throw SqlState.UNSUPPORTED.error("a constant or type without its schema's name");
      }
    } catch (SQLException e) {
      throw SqlState.UNSUPPORTED.matches(e)
          ? SqlState.UNSUPPORTED.error(
              "The condition on %s cannot be used, because %s is not supported there; use only the row's own columns, or filter with a view",
              relation.name(), e.getMessage())
          : e;
    }
    // One that the user may not store is refused before anything is created.
    test(condition, column -> "c" + column);
    requireRead(relation, selection, condition.refs().map(Expr.Ref::column).toList());
    return new Checked(
        relation, selection, new Condition(text, condition, needsSettings(condition, relation)));
  }

  /** The selection with each column as its table spells it. */
  private Selection spelled(Selection wanted, Relation relation) throws SQLException {
    if (wanted.names() == null) {
      return wanted;
    }
    NamingRules naming = backend.metadata().naming();
    List<String> keys = relation.columnNames().stream().map(naming::key).toList();
    Set<String> names = new LinkedHashSet<>();
    for (String name : wanted.names()) {
      int column = keys.indexOf(naming.key(name));
      if (column < 0) {
        throw SqlState.INVALID_ARGUMENT.error(
            "%s has no column %s; its columns are %s",
            relation.name(), name, String.join(", ", relation.columnNames()));
      } else if (wanted.excepts() && isKey(relation, column)) {
        throw SqlState.INVALID_ARGUMENT.error(
            "Column %s is in the key of %s, which each record has; to hide it, follow a view without it",
            name, relation.name());
      }
      names.add(relation.columnNames().get(column));
    }
    if (wanted.excepts() && names.size() == keys.size()) {
      throw SqlState.INVALID_ARGUMENT.error(
          "EXCEPT leaves no column of %s; take one out of the list", relation.name());
    }
    return wanted.withNames(List.copyOf(names));
  }

  private static boolean isKey(Relation relation, int column) {
    return relation.key() != null && relation.key().contains(column);
  }

  private void requireRead(Relation relation, Selection selection, List<Integer> tested)
      throws SQLException {
    if (selection.names() == null) {
      backend.rights().requireRead(relation.name());
      return;
    }
    List<String> names = relation.columnNames();
    backend
        .rights()
        .requireRead(
            relation.name(),
            IntStream.range(0, names.size())
                .filter(
                    i -> isKey(relation, i) || tested.contains(i) || selection.admits(names.get(i)))
                .mapToObj(names::get)
                .toList());
  }

  /**
   * Most conditions are plain comparisons, which are quicker to evaluate without their author's
   * settings.
   */
  private boolean needsSettings(Expr condition, Relation relation) {
    Dialect dialect = backend.metadata().dialect();
    if (condition
        .refs()
        .anyMatch(ref -> !dialect.isSessionFree(relation.columns().get(ref.column()).type()))) {
      return true;
    }
    TokenCursor tokens = new TokenCursor(condition.sql(ref -> "0"), backend.metadata().naming());
    while (!tokens.atEnd()) {
      if (!tokens.accept("IS", "NULL") && !tokens.accept("IS", "NOT", "NULL")) {
        Token token = tokens.take();
        if (token.isIdentifier() && !token.in(PLAIN_WORDS)) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Starts capture of all that each of them asks for.
   *
   * @param history whether that is for a change table
   */
  public List<Subscription> capture(List<Checked> wanted, boolean history) throws SQLException {
    List<StoredSource> sources =
        new SourceCapture(backend)
            .start(
                wanted.stream().map(Checked::relation).toList(),
                true,
                wanted.stream()
                    .filter(each -> each.selection().names() != null)
                    .map(each -> each.relation().name())
                    .collect(toSet()));
    List<Subscription> parts = new ArrayList<>();
    for (StoredSource source : sources) {
      Checked checked = wanted.get(parts.size());
      Selection selection = checked.selection();
      Subscription.Filter filter =
          checked.condition() == null ? null : filter(checked.condition(), source);
      StoredSource fitted = source;
      if (history || !selection.equals(Selection.PLAIN) || !source.storage().withheld().isEmpty()) {
        backend
            .log()
            .fitStorage(source, new Subscription(source, selection, filter, 0, 0, 0, 0), history);
        fitted = backend.sources().find(source.id()).orElseThrow();
        fitted.storage().lingering().clear();
      }
      long earliest =
          selection.eachOperation() || selection.withUser()
              ? backend.log().snapshot(List.of(), false).position()
              : backend.sources().horizon(source.id()).wholeFrom();
      parts.add(new Subscription(fitted, selection, filter, earliest, earliest, 0, 0));
    }
    return parts;
  }

  /**
   * Fails unless the user may read what a subscription needs, and returns it as they must read it.
   */
  public Subscription readable(Subscription part) throws SQLException {
    StoredSource source = part.source();
    if (part.selection().names() == null) {
      backend.rights().requireRead(source.name());
      return part;
    }
    List<String> columns =
        part.needs(backend.metadata().naming().syntax()).stream()
            .map(source.columns()::get)
            .toList();
    return backend.rights().requireRead(source.name(), columns)
        ? part
        : part.of(backend.rights().masked(source));
  }

  /** For storing. Its author's session is this one, so the tests need nothing around them here. */
  private Subscription.Filter filter(Condition condition, StoredSource source) throws SQLException {
    Subscription.Tests tests =
        new Subscription.Tests(
            test(condition.parsed(), source::after), test(condition.parsed(), source::before));
    return new Subscription.Filter(
        condition.text(),
        tests,
        condition.needsSettings() ? backend.log().settings() : null,
        tests);
  }

  /** Adds a holder that belongs to the connection's user, and returns its id. */
  public int addHolder(StoredHolder.Kind kind, Name name, long position, long capacity)
      throws SQLException {
    String user = backend.rights().user();
    String ownerId = backend.rights().ownerId(user);
    int id = backend.nextId();
    backend
        .holders()
        .add(new StoredHolder(id, kind, name, position, capacity, false, user), ownerId);
    return id;
  }

  private String test(Expr condition, IntFunction<String> column) throws SQLException {
    return backend
        .rights()
        .harmless("((" + condition.sql(ref -> "r." + column.apply(ref.column())) + ") IS TRUE)");
  }
}
