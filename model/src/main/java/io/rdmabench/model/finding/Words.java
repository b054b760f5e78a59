package io.rdmabench.model.finding;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Formats lists and percentages for messages. */
public final class Words {
  /** Puts gpu-2 before gpu-10. */
  public static final Comparator<String> NATURAL_ORDER =
      comparing(Words::withPaddedNumbers).thenComparing(naturalOrder());

  private static final int MAX_LISTED = 8;
  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,12}");

  private Words() {}

  /** Lists the first few items, and counts the rest. */
  public static String list(Collection<?> items) {
    return list(items, MAX_LISTED);
  }

  public static <K, V> String list(Map<K, V> items, BiFunction<K, V, String> format) {
    var texts = new ArrayList<String>();
    items.forEach((key, value) -> texts.add(format.apply(key, value)));
    return list(texts);
  }

  public static String list(Collection<?> items, int max) {
    String first = items.stream().limit(max).map(String::valueOf).collect(joining(", "));
    return items.isEmpty()
        ? "none"
        : items.size() > max ? first + " and " + (items.size() - max) + " more" : first;
  }

  public static String percent(double fraction) {
    return Math.round(100 * fraction) + "%";
  }

  private static String withPaddedNumbers(String name) {
    return NUMBER
        .matcher(name)
        .replaceAll(number -> "0".repeat(12 - number.group().length()) + number.group());
  }
}
