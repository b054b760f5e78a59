package io.rdmabench.cli.input;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;

/** Reads text that other tools wrote, in which a stray byte is no reason to refuse the rest. */
public final class TextFile {
  private TextFile() {}

  /** UTF-8, or UTF-16 with a byte order mark. The name and the remedy are for the error. */
  public static String read(String name, InputStream content, int maxMib, String remedy)
      throws IOException {
    int maxBytes = Math.toIntExact(maxMib * Sizes.MIB);
    byte[] bytes = content.readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw new InvalidInputException(
          "%s holds more than %d MiB, which is the limit. %s".formatted(name, maxMib, remedy));
    }
    // A mark of UTF-16 starts with 0xfe or 0xff, and UTF-8 has neither.
    boolean isUtf16 = bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xfe;
    // Text that was copied from a web page has spaces that do not break.
    return new String(bytes, isUtf16 ? UTF_16 : UTF_8).replace("\ufeff", "").replace('\u00a0', ' ');
  }
}
