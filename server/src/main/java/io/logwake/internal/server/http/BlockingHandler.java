package io.logwake.internal.server.http;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Answers each request on one thread, which may wait for the database as long as that takes. */
public abstract class BlockingHandler extends Handler.Abstract {
  /** An exception breaks off a response that has begun. */
  protected abstract void respond(Request request, Response response) throws Exception;

  @Override
  public final boolean handle(Request request, Response response, Callback done) throws Exception {
    // Jetty would fail a request that works for 30 seconds. A stalled read or write still fails.
    request.addIdleTimeoutListener(timeout -> false);
    respond(request, response);
    done.succeeded();
    return true;
  }

  /** Sends a whole response. */
  protected static void send(Response response, int status, String type, byte[] body)
      throws IOException {
    begin(response, status, type);
    Content.Sink.write(response, true, ByteBuffer.wrap(body));
  }

  static void begin(Response response, int status, String type) {
    // If some of the request is still to come, the response then says that the socket will close.
    response.getRequest().consumeAvailable();
    response.setStatus(status);
    response.getHeaders().put("Content-Type", type);
    if (status == 401) {
      response.getHeaders().put("WWW-Authenticate", "Basic realm=\"Logwake\", charset=\"UTF-8\"");
    }
  }
}
