package io.logwake.internal.view;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.rewrite.EnabledView;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.analyze.QueryAnalyzer;
import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.render.SchemaLookup;
import io.logwake.internal.sql.rewrite.ClockRewrite;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLSyntaxErrorException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** CREATE MATERIALIZED VIEW. This is the only path on which Calcite is loaded. */
public record ViewCreation(Backend backend) {
  private static final String SCANS_FOR_CLOCK =
      " compares all its rows with the clock at each tick and each write; to avoid that, put the row's values on one side of the comparison and the time on the other, as in starts + length < now(), or ends IS NULL OR ends > now()";
  private static final Logger LOG = LoggerFactory.getLogger(ViewCreation.class);

  /** Creates the view, and returns a warning for each index that a source lacks. */
  public List<String> create(Command.CreateView command) throws SQLException {
    Name name = backend.metadata().placed(command.name());
    if (isDone(name, command)) {
      return List.of();
    }
    backend.rights().requireAdmin("create a Logwake view");
    String query = backend.sql().translated(command.query(), backend.metadata().naming().syntax());
    List<String> columns = columns(name, query, command.columns());
    Command.Mode mode = requireNonNullElse(command.mode(), Command.Mode.IMMEDIATE);
    if (command.rewrite()) {
      EnabledView.requireFit(backend, name, query, mode, backend.metadata()::resolve);
    }
    List<String> warnings = new ArrayList<>();
    SqlWork.Action work =
        () -> {
          ViewBuild build = prepare(name, query, columns, mode, command.rewrite());
          backend.define(
              () -> {
                if (isDone(name, command)) {
                  return;
                }
                List<StoredSource> captured = build.capture();
                if (!isDone(name, command)) {
                  warnings.addAll(build(build, captured, command.orReplace() && isView(name)));
                }
              });
        };
    Optional<StoredView> old = find(name);
    if (old.isPresent()) {
      // The new query's names are this session's, but the view's dates must stay where they are.
      backend.viewStore().asCreator(old.get().lookingIn(backend.viewStore().defaultSchema()), work);
    } else {
      work.run();
    }
    return warnings;
  }

  private List<String> build(ViewBuild build, List<StoredSource> captured, boolean replaces)
      throws SQLException {

    List<String> warnings = new ArrayList<>(warnings(build.name(), build.run(captured, replaces)));
    backend.rights().withholdDefaults(build.name()).ifPresent(warnings::add);
    return warnings;
  }

  /** Builds a view anew, in the given mode, and returns the same warnings. */
  public List<String> change(StoredView view, Command.Mode mode) throws SQLException {
    List<String> warnings = new ArrayList<>();
    backend
        .viewStore()
        .asCreator(
            view,
            () ->
                backend
                    .viewStore()
                    .readingItsQuery(
                        view,
                        () -> {
                          ViewBuild build =
                              prepare(view.name(), view.query(), columnsOf(view), mode, null);
                          backend.define(
                              () ->
                                  warnings.addAll(
                                      warnings(view.name(), build.run(build.capture(), true))));
                        }));
    return warnings;
  }

  /** They may have been renamed since its query named them. */
  private List<String> columnsOf(StoredView view) throws SQLException {
    int width = backend.metadata().labels(view.query()).size();
    return backend.metadata().labels("SELECT * FROM " + view.name().sql()).stream()
        .limit(width)
        .toList();
  }

  private ViewBuild prepare(
      Name name, String query, List<String> columns, Command.Mode mode, @Nullable Boolean rewrites)
      throws SQLException {
    if (mode.full()) {
      return new ViewBuild(backend, name, query, columns, mode, rewrites, planIfAny(name, query));
    }
    QueryAnalyzer.Analysis analysis = analyze(name, query);
    if (ClockRewrite.changesAtEachTick(analysis.plan()) && (mode.onRead() || !mode.deferred())) {
      throw SqlState.UNSUPPORTED.error(
          "View %s uses the present time as a value or in a recursive branch, so its rows would change at every tick; only compare that with a row's values, use CURRENT_DATE, or give the view a schedule with REFRESH DEFERRED EVERY",
          name);
    }
    for (Relation source : analysis.plan().sources()) {
      backend.rights().requireRead(source.name());
    }
    for (SchemaLookup.Definition ordinary : analysis.views()) {
      backend.rights().requireRead(ordinary.name());
    }
    return new ViewBuild(backend, name, query, columns, mode, rewrites, analysis);
  }

  /** A plan tells the view's key, so that its records can be updates. */
  private QueryAnalyzer.@Nullable Analysis planIfAny(Name name, String query) throws SQLException {
    try {
      return backend.transactions().undoable(() -> analyze(name, query));
    } catch (SQLException e) {
      if (SqlState.INTERNAL.matches(e)) {
        LOG.warn("View {} gets no key", name, e);
        return null;
      }
      if (SqlState.UNSUPPORTED.matches(e)
          || SqlState.LIMIT.matches(e)
          || SqlState.UNKNOWN_SOURCE.matches(e)) {
        return null;
      }
      throw e;
    }
  }

