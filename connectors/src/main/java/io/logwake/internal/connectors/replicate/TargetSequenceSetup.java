package io.logwake.internal.connectors.replicate;

import io.logwake.internal.connectors.db.Sequence;
import io.logwake.internal.connectors.db.SequenceAccess.Use;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableColumn;
import io.logwake.internal.connectors.db.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Finds the target's sequences that bear on some tables, and their counterparts in the source. */
final class TargetSequenceSetup {
  private static final Pattern EXACT_NUMBER =
      Pattern.compile("(?i)(tinyint|smallint|integer|bigint|numeric|decimal|decfloat)(\\(.*\\))?");

  private final SqlClient from;
  private final SqlClient to;
  private final Consumer<String> report;
  private final Map<Sequence, TargetSequence> found = new LinkedHashMap<>();

  TargetSequenceSetup(SqlClient from, SqlClient to, Consumer<String> report) {
    this.from = from;
    this.to = to;
    this.report = report;
  }

  List<TargetSequence> find(List<TargetTable> tables) throws SQLException {
    Map<String, String> schemas = new LinkedHashMap<>();
    for (TargetTable table : tables) {
      findByColumn(table);
      schemas.put(table.source().schema(), table.name().schema());
    }
    for (Map.Entry<String, String> schema : schemas.entrySet()) {
      findByName(schema.getKey(), schema.getValue(), tables);
    }
    return new ArrayList<>(found.values());
  }

  private void findByColumn(TargetTable table) throws SQLException {
    List<Use> uses = to.sequences().uses(to, table.name());
    List<Use> originals =
        uses.isEmpty() ? List.of() : from.sequences().uses(from, TableName.of(table.source()));
    for (Use use : uses) {
      int place = table.fields().stream().map(TableColumn::name).toList().indexOf(use.column());
      // The target itself fills a column that the source lacks.
      if (place < 0) {
        continue;
      }
      TargetSequence target = of(use.sequence());
      target.tables.add(table);
      if (use.direct() && EXACT_NUMBER.matcher(table.fields().get(place).base()).matches()) {
        target.fields.add(new TargetSequence.Field(table, place));
      }
      String column = table.source().columns().get(table.places().get(place)).name();
      for (Use original : originals) {
        if (original.column().equals(column)) {
          target.pairWith(original.sequence(), to);
        }
      }
    }
  }

  /** An application may draw from one itself, for any table, as Hibernate does. */
  private void findByName(String sourceSchema, String schema, List<TargetTable> tables)
      throws SQLException {
    Map<String, Sequence> named = new LinkedHashMap<>();
    for (Sequence sequence : to.sequences().inSchema(to, schema)) {
      if (!sequence.owned() || found.containsKey(sequence)) {
        named.put(sequence.name().name(), sequence);
      }
    }
    if (named.isEmpty()) {
      return;
    }
    TargetTableSetup names = new TargetTableSetup(from, to);
    for (Sequence original : from.sequences().inSchema(from, sourceSchema)) {
      String exact = original.name().name();
      Sequence sequence = named.getOrDefault(names.local(exact), named.get(exact));
      if (sequence != null) {
        TargetSequence target = of(sequence);
        target.pairWith(original, to);
        if (target.tables.isEmpty()) {
          target.tables.addAll(tables);
        }
      }
    }
  }

  private TargetSequence of(Sequence sequence) {
    return found.computeIfAbsent(sequence, key -> new TargetSequence(key, report));
  }
}
