package io.logwake.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.internal.cli.Running;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.SequenceInputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.h2.store.fs.FileUtils;

/** A snapshot of a million rows goes through the feed and the spool in a small heap. */
final class LargeSnapshot {
  private static final int ROWS = 1_000_000;
  private static final int PER_TRANSACTION = 10_000;

  private LargeSnapshot() {}

  static void on(Deployment deployment, String format) throws Exception {
    Path dir = Files.createTempDirectory("logwake");
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE prices(id INT PRIMARY KEY, traded DATE, price DECIMAL(12,2), note VARCHAR(100))");
      for (int id = 0; id < ROWS; id += PER_TRANSACTION) {
        db.run(
            "INSERT INTO prices SELECT x, DATE '2026-01-07', x, CONCAT('row ', x, ' of a snapshot that is larger than the heap') FROM "
                + db.range(id, id + PER_TRANSACTION - 1));
      }
      System.out.printf(
          "Snapshot of %,d rows on %s, in a heap of %d MiB%n",
          ROWS, deployment, Runtime.getRuntime().maxMemory() >> 20);
      try (Running server =
          new Running("serve", "--url", database.url(), "--port", "0", "--feed", "p=prices")) {
        URI feed = URI.create(server.address() + "/ws/publisher/p?profile=p");
        Phase.measure(() -> verify(feed.toURL()::openStream, "<set-item id=\"(\\d+)\""))
            .print("feed", ROWS);
      }
      // Each row is a series of its own, which is the most that the spool has to remember.
      Files.writeString(
          Files.createDirectories(dir.resolve("subscribers/a")).resolve("p.cfg"),
          "source=prices\nrelation=id\ndate=traded\ncolumns=price\nformat=" + format);
      Phase.measure(() -> run("spool", "--once", "--url", database.url(), "--dir", dir.toString()))
          .print(format, ROWS);
      verify(() -> joined(dir.resolve("spool/a/full")), "(\\d+)\\.000000");
    } finally {
      FileUtils.deleteRecursive(dir.toString(), true);
    }
  }

  private static void run(String... arguments) {
    try (Running command = new Running(arguments)) {
      assertThat(command.code()).as(command.said()).isZero();
    }
  }

  private static InputStream joined(Path folder) throws IOException {
    List<InputStream> parts = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        parts.add(Files.newInputStream(file));
      }
    }
    return new SequenceInputStream(Collections.enumeration(parts));
  }

  /** Each row's number must come once. */
  private static void verify(Callable<InputStream> text, String number) throws Exception {
    BitSet seen = new BitSet();
    Pattern pattern = Pattern.compile(number);
    try (BufferedReader lines = new BufferedReader(new InputStreamReader(text.call(), UTF_8))) {
      lines
          .lines()
          .map(pattern::matcher)
          .filter(Matcher::find)
          .forEach(found -> seen.flip(Integer.parseInt(found.group(1))));
    }
    assertThat(seen.cardinality()).isEqualTo(ROWS);
  }
}