  private static List<String> warnings(Name name, DeltaProgram program) {
    List<String> warnings =
        Stream.concat(
                program.wanted().stream()
                    .filter(index -> !index.present())
                    .map(index -> warning(name, index)),
                program.steps().stream()
                    .filter(step -> step.strategy().equals(DeltaStep.SCANS_FOR_CLOCK))
                    .map(step -> "View " + name + SCANS_FOR_CLOCK))
            .distinct()
            .toList();
    warnings.forEach(LOG::warn);
    return warnings;
  }

  private boolean isView(Name name) throws SQLException {
    return find(name).isPresent();
  }

  private Optional<StoredView> find(Name name) throws SQLException {
    return backend.installed() ? backend.views().find(name) : Optional.empty();
  }

  /** Whether IF NOT EXISTS leaves nothing to do. It fails if the name is taken otherwise. */
  private boolean isDone(Name name, Command.CreateView command) throws SQLException {
    if (backend.metadata().resolve(name).isEmpty()) {
      return false;
    }
    if (command.ifNotExists() || (command.orReplace() && isView(name))) {
      return command.ifNotExists();
    }
    throw SqlState.DUPLICATE.error(name + " already exists; drop it or choose another name");
  }

  private List<String> columns(Name name, String query, List<String> given) throws SQLException {
    NamingRules naming = backend.metadata().naming();
    SqlPart part = SqlPart.split(query, naming.syntax()).get(0);
    for (String function : part.mentionsChanges() ? ChangesCall.FUNCTIONS : List.<String>of()) {
      if (!backend.metadata().hasRoutine(function)
          && !ChangesCall.find(part, function, naming).isEmpty()) {
        throw SqlState.UNSUPPORTED.error(
            "View %s cannot read %s, which is not deterministic; use REFRESH DEFERRED FULL over a change table",
            name, function.toUpperCase(Locale.ROOT));
      }
    }
    List<String> columns = new ArrayList<>(backend.metadata().labels(query));
    if (given.size() > columns.size()) {
      throw SqlState.SYNTAX.error(
          "View %s lists %s columns, but its query has %s", name, given.size(), columns.size());
    }
    for (int i = 0; i < given.size(); i++) {
      columns.set(i, given.get(i));
    }
    Set<String> seen = new HashSet<>();
    for (String column : columns) {
      if (!seen.add(naming.key(column))) {
        throw SqlState.SYNTAX.error(
            "View " + name + " would have two columns named " + column + "; give one an alias");
      }
    }
    return columns;
  }

  QueryAnalyzer.Analysis analyze(Name name, String query) throws SQLException {
    QueryAnalyzer.Analysis analysis =
        compiling(name, () -> QueryAnalyzer.analyze(query, new WithViewKeys(backend)));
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
  static <T> T compiling(Name name, SqlWork<T> pass) throws SQLException {
    try {
      return pass.run();
    } catch (SQLException e) {
      boolean rejected =
          e instanceof SQLSyntaxErrorException
              || (String.valueOf(e.getSQLState()).startsWith("42")
                  && !SqlState.NO_RIGHT.matches(e));
      if (!rejected && !(e instanceof SQLFeatureNotSupportedException)) {
        throw e;
      }
      SQLException refusal =
          unsupported(
              name,
              SqlState.UNSUPPORTED.matches(e)
                  ? String.valueOf(e.getMessage())
                  : "42P16".equals(e.getSQLState())
                      ? "a row without a named type as an intermediate result"
                      : "a name or expression that Logwake cannot resolve");
      refusal.initCause(e);
      throw refusal;
    }
  }

  private static String warning(Name view, DeltaProgram.WantedIndex index) {
    return "View %s looks up %s by %s, which has no index, so some writes will scan that table; run %s"
        .formatted(view, index.table(), String.join(", ", index.columns()), index.sql());
  }

  private static SQLException unsupported(Name view, String construct) {
    return SqlState.UNSUPPORTED.error(
        "View %s cannot be kept incrementally, because %s is not supported; %srewrite the query, or use REFRESH DEFERRED FULL, which takes any query",
        view,
        construct.replaceFirst("( at line \\d+, column \\d+)$", "$1 of its query"),
        construct.matches("(?is)the function age\\b.*")
            ? "name the time, as in age(current_date, born); otherwise "
            : construct.startsWith("the function ") && construct.contains("not deterministic")
                ? "if its result depends on its arguments alone, and not on the time, wrap it in a function of your own that is declared IMMUTABLE, or on H2 DETERMINISTIC, and call that; otherwise "
                : "");
  }

  /** The database's answers, with the keys that Logwake knows for its views. */
  private record WithViewKeys(Backend backend) implements SchemaLookup {
    @Override
    public NamingRules naming() {
      return backend.metadata().naming();
    }

    @Override
    public Dialect dialect() {
      return backend.metadata().dialect();
    }

    @Override
    public Relation relation(Name name) throws SQLException {
      return new SourceCapture(backend).relation(name);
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
    public List<String> labels(String query) throws SQLException {
      return backend.metadata().labels(query);
    }

    @Override
    public List<ColumnType> types(String query) throws SQLException {
      return backend.metadata().types(query);
    }
  }
}
