package io.logwake.internal.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Decodes a script as it arrives: UTF-8, or UTF-16 if a byte order mark says so. */
final class ScriptText {
  /** Bytes that are not text in the script's encoding. */
  static final class Malformed extends Exception {
    private static final long serialVersionUID = 1;

    Malformed(String message) {
      super(message + "; save the script as UTF-8");
    }
  }

  private static final int CHUNK = 1 << 16;

  private final InputStream in;
  private final ByteBuffer bytes = ByteBuffer.allocate(CHUNK).flip();
  private final CharBuffer chars = CharBuffer.allocate(CHUNK);
  private @Nullable CharsetDecoder decoder;
  private boolean ended;

  ScriptText(InputStream in) {
    this.in = in;
  }

  /**
   * Some more text, or none at the end. The text before malformed bytes is returned first, which an
   * {@code InputStreamReader} would lose, and with it the line of the fault.
   */
  String read() throws IOException, Malformed {
    if (decoder == null) {
      decoder = charset().newDecoder();
    }
    while (true) {
      CoderResult result = decoder.decode(bytes, chars.clear(), ended);
      if (chars.position() > 0 || (ended && !result.isError())) {
        return chars.flip().toString();
      }
      if (result.isError()) {
        throw new Malformed(
            "The byte 0x%02X is not valid %s here"
                .formatted(bytes.get(bytes.position()), decoder.charset()));
      }
      fill();
    }
  }

  /** The mark itself is decoded with the rest, and skipped as any mark between statements is. */
  private Charset charset() throws IOException, Malformed {
    while (bytes.remaining() < 4 && !ended) {
      fill();
    }
    String head = HexFormat.of().formatHex(bytes.array(), 0, Math.min(4, bytes.remaining()));
    if (head.matches("(..)?00.*|fffe0000")) {
      throw new Malformed("This looks like UTF-32, or UTF-16 without a byte order mark");
    }
    if (head.startsWith("fffe")) {
      return StandardCharsets.UTF_16LE;
    }
    return head.startsWith("feff") ? StandardCharsets.UTF_16BE : UTF_8;
  }

  private void fill() throws IOException {
    bytes.compact();
    int count = in.read(bytes.array(), bytes.position(), bytes.remaining());
    ended = count < 0;
    bytes.position(bytes.position() + Math.max(count, 0)).flip();
  }
}
