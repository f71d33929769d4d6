package io.logwake.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.server.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dumps of a part of a database, and restores into one that is in use. */
@Tag("psql")
class DumpsTest {
  private static final String LOAD = " | psql -qX -v ON_ERROR_STOP=1 -o /dev/null ";

  private final TestDatabase first = TestDatabase.installed(Deployment.POSTGRES);
  private final TestDatabase second = new TestDatabase(Deployment.POSTGRES);
  @TempDir Path folder;

  @AfterEach
  void close() throws SQLException, IOException {
    first.close();
    second.close();
  }

  private void shell(String line) throws SQLException, IOException {
    Estate.shell(PostgresServer.shared(), folder, name(first), name(second), line);
  }

  private static String name(TestDatabase database) throws SQLException {
    return database.connectPlain().rows("SELECT current_database()").get(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSchemaOnlyDumpWorksForWhoeverComesFirst(boolean plainFirst) throws Exception {
    Estate.create(first.connect());
    shell("pg_dump -s" + LOAD + "$SECOND");
    Client writer = plainFirst ? second.connectPlain() : second.connect();
    Estate.write(writer);
    Estate.verifyViews(writer);
    Estate.verify(second.connect());
  }

  static List<String> loads() {
    return Sample.first(
        1,
        List.of(
            "pg_dump -a" + LOAD + "$SECOND",
            "pg_dump -a --inserts" + LOAD + "-1 $SECOND",
            "pg_dump -a -n public" + LOAD + "$SECOND",
            "pg_dump -Fc -f all.dump; pg_restore -a -j2 -d $SECOND all.dump"));
  }

  @ParameterizedTest
  @MethodSource("loads")
  void dataIsLoadedIntoTheSameSchema(String load) throws Exception {
    Estate.create(first.connect());
    shell("pg_dump -s" + LOAD + "$SECOND");
    Client logwake = second.connect();
    shell(load);
    assertThat(logwake.number("SELECT COUNT(*) FROM sale")).isEqualTo(3);
    Estate.write(second.connectPlain());
    Estate.verify(logwake);
  }

  static List<String> options() {
    return Sample.first(1, List.of("-j2", "", "-1"));
  }

  @ParameterizedTest
  @MethodSource("options")
  void aDumpIsRestoredOverItsOriginal(String option) throws Exception {
    Client logwake = first.connect();
    Estate.create(logwake);
    shell("pg_dump -Fc -f all.dump");
    logwake.run("DELETE FROM sale");
    shell("pg_restore --clean --if-exists " + option + " -d $PGDATABASE all.dump");
    assertThat(logwake.number("SELECT COUNT(*) FROM sale")).isEqualTo(3);
    Estate.write(first.connectPlain());
    Estate.verify(logwake);
  }

  static List<String> restores() {
    return Sample.first(
        2,
        List.of(
            "pg_restore --clean --if-exists -d $PGDATABASE before.dump",
            "pg_restore --clean -t sale -d $PGDATABASE before.dump",
            "psql -qX -v ON_ERROR_STOP=1 -o /dev/null -f table.sql"));
  }

  @ParameterizedTest
  @MethodSource("restores")
  void aTableThatOnlyABookmarkFollowsIsRestored(String restore) throws Exception {
    Client logwake = first.connect();
    logwake.run(Estate.TABLES, Estate.ROWS);
    shell("pg_dump -Fc -N logwake -f before.dump");
    logwake.run("CREATE BOOKMARK b FOR sale, shop");
    shell("pg_dump --clean -t sale -f table.sql");
    logwake.run("DELETE FROM sale WHERE id > 1");
    shell(restore);
    first.connectPlain().run("INSERT INTO sale VALUES (4, 1, 1)");
    assertThat(logwake.rows("SELECT _op, id FROM CHANGES('sale', 'b', net => true)"))
        .containsExactlyInAnyOrder("RESET,NULL", "INSERT,1", "INSERT,2", "INSERT,3", "INSERT,4");
  }

  @Test
  void aViewThatIsNewerThanTheDumpIsNotLeftStale() throws Exception {
    Client logwake = first.connect();
    logwake.run(Estate.TABLES, "CREATE BOOKMARK b FOR sale");
    shell("pg_dump -Fc -f all.dump");
    String create = "CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS n FROM newer";
    logwake.run("CREATE TABLE newer(id INT)", create);
    shell("! pg_restore --clean --if-exists -d $PGDATABASE all.dump 2> errors");
    logwake.run("INSERT INTO newer VALUES (1)");
    logwake.await("SELECT subject FROM logwake.alerts WHERE kind = 'refresh failed'", "public.v");
    assertThat(logwake.failure("SELECT * FROM v").getMessage()).contains("newer than the dump");
    logwake.run("DROP TABLE v", create);
    assertThat(logwake.rows("SELECT * FROM v")).containsExactly("1");
  }

  @Test
  void oneTablesRowsAreRestoredUnderViews() throws Exception {
    Client logwake = first.connect();
    Estate.create(logwake);
    shell(
        "pg_dump -Fc -f all.dump; psql -qXc 'TRUNCATE sale'; pg_restore -a -t sale -d $PGDATABASE all.dump");
    Estate.verifyViews(first.connectPlain());
    Estate.write(logwake);
    Estate.verify(logwake);
  }

  @Test
  void aRestoredDatabaseIsMigratedBeforeLogwakeSeesIt() throws Exception {
    Estate.create(first.connect());
    shell("pg_dump" + LOAD + "$SECOND");
    Client plain = second.connectPlain();
    Estate.write(plain);
    plain.run("ALTER TABLE sale ADD note TEXT", "INSERT INTO sale VALUES (50, 1, 50, 'gift')");
    Estate.verifyViews(plain);
    Client logwake = second.connect();
    assertThat(logwake.rows("SELECT DISTINCT note FROM CHANGES('sale', 'b') WHERE id = 50"))
        .containsExactly("gift");
    Estate.verify(logwake);
  }
}
