package io.logwake.internal.view;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.Captures;
import io.logwake.internal.catalog.Phase;
import io.logwake.internal.catalog.Source;
import io.logwake.internal.catalog.View;
import io.logwake.internal.catalog.Views;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.Work;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.analyze.Analyzer;
import io.logwake.internal.sql.delta.DeltaCompiler;
import io.logwake.internal.sql.delta.Program;
import io.logwake.internal.sql.plan.Block;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Keys;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.render.Lookup;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.Part;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLSyntaxErrorException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** CREATE MATERIALIZED VIEW. This is the only path on which Calcite is loaded. */
public record ViewCreation(Backend backend) {
  private static final Logger LOG = LoggerFactory.getLogger(ViewCreation.class);

  /** Creates the view, and returns a warning for each index that a source lacks. */
  public List<String> create(Command.CreateView command) throws SQLException {
    Name name = backend.metadata().placed(command.name());
    if (command.mode() != null && command.mode().deferred()) {
      throw ViewStatements.deferredUnsupported(name);
    }
    if (exists(name, command)) {
      return List.of();
    }
    backend.rights().requireAdmin("create a Logwake view");
    String query = backend.sql().translated(command.query(), backend.metadata().naming().syntax());
    List<String> columns = columns(name, query, command.columns());
    Analyzer.Analysis analysis = analyze(name, query);
    Block plan = analysis.plan();
    for (Relation source : plan.sources()) {
      backend.rights().requireRead(source.name());
    }
    for (Lookup.Definition ordinary : analysis.views()) {
      backend.rights().requireRead(ordinary.name());
    }
    Set<String> warnings = new LinkedHashSet<>();
    backend.define(
        () -> {
          if (!exists(name, command)) {
            build(name, query, columns, analysis).wanted().stream()
                .filter(index -> !index.present())
                .forEach(index -> warnings.add(warning(name, index)));
          }
        });
    warnings.forEach(LOG::warn);
    return List.copyOf(warnings);
  }

  private boolean exists(Name name, Command.CreateView command) throws SQLException {
    if (backend.metadata().resolve(name).isEmpty()) {
      return false;
    }
    if (command.ifNotExists()) {
      return true;
    }
    if (command.orReplace()
        && backend.installed()
        && new Views(backend.sql()).find(name).isPresent()) {
      throw State.UNSUPPORTED.error(
          "OR REPLACE of the existing view "
              + name
              + " is not supported; drop the view and create it again");
    }
    throw State.DUPLICATE.error(name + " already exists; drop it or choose another name");
  }

  private List<String> columns(Name name, String query, List<String> given) throws SQLException {
    Naming naming = backend.metadata().naming();
    Part part = Part.split(query, naming.syntax()).get(0);
    if (part.mentionsChanges()
        && !backend.metadata().hasChangesRoutine()
        && !ChangesCall.find(part, naming).isEmpty()) {
      throw unsupported(name, "CHANGES, which is not deterministic,");
    }
    List<String> columns = new ArrayList<>(backend.metadata().labels(query));
    if (given.size() > columns.size()) {
      throw State.SYNTAX.error(
          "View "
              + name
              + " lists "
              + given.size()
              + " columns, but its query has "
              + columns.size());
    }
    for (int i = 0; i < given.size(); i++) {
      columns.set(i, given.get(i));
    }
    Set<String> seen = new HashSet<>();
    for (String column : columns) {
      if (!seen.add(naming.key(column))) {
        throw State.SYNTAX.error(
            "View " + name + " would have two columns named " + column + "; give one an alias");
      }
    }
    return columns;
  }

  private Analyzer.Analysis analyze(Name name, String query) throws SQLException {
    Analyzer.Analysis analysis =
        compiling(name, () -> Analyzer.analyze(query, new WithViewKeys(backend)));
    List<String> labels =
        backend.metadata().labels(query).stream().map(backend.metadata().naming()::key).toList();
    List<String> columns = analysis.columns();
    // H2 orders the columns of a join with USING in its own way.
    if (columns.size() != labels.size()
        || IntStream.range(0, labels.size())
            .anyMatch(
                i -> labels.contains(columns.get(i)) && !labels.get(i).equals(columns.get(i)))) {
      throw unsupported(name, "a * whose columns Logwake cannot tell");
    }
    return analysis;
  }

