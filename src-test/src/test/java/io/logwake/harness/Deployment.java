package io.logwake.harness;

/** The ways in which an application can reach its database. */
public enum Deployment {
  MEMORY,
  FILE,
  AUTO_SERVER,
  TCP
}
