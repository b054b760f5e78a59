package io.rdmabench.crds.units;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A rate as a user states it: payload bits, messages, or a share of what the link allows. */
public sealed interface Rate {
  /** Payload in 10^9 bits a second. */
  record Gbps(double value) implements Rate {}

  /** A percentage of the link's ceiling. */
  record PercentOfCeiling(double value) implements Rate {}

  /** Messages a second. */
  record MessagesPerSecond(double value) implements Rate {}

  double value();

  /** Reads {@code 360Gb/s}, {@code 45GB/s} or {@code 90%}. Only the b tells bits from bytes. */
  static Rate parseBandwidth(String text) {
    Matcher parts = split(text);
    double number = Double.parseDouble(parts.group("number"));
    if (parts.group("unit").equals("%")) {
      if (number > 100) {
        throw new IllegalArgumentException(
            "%s is more than the link allows. Use 100%% or less.".formatted(text));
      }
      return new PercentOfCeiling(number);
    }
    double gbpsPerUnit =
        switch (parts.group("unit")) {
          case "Mb/s", "Mbps", "Mbit/s" -> 1e-3;
          case "Gb/s", "Gbps", "Gbit/s" -> 1;
          case "Tb/s", "Tbps", "Tbit/s" -> 1e3;
          case "MB/s" -> 8e-3;
          case "GB/s" -> 8;
          case "MiB/s" -> 8e-9 * Sizes.MIB;
          case "GiB/s" -> 8e-9 * Sizes.GIB;
          default ->
              throw new IllegalArgumentException(
                  "\"%s\" has no clear unit: %sGb/s (bits) or %2$sGB/s (bytes)? Mb/s, MB/s, MiB/s and GiB/s work too."
                      .formatted(text, parts.group("number")));
        };
    return new Gbps(number * gbpsPerUnit);
  }

  /** Reads {@code 50000}, {@code 50k/s} or {@code 2.5M/s}. These suffixes are powers of ten. */
  static MessagesPerSecond parseMessageRate(String text) {
    Matcher parts = split(text);
    double multiplier =
        switch (parts.group("unit")) {
          case "", "/s" -> 1;
          case "k", "K", "k/s", "K/s" -> 1e3;
          case "M", "M/s", "Mpps" -> 1e6;
          default ->
              throw new IllegalArgumentException(
                  "\"%s\" is not a message rate. Write it like 50000/s, 50k/s or 2.5M/s."
                      .formatted(text));
        };
    return new MessagesPerSecond(Double.parseDouble(parts.group("number")) * multiplier);
  }

  /** Splits a rate into a number above zero and the unit that follows it. */
  private static Matcher split(String text) {
    Matcher parts =
        Pattern.compile("(?<number>[0-9]{1,12}(?:\\.[0-9]{1,9})?) ?(?<unit>[^0-9.,].*|)")
            .matcher(text.strip());
    if (!parts.matches() || Double.parseDouble(parts.group("number")) == 0) {
      throw new IllegalArgumentException(
          "\"%s\" is not a rate. Write a number above zero and its unit, like 92.5Gb/s or 50k/s."
              .formatted(text));
    }
    return parts;
  }
}
