package io.logwake.internal.db.h2.engine;

import io.logwake.internal.sql.Naming;
import java.util.Optional;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;

/** The driver's shortcuts for a database in its own JVM, which spare it a statement. */
public final class Embedded {
  private final SessionLocal session;
  private final Names names;

  private Embedded(SessionLocal session) {
    this.session = session;
    this.names = new Names(session.getDatabase());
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
}
