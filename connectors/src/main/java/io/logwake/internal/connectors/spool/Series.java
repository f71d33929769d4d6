package io.logwake.internal.connectors.spool;

import java.io.Serializable;

/** The names by which a subscriber knows a series. */
record Series(String subject, String relation, String column) implements Serializable {
  /** Its parts may hold any character, so their lengths keep them apart. */
  String key() {
    return subject.length() + ":" + relation.length() + ":" + subject + relation + column;
  }
}
