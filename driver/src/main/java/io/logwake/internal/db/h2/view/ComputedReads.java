package io.logwake.internal.db.h2.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.TableReference;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.h2.command.query.Query;
import org.h2.engine.Right;
import org.h2.engine.SessionLocal;
import org.h2.table.Table;
import org.h2.table.TableView;
import org.h2.util.HasSQL;

/**
 * Gives a statement a view's query in place of a table that is behind. The query goes into the
 * statement if it means the same there, so that H2 can narrow it. Otherwise a {@link ComputedTable}
 * runs it.
 */
public record ComputedReads(SessionLocal session, ObjectLookup objects, BoundCatalog catalog) {
  /** H2 moves a reader's condition into such a query where it must not, or loses its CTEs. */
  private static final Set<String> FRAGILE =
      Token.words("QUALIFY OVER FETCH OFFSET ROWNUM TABLE WITH");

  /** An item for a FROM clause, if the relation is or reads a view that is REFRESH ON READ. */
  public Optional<String> item(Name name) throws SQLException {
    Optional<Table> table = resolve(session, name).filter(this::restsOnRead);
    if (table.isPresent()) {
      session.getUser().checkTableRight(table.get(), Right.SELECT);
      return Optional.of(item(table.get(), true));
    }
    return Optional.empty();
  }

  /** Takes the tables out of the session. A result that is still open keeps its own. */
  public static void release(SessionLocal session) {
    for (Table table : session.getLocalTempTables()) {
      if (table instanceof ComputedTable) {
        session.removeLocalTempTable(table);
      }
    }
  }

  static Optional<Table> resolve(SessionLocal session, Name name) {
    List<String> schemas = new ArrayList<>();
    schemas.add(name.schema() == null ? session.getCurrentSchemaName() : name.schema());
    if (name.schema() == null && session.getSchemaSearchPath() != null) {
      schemas.addAll(List.of(session.getSchemaSearchPath()));
    }
    return schemas.stream()
        .map(session.getDatabase()::findSchema)
        .filter(Objects::nonNull)
        .map(schema -> schema.resolveTableOrView(session, name.name()))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private boolean restsOnRead(Table table) {
    Set<Table> tables = new HashSet<>(Set.of(table));
    if (table instanceof TableView ordinary && !ordinary.isInvalid()) {
      DeferredViewInput.tables(ordinary.getQuery()).forEach(tables::add);
    }
    return !OnReadBasis.of(catalog, tables, false).views().isEmpty();
  }

  /**
   * {@code outermost} is false within a query whose rights are not checked, and whose time zone may
   * not be the session's.
   */
  private String item(Table table, boolean outermost) throws SQLException {
    BoundView view = catalog.viewOn(table).orElse(null);
    Query own =
        view == null
            ? ((TableView) table).getQuery()
            : (Query) ViewQueryRunner.prepare(session, view.view(), view.view().query());
    // With all its names in full, any session reads it alike.
    String text =
        view == null ? ((TableView) table).getQuerySQL() : own.getPlanSQL(HasSQL.DEFAULT_SQL_FLAGS);
    boolean inPlace =
        outermost
            && own.getColumnCount() == table.getColumns().length
            && (view == null || view.view().timeZone().equals(session.currentTimeZone().getId()))
            && Lexer.tokens(text, objects.naming().syntax()).stream().noneMatch(t -> t.in(FRAGILE))
            && DeferredViewInput.tables(own)
                .allMatch(read -> session.getUser().hasTableRight(read, Right.SELECT));
    String query =
        TableReference.replace(
            text,
            objects.naming(),
            name -> {
              Optional<Table> read =
                  resolve(session, name).filter(t -> name.schema() != null && restsOnRead(t));
              return read.isPresent() ? Optional.of(item(read.get(), inPlace)) : Optional.empty();
            });
    if (inPlace) {
      String columns =
          Arrays.stream(table.getColumns())
              .map(column -> Name.quote(column.getName()))
              .collect(joining(", "));
      return "(SELECT * FROM (%s) \"q\"(%s))".formatted(query, columns);
    }
    Query prepared =
        (Query)
            (view == null
                ? session.prepare(query, true, true, null)
                : ViewQueryRunner.prepare(session, view.view(), query));
    String name = "logwake computed " + session.getLocalTempTables().size();
    session.addLocalTempTable(
        new ComputedTable(name, table, prepared, view == null ? null : view.view()));
    return Name.quote(name);
  }
}
