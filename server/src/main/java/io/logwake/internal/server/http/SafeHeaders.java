package io.logwake.internal.server.http;

import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.server.Response;

/** The headers that keep a browser from storing a response, or from running anything in it. */
public final class SafeHeaders {
  public static final String POLICY = "default-src 'none'; style-src 'unsafe-inline'";

  private SafeHeaders() {}

  public static void put(Response response) {
    HttpFields.Mutable headers = response.getHeaders();
    headers.put("Cache-Control", "no-store");
    headers.put("X-Content-Type-Options", "nosniff");
    headers.put("Content-Security-Policy", POLICY);
  }
}
