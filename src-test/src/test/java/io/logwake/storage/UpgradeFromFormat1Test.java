package io.logwake.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The upgrade mends what format 1 stored wrongly. {@code formats/1/faults.sql} shows what the
 * samples hold.
 */
class UpgradeFromFormat1Test {
  private static final String LONG_NAME =
      "a_name_that_is_much_longer_than_the_sixty_three_bytes_of_a_name_in_postgresql";

  /** What all sources share, whose names have no number. */
  private static final List<String> POSTGRES_OBJECTS =
      List.of(
          "SELECT pg_get_functiondef(oid), proacl FROM pg_proc WHERE pronamespace = 'logwake'::regnamespace AND proname !~ '[0-9]|^keep$|^saved_.*_rows$'",
          "SELECT relname, relkind, relpersistence, relrowsecurity, COALESCE(relacl, acldefault('r', relowner)), reloptions, pg_get_viewdef(oid), pg_get_indexdef(oid)"
              + " FROM pg_class WHERE relnamespace = 'logwake'::regnamespace AND relname !~ '[0-9]'",
          "SELECT table_name, column_name, RANK() OVER (PARTITION BY table_name ORDER BY ordinal_position), udt_name, is_nullable, column_default"
              + " FROM information_schema.columns WHERE table_schema = 'logwake' AND table_name !~ '[0-9]'",
          "SELECT table_name, column_name, privilege_type FROM information_schema.column_privileges WHERE grantee = 'PUBLIC' AND table_name !~ '[0-9]' AND table_schema = 'logwake'",
          "SELECT * FROM pg_policies WHERE schemaname = 'logwake' AND tablename !~ '[0-9]'",
          "SELECT pg_get_triggerdef(oid), tgenabled FROM pg_trigger WHERE NOT tgisinternal AND tgrelid::regclass::text ~ '^logwake[^0-9]*$'",
          "SELECT conrelid::regclass, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid::regclass::text ~ '^logwake[^0-9]*$' AND contype <> 'n'");

  private static final List<String> H2_OBJECTS =
      List.of(
          "SELECT routine_name, external_name, is_deterministic FROM information_schema.routines WHERE routine_schema = 'LOGWAKE'",
          "SELECT table_name, column_name, ordinal_position, data_type, is_nullable, column_default"
              + " FROM information_schema.columns WHERE table_schema = 'LOGWAKE' AND NOT table_name REGEXP '[0-9]'",
          "SELECT table_name, status FROM information_schema.views WHERE table_schema = 'LOGWAKE'",
          "SELECT table_name, rights FROM information_schema.rights WHERE table_schema = 'LOGWAKE' AND grantee = 'PUBLIC'",
          "SELECT trigger_name, event_object_table FROM information_schema.triggers WHERE trigger_name LIKE '%HOLDER%'");

  private static TestDatabase stored(Deployment deployment) throws Exception {
    TestDatabase database = new TestDatabase(deployment);
    if (database.isPostgres()) {
      database.createUser("guest");
      StoredFormatTest.load(database, StoredFormatTest.sample(1, "postgres-faults.sql"));
    } else {
      Files.write(StoredSamples.fileOf(database), StoredFormatTest.sample(1, "h2-faults.mv.db"));
    }
    return database;
  }

  private static List<String> objects(Client client) throws SQLException {
    List<String> objects = new ArrayList<>();
    for (String query : client.onPostgres() ? POSTGRES_OBJECTS : H2_OBJECTS) {
      assertThat(objects.addAll(client.rows(query))).as(query).isTrue();
    }
    return objects;
  }

