package io.rdmabench.crds.units;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A positive number and the unit that follows it. */
record Amount(String digits, String unit) {
  private static final Pattern AMOUNT =
      Pattern.compile("([0-9]{1,12}(?:\\.[0-9]{1,9})?) ?([^0-9.,].*|)");

  static Amount split(String text) {
    Matcher match = AMOUNT.matcher(text.strip());
    if (!match.matches() || Double.parseDouble(match.group(1)) == 0) {
      throw new IllegalArgumentException(
          "\"%s\" is not a rate. Write a number above zero and its unit, like 92.5Gb/s or 50k/s."
              .formatted(text));
    }
    return new Amount(match.group(1), match.group(2));
  }

  double number() {
    return Double.parseDouble(digits);
  }
}
