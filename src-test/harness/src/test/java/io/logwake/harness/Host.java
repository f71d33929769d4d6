package io.logwake.harness;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;

/** What holds one test's database. Closing it deletes the database. */
interface Host extends AutoCloseable {
  /** The URL for the database's own driver, which connects as the database's owner. */
  String url();

  /** Connects to this database under another URL, or as another user unless that is empty. */
  Connection connect(String url, String user, String password) throws SQLException;

  /** Connects without Logwake, with every right. */
  Connection administer() throws SQLException;

  /** Creates a user without any right, whose password is its name. */
  void createUser(String name) throws SQLException;

  @Override
  void close() throws SQLException, IOException;
}
