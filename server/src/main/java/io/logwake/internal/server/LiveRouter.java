package io.logwake.internal.server;

import io.logwake.internal.server.http.HttpRefusal;
import io.logwake.internal.server.http.SafeHeaders;
import io.logwake.internal.server.live.LiveQueries;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Takes the requests for live streams, and passes all others on. A stream holds no thread, is not
 * compressed and is not waited for at a stop, so it must not pass through the handlers that do
 * those.
 */
final class LiveRouter extends Handler.Wrapper {
  private static final Pattern STREAM = Pattern.compile(LiveQueries.PATH + "([^/]*)");

  private final AccessRules access;
  private final LiveQueries live;

  LiveRouter(AccessRules access, LiveQueries live, Handler others) {
    super(others);
    this.access = access;
    this.live = live;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) throws Exception {
    Matcher stream = STREAM.matcher(request.getHttpURI().getDecodedPath());
    if (!stream.matches()) {
      return super.handle(request, response, done);
    }
    SafeHeaders.put(response);
    try {
      open(stream.group(1), request, response, done);
    } catch (HttpRefusal e) {
      e.send(response, done);
    } catch (HttpException.RuntimeException
        | HttpException.IllegalArgumentException
        | HttpException.IllegalStateException e) {
      HttpRefusal.malformed().send(response, done);
    }
    return true;
  }

  private void open(String name, Request request, Response response, Callback done)
      throws HttpRefusal {
    HttpFields.Mutable headers = response.getHeaders();
    headers.put("Vary", "Origin");
    String origin = request.getHeaders().get("Origin");
    if (origin != null && live.origins().contains(origin)) {
      headers.put("Access-Control-Allow-Origin", origin);
      headers.put("Access-Control-Allow-Credentials", "true");
      // A browser asks this without credentials, and the answer tells nothing of the sources.
      if (request.getMethod().equals("OPTIONS")) {
        headers.put("Access-Control-Allow-Headers", "Authorization, Cache-Control, Last-Event-ID");
        response.setStatus(204);
        done.succeeded();
        return;
      }
    } else if (origin != null
        && !"same-origin".equals(request.getHeaders().get("Sec-Fetch-Site"))) {
      throw new HttpRefusal(
          403, "Another origin's page may not ask this server, unless --allow-origin names it");
    } else {
      AccessRules.refuseOtherSites(request);
    }
    access.admit(request);
    if (!request.getMethod().equals("GET")) {
      throw new HttpRefusal(405, "Use GET");
    }
    live.open(name, request, response, done);
  }
}
