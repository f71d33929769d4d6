package io.logwake.internal.db.h2.ddl;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.SourceDrift;
import org.h2.table.Table;

/** Why a source's records do not explain its table, in words that follow the source's name. */
record ResetCause(String text) {
  static final ResetCause REWRITTEN =
      new ResetCause("had values rewritten by an ALTER, as USING or a generated column does");
  static final ResetCause REVEALED =
      new ResetCause("has a column that a reader did not get before, by a new name or key");
  static final ResetCause WRITTEN_MEANWHILE =
      new ResetCause("was written while an ALTER copied it");
  static final ResetCause MISFIT =
      new ResetCause("has a waiting record whose value does not fit its column's new type");
  static final ResetCause TRIGGER_DROPPED =
      new ResetCause("lost one of Logwake's triggers, which has been put back");
  static final ResetCause SWAPPED = new ResetCause("is now the name of another table");
  static final ResetCause RECREATED = new ResetCause("was dropped and created again");
  static final ResetCause MISCOUNTED =
      new ResetCause(
          "has another number of rows than its records give, as after a TRUNCATE without Logwake's jar");
  static final ResetCause FILTER_CHANGED =
      new ResetCause(
          "has a reader whose filter names a function, domain or constant that was replaced");
  static final ResetCause UNSEEN =
      new ResetCause("was restored, or altered just before the database stopped");

  /** What the catalog alone tells of a source that must start again from a table. */
  static ResetCause of(BoundSource source, Table target) {
    if (source.table() != null && !target.equals(source.table())) {
      return SWAPPED;
    }
    if (source.source().phase() == CreationPhase.DROPPED) {
      return RECREATED;
    }
    return source.drift() == SourceDrift.DETACHED ? TRIGGER_DROPPED : UNSEEN;
  }

  static ResetCause filled(String column) {
    return new ResetCause(
        "got the new column " + column + " with values, from a default or an expression");
  }

  static ResetCause retyped(String column) {
    return new ResetCause("had its column " + column + " changed to a type that may round values");
  }

  static ResetCause nameTaken(String column) {
    return new ResetCause("now has another column under the name " + column);
  }
}
