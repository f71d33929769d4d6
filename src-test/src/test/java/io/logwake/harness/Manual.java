package io.logwake.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The examples of the consumers' pages. */
public final class Manual {
  private Manual() {}

  /** A page's code blocks in one language. */
  public static List<String> blocks(String page, String language) throws IOException {
    String text =
        Files.readString(Path.of(System.getProperty("project.root"), "docs", page + ".md"));
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(text)
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  public static String block(String page, String language) throws IOException {
    return blocks(page, language).get(0);
  }
}
