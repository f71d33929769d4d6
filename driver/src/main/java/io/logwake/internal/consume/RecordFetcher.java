package io.logwake.internal.consume;

import static java.util.Objects.requireNonNull;

import io.logwake.api.Column;
import io.logwake.api.Operation;
import io.logwake.api.Source;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.DatabaseTypes;
import io.logwake.internal.db.ValueReaders;
import io.logwake.internal.db.ValueReaders.ValueReader;
import io.logwake.internal.jdbc.LogwakeConnection;
import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs typed reads of {@code CHANGES}, and turns their rows into entries. */
final class RecordFetcher {
  /** A record has {@code _position} and {@code _op} before its rows, and eight columns after. */
  private static final int HEAD = 2;

  private static final int TAIL = 8;

  final SqlRunner sql;
  final LogwakeSession session;
  private final NamingRules naming;
  private final ValueReaders valueReaders;
  private final Map<Name, Source> shapes = new HashMap<>();
  private boolean remembers;

  RecordFetcher(Connection connection) throws SQLException {
    if (!connection.isWrapperFor(LogwakeConnection.class)) {
      throw SqlState.CANNOT_CONNECT.error(
          "Reading changes needs a connection through Logwake; start its URL with jdbc:logwake:, or wrap its data source in a LogwakeDataSource");
    }
    sql = new SqlRunner(connection);
    valueReaders = DatabaseTypes.of(connection).valueReaders();
    session = connection.unwrap(LogwakeConnection.class).session();
    naming = session.backend().metadata().naming();
  }

  /** A source's name that a user has written as in SQL. */
  Name source(String text) throws SQLException {
    return TokenCursor.nameIn(text, naming).orElseThrow(() -> notAName(text, "table or view"));
  }

  Name bookmark(String text) throws SQLException {
    return new Name(
        null, TokenCursor.bookmarkIn(text, naming).orElseThrow(() -> notAName(text, "bookmark")));
  }

  private static SQLException notAName(String text, String kind) {
    return SqlState.SYNTAX.error(
        "'" + text + "' is not the name of a " + kind + "; put an unusual name in double quotes");
  }

  String literal(Name name) {
    return naming.syntax().literal(name.sql());
  }

  /** A source's records and its shape, for the arguments of {@code CHANGES} after the first. */
  record Result(Source source, List<ChangeRecord> entries) {}

  Result read(Name source, String arguments, Object... parameters) throws SQLException {
    ChangeLog log = session.backend().log();
    Result result;
    try {
      result =
          select(
              source,
              log.inFixedFormats(
                  "SELECT * FROM CHANGES(" + literal(source) + ", " + arguments + ")"),
              parameters);
    } catch (SQLException | RuntimeException e) {
      SqlWork.cleanUp(e, () -> session.alone(SqlWork.of(log::restoreFormats)));
      throw e;
    }
    session.alone(SqlWork.of(log::restoreFormats));
    return result;
  }

  private Result select(Name source, String query, Object[] parameters) throws SQLException {
    try (PreparedStatement statement = sql.prepare(query, parameters);
        ResultSet rows = statement.executeQuery()) {
      ResultSetMetaData columns = rows.getMetaData();
      Source shape = shapes.get(source);
      if (shape == null || !isShapeOf(shape, columns)) {
        shape = shape(source, columns);
        if (remembers) {
          shapes.put(source, shape);
        }
      }
      ValueReader[] readers = new ValueReader[shape.columns().size()];
      for (int i = 0; i < readers.length; i++) {
        readers[i] = valueReaders.of(columns, HEAD + 1 + i);
      }
      List<ChangeRecord> entries = new ArrayList<>();
      RowImage none = RowImage.empty(shape);
      boolean withUser = columns.getColumnCount() > HEAD + 2 * readers.length + TAIL;
      for (ChangeRecord previous = null; rows.next(); entries.add(previous)) {
        previous = entry(rows, readers, none, withUser, previous);
      }
      return new Result(shape, entries);
    }
  }

  private static ChangeRecord entry(
      ResultSet row,
      ValueReader[] readers,
      RowImage none,
      boolean withUser,
      @Nullable ChangeRecord previous)
      throws SQLException {
    Operation operation = Operation.valueOf(row.getString(2));
    RowImage after = image(row, HEAD, readers, none.source());
    RowImage before =
        switch (operation) {
          case UPDATE -> image(row, HEAD + readers.length, readers, none.source());
          case DELETE -> after;
          default -> none;
        };
    int tail = HEAD + 2 * readers.length;
    long transaction = row.getLong(tail + 2);
    return new ChangeRecord(
        row.getLong(1),
        operation,
        after,
        before,
        row.getString(tail + 1),
        transaction,
        row.getBoolean(tail + 3),
        row.getBoolean(tail + 4),
        previous != null && previous.transaction() == transaction
            ? previous.time()
            : row.getObject(tail + 5, OffsetDateTime.class).toInstant(),
        row.getString(tail + 7),
        row.getInt(tail + 8),
        withUser ? row.getString(tail + TAIL + 1) : null);
  }

  private static RowImage image(ResultSet row, int offset, ValueReader[] readers, Source source)
      throws SQLException {
    @Nullable Object[] values = new Object[readers.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = readers[i].read(row, offset + 1 + i);
    }
    return new RowImage(source, Collections.unmodifiableList(Arrays.asList(values)));
  }

  /** For a caller who notices when a source's key changes, and then has them forgotten. */
  void rememberShapes() {
    remembers = true;
  }

  void forgetShapes() {
    shapes.clear();
  }

  private static boolean isShapeOf(Source shape, ResultSetMetaData result) throws SQLException {
    List<Column> columns = shape.columns();
    boolean same = width(result) == columns.size();
    for (int i = 0; same && i < columns.size(); i++) {
      same =
          columns.get(i).name().equals(result.getColumnLabel(HEAD + 1 + i))
              && columns.get(i).typeName().equals(result.getColumnTypeName(HEAD + 1 + i));
    }
    return same;
  }

  /** How many of the source's columns a result has. It may end with {@code _user}. */
  private static int width(ResultSetMetaData result) throws SQLException {
    return (result.getColumnCount() - HEAD - TAIL) / 2;
  }

  /**
   * The result has the types, of the columns that the reader lists. Only the catalog has the key,
   * and names that got a suffix.
   */
  private Source shape(Name source, ResultSetMetaData result) throws SQLException {
    List<Column> listed =
        session.ask(
            "SELECT name, is_key FROM logwake.columns WHERE schema_name = ? AND source = ? ORDER BY ordinal",
            row -> new Column(row.getString(1), "", row.getBoolean(2)),
            source.schema(),
            source.name());
    List<Column> columns = new ArrayList<>();
    boolean whole = true;
    for (Column column : listed) {
      int next = HEAD + 1 + columns.size();
      String name = column.name();
      if (columns.size() < width(result)
          && (name.equals(result.getColumnLabel(next))
              || (name.startsWith("_")
                  && result.getColumnLabel(next).matches(Pattern.quote(name) + "_\\d+")))) {
        columns.add(new Column(name, result.getColumnTypeName(next), column.key()));
      } else {
        whole &= !column.key();
      }
    }
    if (!whole || columns.size() != width(result)) {
      throw new FollowerFailures.Again(source + " was altered while it was read");
    }
    return new Source(requireNonNull(source.schema()), source.name(), columns);
  }
}
