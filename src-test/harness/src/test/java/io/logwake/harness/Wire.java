package io.logwake.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Relays connections to a test's own server on 127.0.0.1, and can cut them. */
public final class Wire implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("//127\\.0\\.0\\.1:(\\d+)/");

  private final InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
  private final ServerSocket entrance = new ServerSocket(0, 50, loopback);
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final Set<Socket> silent = ConcurrentHashMap.newKeySet();
  private final int port;
  private final String url;
  private volatile boolean down;

  public Wire(String directUrl) throws IOException {
    Matcher address = ADDRESS.matcher(directUrl);
    if (!address.find()) {
      throw new IllegalArgumentException("The URL is not one of 127.0.0.1");
    }
    port = Integer.parseInt(address.group(1));
    url = address.replaceFirst("//127.0.0.1:" + entrance.getLocalPort() + "/");
    start(this::accept);
  }

  public String url() {
    return url;
  }

  /** Ends every connection, and each new one until {@link #mend}. */
  public void cut() {
    down = true;
    open.forEach(this::end);
  }

  public void mend() {
    down = false;
  }

  /** Drops all that the present connections send, and tells neither side. */
  public void silence() {
    silent.addAll(open);
  }

  private void accept() {
    while (!entrance.isClosed()) {
      try {
        Socket client = entrance.accept();
        open.add(client);
        if (down) {
          end(client);
        } else {
          Socket server = new Socket(loopback, port);
          open.add(server);
          start(() -> relay(client, server));
          start(() -> relay(server, client));
        }
      } catch (IOException closed) {
        cut();
      }
    }
  }

  private void relay(Socket from, Socket to) {
    try {
      to.setTcpNoDelay(true);
      InputStream input = from.getInputStream();
      byte[] bytes = new byte[8192];
      for (int count = input.read(bytes); count >= 0; count = input.read(bytes)) {
        if (!silent.contains(from)) {
          to.getOutputStream().write(bytes, 0, count);
        }
      }
    } catch (IOException cut) {
      // The other side is told below, as it is of an orderly end.
    }
    end(from);
    end(to);
  }

  private void end(Socket socket) {
    open.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void start(Runnable task) {
    Thread thread = new Thread(task, "wire");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    entrance.close();
    cut();
  }
}
