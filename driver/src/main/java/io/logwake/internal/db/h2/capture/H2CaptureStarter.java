package io.logwake.internal.db.h2.capture;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.SourceStorage;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.h2.schema.SourceState;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Starts capture, under the schema lock. H2's DDL commits, so each step is published before the
 * next, and what a failure leaves behind is swept up.
 */
public record H2CaptureStarter(SqlRunner sql) {
  /** See {@link ChangeLog#capture}. */
  public int start(Relation relation, boolean logged, boolean listed) throws SQLException {
    SourceCatalog sources = new SourceCatalog(sql);
    for (StoredSource source : sources.all()) {
      if (source.phase() == CreationPhase.DROPPED
          && source.name().equals(relation.name())
          && sources.find(relation.name()).isEmpty()) {
        sql.run("CALL logwake.repair_source(?)", source.id());
      }
    }
    Optional<StoredSource> existing = sources.find(relation.name());
    int id = existing.isPresent() ? existing.get().id() : add(relation, listed);
    sources.set(
        id, CreationPhase.ACTIVE, logged || existing.map(StoredSource::logged).orElse(false));
    // Whoever names the table as it is called now does not expect another under its old name.
    SourceState.setFormerName(sql, id, null);
    sql.connection().commit();
    return id;
  }

  private int add(Relation relation, boolean listed) throws SQLException {
    int id = nextId();
    new SourceCatalog(sql).add(id, relation);
    if (listed && new ViewCatalog(sql).find(relation.name()).isEmpty()) {
      Set<Integer> withheld = new HashSet<>(JoinBlock.upTo(relation.columns().size()));
      requireNonNullElse(relation.key(), List.<Integer>of()).forEach(withheld::remove);
      new SourceCatalog(sql)
          .setStorage(id, new SourceStorage(withheld, false, false, false, List.of()));
    }
    sql.connection().commit();
    sql.run("CALL logwake.attach(?)", id);
    return id;
  }

  public int nextId() throws SQLException {
    sql.run("UPDATE logwake.format SET last_id = last_id + 1");
    return sql.number("SELECT last_id FROM logwake.format").orElseThrow().intValue();
  }
}
