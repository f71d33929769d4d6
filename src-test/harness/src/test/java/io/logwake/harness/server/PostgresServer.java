package io.logwake.harness.server;

import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.postgresql.util.PasswordUtil;

/** This JVM's throw-away PostgreSQL. It listens on 127.0.0.1 alone, and asks for passwords. */
public final class PostgresServer {
  static final String SUPERUSER = "postgres";
  private static final String OWNER = "app";

  /** Whether to keep the defaults that only slow tests down, as benchmarks must. */
  private static final boolean STOCK = Boolean.getBoolean("postgres.stock");

  private static final Once<PostgresServer> SHARED =
      new Once<>(() -> new PostgresServer(16).startShared());
  private static final Once<PostgresServer> SECOND =
      new Once<>(() -> new PostgresServer(1).startPrimary());

  private static final Once<PostgresServer> LOGICAL =
      new Once<>(() -> new PostgresServer(1).startLogical());
  private static final Once<PostgresServer> EMBEDDED_LOGICAL =
      new Once<>(() -> new PostgresServer(1, true).startLogical());

  private final String superusersPassword;
  private final String ownersPassword;
  private final Daemon daemon;
  private final Path data;
  private final Path programs;
  private String walLevel = System.getProperty("postgres.wal", "replica");
  private int port;
  private Connection control;
  private String unused;

  private PostgresServer(int walSegmentMb) throws IOException {
    this(walSegmentMb, Boolean.getBoolean("postgres.embedded"));
  }

  private PostgresServer(int walSegmentMb, boolean embedded) throws IOException {
    superusersPassword = UUID.randomUUID().toString();
    ownersPassword = UUID.randomUUID().toString();
    Optional<Path> installed = embedded ? Optional.empty() : Programs.postgres();
    // The folder in memory may not allow programs to run.
    daemon = new Daemon("postgres", !STOCK && installed.isPresent());
    data = daemon.folder().resolve("data");
    programs = installed.isPresent() ? installed.get() : EmbeddedBinaries.unpack(daemon.folder());
    daemon.run(
        programs.resolve("initdb").toString(),
        "--pgdata=" + data,
        "--username=" + SUPERUSER,
        "--pwfile=" + daemon.write("password", superusersPassword),
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C",
        "--wal-segsize=" + walSegmentMb,
        "--no-sync");
  }

  /** Copies a cluster that is not running, since the embedded programs lack pg_basebackup. */
  private PostgresServer(PostgresServer original) throws IOException {
    superusersPassword = original.superusersPassword;
    ownersPassword = original.ownersPassword;
    programs = original.programs;
    daemon = new Daemon("postgres", !STOCK);
    data = daemon.folder().resolve("data");
    daemon.run("cp", "-Rp", original.data.toString(), data.toString());
  }

  private void start() throws IOException, SQLException {
    port = Daemon.freePort();
    daemon.start(
        "QUIT",
        this::answers,
        programs.resolve("postgres").toString(),
        "-D" + data,
        "--port=" + port,
        "--listen_addresses=127.0.0.1",
        "--unix_socket_directories=",
        "--max_prepared_transactions=4",
        "--wal_level=" + walLevel,
        // A test that waits for a lock for ever must fail, not hang.
        "--statement_timeout=90s",
        "--fsync=" + STOCK,
        "--jit=" + STOCK);
  }

  private PostgresServer startPrimary() throws IOException, SQLException {
    start();
    // The usual 4,096 rounds would take a third of the time of a JVM that keeps connecting.
    String secret =
        STOCK
            ? ownersPassword
            : PasswordUtil.encodeScramSha256(
                ownersPassword.toCharArray(), 1, new SecureRandom().generateSeed(16));
    run("CREATE ROLE " + OWNER + " LOGIN PASSWORD '" + secret + "'");
    return this;
  }

  /** It never crashes, and each new database is a checkpoint that would log every page again. */
  private PostgresServer startShared() throws IOException, SQLException {
    daemon.write("data/postgresql.auto.conf", "full_page_writes = " + STOCK);
    return startPrimary();
  }

  private PostgresServer startLogical() throws IOException, SQLException {
    walLevel = "logical";
    // A subscription's worker would otherwise start up to five seconds after the last one did.
    daemon.write("data/postgresql.auto.conf", "wal_retrieve_retry_interval = 50ms");
    return startPrimary();
  }

  private void startStandby(PostgresServer primary) throws IOException, SQLException {
    daemon.write("data/standby.signal", "");
    daemon.write(
        "data/postgresql.auto.conf",
        "primary_conninfo = 'host=127.0.0.1 port=%s user=%s password=%s'"
            .formatted(primary.port, SUPERUSER, superusersPassword));
    start();
  }

