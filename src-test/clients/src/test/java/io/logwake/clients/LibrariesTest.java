package io.logwake.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import liquibase.Scope;
import liquibase.command.CommandScope;
import liquibase.resource.DirectoryResourceAccessor;
import org.flywaydb.core.Flyway;
import org.jooq.CloseableDSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Libraries that are given only the URL. */
class LibrariesTest {
  private static final String SCHEMA =
      """
      CREATE TABLE t(id INT PRIMARY KEY, x INT);
      CREATE MATERIALIZED VIEW v AS SELECT SUM(x) AS s FROM t;
      CREATE BOOKMARK b FOR v;
      CREATE CHANGE TABLE history FOR t;
      INSERT INTO t VALUES (1, 5);
      """;
  private static final String LATER =
      """
      ALTER TABLE t ADD COLUMN y INT;
      INSERT INTO t VALUES (2, 6, 0);
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"FILE", "POSTGRES"})
  void flyway(Deployment deployment) throws Exception {
    Files.writeString(folder.resolve("V1__schema.sql"), SCHEMA);
    Files.writeString(folder.resolve("V2__later.sql"), LATER);
    try (TestDatabase database = new TestDatabase(deployment)) {
      Flyway flyway =
          Flyway.configure()
              .dataSource(database.url(), null, null)
              .locations("filesystem:" + folder)
              .cleanDisabled(false)
              .load();
      for (int round = 0; round < 2; round++) {
        flyway.clean();
        assertThat(flyway.migrate().migrationsExecuted).isEqualTo(2);
        assertMigrated(database);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FILE", "POSTGRES"})
  void liquibase(Deployment deployment) throws Exception {
    Files.writeString(
        folder.resolve("log.sql"),
        "--liquibase formatted sql\n--changeset test:1\n"
            + SCHEMA
            + "--changeset test:2\n"
            + LATER);
    try (TestDatabase database = new TestDatabase(deployment)) {
      // Liquibase would otherwise report its use to its makers.
      System.setProperty("liquibase.analytics.enabled", "false");
      Scope.child(
          Scope.Attr.resourceAccessor,
          new DirectoryResourceAccessor(folder),
          () -> {
            new CommandScope("update")
                .addArgumentValue("url", database.url())
                .addArgumentValue("changelogFile", "log.sql")
                .setOutput(OutputStream.nullOutputStream())
                .execute();
          });
      assertMigrated(database);
    }
  }

  private static void assertMigrated(TestDatabase database) throws SQLException {
    assertThat(database.connect().rows("SELECT _old_s, s FROM CHANGES('v', 'b')"))
        .containsExactly("NULL,5", "5,11");
  }

  @ParameterizedTest
  @EnumSource(names = {"FILE", "POSTGRES"})
  void jooq(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment);
        CloseableDSLContext sql = DSL.using(database.url())) {
      assertThat(sql.family())
          .isEqualTo(database.isPostgres() ? SQLDialect.POSTGRES : SQLDialect.H2);
      sql.execute(SCHEMA);
      sql.transaction(
          inside ->
              inside
                  .dsl()
                  .batch(inside.dsl().insertInto(DSL.table("t")).values(0, 0))
                  .bind(2, 1)
                  .bind(3, 1)
                  .execute());

      assertThat(
              sql.select(DSL.field("s", Integer.class))
                  .from(DSL.table("CHANGES('v', {0})", DSL.val("b")).as("c"))
                  .limit(5)
                  .fetch(0))
          .isEqualTo(List.of(5, 7));

      sql.execute("ALTER MATERIALIZED VIEW v ENABLE QUERY REWRITE");
      assertThat(
              sql.select(DSL.sum(DSL.field(DSL.unquotedName("a", "x"), Integer.class)))
                  .from(DSL.table("t").as(DSL.unquotedName("a")))
                  .fetchSingle(0, Integer.class))
          .isEqualTo(7);
      assertThat(
              sql.resultQuery("SELECT rewrites FROM logwake.views").fetchSingle(0, Integer.class))
          .isEqualTo(1);
    }
  }
}
