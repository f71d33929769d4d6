package io.logwake.internal.db.h2.engine;

import org.h2.engine.Database;
import java.sql.SQLException;
import io.logwake.internal.sql.Naming;
import java.util.Optional;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;

/** The driver's shortcuts for a database in its own JVM, which spare it a statement. */
public final class Embedded {
  private final SessionLocal session;
  private final Database database;
  private final Names names;
  private final Durability beforeInstalling;

  private Embedded(SessionLocal session) {
    this.session = session;
    this.database = session.getDatabase();
    this.names = new Names(database);
    this.beforeInstalling = new Durability(database);
  }

  /** Empty if the database runs in another process or behind a server. */
  public static Optional<Embedded> of(JdbcConnection connection) {
    return connection.getSession() instanceof SessionLocal local
        ? Optional.of(new Embedded(local))
        : Optional.empty();
  }

  public static Naming naming(JdbcConnection connection) {
    org.h2.engine.Session.StaticSettings settings = connection.getStaticSettings();
    return Names.naming(
        settings.databaseToUpper, settings.databaseToLower, settings.caseInsensitiveIdentifiers);
  }

  public boolean installed() {
    return names.find("format") != null;
  }

  public boolean due() {
    return session.getVariable(names.due).isTrue();
  }

  /** Puts what is committed on disk. */
  public void secure() throws SQLException {
    boolean open = !session.isClosed() && !database.isClosing();
    (open && installed() ? Instance.of(session).durability : beforeInstalling).secure();
  }
}
