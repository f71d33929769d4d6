package io.logwake.internal.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.internal.sql.State;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.Token;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The statements of a script, one at a time. It holds one statement and one chunk of input, and
 * hands a statement out as soon as its semicolon has arrived.
 */
public final class Script {
  private static final char BYTE_ORDER_MARK = 0xFEFF;

  private final ScriptText input;

  /** Input that has been read; {@link #lexer} runs over it. */
  private String text = "";

  private Lexer lexer = new Lexer("");

  /** The part of the current statement that came before {@link #text}. */
  private final StringBuilder head = new StringBuilder();

  /** Where the current statement starts in the text, or -1 before its first token. */
  private int start = -1;

  /** Where lexing starts again with more input, since the last token may have been cut short. */
  private int resume;

  private boolean ended;
  private int counted;
  private char lastCounted;
  private long countedLine = 1;
  private long line = 1;

  public Script(InputStream in) {
    input = new ScriptText(in);
  }

  public static Script of(String sql) {
    return new Script(new ByteArrayInputStream(sql.getBytes(UTF_8)));
  }

  /** The line on which the last statement started, or on which reading failed. */
  public long line() {
    return line;
  }

  /** The next statement without its semicolon, or null at the end. */
  public @Nullable String next() throws IOException, SQLException {
    while (true) {
      while (lexer.next()) {
        if (lexer.is(';') || (start < 0 && lexer.is(BYTE_ORDER_MARK))) {
          resume = lexer.end();
          if (start >= 0) {
            return take(lexer.start());
          }
        } else if (lexer.end() == text.length() && !ended) {
          // It may yet turn out to be a longer token, or a comment.
          resume = lexer.start();
        } else {
          if (start < 0) {
            start = lexer.start();
            line = lineAt(start);
          }
          resume = lexer.end();
          refuseUnclosed();
        }
      }
      if (ended) {
        return start < 0 ? null : take(text.length());
      }
      readMore();
    }
  }

  private void refuseUnclosed() throws SQLException {
    if (lexer.kind() == Token.Kind.UNCLOSED) {
      line = lineAt(lexer.start());
      throw State.SYNTAX.error("A string, quoted name or comment starts here and is never closed");
    }
  }

  private String take(int end) {
    String statement = head + text.substring(start, end);
    head.setLength(0);
    start = -1;
    return statement;
  }

  private void readMore() throws IOException, SQLException {
    skipComments();
    String more;
    try {
      more = input.read();
    } catch (ScriptText.Malformed e) {
      line = lineAt(text.length());
      throw new SQLException(e.getMessage(), "22021", e);
    }
    ended = more.isEmpty();
    if (start >= 0) {
      head.append(text, start, resume);
      start = 0;
    }
    lineAt(resume);
    text = text.substring(resume) + more;
    lexer = new Lexer(text);
    resume = 0;
    counted = 0;
  }

  /** Passes whole lines without a token, so that a long run of comments is not kept. */
  private void skipComments() {
    int lineStart = text.lastIndexOf('\n') + 1;
    if (lineStart > resume && !new Lexer(text.substring(resume, lineStart)).next()) {
      resume = lineStart;
    }
  }

  /** Counts on to an offset in the text. A line ends with LF, CR or both. */
  private long lineAt(int offset) {
    for (; counted < offset; counted++) {
      char c = text.charAt(counted);
      if (c == '\r' || (c == '\n' && lastCounted != '\r')) {
        countedLine++;
      }
      lastCounted = c;
    }
    return countedLine;
  }
}