  /**
   * The database has accepted the query, so SQL of the compiler's that it rejects is a limit too.
   */
  private static <T> T compiling(Name name, Work<T> pass) throws SQLException {
    try {
      return pass.run();
    } catch (SQLException e) {
      boolean rejected =
          e instanceof SQLSyntaxErrorException
              || (String.valueOf(e.getSQLState()).startsWith("42") && !State.NO_RIGHT.matches(e));
      if (!rejected && !(e instanceof SQLFeatureNotSupportedException)) {
        throw e;
      }
      SQLException refusal =
          unsupported(
              name,
              State.UNSUPPORTED.matches(e)
                  ? String.valueOf(e.getMessage())
                  : "a name or expression that Logwake cannot resolve");
      refusal.initCause(e);
      throw refusal;
    }
  }

  private Program build(Name name, String query, List<String> columns, Analyzer.Analysis analysis)
      throws SQLException {
    Block plan = analysis.plan();
    Map<Relation, Integer> sources = new HashMap<>();
    List<Source> captured = new Captures(backend).start(plan.sources(), false);
    for (int i = 0; i < captured.size(); i++) {
      sources.put(plan.sources().get(i), captured.get(i).id());
    }
    int id = backend.nextId();
    Views views = new Views(backend.sql());
    String schema = requireNonNull(backend.metadata().placed(new Name(null, name.name())).schema());
    views.add(
        new View(
            id,
            name,
            query,
            schema,
            backend.views().timeZone(),
            Keys.of(plan),
            plan.isGrouped(),
            Phase.STARTING));
    for (Lookup.Definition ordinary : analysis.views()) {
      views.inline(id, ordinary);
    }
    backend.publish();
    Program program =
        compiling(
            name,
            () ->
                DeltaCompiler.compile(
                    plan,
                    View.prefix(id),
                    relation -> requireNonNull(sources.get(relation)),
                    backend.metadata(),
                    backend.views()::createTable));
    backend.views().create(id, name, columns, query, program);
    views.store(id, program);
    views.set(id, Phase.STARTING);
    backend.publish();
    backend.views().activate(id, name, plan.hasOneAnswer());
    views.set(id, Phase.ACTIVE);
    return program;
  }

  private static String warning(Name view, Program.WantedIndex index) {
    return "View "
        + view
        + " looks up "
        + index.table()
        + " by "
        + String.join(", ", index.columns())
        + ", which has no index, so some writes will scan that table; run "
        + index.sql();
  }

  private static SQLException unsupported(Name view, String construct) {
    return State.UNSUPPORTED.error(
        "View "
            + view
            + " cannot be kept incrementally, because "
            + construct.replaceFirst("( at line \\d+, column \\d+)$", "$1 of its query")
            + " is not supported; rewrite the query or use an ordinary view"
            + " (REFRESH DEFERRED FULL, which takes any query, is not available yet)");
  }

  /** The database's answers, with the keys that Logwake knows for its views. */
  private record WithViewKeys(Backend backend) implements Lookup {
    @Override
    public Naming naming() {
      return backend.metadata().naming();
    }

    @Override
    public Dialect dialect() {
      return backend.metadata().dialect();
    }

    @Override
    public Relation relation(Name name) throws SQLException {
      return new Captures(backend).relation(name);
    }

    @Override
    public Optional<Definition> definition(Name name) throws SQLException {
      return backend.metadata().definition(name);
    }

    @Override
    public Optional<Routine> routine(Name name) throws SQLException {
      return backend.metadata().routine(name);
    }

    @Override
    public List<ColumnType> types(String query) throws SQLException {
      return backend.metadata().types(query);
    }
  }
}
