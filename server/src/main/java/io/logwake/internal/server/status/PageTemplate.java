package io.logwake.internal.server.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.logwake.internal.connectors.ValueText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The frame and the style that the server's pages share. */
final class PageTemplate {
  private static final String FRAME = resource("page.html");

  private PageTemplate() {}

  /** The title is text, and the others are HTML. */
  static String fill(String title, String head, String content) {
    return FRAME
        .replace("{head}", head)
        .replace("{title}", ValueText.xml(title))
        .replace("{content}", content);
  }

  static String resource(String name) {
    try (InputStream in = requireNonNull(PageTemplate.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
