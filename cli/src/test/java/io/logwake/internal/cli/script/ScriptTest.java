package io.logwake.internal.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
  /** Input that arrives {@code size} bytes at a time, so that every token is cut somewhere. */
  private static Script trickle(String text, int size) {
    return new Script(
        new ByteArrayInputStream(text.getBytes(UTF_8)) {
          @Override
          public synchronized int read(byte[] bytes, int offset, int length) {
            return super.read(bytes, offset, Math.min(length, size));
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 5, 7, 1000})
  void splitsTheSameHoweverTheInputArrives(int size) throws Exception {
    Script script =
        trickle(
            "-- a;\r\nA 'x'';😀';;\r\n/* b;\n /* c; */ ; */ B \"q;\" -- d;\n$$;\n$$;\r// e;\rC 1-1; -- end",
            size);
    List<String> statements = new ArrayList<>();
    for (String sql = script.next(); sql != null; sql = script.next()) {
      statements.add(script.line() + ":" + sql);
    }
    assertThat(statements).containsExactly("2:A 'x'';😀'", "4:B \"q;\" -- d;\n$$;\n$$", "8:C 1-1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'", "\"", "$$", "/*"})
  void anUnclosedTokenIsAnErrorAtItsStart(String opening) {
    Script script = trickle("DELETE FROM t\n" + opening + "\nWHERE x;\n", 3);
    assertThatThrownBy(script::next).hasMessageContaining("never closed");
    assertThat(script.line()).isEqualTo(2);
  }
}
