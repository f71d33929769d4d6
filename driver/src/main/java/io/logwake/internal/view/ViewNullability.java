package io.logwake.internal.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.NullOrigins;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which columns of a view cannot be NULL. No constraint says so, since that would fail the writes
 * after a migration has let a table's column be NULL. So the catalog keeps, for each column, the
 * sources' columns that its NULLs come from, and their constraints are looked up when asked.
 */
public record ViewNullability(Backend backend) {
  private static final String OWN_NULLS = "?";
  private static final Pattern ORIGIN = Pattern.compile("(\\d+)\\.(\\d+)");

  /** Each origin is written as {@code source.slot}. A FULL view has no sources to name. */
  void note(int view, JoinBlock plan, List<Relation> relations, List<StoredSource> captured)
      throws SQLException {
    List<String> columns = new ArrayList<>();
    for (Optional<Set<NullOrigins.Origin>> origins :
        NullOrigins.of(plan, backend.metadata().naming())) {
      List<String> slots = new ArrayList<>();
      for (NullOrigins.Origin origin : origins.orElse(Set.of())) {
        int index = relations.indexOf(origin.relation());
        slots.add(
            index < 0
                ? OWN_NULLS
                : captured.get(index).id()
                    + "."
                    + captured.get(index).slots().get(origin.column()));
      }
      columns.add(
          origins.isEmpty() || slots.contains(OWN_NULLS)
              ? OWN_NULLS
              : slots.stream().sorted().collect(joining(" ", "(", ")")));
    }
    backend.views().noteNullOrigins(view, columns);
  }

  /** The names of the view's columns that have no NULL. */
  public Set<String> columnsWithoutNull(StoredView view) throws SQLException {
    return columnsWithoutNull(view, new HashMap<>());
  }

  private Set<String> columnsWithoutNull(StoredView view, Map<Integer, Set<Integer>> known)
      throws SQLException {
    Set<String> found = new HashSet<>();
    List<String> origins = backend.views().nullOrigins(view.id());
    List<String> names = backend.metadata().relation(view.name()).columnNames();
    for (int i = 0; i < Math.min(origins.size(), names.size()); i++) {
      boolean lacksNull = !origins.get(i).equals(OWN_NULLS);
      for (Matcher origin = ORIGIN.matcher(origins.get(i)); lacksNull && origin.find(); ) {
        lacksNull =
            slotsWithoutNull(Integer.parseInt(origin.group(1)), known)
                .contains(Integer.valueOf(origin.group(2)));
      }
      if (lacksNull) {
        found.add(names.get(i));
      }
    }
    return found;
  }

  private Set<Integer> slotsWithoutNull(int sourceId, Map<Integer, Set<Integer>> known)
      throws SQLException {
    Set<Integer> slots = known.get(sourceId);
    if (slots == null) {
      slots = new HashSet<>();
      known.put(sourceId, slots);
      StoredSource source = backend.sources().find(sourceId).orElse(null);
      if (source != null) {
        Optional<StoredView> view = backend.views().find(source.name());
        Set<String> names =
            view.isPresent()
                ? columnsWithoutNull(view.get(), known)
                : backend.metadata().columnsWithoutNull(source.name());
        for (int i = 0; i < source.columns().size(); i++) {
          if (names.contains(source.columns().get(i))) {
            slots.add(source.slots().get(i));
          }
        }
      }
    }
    return slots;
  }
}
