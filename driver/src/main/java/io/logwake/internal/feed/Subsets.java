package io.logwake.internal.feed;

import io.logwake.internal.catalog.Captures;
import io.logwake.internal.catalog.Holder;
import io.logwake.internal.catalog.Holders;
import io.logwake.internal.catalog.MovingTimes;
import io.logwake.internal.catalog.Source;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.mask.RowConditions;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.syntax.Command;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Checks a source and its WHERE condition before anything is created for them. */
record Subsets(Backend backend) {
  /** A source that exists, and a condition that the database accepts for it. */
  record Checked(Relation relation, @Nullable Condition condition) {}

  /** A condition as written and as parsed; see {@link Subscription.Filter}. */
  record Condition(String text, Expr parsed, boolean sessionBound) {}

  Checked check(Command.Subset subset) throws SQLException {
    Relation relation;
    try {
      relation = new Captures(backend).relation(subset.source());
    } catch (SQLException e) {
      throw State.UNSUPPORTED.matches(e)
          ? State.UNKNOWN_SOURCE.error(
              "Cannot capture " + e.getMessage() + "; a source is a table or a Logwake view")
          : e;
    }
    backend.rights().requireRead(relation.name());
    if (subset.condition() == null) {
      return new Checked(relation, null);
    }
    String text =
        backend.sql().translated(subset.condition(), backend.metadata().naming().syntax());
    Expr condition;
    try {
      String query = "SELECT 1 FROM " + relation.name().sql() + " WHERE (" + text + ") IS TRUE";
      backend.metadata().labels(query);
      if (new MovingTimes(backend.sql(), backend.metadata()).in(query)) {
        throw State.UNSUPPORTED.error("a time such as 'now' or 'today'");
      }
      condition = RowConditions.parse(text, relation.columnNames(), backend.metadata());
      String resolved = condition.sql(ref -> Name.quote(relation.columnNames().get(ref.column())));
      if (!backend
          .metadata()
          .resolvesInAnySchema(
              "SELECT 1 FROM " + relation.name().sql() + " WHERE (" + resolved + ") IS TRUE")) {
        throw State.UNSUPPORTED.error("a constant or type without its schema's name");
      }
    } catch (SQLException e) {
      throw State.UNSUPPORTED.matches(e)
          ? State.UNSUPPORTED.error(
              "The condition on "
                  + relation.name()
                  + " cannot be used, because "
                  + e.getMessage()
                  + " is not supported there; use only the row's own columns, or filter with a view")
          : e;
    }
    // One that the user may not store is refused before anything is created.
    test(condition, column -> "c" + column);
    return new Checked(
        relation,
        new Condition(
            text,
            condition,
            condition
                .refs()
                .anyMatch(
                    ref ->
                        !backend
                            .metadata()
                            .dialect()
                            .isSessionFree(relation.columns().get(ref.column()).type()))));
  }

  /** Starts capture for each subset. */
  List<Subscription> capture(List<Checked> subsets) throws SQLException {
    List<Source> sources =
        new Captures(backend).start(subsets.stream().map(Checked::relation).toList(), true);
    List<Subscription> parts = new ArrayList<>();
    for (Source source : sources) {
      Condition condition = subsets.get(parts.size()).condition();
      Subscription.Filter filter =
          condition == null
              ? null
              : new Subscription.Filter(
                  condition.text(),
                  test(condition.parsed(), source::after),
                  test(condition.parsed(), source::before),
                  condition.sessionBound());
      parts.add(new Subscription(source, filter, 0, 0, 0));
    }
    return parts;
  }

  /** Adds a holder that belongs to the connection's user, and returns its id. */
  int addHolder(Holder.Kind kind, Name name, long position, long capacity) throws SQLException {
    int id = backend.nextId();
    new Holders(backend.sql())
        .add(new Holder(id, kind, name, position, capacity, false, backend.rights().user()));
    return id;
  }

  private String test(Expr condition, IntFunction<String> column) throws SQLException {
    return backend
        .rights()
        .harmless("((" + condition.sql(ref -> "r." + column.apply(ref.column())) + ") IS TRUE)");
  }
}
