package io.rdmabench.crds.units;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.IntOrString;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats sizes in bytes. Every suffix is a power of two, as in perftest and fio. */
public final class Sizes {
  public static final long KIB = 1024;
  public static final long MIB = 1024 * KIB;
  public static final long GIB = 1024 * MIB;

  private static final Pattern SIZE =
      Pattern.compile("(?i)([0-9]{1,18}(?:\\.[0-9]{1,9})?) ?(?:([kmg])i?)?b?");
  private static final List<String> PREFIXES = List.of("", "K", "M", "G");
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB");

  private Sizes() {}

  /** Reads {@code 4096}, {@code 64K}, {@code 64k}, {@code 64Ki} or {@code 64KiB}. */
  public static long parseBytes(String text) {
    Matcher match = SIZE.matcher(text.strip());
    if (!match.matches()) {
      throw new IllegalArgumentException(
          "\"%s\" is not a size. Write it like 4096, 64Ki or 4Mi.".formatted(text));
    }
    int power = PREFIXES.indexOf(requireNonNullElse(match.group(2), "").toUpperCase(Locale.ROOT));
    try {
      return new BigDecimal(match.group(1))
          .multiply(BigDecimal.valueOf(KIB).pow(power))
          .longValueExact();
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(
          "\"%s\" is not a whole number of bytes in range. Write it like 4096, 64Ki or 4Mi."
              .formatted(text),
          e);
    }
  }

  /** Prints a size in the largest unit that divides it, such as {@code 64 KiB}. */
  public static String format(long bytes) {
    int power = 0;
    long count = bytes;
    while (power < UNITS.size() - 1 && count != 0 && count % KIB == 0) {
      count /= KIB;
      power++;
    }
    return count + " " + UNITS.get(power);
  }

  /** Writes a size as a user would in a spec, such as {@code 64Ki} or {@code 1000}. */
  public static IntOrString quantity(long bytes) {
    return bytes % KIB == 0
        ? new IntOrString(format(bytes).replaceAll("[ B]", ""))
        : new IntOrString(Math.toIntExact(bytes));
  }

  public static long roundUp(long bytes, long multipleBytes) {
    return Math.ceilDiv(bytes, multipleBytes) * multipleBytes;
  }

  /** Prints a measured size to four digits, such as {@code 1.5 GiB}. */
  public static String formatRounded(long bytes) {
    int power = 0;
    while (power < UNITS.size() - 1 && bytes >= Math.pow(KIB, power + 1)) {
      power++;
    }
    return Figures.number(bytes / Math.pow(KIB, power)) + " " + UNITS.get(power);
  }
}