  @Test
  void aMigrationToolMayBeTheFirstToOpenH2() throws Exception {
    try (TestDatabase database = stored(Deployment.FILE)) {
      database
          .connect(database.plainUrl(), "", "")
          .run(
              "ALTER TABLE t ADD COLUMN note INT FIRST", "INSERT INTO t VALUES (9, 4, 1000, NULL)");
      Client client = database.connect();
      assertThat(client.rows("SELECT s FROM framed ORDER BY id"))
          .containsExactly("1", "11", "110", "1100");
      assertThat(client.rows("SELECT _op, note FROM CHANGES('t', theirs)"))
          .containsExactly("INSERT,9");
      client.run("TRUNCATE TABLE t");
      assertThat(client.rows("SELECT s FROM framed")).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FILE", "POSTGRES"})
  void aWriterWithoutLogwakeNeedNotWaitForIt(Deployment deployment) throws Exception {
    try (TestDatabase database = stored(deployment)) {
      Client plain = database.connect(database.plainUrl(), "", "").manual();
      plain.run("INSERT INTO t VALUES (4, 1000, NULL)");
      plain.commit();
      if (!database.isPostgres()) {
        database
            .connect(database.url(), "guest", "guest")
            .run("ALTER BOOKMARK theirs SET MAX LAG NONE");
      }
      Client client = database.connect();
      assertThat(client.rows("SELECT s FROM framed ORDER BY id"))
          .containsExactly("1", "11", "110", "1100");
      assertThat(client.rows("SELECT id FROM CHANGES('t', theirs)")).containsExactly("4");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FILE", "POSTGRES"})
  void faultsAreMended(Deployment deployment) throws Exception {
    try (TestDatabase database = stored(deployment);
        TestDatabase fresh = new TestDatabase(deployment)) {
      assertThat(database.connectPlain().rows("SELECT s FROM framed ORDER BY id"))
          .containsExactly("1", "11", "111");
      Client client = database.connect();
      assertThat(client.rows("SELECT s FROM framed ORDER BY id")).containsExactly("1", "11", "110");
      assertThat(client.rows("SELECT s FROM above")).containsExactly("110");
      assertThat(
              client.rows("SELECT _op, s FROM CHANGES('framed', " + LONG_NAME + ") WHERE id = 3"))
          .containsExactly("INSERT,111", "UPDATE,110");
      assertThat(client.rows("SELECT LOWER(name) FROM logwake.bookmarks"))
          .containsExactlyInAnyOrder(LONG_NAME, "dated", "theirs");

      assertThat(client.rows("SELECT s FROM later")).isEmpty();
      client.run(
          "REFRESH MATERIALIZED VIEW later",
          "SET TIME ZONE 'Pacific/Kiritimati'",
          "INSERT INTO t VALUES (4, 1000, NULL)");
      assertThat(client.rows("SELECT s FROM later ORDER BY id")).containsExactly("1", "11", "110");
      assertThat(client.rows("SELECT id FROM CHANGES('t', dated)")).containsExactly("1");
      assertThat(client.rows("SELECT id FROM latest")).containsExactly("4");

      Client guest = database.connect(database.url(), "guest", "guest");
      assertThat(
              guest.update(
                  "ACKNOWLEDGE theirs THROUGH ?",
                  guest.number("SELECT _position FROM CHANGES('t', theirs)")))
          .isOne();
      if (database.isPostgres()) {
        assertThat(guest.failure("TABLE leaky").getSQLState()).isEqualTo("42501");
        assertThat(guest.failure("TABLE leaky_history").getSQLState()).isEqualTo("42501");
        assertThat(
                client.rows("SELECT subject FROM logwake.alerts WHERE kind <> 'bookmark lagging'"))
            .containsExactlyInAnyOrder("dated", "public.leaky", "public.leaky_history");
        database
            .connectAdministrator()
            .run("SET session_replication_role = replica", "INSERT INTO t VALUES (5, 0, NULL)");
        assertThat(database.connectPlain().rows("SELECT id FROM latest")).containsExactly("5");
      } else {
        assertThat(client.rows("SELECT mode, method FROM logwake.views WHERE name = 'MOVING'"))
            .containsExactly("DEFERRED,FULL");
        assertThat(
                client.rows("SELECT subject FROM logwake.alerts WHERE kind <> 'bookmark lagging'"))
            .containsExactlyInAnyOrder("DATED", "PUBLIC.MOVING");
      }
      assertThat(client.rows("SELECT job FROM logwake.upgrade_task")).isEmpty();
      assertThat(client.rows("SELECT name FROM logwake.sources WHERE error IS NOT NULL")).isEmpty();

      Client installed = fresh.connect();
      installed.run("CREATE TABLE t(id INT)", "CREATE BOOKMARK b FOR t");
      assertThat(objects(client)).containsExactlyInAnyOrderElementsOf(objects(installed));
    }
  }
}
