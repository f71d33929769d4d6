package io.logwake.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.harness.Client;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.DriverManager;

/** A process that connects to the URL on its first line of input, and runs each later one. */
public final class Peer {
  private Peer() {}

  public static void main(String[] arguments) throws Exception {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Client client = new Client(DriverManager.getConnection(lines.readLine()))) {
      for (String sql = lines.readLine(); sql != null; sql = lines.readLine()) {
        client.run(sql);
        System.out.println("done");
      }
    }
  }
}
