package io.logwake.internal.connectors.db.h2;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.db.Sequence;
import io.logwake.internal.connectors.db.SequenceAccess;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** H2 lists an identity's sequence with its column. All sessions share a sequence's cache. */
final class H2SequenceAccess implements SequenceAccess {
  /** No right, and no such sequence, table or column. */
  private static final Set<String> REFUSALS =
      Set.of("90096", "90040", "90036", "42S02", "42S03", "42S04", "42S22");

  private static final String NAMED =
      """
      SELECT sequence_schema, sequence_name, NULL, start_value, increment, minimum_value, maximum_value, cycle_option = 'YES', 1, FALSE
      FROM information_schema.sequences WHERE sequence_schema = ?""";

  private static final String COLUMNS =
      " FROM information_schema.columns WHERE table_schema = ? AND table_name = ?";

  private static final String IDENTITIES =
      "SELECT table_schema, table_name, column_name, identity_start, identity_increment, identity_minimum, identity_maximum, identity_cycle = 'YES', 1, TRUE"
          + COLUMNS
          + " AND is_identity = 'YES'";

  private static final String DEFAULTS =
      "SELECT column_name, column_default" + COLUMNS + " AND column_default IS NOT NULL";

  private static final String QUOTED = "\"(?:[^\"]|\"\")++\"";

  /** As H2 spells the standard form, and the function that it has for PostgreSQL's sake. */
  private static final Pattern DRAW =
      Pattern.compile("NEXT VALUE FOR (" + QUOTED + "\\." + QUOTED + ")|NEXTVAL\\('([\\w.]++)'\\)");

  @Override
  public List<Use> uses(SqlClient db, TableName table) throws SQLException {
    List<Use> uses =
        db.list(
            IDENTITIES,
            row -> new Use(row.getString(3), Sequence.read(row), true),
            table.schema(),
            table.name());
    for (Map.Entry<String, String> column :
        db.list(
            DEFAULTS,
            row -> Map.entry(row.getString(1), row.getString(2)),
            table.schema(),
            table.name())) {
      for (Matcher draw = DRAW.matcher(column.getValue()); draw.find(); ) {
        boolean direct = draw.group().equals(column.getValue());
        TableName name =
            db.inCurrentSchema(db.names().parse(draw.group(draw.group(1) == null ? 2 : 1)));
        db.first(NAMED + " AND sequence_name = ?", Sequence::read, name.schema(), name.name())
            .ifPresent(sequence -> uses.add(new Use(column.getKey(), sequence, direct)));
      }
    }
    return uses;
  }

  @Override
  public List<Sequence> inSchema(SqlClient db, String schema) throws SQLException {
    return db.list(NAMED, Sequence::read, schema);
  }

  @Override
  public Map<Sequence, OptionalLong> next(SqlClient db, List<Sequence> sequences)
      throws SQLException {
    String query =
        IntStream.range(0, sequences.size())
            .mapToObj(i -> "SELECT " + i + ", " + baseValue(sequences.get(i)))
            .collect(joining(" UNION ALL "));
    List<String> names = new ArrayList<>();
    for (Sequence sequence : sequences) {
      names.addAll(List.of(sequence.name().schema(), sequence.name().name()));
      if (sequence.column() != null) {
        names.add(sequence.column());
      }
    }
    Map<Sequence, OptionalLong> values = new HashMap<>();
    try (PreparedStatement statement = db.prepare(query, names.toArray());
        ResultSet row = statement.executeQuery()) {
      while (row.next()) {
        long value = row.getLong(2);
        OptionalLong next = row.wasNull() ? OptionalLong.empty() : OptionalLong.of(value);
        values.put(sequences.get(row.getInt(1)), next);
      }
    }
    return values;
  }

  private static String baseValue(Sequence sequence) {
    return sequence.column() == null
        ? "base_value FROM information_schema.sequences WHERE sequence_schema = ? AND sequence_name = ?"
        : "identity_base" + COLUMNS + " AND column_name = ? AND is_identity = 'YES'";
  }

  @Override
  public void draw(SqlClient db, Sequence sequence, int values) throws SQLException {
    db.run(
        "SELECT MAX(NEXT VALUE FOR " + sequence.name().sql() + ") FROM SYSTEM_RANGE(1, ?)", values);
  }

  /**
   * Of all ALTER statements, H2 runs just these within the transaction, and locks no table for
   * them. Logwake would commit before an ALTER TABLE that it is sent as such.
   */
  @Override
  public void setLast(SqlClient db, Sequence sequence, long value) throws SQLException {
    OptionalLong next = sequence.after(value);
    String column = sequence.column();
    String alter =
        column == null
            ? "ALTER SEQUENCE " + sequence.name().sql()
            : "ALTER TABLE " + sequence.name().sql() + " ALTER COLUMN " + SqlClient.quote(column);
    String exhausted = column == null ? " EXHAUSTED" : " SET EXHAUSTED";
    db.run(
        "EXECUTE IMMEDIATE ?",
        alter + (next.isPresent() ? " RESTART WITH " + next.getAsLong() : exhausted));
  }

  @Override
  public boolean isRefusal(SQLException failure) {
    return REFUSALS.contains(String.valueOf(failure.getSQLState()));
  }

  @Override
  public String rightToMove() {
    return "the ownership of its schema";
  }
}
