package io.logwake.internal.cli.output;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jline.utils.WCWidth;

/**
 * Aligned columns for people. Widths are measured a page of rows at a time and only grow; the
 * header is repeated when they do.
 */
final class TablePrinter implements RowPrinter {
  private static final int PAGE_ROWS = 1_000;
  private static final int PAGE_CHARS = 1 << 20;

  /** Each line of each cell takes memory, however short it is. */
  private static final int PAGE_LINES = 50_000;

  /** A longer value sticks out of its column, so that it does not pad every other row. */
  private static final int WIDEST = 100;

  /** A cell as it is shown. */
  private record Shown(List<String> lines, boolean right) {
    static Shown of(ResultCell cell) {
      return new Shown(
          Arrays.stream(cell.text().split("\n", -1)).map(TerminalEscaper::visible).toList(),
          cell.kind() == ResultCell.Kind.NUMBER);
    }
  }

  private final StandardOutput out;
  private final List<List<Shown>> page = new ArrayList<>();
  private List<String> labels = List.of();
  private int[] widths = {};
  private boolean headerDue;
  private long chars;
  private long lines;
  private long rows;

  TablePrinter(StandardOutput out) {
    this.out = out;
  }

  @Override
  public void columns(List<String> names) throws IOException {
    if (!names.equals(labels)) {
      writePage();
      labels = names;
      widths = new int[names.size()];
      headerDue = true;
      measure(header());
    }
  }

  @Override
  public void row(List<ResultCell> cells) throws IOException {
    List<Shown> row = cells.stream().map(Shown::of).toList();
    measure(row);
    page.add(row);
    rows++;
    chars += cells.stream().mapToLong(cell -> cell.text().length()).sum();
    lines += row.stream().mapToLong(cell -> cell.lines().size()).sum();
    if (page.size() >= PAGE_ROWS || chars >= PAGE_CHARS || lines >= PAGE_LINES) {
      writePage();
    }
  }

  @Override
  public void flush() throws IOException {
    writePage();
    out.flush();
  }

  @Override
  public void finish() throws IOException {
    writePage();
    writeHeader();
    out.line(rows == 1 ? "(1 row)" : "(" + rows + " rows)");
    out.flush();
  }

  private List<Shown> header() {
    return labels.stream().map(ResultCell::of).map(Shown::of).toList();
  }

  private void measure(List<Shown> row) {
    for (int i = 0; i < widths.length; i++) {
      for (String line : row.get(i).lines()) {
        int width = Math.min(width(line), WIDEST);
        headerDue |= width > widths[i];
        widths[i] = Math.max(widths[i], width);
      }
    }
  }

  private void writePage() throws IOException {
    for (List<Shown> row : page) {
      writeHeader();
      write(row);
    }
    page.clear();
    chars = 0;
    lines = 0;
  }

  private void writeHeader() throws IOException {
    if (headerDue) {
      headerDue = false;
      write(header());
      out.line(
          Arrays.stream(widths).mapToObj(width -> "-".repeat(width + 2)).collect(joining("+")));
    }
  }

  /** A plus sign after a value says that it goes on in the next line. */
  private void write(List<Shown> row) throws IOException {
    int height = row.stream().mapToInt(cell -> cell.lines().size()).max().orElse(1);
    for (int n = 0; n < height; n++) {
      StringJoiner line = new StringJoiner("|");
      for (int i = 0; i < widths.length; i++) {
        Shown cell = row.get(i);
        String text = n < cell.lines().size() ? cell.lines().get(n) : "";
        String padding = " ".repeat(Math.max(0, widths[i] - width(text)));
        line.add(
            " "
                + (cell.right() ? padding + text : text + padding)
                + (n + 1 < cell.lines().size() ? "+" : " "));
      }
      out.line(line.toString().stripTrailing());
    }
  }

  private static int width(String text) {
    return TerminalEscaper.isPlain(text)
        ? text.length()
        : text.codePoints().map(point -> Math.max(0, WCWidth.wcwidth(point))).sum();
  }
}
