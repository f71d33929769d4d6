package io.logwake.internal.session;

import java.util.List;

/**
 * Every connection setting. They are given as properties, or in the URL in the wrapped driver's
 * style.
 */
public enum ConnectionSetting {
  MATERIALIZED_VIEWS(
      "logwake.materializedViews",
      List.of("logwake", "native"),
      "With native, CREATE MATERIALIZED VIEW without a REFRESH mode creates the database's own kind."),
  DURABILITY(
      "logwake.durability",
      List.of("changes", "database", "strict"),
      "With changes, a commit that wrote a source, and a record that was read, survive a crash of the process. With database, H2 writes when it likes. With strict, every commit and record is also synced to disk."),
  REWRITE(
      "logwake.rewrite",
      List.of("on", "off"),
      "With off, no query is answered from a view that is ENABLE QUERY REWRITE.");

  private final String key;

  @SuppressWarnings("ImmutableEnumChecker") // It comes from List.of.
  private final List<String> choices;

  private final String description;

  ConnectionSetting(String key, List<String> choices, String description) {
    this.key = key;
    this.choices = choices;
    this.description = description;
  }

  public String key() {
    return key;
  }

  /** The allowed values; the first is the default. */
  public List<String> choices() {
    return choices;
  }

  public String description() {
    return description;
  }
}
