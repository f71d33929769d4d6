package io.logwake.internal.sql.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Naming;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxTest {
  private static List<String> texts(String sql) {
    return Part.split(sql).stream().map(Part::text).toList();
  }

  private static List<ChangesCall> calls(String sql) throws SQLException {
    return ChangesCall.find(Part.split(sql).get(0), Naming.STANDARD);
  }

  @Test
  void semicolonsSplitOnlyOutsideStringsNamesAndComments() {
    assertThat(texts("a ';''' \";\" `;` $$;$$ /* ; /* ; */ ; */ b -- ;\r\n c // ;\n;; d;"))
        .containsExactly("a ';''' \";\" `;` $$;$$ /* ; /* ; */ ; */ b -- ;\r\n c", "d");
    assertThat(texts("a 'never; closed")).containsExactly("a 'never; closed");
  }

  @Test
  void parametersAreNumberedAcrossStatements() {
    List<Part> parts = Part.split("SELECT ?, '?'; SELECT ? /* ? */, ?");
    assertThat(parts.get(1).parameters().values()).containsExactly(2, 3);
    assertThat(Part.split("SELECT ?2, ?1").get(0).parameters().values()).containsExactly(2, 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM changes",
        "INSERT INTO changes(id) VALUES (1)",
        "WITH a AS (SELECT 1), changes(x) AS (SELECT 2) SELECT * FROM a, changes",
        "SELECT a, changes('t') FROM t ORDER BY a, changes('t')",
        "SELECT * FROM s.changes('t')",
        "SELECT * FROM t changes(a, b)",
        "SELECT EXTRACT(YEAR FROM changes('t')) FROM t WHERE a IS DISTINCT FROM changes('t')",
        "SELECT * FROM t JOIN u ON f(1, changes('t'))"
      })
  void changesElsewhereIsTheUsers(String sql) throws SQLException {
    assertThat(calls(sql)).isEmpty();
  }

  @Test
  void aCallKnowsItsArgumentsAndItsPlace() throws SQLException {
    String sql = "SELECT ? FROM t, Changes ('s.\"O\"', ?, net => TRUE) WHERE 1 = 1";
    ChangesCall call = calls(sql).get(0);
    assertThat(sql.substring(call.start(), call.end())).startsWith("Changes").endsWith("TRUE)");
    assertThat(call.source()).isEqualTo(new Name("S", "O"));
    assertThat(call.from()).isEqualTo(new Argument.Parameter(2));
    assertThat(call.aliased()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "SELECT * FROM CHANGES('t', b) | true",
        "SELECT c._position, a + 1 x FROM CHANGES('t', b) c WHERE f(a) ORDER BY c._position LIMIT 5 | true",
        "SELECT COUNT(*) FROM CHANGES('t', b) | false",
        "SELECT DISTINCT a FROM CHANGES('t', b) | false",
        "SELECT a _position FROM CHANGES('t', b) ORDER BY _position | false",
        "SELECT a FROM CHANGES('t', b) ORDER BY _position DESC | false",
        "SELECT a FROM CHANGES('t', b) GROUP BY a | false",
        "SELECT a FROM CHANGES('t', b) LIMIT 5 OFFSET 1 | false",
        "SELECT a FROM CHANGES('t', b), u | false"
      })
  void onlyAReadThatGoesRowByRowIsPlain(String sql, boolean plain) throws SQLException {
    assertThat(PlainRead.of(Part.split(sql).get(0), calls(sql).get(0), Naming.STANDARD).isPresent())
        .isEqualTo(plain);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE MATERIALIZED VIEW v AS SELECT 1 WITH NO DATA",
        "CREATE MATERIALIZED VIEW v WITH (fillfactor = 70) AS SELECT 1",
        "CREATE MATERIALIZED VIEW v TABLESPACE fast AS SELECT 1",
        "REFRESH MATERIALIZED VIEW v WITH DATA",
        "ALTER MATERIALIZED VIEW v OWNER TO someone"
      })
  void theDatabasesOwnFormsAreLeftToIt(String sql) throws SQLException {
    assertThat(CommandParser.parse(Part.split(sql).get(0), Naming.STANDARD))
        .isEqualTo(new Command.Native());
  }

  @Test
  void garbledStatementsGiveOnlyTheStatedErrors() {
    List<String> statements =
        List.of(
            "CREATE BOOKMARK IF NOT EXISTS b FOR s . t WHERE ( x > ?1 ) , \"u\" WITH SNAPSHOT",
            "ALTER BOOKMARK b RESET TO TIMESTAMP '2020' ; ACKNOWLEDGE b THROUGH ( SELECT ? )",
            "CREATE OR REPLACE MATERIALIZED VIEW v ( a ) REFRESH DEFERRED EVERY 5 DAYS AS WITH DATA AS ( SELECT 1 )",
            "SELECT * FROM CHANGES ( 't' , - 1 , max_rows => ?99999999999 ) ; WATCH t BUFFER 1 ROWS",
            "SET CHANGE ORIGIN U&'\\+110000' /* */ $$ ' \" ` ?1_0 1e 0x ; LOCK BOOKMARK \"\" NOWAIT");
    List<String> words = statements.stream().flatMap(sql -> Stream.of(sql.split(" ", -1))).toList();
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      List<String> garbled =
          new ArrayList<>(List.of(statements.get(i % statements.size()).split(" ", -1)));
      for (int edits = random.nextInt(4); edits > 0; edits--) {
        garbled.set(
            random.nextInt(garbled.size()),
            random.nextBoolean() ? "" : words.get(random.nextInt(words.size())));
      }
      for (Part part : Part.split(String.join(" ", garbled))) {
        try {
          assertThat(
                  part.logwake()
                      ? CommandParser.parse(part, Naming.STANDARD)
                      : ChangesCall.find(part, Naming.STANDARD))
              .isNotNull();
        } catch (SQLException e) {
          assertThat(e.getSQLState()).as(part.text()).isIn("42601", "LW001", "54000", "22023");
          refused++;
        }
      }
    }
    assertThat(refused).isGreaterThan(1_000);
  }
}
