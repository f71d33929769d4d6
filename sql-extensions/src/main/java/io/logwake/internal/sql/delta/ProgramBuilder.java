package io.logwake.internal.sql.delta;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.render.SchemaLookup;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tables and steps of a program while its stages add to them. */
final class ProgramBuilder {
  private final String prefix;
  private final SchemaLookup lookup;
  private final DeltaCompiler.Tables database;
  private final Map<String, DeltaProgram.Storage> tables = new LinkedHashMap<>();

  private final List<DeltaStep> steps = new ArrayList<>();
  private final List<DeltaProgram.WantedIndex> wanted = new ArrayList<>();
  private final IdentityHashMap<Input, OperatorTables> operators = new IdentityHashMap<>();
  private Function<JoinBlock, Optional<TallyDefinition>> lastTotals = plan -> Optional.empty();

  private @Nullable String clock;

  ProgramBuilder(String prefix, SchemaLookup lookup, DeltaCompiler.Tables database) {
    this.database = database;
    this.prefix = prefix;
    this.lookup = lookup;
  }

  Dialect dialect() {
    return lookup.dialect();
  }

  /** Adds a state table with the columns of {@code definition}. */
  String state(String definition) throws SQLException {
    return table(definition, false, lookup.types(definition));
  }

  /**
   * Adds a delta table with the columns of {@code definition}, of which the first is the weight.
   */
  String delta(String definition) throws SQLException {
    List<ColumnType> all = lookup.types(definition);
    return table(definition, true, all.subList(1, all.size()));
  }

  private String table(String definition, boolean delta, List<ColumnType> columns)
      throws SQLException {
    String name = prefix + tables.size();
    database.create(name, definition, delta);
    tables.put(name, new DeltaProgram.Storage(name, delta, columns, new LinkedHashSet<>()));
    return name;
  }

  /** The delta table whose one row has the run's moment. The first call adds its step. */
  String clock() throws SQLException {
    if (clock == null) {
      clock = delta("SELECT " + DeltaSql.WEIGHT + ", CAST(NULL AS TIMESTAMP WITH TIME ZONE) AS c0");
      add(DeltaStep.Kind.CLOCK, DeltaStep.When.ALWAYS, "", clock, List.of(), "read the clock");
    }
    return clock;
  }

  /** A query with the table's columns. */
  String definition(String table) {
    return "SELECT * FROM " + DeltaSql.qualified(table);
  }

  /** All of a table's columns, without the weight. */
  List<Integer> columns(String table) {
    return JoinBlock.upTo(types(table).size());
  }

  /** Adds a step that nets a delta table, and returns the new one that it fills. */
  String net(DeltaStep.When when, String delta, String what) throws SQLException {
    String netted = table(definition(delta), true, types(delta));
    add(DeltaStep.Kind.NET, when, delta, netted, List.of(), "net " + what);
    return netted;
  }

  /**
   * Adds a state table of the rows whose change a delta table gives, and the step that keeps it.
   *
   * @param key the columns that identify a row; null if none do
   */
  String store(String delta, @Nullable List<Integer> key, String what) throws SQLException {
    String state = stateFor(delta);
    keep(delta, state, key, what);
    return state;
  }

  /** The same for a delta table that has only some of the columns by which the key is numbered. */
  String store(String delta, List<Integer> columns, @Nullable List<Integer> key, String what)
      throws SQLException {
    return store(
        delta,
        key != null && columns.containsAll(key)
            ? key.stream().map(columns::indexOf).toList()
            : null,
        what);
  }

  /** Adds a state table with the columns of a delta table. */
  String stateFor(String delta) throws SQLException {
    List<String> names = DeltaSql.columns("", types(delta).size());
    return table(
        "SELECT " + String.join(", ", names) + " FROM " + DeltaSql.qualified(delta),
        false,
        types(delta));
  }

  /** Adds the step that applies a delta to a state table, and the index that finds its rows. */
  void keep(String delta, String state, @Nullable List<Integer> key, String what) {
    apply(
        delta,
        state,
        index(state, Dialect.Access.GROUP, key == null ? columns(delta) : key),
        "store the " + what);
  }

  /** Adds an index, given as what follows the table's name in CREATE INDEX. */
  void index(String table, String index) {
    requireNonNull(tables.get(table)).indexes().add(index);
  }

  /** The types of a table's columns, without the weight. */
  List<ColumnType> types(String table) {
    return requireNonNull(tables.get(table)).types();
  }

  /** The types of a query's columns. */
  List<ColumnType> typesOf(String query) throws SQLException {
    return lookup.types(query);
  }

  /** The type of an aggregate over a table. */
  ColumnType typeOver(String table, String aggregate) throws SQLException {
    return lookup.types("SELECT " + aggregate + " FROM (" + definition(table) + ") r").get(0);
  }

  /** Indexes those of the columns that can be, and returns them. */
  List<Integer> index(String table, Dialect.Access access, List<Integer> columns) {
    List<Integer> usable = indexable(table, columns);
    if (access != Dialect.Access.EXTREME || usable.contains(columns.get(columns.size() - 1))) {
      requireNonNull(tables.get(table))
          .indexes()
          .addAll(dialect().indexes(access, values(table, "", usable)));
    }
    return usable;
  }

