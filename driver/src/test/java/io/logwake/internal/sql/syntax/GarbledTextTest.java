package io.logwake.internal.sql.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.internal.db.h2.dialect.H2Syntax;
import io.logwake.internal.db.postgres.dialect.PostgresSyntax;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.Syntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No text makes the lexer or the parsers hang, or fail in any but the stated ways. */
class GarbledTextTest {
  private static final int TEXTS = Integer.getInteger("texts", 10_000);
  private static final List<String> STATEMENTS =
      List.of(
          "CREATE BOOKMARK IF NOT EXISTS b FOR s . t WHERE ( x > ?1 ) , \"u\" WITH SNAPSHOT",
          "ALTER BOOKMARK b RESET TO TIMESTAMP '2020' ; ACKNOWLEDGE b THROUGH ( SELECT ? )",
          "ALTER BOOKMARK b ADD t WHERE CASE WHEN a THEN b END ; ALTER BOOKMARK b SET MAX LAG 999999999999999999 DAYS",
          "CREATE OR REPLACE MATERIALIZED VIEW v ( a ) REFRESH DEFERRED EVERY 5 DAYS AS WITH DATA AS ( SELECT 1 )",
          "REFRESH MATERIALIZED VIEW CONCURRENTLY v FULL ; DROP MATERIALIZED VIEW IF EXISTS v CASCADE",
          "CREATE CHANGE TABLE c FOR t RETAIN 1 HOURS ; REPAIR SOURCE t ; SET CHANGE LOG WARNING 5 RECORDS",
          "SELECT * FROM CHANGES ( 't' , - 1 , max_rows => ?99999999999 ) ; WATCH t BUFFER 1 ROWS",
          "SELECT c . _position FROM CHANGES ( E'\\x74' , $a$b$a$ ) AS c WHERE a ?? b ORDER BY _position LIMIT 5",
          "CREATE FUNCTION f ( ) BEGIN ATOMIC SELECT 1 ; END ; UNWATCH U&\"\\0074\"",
          "SET CHANGE ORIGIN U&'\\+110000' /* */ $$ ' \" ` ?1_0 1e 0x ; LOCK BOOKMARK \"\" NOWAIT");
  private static final List<String> WORDS =
      STATEMENTS.stream().flatMap(sql -> Stream.of(sql.split(" ", -1))).toList();
  private static final String CHARACTERS = "'\"`$?\\;()[]{}*/-+.&_0eEUxN \n\0\u00a0é\ud83d\ude00";

  @ParameterizedTest
  @MethodSource("syntaxes")
  void garbledStatementsGiveOnlyTheStatedErrors(Syntax syntax) {
    Random random = new Random(Long.getLong("firstSeed", 1));
    int refused = 0;
    for (int i = 0; i < TEXTS; i++) {
      String sql = garble(STATEMENTS.get(i % STATEMENTS.size()), random);
      try {
        refused += refusals(sql, syntax);
      } catch (RuntimeException e) {
        throw new AssertionError(sql, e);
      }
    }
    assertThat(refused).isBetween(TEXTS / 10, TEXTS);
  }

  /** At the length that a long run gives them, quadratic work would take far past the timeout. */
  @ParameterizedTest
  @MethodSource("syntaxes")
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void longRunsOfOneTokenAreGotThrough(Syntax syntax) {
    for (String run : List.of("(", "/*", "$a", "+-", "*+", "'' ", "?", ";", "1_", "CASE ", "\\")) {
      String sql = "WATCH t WHERE " + run.repeat(Math.min(3 * TEXTS, 900_000) / run.length());
      assertThat(refusals(sql, syntax)).isLessThan(2);
    }
    assertThat(refusals("SELECT 1 FROM t" + ", CHANGES('t', ?)".repeat(2_000), syntax)).isOne();
  }

  static List<Syntax> syntaxes() {
    return List.of(H2Syntax.SYNTAX, PostgresSyntax.SYNTAX, PostgresSyntax.WITH_BACKSLASHES);
  }

  private static String garble(String sql, Random random) {
    List<String> words = new ArrayList<>(List.of(sql.split(" ", -1)));
    for (int edits = random.nextInt(4); edits > 0; edits--) {
      words.set(
          random.nextInt(words.size()),
          random.nextBoolean() ? "" : WORDS.get(random.nextInt(WORDS.size())));
    }
    StringBuilder text = new StringBuilder(String.join(" ", words));
    for (int edits = random.nextInt(-2, 4); edits > 0; edits--) {
      int at = random.nextInt(text.length());
      char character = CHARACTERS.charAt(random.nextInt(CHARACTERS.length()));
      text.replace(at, at + random.nextInt(2), String.valueOf(character));
    }
    return random.nextInt(8) == 0 ? text.substring(0, random.nextInt(text.length())) : "" + text;
  }

  /** Does all that the driver does with a text, and counts the statements that are refused. */
  private static int refusals(String sql, Syntax syntax) {
    NamingRules naming = new NamingRules(NamingRules.Folding.UPPER, false, syntax);
    int end = 0;
    for (Lexer lexer = new Lexer(sql, syntax); lexer.next(); end = lexer.end()) {
      if (lexer.start() < end || lexer.end() <= lexer.start() || lexer.end() > sql.length()) {
        throw new AssertionError("A token is out of place in " + sql);
      }
    }
    int refused = 0;
    for (SqlPart part : SqlPart.split(sql, syntax)) {
      SqlPart.namesIn(part.text(), naming);
      SqlPart.namesRead(part.text(), naming);
      try {
        if (part.logwake()) {
          CommandParser.parse(part, naming);
        } else {
          for (ChangesCall call : ChangesCall.find(part, "changes", naming)) {
            PageableRead.of(part, call, naming);
          }
        }
      } catch (SQLException e) {
        assertThat(e.getSQLState()).as(part.text()).isIn("42601", "LW001", "54000", "22023");
        refused++;
      }
    }
    return refused;
  }
}
