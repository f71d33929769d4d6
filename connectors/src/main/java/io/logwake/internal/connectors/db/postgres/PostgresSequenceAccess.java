package io.logwake.internal.connectors.db.postgres;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.db.Sequence;
import io.logwake.internal.connectors.db.SequenceAccess;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/** In PostgreSQL each sequence is a relation, also that of an identity column. */
final class PostgresSequenceAccess implements SequenceAccess {
  private static final Set<String> REFUSALS = Set.of("42501", "42P01");

  private static final String DEFINITION =
      """
      SELECT n.nspname, c.relname, NULL, seqstart, seqincrement, seqmin, seqmax, seqcycle, seqcache,
        EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND refobjsubid > 0 AND deptype IN ('a', 'i'))""";

  private static final String SEQUENCES =
      " FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace";

  /** An identity's sequence depends on its column, and a default on the sequences that it names. */
  private static final String USES =
      DEFINITION
          + ", attname, direct"
          + SEQUENCES
          + """
           JOIN (
            SELECT objid, refobjid, refobjsubid, true FROM pg_depend
            WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND deptype = 'i'
            UNION ALL
            SELECT refobjid, adrelid, adnum, pg_get_expr(adbin, adrelid) ~ '^[(]*nextval[(]''([^'']|'''')*''::regclass[)]+(::[a-z]+)?$'
            FROM pg_attrdef d JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid AND refclassid = 'pg_class'::regclass
          ) u(id, relation, number, direct) ON id = c.oid
          JOIN pg_attribute ON attrelid = relation AND attnum = number
          WHERE relation = to_regclass(?) ORDER BY attnum""";

  @Override
  public List<Use> uses(SqlClient db, TableName table) throws SQLException {
    return db.list(
        USES,
        row -> new Use(row.getString(11), Sequence.read(row), row.getBoolean(12)),
        table.sql());
  }

  @Override
  public List<Sequence> inSchema(SqlClient db, String schema) throws SQLException {
    return db.list(DEFINITION + SEQUENCES + " WHERE n.nspname = ?", Sequence::read, schema);
  }

  /** Only the relation itself shows a value that has been set, and not yet given. */
  @Override
  public Map<Sequence, OptionalLong> next(SqlClient db, List<Sequence> sequences)
      throws SQLException {
    String query =
        IntStream.range(0, sequences.size())
            .mapToObj(
                i ->
                    "SELECT " + i + ", last_value, is_called FROM " + sequences.get(i).name().sql())
            .collect(joining(" UNION ALL "));
    Map<Sequence, OptionalLong> values = new HashMap<>();
    try (PreparedStatement statement = db.prepare(query);
        ResultSet row = statement.executeQuery()) {
      while (row.next()) {
        Sequence sequence = sequences.get(row.getInt(1));
        long value = row.getLong(2);
        values.put(sequence, row.getBoolean(3) ? sequence.after(value) : OptionalLong.of(value));
      }
    }
    return values;
  }

  /**
   * Values that this session had reserved would not move the sequence, and those that it reserves
   * now would go stale for a pool's next user.
   */
  @Override
  public void draw(SqlClient db, Sequence sequence, int values) throws SQLException {
    discardReserved(db, sequence);
    db.run(
        "SELECT COUNT(nextval(CAST(? AS regclass))) FROM generate_series(1, ?)",
        sequence.name().sql(),
        values);
    discardReserved(db, sequence);
  }

  private static void discardReserved(SqlClient db, Sequence sequence) throws SQLException {
    if (sequence.cache() > 1) {
      db.run("DISCARD SEQUENCES");
    }
  }

  @Override
  public void setLast(SqlClient db, Sequence sequence, long value) throws SQLException {
    db.run("SELECT setval(CAST(? AS regclass), ?)", sequence.name().sql(), value);
  }

  @Override
  public boolean isRefusal(SQLException failure) {
    return REFUSALS.contains(String.valueOf(failure.getSQLState()));
  }

  @Override
  public String rightToMove() {
    return "SELECT and UPDATE on it";
  }
}
