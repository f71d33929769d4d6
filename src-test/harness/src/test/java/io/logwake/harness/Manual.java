package io.logwake.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The pages of the manual, each named by its path from the project's folder, without ".md". */
public final class Manual {
  public static final Path ROOT = Path.of(System.getProperty("project.root"));

  private Manual() {}

  public static List<String> pages() throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CHANGELOG.md", "examples/shop/README.md"),
              files.map(file -> ROOT.relativize(file).toString()).sorted())
          .filter(file -> file.endsWith(".md"))
          .map(file -> file.substring(0, file.length() - ".md".length()))
          .toList();
    }
  }

  /** The first group of each match in a page. */
  public static List<String> matches(String page, String pattern) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(ROOT.resolve(page + ".md")))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  /** A page's code blocks in one language. */
  public static List<String> blocks(String page, String language) throws IOException {
    return matches(page, "(?s)```" + language + "\n(.*?)```");
  }

  public static String block(String page, String language) throws IOException {
    return blocks(page, language).get(0);
  }
}
