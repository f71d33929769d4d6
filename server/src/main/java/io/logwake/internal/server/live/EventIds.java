package io.logwake.internal.server.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.internal.connectors.ManagedBookmark;
import io.logwake.internal.connectors.ShortDigest;
import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * One stream's event ids. An id is the offset at which its event ends, and a digest of that with a
 * secret. So no id of another filter, source or server run passes, and no index of events is kept.
 */
final class EventIds {
  /** All ids have this length, so that an event's end is known before its id is. */
  static final int LENGTH = 28;

  private static final int OFFSET_DIGITS = 16;
  private static final Pattern ID = Pattern.compile("[0-9a-f]{" + LENGTH + "}");

  private final String secret = ManagedBookmark.token();

  String of(long offset) {
    String digits = HexFormat.of().toHexDigits(offset);
    return digits
        + ShortDigest.hex((secret + digits).getBytes(UTF_8), (LENGTH - OFFSET_DIGITS) / 2);
  }

  /** None unless it is one of this stream's. */
  OptionalLong offsetOf(String id) {
    if (!ID.matcher(id).matches()) {
      return OptionalLong.empty();
    }
    long offset = HexFormat.fromHexDigitsToLong(id, 0, OFFSET_DIGITS);
    return of(offset).equals(id) ? OptionalLong.of(offset) : OptionalLong.empty();
  }
}
