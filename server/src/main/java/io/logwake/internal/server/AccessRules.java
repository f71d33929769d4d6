package io.logwake.internal.server;

import io.logwake.internal.server.http.HttpRefusal;
import java.util.regex.Pattern;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Who may ask the server. */
record AccessRules(WebServer.@Nullable HttpLogin login) {
  private static final Pattern LOCAL =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[?::1]?");

  /** Any web page could make its visitor's browser ask this machine, and so move a profile. */
  static void refuseOtherSites(Request request) throws HttpRefusal {
    if ("cross-site".equals(request.getHeaders().get("Sec-Fetch-Site"))) {
      throw new HttpRefusal(403, "Another site's page may not ask this server");
    }
  }

  /**
   * Requires the credentials, or without any a name of this machine that no other site can have.
   */
  void admit(Request request) throws HttpRefusal {
    if (login == null && !LOCAL.matcher(Request.getServerName(request)).matches()) {
      throw new HttpRefusal(
          403, "Without --http-user, the server answers only to the names localhost and 127.0.0.1");
    }
    if (login != null && !login.accepts(request.getHeaders().get("Authorization"))) {
      throw new HttpRefusal(401, "Give the server's user and password");
    }
  }
}