  /** A primary and the hot standby that streams from it. Closing ends both. */
  public record Pair(PostgresServer primary, PostgresServer standby) implements AutoCloseable {
    public void stopPrimary() {
      primary.daemon.stop();
    }

    @Override
    public void close() {
      standby.daemon.stop();
      primary.daemon.stop();
    }
  }

  /** Starts two new clusters, which have the same logins. */
  public static Pair pair() throws IOException, SQLException {
    PostgresServer primary = new PostgresServer(16);
    PostgresServer standby = new PostgresServer(primary);
    standby.startStandby(primary.startPrimary());
    return new Pair(primary, standby);
  }

  /** What to do on a server before it is backed up. */
  public interface Preparation {
    void on(PostgresServer server) throws SQLException;
  }

  /**
   * Starts a new cluster, and a base backup of it in the place of the standby, as a primary of its
   * own.
   */
  public static Pair withBaseBackup(Preparation preparation) throws IOException, SQLException {
    PostgresServer original = new PostgresServer(1);
    PostgresServer copy = new PostgresServer(original);
    preparation.on(original.startPrimary());
    copy.daemon.run("rm", "-r", copy.data.toString());
    copy.daemon.run(
        copy.programs.resolve("pg_basebackup").toString(),
        "--checkpoint=fast",
        "--no-sync",
        "--pgdata=" + copy.data,
        "--dbname=" + original.connectionInfo("postgres"));
    copy.start();
    return new Pair(original, copy);
  }

  /** Starts it at the first call. */
  public static PostgresServer shared() {
    return SHARED.get();
  }

  /** Another cluster, which a test may crash. Its write-ahead log has files of 1 MB. */
  public static PostgresServer second() {
    return SECOND.get();
  }

  /** A cluster whose databases can subscribe to each other, perhaps of the embedded version. */
  public static PostgresServer logical(boolean embedded) {
    return (embedded ? EMBEDDED_LOGICAL : LOGICAL).get();
  }

  /** What a subscription connects with. */
  public String connectionInfo(String database) {
    return "host=127.0.0.1 port=%s user=%s password=%s dbname=%s"
        .formatted(port, SUPERUSER, superusersPassword, database);
  }

  /** Kills the server, and waits until it has recovered. */
  public void crash() throws IOException, SQLException {
    daemon.crash(Optional.empty(), this::answers);
  }

  /** The same, after which it can write no file past this size, until the next crash. */
  public void crashWithLargestFile(long bytes) throws IOException, SQLException {
    daemon.crash(Optional.of(bytes), this::answers);
  }

  /** One of this server's programs, such as pg_dump, set up to connect as the databases' owner. */
  public ProcessBuilder program(String name) {
    ProcessBuilder builder = new ProcessBuilder(programs.resolve(name).toString());
    builder.environment().keySet().removeIf(variable -> variable.startsWith("PG"));
    builder
        .environment()
        .putAll(
            Map.of(
                "PGHOST",
                "127.0.0.1",
                "PGPORT",
                "" + port,
                "PGUSER",
                OWNER,
                "PGPASSWORD",
                ownersPassword));
    return builder;
  }

  private boolean answers() {
    try {
      control = administer("postgres");
      return true;
    } catch (SQLException starting) {
      return false;
    }
  }

  public int port() {
    return port;
  }

  String superusersPassword() {
    return superusersPassword;
  }

  /** The URL, with its login, for the ordinary role that owns every test's database. */
  public String ownerUrl(int throughPort, String database) {
    return url(throughPort, database, OWNER, ownersPassword);
  }

  /** Connects as the superuser. */
  public Connection administer(String database) throws SQLException {
    return DriverManager.getConnection(url(port, database, SUPERUSER, superusersPassword));
  }

  public void createDatabase(String name) throws SQLException {
    copyDatabase("template1", name);
  }

  public void copyDatabase(String template, String name) throws SQLException {
    run(
        "CREATE DATABASE %s OWNER %s TEMPLATE %s STRATEGY FILE_COPY"
            .formatted(name, OWNER, template));
  }

  /**
   * Drops a database when the next one is done with. Right now its sessions are still ending, for
   * which the server would wait in steps of 100 ms.
   */
  public synchronized void dropSoon(String name) throws SQLException {
    if (unused != null) {
      drop(unused);
    }
    unused = name;
  }

  public void drop(String name) throws SQLException {
    run("DROP DATABASE " + name + " WITH (FORCE)");
  }

  /** Runs a statement as the superuser. */
  public synchronized void run(String sql) throws SQLException {
    try (Statement statement = control.createStatement()) {
      statement.execute(sql);
    }
  }

  static String url(int port, String database, String user, String password) {
    return "jdbc:postgresql://127.0.0.1:%s/%s?user=%s&password=%s"
        .formatted(port, database, user, password);
  }
}
