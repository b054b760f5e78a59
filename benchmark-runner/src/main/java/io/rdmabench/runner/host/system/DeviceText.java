package io.rdmabench.runner.host.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;

/** Makes a short, printable line of the text that a switch, a card or a module gives. */
public final class DeviceText {
  public static final int MAX_CHARACTERS = 128;

  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Z}\\x{fffd}]+");

  private DeviceText() {}

  public static String of(byte[] bytes, int offset, int length) {
    return of(new String(bytes, offset, length, UTF_8));
  }

  public static String of(String text) {
    String line = UNPRINTABLE.matcher(text).replaceAll(" ").strip();
    int characters = Math.min(line.codePointCount(0, line.length()), MAX_CHARACTERS);
    return line.substring(0, line.offsetByCodePoints(0, characters));
  }
}
