package io.logwake.internal.connectors.kafka;

import io.logwake.api.Row;
import io.logwake.api.Source;
import io.logwake.internal.connectors.Names;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Connect's schemas for a source in one shape. Every column is optional, since a view's key may be
 * NULL.
 */
final class Layout {
  final Source source;

  /** Null if the source has no key. */
  final @Nullable Schema key;

  final Schema envelope;

  private final Schema row;
  private final List<String> fields;
  private final List<FieldType> types;

  Layout(Source source, Names names, String topic, Schema origin, Schema transaction) {
    this.source = source;
    fields = names.portable(source);
    types = source.columns().stream().map(column -> FieldType.of(column.typeName())).toList();
    // Avro takes these names, and allows no dash in them, nor a digit first.
    String name = topic.replace('-', '_').replaceAll("(^|\\.)(?=[\\d.]|$)", "$1_");
    SchemaBuilder keyFields = SchemaBuilder.struct().name(name + ".Key");
    SchemaBuilder rowFields = SchemaBuilder.struct().name(name + ".Value").optional();
    for (int i = 0; i < fields.size(); i++) {
      rowFields.field(fields.get(i), types.get(i).schema());
      if (source.columns().get(i).key()) {
        keyFields.field(fields.get(i), types.get(i).schema());
      }
    }
    key = source.key().isEmpty() ? null : keyFields.build();
    row = rowFields.build();
    envelope =
        SchemaBuilder.struct()
            .name(name + ".Envelope")
            .field("before", row)
            .field("after", row)
            .field("source", origin)
            .field("transaction", transaction)
            .field("op", Schema.STRING_SCHEMA)
            .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
            .build();
  }

  /** A reset's key is all NULL: a compacted topic would refuse a record without one. */
  @Nullable Struct key(Row values) {
    return key == null ? null : fill(key, values);
  }

  Struct row(Row values) {
    return fill(row, values);
  }

  private Struct fill(Schema schema, Row from) {
    Struct struct = new Struct(schema);
    List<@Nullable Object> values = from.values();
    for (int i = 0; i < fields.size(); i++) {
      Object value = values.get(i);
      if (value != null && schema.field(fields.get(i)) != null) {
        struct.put(fields.get(i), types.get(i).convert(value));
      }
    }
    return struct;
  }
}
