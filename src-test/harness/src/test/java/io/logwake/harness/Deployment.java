package io.logwake.harness;

/** The ways in which an application can reach its database. The first four are H2's. */
public enum Deployment {
  MEMORY,
  FILE,
  AUTO_SERVER,
  TCP,
  POSTGRES,
  /** PostgreSQL behind PgBouncer in transaction mode. Its tests carry the tag "pgbouncer". */
  PGBOUNCER;

  public boolean isPostgres() {
    return this == POSTGRES || this == PGBOUNCER;
  }
}
