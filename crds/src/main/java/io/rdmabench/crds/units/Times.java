package io.rdmabench.crds.units;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Pattern;

/** Parses and formats durations, which always have a unit. */
public final class Times {
  private static final String PART = "([0-9]{1,9}(?:\\.[0-9]{1,9})?) ?(ns|us|µs|μs|ms|s|m|h)";
  private static final Pattern ONE_PART = Pattern.compile(PART);
  private static final Pattern WHOLE = Pattern.compile("(?:" + PART + " ?){1,4}");

  private Times() {}

  /** Reads {@code 2s}, {@code 1.5us} or {@code 1h30m}. */
  public static Duration parse(String text) {
    if (!WHOLE.matcher(text.strip()).matches()) {
      throw new IllegalArgumentException(
          "\"%s\" is not a time with its unit. Write it like 2.5us, 500ms, 2s or 1h30m."
              .formatted(text));
    }
    double nanos =
        ONE_PART
            .matcher(text)
            .results()
            .mapToDouble(part -> Double.parseDouble(part.group(1)) * nanosIn(part.group(2)))
            .sum();
    return Duration.ofNanos(Math.round(nanos));
  }

  /** Prints a time so that {@link #parse} reads it, to the millisecond. */
  public static String format(Duration time) {
    if (time.toSeconds() == 0) {
      return time.toMillis() + "ms";
    }
    return time.truncatedTo(ChronoUnit.MILLIS)
        .toString()
        .substring("PT".length())
        .toLowerCase(Locale.ROOT);
  }

  private static double nanosIn(String unit) {
    return switch (unit) {
      case "ns" -> 1;
      case "ms" -> 1e6;
      case "s" -> 1e9;
      case "m" -> 60e9;
      case "h" -> 3600e9;
      default -> 1e3;
    };
  }
}
