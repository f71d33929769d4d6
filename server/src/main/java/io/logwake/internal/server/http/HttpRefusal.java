package io.logwake.internal.server.http;

import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** A request that is answered with an error status and one line of text. */
public final class HttpRefusal extends Exception {
  private static final long serialVersionUID = 1;

  public final int status;

  public HttpRefusal(int status, String message) {
    super(message);
    this.status = status;
  }

  /** For a request that Jetty cannot decode. */
  public static HttpRefusal malformed() {
    return new HttpRefusal(400, "The query is not URL-encoded UTF-8, or a header is malformed");
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** Sends it as the whole response, without waiting. */
  public void send(Response response, Callback done) {
    switch (status) {
      case 405 -> response.getHeaders().put("Allow", "GET");
      case 503 -> response.getHeaders().put("Retry-After", "5");
      default -> {}
    }
    BlockingHandler.begin(response, status, "text/plain;charset=utf-8");
    Content.Sink.write(response, true, reason() + "\n", done);
  }
}
