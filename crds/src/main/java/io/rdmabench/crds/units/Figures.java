package io.rdmabench.crds.units;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Optional;

/**
 * Formats measured values for people, with four significant digits and the same in every locale.
 */
public final class Figures {
  private static final MathContext FOUR_DIGITS = new MathContext(4);

  private Figures() {}

  public static String number(double value) {
    return BigDecimal.valueOf(value).round(FOUR_DIGITS).stripTrailingZeros().toPlainString();
  }

  public static String gbps(double gbps) {
    return number(gbps) + " Gb/s";
  }

  public static String micros(double micros) {
    return number(micros) + " µs";
  }

  public static String messageRate(double messagesPerSecond) {
    return messagesPerSecond < 1e6
        ? number(messagesPerSecond) + "/s"
        : number(messagesPerSecond / 1e6) + "M/s";
  }

  /** Prints {@code 1 node} or {@code 2 nodes}. */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Rounds to the four significant digits that are printed. */
  public static double asPrinted(double value) {
    return BigDecimal.valueOf(value).round(FOUR_DIGITS).doubleValue();
  }

  /** Rounds to six significant digits, so that the numbers in a status are easy to read. */
  public static double rounded(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(6)).doubleValue();
  }

  /** The percentage that a bare number such as 0.9 or 90 may stand for. */
  public static Optional<String> meantAsPercent(String text) {
    return Optional.of(text)
        .filter(each -> each.matches("[0-9]{1,3}(\\.[0-9]{1,9})?"))
        .map(BigDecimal::new)
        .map(number -> number.compareTo(BigDecimal.ONE) < 0 ? number.movePointRight(2) : number)
        .filter(percent -> percent.signum() > 0 && percent.doubleValue() <= 100)
        .map(percent -> percent.stripTrailingZeros().toPlainString() + "%");
  }
}
