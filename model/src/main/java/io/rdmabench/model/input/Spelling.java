package io.rdmabench.model.input;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Guesses what a misspelt word was meant to be. */
public final class Spelling {
  private static final int LETTERS_PER_EDIT = 4;
  private static final int MAX_EDITS = 2;

  private Spelling() {}

  /** Returns a sentence that names the nearest of the allowed words, or else all of them. */
  static String suggest(String typed, Collection<String> allowed) {
    return guess(typed, allowed)
        .orElseGet(() -> allowed.stream().sorted().collect(joining(", ", "Use one of: ", ".")));
  }

  /** Returns "Did you mean ...?" with the nearest of the allowed words, if one is near. */
  public static Optional<String> guess(String typed, Collection<String> allowed) {
    String word = normalize(typed);
    return allowed.stream()
        .sorted()
        .filter(name -> edits(word, normalize(name)) >= 0)
        .min(comparingInt(name -> edits(word, normalize(name))))
        .map("Did you mean %s?"::formatted);
  }

  /** Returns the edit distance, or -1 if it is too large for a name of this length. */
  private static int edits(String word, String name) {
    int limit = Math.min(MAX_EDITS, name.length() / LETTERS_PER_EDIT);
    return new DamerauLevenshteinDistance(limit).apply(word, name);
  }

  private static String normalize(String word) {
    return word.replaceAll("[-_ ]", "").toLowerCase(Locale.ROOT);
  }
}
