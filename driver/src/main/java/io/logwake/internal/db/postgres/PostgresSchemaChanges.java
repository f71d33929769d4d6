package io.logwake.internal.db.postgres;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.db.Metadata;
import io.logwake.internal.db.SchemaChange;
import io.logwake.internal.db.Sql;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.syntax.Part;
import io.logwake.internal.sql.syntax.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads PostgreSQL's ALTER, DROP and TRUNCATE. What it cannot read is left for PostgreSQL to judge.
 */
final class PostgresSchemaChanges {

  private final Sql sql;
  private final Metadata metadata;
  private final Tokens tokens;

  PostgresSchemaChanges(Sql sql, Metadata metadata, Part part) {
    this.sql = sql;
    this.metadata = metadata;
    this.tokens = new Tokens(part.text(), metadata.naming());
  }

  Optional<SchemaChange> read() throws SQLException {
    try {
      if (tokens.accept("CREATE", "OR", "REPLACE")) {
        tokens.accept("RECURSIVE");
        return tokens.accept("VIEW") ? relation().map(SchemaChange.Reshape::new) : Optional.empty();
      }
      return tokens.accept("DROP")
          ? drop()
          : tokens.accept("ALTER")
              ? alter()
              : tokens.accept("TRUNCATE") ? truncate() : Optional.empty();
    } catch (SQLException e) {
      if (State.SYNTAX.matches(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Triggers capture a TRUNCATE, so only one of Logwake's own tables is of concern. */
  private Optional<SchemaChange> truncate() throws SQLException {
    tokens.accept("TABLE");
    return relations().stream()
        .flatMap(Optional::stream)
        .filter(name -> "logwake".equals(name.schema()))
        .findFirst()
        .map(name -> new SchemaChange.Truncate(name, false));
  }

  private Optional<SchemaChange> drop() throws SQLException {
    String kind = tokens.take().upper();
    boolean ifExists = tokens.accept("IF", "EXISTS");
    switch (kind) {
      case "TABLE", "VIEW" -> {
        List<Optional<Name>> named = relations();
        return ifExists || named.stream().allMatch(Optional::isPresent)
            ? Optional.of(
                new SchemaChange.Drop(
                    named.stream().flatMap(Optional::stream).toList(),
                    tokens.sees("CASCADE"),
                    left ->
                        left.stream()
                            .map(Name::sql)
                            .collect(joining(", ", "DROP " + kind + " ", " CASCADE"))))
            : Optional.empty();
      }
      case "SCHEMA" -> {
        List<String> schemas = new ArrayList<>();
        do {
          schemas.add(tokens.identifier("a schema"));
        } while (tokens.accept(","));
        String others =
            schemas.stream()
                .filter(schema -> !schema.equals("logwake"))
                .map(Name::quote)
                .collect(joining(", "));
        return Optional.of(
            new SchemaChange.DropSchema(
                schemas,
                tokens.sees("CASCADE"),
                others.isEmpty()
                    ? null
                    : "DROP SCHEMA " + (ifExists ? "IF EXISTS " : "") + others + " CASCADE"));
      }
      case "TRIGGER" -> {
        boolean ours = tokens.identifier("a trigger").startsWith("logwake_");
        tokens.expect("ON");
        return relation().filter(table -> ours).map(SchemaChange.Reshape::new);
      }
      case "FUNCTION", "ROUTINE", "AGGREGATE", "DOMAIN", "TYPE" -> {
        return Optional.of(new SchemaChange.DropNamed(tokens.name("a name").name()));
      }
      default -> {
        return Optional.empty();
      }
    }
  }

  private Optional<SchemaChange> alter() throws SQLException {
    String kind = tokens.take().upper();
    tokens.accept("IF", "EXISTS");
    if (kind.equals("SCHEMA")) {
      String schema = tokens.identifier("a schema");
      return tokens.sees("RENAME")
          ? Optional.of(new SchemaChange.DropSchema(List.of(schema), false, null))
          : Optional.empty();
    }
    Optional<Name> relation =
        kind.equals("TABLE") || kind.equals("VIEW") ? relation() : Optional.empty();
    return relation.isEmpty()
        ? Optional.empty()
        : new PostgresEdits(sql, tokens, relation.get()).read(kind.equals("TABLE"));
  }

  private List<Optional<Name>> relations() throws SQLException {
    List<Optional<Name>> relations = new ArrayList<>();
    do {
      relations.add(relation());
    } while (tokens.accept(","));
    return relations;
  }

  private Optional<Name> relation() throws SQLException {
    tokens.accept("ONLY");
    Name name = tokens.name("a table");
    tokens.accept("*");
    return metadata.resolve(name);
  }
}