  /** An order of a table's rows within each value of so many first columns. */
  Dialect.Order order(String table, String qualifier, int groups, List<Input.Sort> sorts) {
    return new Dialect.Order(
        values(table, qualifier, JoinBlock.upTo(groups)),
        values(table, qualifier, sorts.stream().map(Input.Sort::column).toList()),
        sorts.stream().map(Input.Sort::direction).toList());
  }

  /** Indexes a table in such an order, and returns whether it could. */
  boolean indexInOrder(String table, int groups, List<Input.Sort> sorts) {
    List<String> indexes =
        sorts.isEmpty() ? List.of() : dialect().ordering(order(table, "", groups, sorts));
    indexes.forEach(index -> index(table, index));
    return !indexes.isEmpty();
  }

  /** Some of a table's columns, each after a {@code qualifier} such as "s.". */
  List<Dialect.Value> values(String table, String qualifier, List<Integer> columns) {
    return columns.stream()
        .map(c -> new Dialect.Value(qualifier + DeltaSql.column(c), types(table).get(c)))
        .toList();
  }

  /** Claims the groups that a delta touches, where writers can keep a view at the same time. */
  void claim(String delta, List<Integer> columns) {
    if (dialect().sharesMaintenance()) {
      String strategy = "wait for other writers of the touched rows";
      add(
          DeltaStep.Kind.CLAIM,
          DeltaStep.When.UPKEEP,
          delta,
          "",
          indexable(delta, columns),
          strategy);
    }
  }

  /**
   * FROM and WHERE for the rows of a state table that match one of the weighted rows {@code by}.
   */
  String lookUp(String by, String byAlias, String state, String alias, List<String> conditions) {
    return dialect()
        .join(
            List.of(
                new Dialect.Joined(by, byAlias, true, List.of(), List.of()),
                new Dialect.Joined(
                    DeltaSql.qualified(state), alias, false, List.of(), conditions)));
  }

  List<Integer> indexable(String table, List<Integer> columns) {
    return columns.stream().filter(column -> types(table).get(column).indexable()).toList();
  }

  /** Notes that the next step looks up rows of a source by these columns. */
  void want(Relation source, List<Integer> columns) {
    Optional<List<Integer>> existing =
        source.indexes().stream()
            .map(index -> index.stream().takeWhile(columns::contains).toList())
            .filter(prefix -> !prefix.isEmpty())
            .max(Comparator.comparing(List::size));
    List<String> names = existing.orElse(columns).stream().map(source.columnNames()::get).toList();
    wanted.add(
        new DeltaProgram.WantedIndex(steps.size(), source.name(), names, existing.isPresent()));
  }

  void add(DeltaStep step) {
    steps.add(step);
  }

  /** Adds a step that has no query. */
  void add(
      DeltaStep.Kind kind,
      DeltaStep.When when,
      String from,
      String to,
      List<Integer> columns,
      String what) {
    add(new DeltaStep(kind, when, from, to, List.of(), columns, "", what));
  }

  void query(DeltaStep.When when, String source, String target, String query, String strategy) {
    add(
        new DeltaStep(
            DeltaStep.Kind.QUERY, when, source, target, List.of(), List.of(), query, strategy));
  }

  void apply(String delta, String target, List<Integer> index, String strategy) {
    add(DeltaStep.Kind.APPLY, DeltaStep.When.ALWAYS, delta, target, index, strategy);
  }

  OperatorTables tablesOf(Input operator) {
    return operators.computeIfAbsent(operator, first -> new OperatorTables());
  }

  /** Notes a stage of totals; {@code exposed} maps the stage's columns to its state table's. */
  void tally(TallyDefinition tally, Map<Integer, Integer> exposed) {
    lastTotals = plan -> tally.shownBy(plan, exposed);
  }

  /** A result that looks rows up has a second state table, and so is no running total. */
  private @Nullable TallyDefinition tally(JoinBlock plan) {
    long states = tables.values().stream().filter(table -> !table.delta()).count();
    return states == 1 ? lastTotals.apply(plan).orElse(null) : null;
  }

  /**
   * Adds the step that applies a delta to the view, and returns the whole program.
   *
   * @param plan null for a view without one, of whose values nothing is known
   */
  DeltaProgram finish(
      String delta,
      @Nullable JoinBlock plan,
      @Nullable List<Integer> key,
      @Nullable Integer shared,
      DeltaProgram.@Nullable Pairing pairing) {
    List<Integer> index = indexable(delta, key == null ? columns(delta) : key);
    apply(
        delta,
        "",
        index,
        "apply the " + (plan == null ? "difference" : "net change") + " to the view");
    boolean grouped = plan == null || plan.isGrouped();
    TallyDefinition tally = plan == null ? null : tally(plan);
    return new DeltaProgram(
        List.copyOf(tables.values()),
        steps,
        key,
        index,
        grouped,
        wanted,
        shared,
        pairing,
        tally,
        operators);
  }
}
