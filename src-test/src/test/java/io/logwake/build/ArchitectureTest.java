package io.logwake.build;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.CommonDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which package may know which. */
class ArchitectureTest {
  private static final String API = "io.logwake.api";
  private static final String INTERNAL = "io.logwake.internal.";
  private static final String CLI = "io.logwake.internal.cli..";
  private static final String SERVER = "io.logwake.internal.server..";
  private static final String REMOTE_SQL = "io.logwake.internal.server.avatica";
  private static final String CONNECTORS = "io.logwake..connectors..";
  private static final String SQL = "io.logwake.internal.sql..";
  private static final String ANALYZE = "io.logwake.internal.sql.analyze";
  private static final String H2_BACKEND = "io.logwake.internal.db.h2..";
  private static final String FORWARD = "io.logwake.internal.forward";
  private static final String SHADED = "io.logwake.shaded..";

  /** Once the jars are packaged, the analyzer's Calcite is in {@link #SHADED}. */
  private static final String CALCITE = "..org.apache.calcite..";

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("/io/logwake/shaded/"))
          .withImportOption(location -> !location.contains("/io/logwake/harness/"))
          .importPackages("io.logwake");

  @Test
  void modulesDependOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .optionalLayer("cli")
        .definedBy(CLI)
        .layer("server")
        .definedBy(SERVER)
        .layer("connectors")
        .definedBy(CONNECTORS)
        .layer("driver")
        .definedBy(
            resideInAPackage("io.logwake..")
                .and(not(resideInAnyPackage(CLI, SERVER, CONNECTORS, SQL, SHADED))))
        .layer("sql-extensions")
        .definedBy(SQL)
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("server")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("connectors")
        .mayOnlyBeAccessedByLayers("cli", "server")
        .whereLayer("driver")
        .mayOnlyBeAccessedByLayers("cli", "server", "connectors")
        .check(MAIN);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.logwake.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void theApiKnowsNothingElse() {
    noClasses()
        .that()
        .resideInAPackage(API)
        .should()
        .dependOnClassesThat(resideInAPackage("io.logwake..").and(not(resideInAPackage(API))))
        .check(MAIN);
  }

  @Test
  void theDriversImportsRunDown() {
    importsRunDown(
        INTERNAL,
        "consume jdbc session upgrade view rewrite ddl read bookmark capture retry db retention catalog alert connection");
    importsRunDown(
        INTERNAL + "db.h2.",
        "hook lifecycle ddl view log rights runtime capture storage schema engine dialect");
    importsRunDown(
        INTERNAL + "db.postgres.", "ddl view rights runtime log capture dialect connection");
  }

  private static void importsRunDown(String parent, String topFirst) {
    List<String> order = Stream.of(topFirst.split(" ", -1)).map(name -> parent + name).toList();
    for (int i = 1; i < order.size(); i++) {
      noClasses()
          .that()
          .resideInAPackage(order.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(order.subList(0, i).toArray(String[]::new))
          .check(MAIN);
    }
  }

  /** H2 calls {@code hook}, as an application calls {@code jdbc}, so that lies above all. */
  @Test
  void aBackendKnowsNothingAboveIt() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "db..")
        .and()
        .resideOutsideOfPackage(INTERNAL + "db.h2.hook")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            Stream.of(
                    "consume",
                    "jdbc",
                    "session",
                    "upgrade",
                    "view",
                    "ddl",
                    "read",
                    "bookmark",
                    "capture")
                .map(name -> INTERNAL + name)
                .toArray(String[]::new))
        .check(MAIN);
  }

  /** They share only the lists of failures. */
  @Test
  void consumersUseOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAnyPackage(SERVER, CONNECTORS)
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.logwake.internal..")
                .and(not(resideInAnyPackage(SERVER, CONNECTORS, INTERNAL + "retry")))
                .and(not(equivalentTo(SqlState.class))))
        .check(MAIN);
  }

  @Test
  void sqlExtensionsOpenNoConnection() {
    noClasses()
        .that()
        .resideInAPackage(SQL)
        .should()
        .dependOnClassesThat(
            assignableTo(Connection.class)
                .or(assignableTo(Statement.class))
                .or(assignableTo(Driver.class))
                .or(assignableTo(DriverManager.class))
                .or(assignableTo(CommonDataSource.class)))
        .check(MAIN);
  }

  @Test
  void onlyTheAnalyzerKnowsCalcite() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ANALYZE, REMOTE_SQL)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(CALCITE)
        .check(MAIN);
    noClasses()
        .that()
        .resideInAPackage(REMOTE_SQL)
        .should()
        .dependOnClassesThat(
            resideInAPackage(CALCITE).and(not(resideInAPackage("org.apache.calcite.avatica.."))))
        .check(MAIN);
  }

  @Test
  void theAnalyzerShowsNoCalciteType() {
    List<JavaClass> shown =
        MAIN.that(resideInAPackage(ANALYZE)).stream()
            .filter(type -> isVisible(type.getModifiers()))
            .flatMap(ArchitectureTest::typesInSignatures)
            .toList();
    assertThat(shown).isNotEmpty().noneMatch(resideInAPackage(CALCITE));
  }

  /** The spool keeps its own state in H2's file store, whatever the database is. */
  @Test
  void onlyItsBackendKnowsH2() {
    noClasses()
        .that()
        .resideOutsideOfPackage(H2_BACKEND)
        .and()
        .doNotHaveFullyQualifiedName("io.logwake.internal.connectors.spool.SpoolStore")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.h2..")
        .check(MAIN);
  }

  /** Backends and the consumers' adapters are found as services. */
  @ParameterizedTest
  @ValueSource(
      strings = {"db.h2..", "db.postgres..", "connectors.db.h2..", "connectors.db.postgres.."})
  void nothingNamesADatabasesFolder(String folder) {
    noClasses()
        .that()
        .resideOutsideOfPackage(INTERNAL + folder)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(INTERNAL + folder)
        .check(MAIN);
  }

  @Test
  void onlyItsBackendKnowsPgjdbc() {
    noClasses()
        .that()
        .resideOutsideOfPackage(INTERNAL + "db.postgres..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.postgresql..")
        .check(MAIN);
  }

  @Test
  void onlyTheEntryPointsKnowAllOfAnOpenDatabase() {
    noClasses()
        .that()
        .resideOutsideOfPackages(INTERNAL + "db.h2", INTERNAL + "db.h2.hook")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(INTERNAL + "db.h2")
        .check(MAIN);
  }

  @Test
  void forwardingKnowsNothingOfLogwake() {
    noClasses()
        .that()
        .resideInAPackage(FORWARD)
        .should()
        .dependOnClassesThat(resideInAPackage("io.logwake..").and(not(resideInAPackage(FORWARD))))
        .check(MAIN);
  }

  @Test
  void fourPackagesArePublic() {
    classes()
        .should()
        .resideInAnyPackage(
            "io.logwake.api",
            "io.logwake.jdbc",
            "io.logwake.connectors",
            "io.logwake.connectors.kafka",
            "io.logwake.internal..")
        .check(MAIN);
  }

  private static Stream<JavaClass> typesInSignatures(JavaClass type) {
    return Stream.concat(
        Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
            .flatMap(parent -> parent.getAllInvolvedRawTypes().stream()),
        type.getAllMembers().stream()
            .filter(member -> isVisible(member.getModifiers()))
            .flatMap(member -> member.getAllInvolvedRawTypes().stream()));
  }

  private static boolean isVisible(Set<JavaModifier> modifiers) {
    return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
  }
}
