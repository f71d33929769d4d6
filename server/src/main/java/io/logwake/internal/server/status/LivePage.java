package io.logwake.internal.server.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.internal.connectors.ShortDigest;
import io.logwake.internal.server.http.SafeHeaders;
import io.logwake.internal.server.live.LiveQueries;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** A table of a live source's rows. Its script is the only one that the page's policy lets run. */
public final class LivePage {
  public static final Pattern PATH = Pattern.compile(LiveQueries.PATH + "([^/]+)/table");

  /** A browser computes the digest after it has made all line ends alike. */
  private static final String SCRIPT = PageTemplate.resource("live-table.js").replace("\r\n", "\n");

  public static final String POLICY =
      "%s; connect-src 'self'; script-src 'sha256-%s'"
          .formatted(
              SafeHeaders.POLICY,
              Base64.getEncoder()
                  .encodeToString(
                      HexFormat.of().parseHex(ShortDigest.hex(SCRIPT.getBytes(UTF_8), 32))));

  private LivePage() {}

  public static String of(String name) {
    return PageTemplate.fill(
        name,
        "",
        """
        <p class="summary"><a href="../../">Logwake</a> · <span id="state" role="status">connecting</span></p>
        <section><table><thead></thead><tbody></tbody></table></section>
        <script type="module">"""
            + SCRIPT
            + "</script>\n");
  }
}
