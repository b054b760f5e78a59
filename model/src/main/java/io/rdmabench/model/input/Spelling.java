package io.rdmabench.model.input;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Guesses what a misspelt word was meant to be. */
public final class Spelling {
  /** One slip is allowed for each so many letters, and two at most. */
  private static final int LETTERS_PER_SLIP = 4;

  private Spelling() {}

  /** A sentence that names the nearest of the allowed words, or else all of them. */
  static String suggest(String typed, Collection<?> allowed) {
    return guess(typed, allowed)
        .orElseGet(
            () ->
                allowed.stream()
                    .map(String::valueOf)
                    .sorted()
                    .collect(joining(", ", "Use one of: ", ".")));
  }

  /** A question that names the nearest of the allowed words, if one is near. */
  public static Optional<String> guess(String typed, Collection<?> allowed) {
    String squashed = squashed(typed);
    ToIntFunction<String> slips = name -> slips(squashed, squashed(name));
    return allowed.stream()
        .map(String::valueOf)
        .sorted()
        .filter(
            name ->
                Math.abs(squashed(name).length() - squashed.length()) <= 2
                    && slips.applyAsInt(name)
                        <= Math.min(2, squashed(name).length() / LETTERS_PER_SLIP))
        .min(comparingInt(slips))
        .map("Did you mean %s?"::formatted);
  }

  private static String squashed(String word) {
    return word.replaceAll("[-_ ]", "").toLowerCase(Locale.ROOT);
  }

  /** How many letters must be added, dropped, changed or swapped with a neighbour. */
  private static int slips(String one, String other) {
    int[][] cost = new int[one.length() + 1][other.length() + 1];
    for (int i = 0; i <= one.length(); i++) {
      for (int j = 0; j <= other.length(); j++) {
        cost[i][j] =
            i == 0 || j == 0
                ? i + j
                : Math.min(
                    Math.min(cost[i - 1][j], cost[i][j - 1]) + 1,
                    cost[i - 1][j - 1] + (one.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1));
        if (i > 1
            && j > 1
            && one.charAt(i - 1) == other.charAt(j - 2)
            && one.charAt(i - 2) == other.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[one.length()][other.length()];
  }
}
