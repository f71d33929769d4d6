package io.logwake.api;

/** What a change record says has happened. */
public enum Operation {
  INSERT,
  UPDATE,
  DELETE,
  /** Drop your copy of the source: a snapshot follows. */
  RESET,
  /** The source's name or columns have changed. */
  DDL
}
