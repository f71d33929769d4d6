package io.logwake.internal.connectors.kafka;

import io.logwake.api.Change;
import io.logwake.api.Operation;
import io.logwake.internal.connectors.Names;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Turns one source's change records into Kafka's, in Debezium's envelope. */
final class Envelopes {
  private static final Schema SOURCE =
      SchemaBuilder.struct()
          .name("io.debezium.connector.logwake.Source")
          .field("version", Schema.STRING_SCHEMA)
          .field("connector", Schema.STRING_SCHEMA)
          .field("name", Schema.STRING_SCHEMA)
          .field("ts_ms", Schema.INT64_SCHEMA)
          .field("snapshot", Schema.OPTIONAL_STRING_SCHEMA)
          .field("db", Schema.STRING_SCHEMA)
          .field("schema", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .field("txId", Schema.INT64_SCHEMA)
          .field("position", Schema.INT64_SCHEMA)
          .field("origin", Schema.OPTIONAL_STRING_SCHEMA)
          .build();
  private static final Schema TRANSACTION =
      SchemaBuilder.struct()
          .name("event.block")
          .optional()
          .field("id", Schema.STRING_SCHEMA)
          .field("total_order", Schema.INT64_SCHEMA)
          .field("data_collection_order", Schema.INT64_SCHEMA)
          .build();
  private static final Schema SCHEMA_CHANGE =
      SchemaBuilder.struct()
          .name("io.logwake.SchemaChange")
          .field("source", SOURCE)
          .field("columns", SchemaBuilder.array(Schema.STRING_SCHEMA).build())
          .build();

  private final Route route;
  private final Options options;
  private final Names names;
  private final String database;
  private @Nullable Layout layout;

  Envelopes(Route route, Options options, Names names, String database) {
    this.route = route;
    this.options = options;
    this.names = names;
    this.database = database;
  }

  /** Each change gives a record, so that the offset, and with it the bookmark, moves past each. */
  void add(Change change, @Nullable Offset before, Offset offset, List<SourceRecord> records) {
    if (change.operation() == Operation.DDL) {
      Struct value =
          new Struct(SCHEMA_CHANGE)
              .put("source", source(change))
              .put("columns", names.portable(change.source()));
      records.add(
          new SourceRecord(
              route.partition(),
              offset.stored(),
              options.prefix(),
              Schema.STRING_SCHEMA,
              route.topic(),
              SCHEMA_CHANGE,
              value));
      return;
    }
    if (layout == null || !layout.source.equals(change.source())) {
      layout = new Layout(change.source(), names, route.topic(), SOURCE, TRANSACTION);
    }
    Struct key = layout.key(change.row());
    Struct value = envelope(layout, change, offset);
    boolean tombstone =
        change.operation() == Operation.DELETE && key != null && options.tombstones();
    // A delete is done only with its tombstone.
    Offset reached = tombstone && before != null ? before : offset;
    records.add(
        new SourceRecord(
            route.partition(),
            reached.stored(),
            route.topic(),
            layout.key,
            key,
            layout.envelope,
            value));
    if (tombstone) {
      records.add(
          new SourceRecord(
              route.partition(), offset.stored(), route.topic(), layout.key, key, null, null));
    }
  }

  private Struct envelope(Layout shape, Change change, Offset offset) {
    Operation operation = change.operation();
    boolean hadRow = operation == Operation.UPDATE || operation == Operation.DELETE;
    boolean hasRow = operation == Operation.UPDATE || operation == Operation.INSERT;
    return new Struct(shape.envelope)
        .put("before", hadRow ? shape.row(change.oldRow()) : null)
        .put("after", hasRow ? shape.row(change.row()) : null)
        .put("source", source(change))
        .put(
            "transaction",
            new Struct(TRANSACTION)
                .put("id", Long.toString(change.transaction()))
                .put("total_order", change.position())
                .put("data_collection_order", offset.order()))
        .put(
            "op",
            switch (operation) {
              case INSERT -> isSnapshot(change) ? "r" : "c";
              case UPDATE -> "u";
              case DELETE -> "d";
              case RESET, DDL -> "t";
            })
        .put("ts_ms", System.currentTimeMillis());
  }

  private Struct source(Change change) {
    return new Struct(SOURCE)
        .put("version", Options.VERSION)
        .put("connector", "logwake")
        .put("name", options.prefix())
        .put("ts_ms", change.time().toEpochMilli())
        .put("snapshot", Boolean.toString(isSnapshot(change)))
        .put("db", database)
        .put("schema", names.portable(change.source().schema()))
        .put("table", names.portable(change.source().name()))
        .put("txId", change.transaction())
        .put("position", change.position())
        .put("origin", change.origin());
  }

  private static boolean isSnapshot(Change change) {
    return "snapshot".equals(change.origin());
  }
}
