package io.logwake.internal.sql.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.internal.db.h2.dialect.H2Syntax;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxTest {
  private static final NamingRules NAMING =
      new NamingRules(NamingRules.Folding.UPPER, false, H2Syntax.SYNTAX);

  private static List<String> texts(String sql) {
    return SqlPart.split(sql, H2Syntax.SYNTAX).stream().map(SqlPart::text).toList();
  }

  private static List<ChangesCall> calls(String sql) throws SQLException {
    return ChangesCall.find(SqlPart.split(sql, H2Syntax.SYNTAX).get(0), "changes", NAMING);
  }

  @Test
  void semicolonsSplitOnlyOutsideStringsNamesAndComments() {
    assertThat(texts("a ';''' \";\" `;` $$;$$ /* ; /* ; */ ; */ b -- ;\r\n c // ;\n;; d;"))
        .containsExactly("a ';''' \";\" `;` $$;$$ /* ; /* ; */ ; */ b -- ;\r\n c", "d");
    assertThat(texts("a 'never; closed")).containsExactly("a 'never; closed");
  }

  @Test
  void parametersAreNumberedAcrossStatements() {
    List<SqlPart> parts = SqlPart.split("SELECT ?, '?'; SELECT ? /* ? */, ?", H2Syntax.SYNTAX);
    assertThat(parts.get(1).parameters().values()).containsExactly(2, 3);
    assertThat(SqlPart.split("SELECT ?2, ?1", H2Syntax.SYNTAX).get(0).parameters().values())
        .containsExactly(2, 1);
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
    assertThat(call.from()).isEqualTo(new CallArgument.Parameter(2));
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
    assertThat(
            PageableRead.of(SqlPart.split(sql, H2Syntax.SYNTAX).get(0), calls(sql).get(0), NAMING)
                .isPresent())
        .isEqualTo(plain);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE MATERIALIZED VIEW v AS SELECT 1 WITH NO DATA",
        "CREATE MATERIALIZED VIEW v WITH (fillfactor = 70) AS SELECT 1",
        "CREATE MATERIALIZED VIEW v TABLESPACE fast AS SELECT 1"
      })
  void theDatabasesOwnFormsAreLeftToIt(String sql) throws SQLException {
    assertThat(CommandParser.parse(SqlPart.split(sql, H2Syntax.SYNTAX).get(0), NAMING))
        .isInstanceOf(Command.CreateNativeView.class);
  }
}
