package io.rdmabench.cli.perftest;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Splits the arguments of {@code run} into flags and other words, as getopt_long does. It knows
 * both our flags and perftest's, and goes on past an unknown one.
 */
final class FlagScanner {
  /** Word processors turn a hyphen, or two, into one of these. */
  private static final Pattern DASHES = Pattern.compile("^-?[\\u2010-\\u2015\\u2212]+-?");

  final List<GivenFlag> flags = new ArrayList<>();
  final List<String> words = new ArrayList<>();

  private final Map<String, OptionSpec> ours;
  private final Deque<String> rest;

  FlagScanner(List<String> arguments, Map<String, OptionSpec> ours) {
    this.ours = ours;
    rest = new ArrayDeque<>(arguments);
    while (!rest.isEmpty()) {
      String word = withHyphens(rest.pop());
      if (word.equals("--")) {
        words.addAll(rest);
        rest.clear();
      } else if (word.startsWith("--")) {
        scanLong(word);
      } else if (word.startsWith("-") && word.length() > 1) {
        scanShort(word);
      } else {
        words.add(word);
      }
    }
  }

  private String withHyphens(String word) {
    String bare = DASHES.matcher(word).replaceFirst("");
    if (bare.equals(word)) {
      return word;
    }
    return (isKnown("--" + bare.replaceFirst("=.*", "")) ? "--" : "-") + bare;
  }

  private void scanLong(String word) {
    List<String> parts = List.of(word.split("=", 2));
    add(inFull(parts.getFirst()), parts.size() > 1 ? parts.getLast() : null);
  }

  /** A group such as -bFq4 ends at its first flag that takes a value. */
  private void scanShort(String word) {
    if (isKnown("-" + word.replaceFirst("=.*", ""))) {
      // -report_gbits would else be read as -r with a value.
      flags.add(new GivenFlag(word, null, null));
      return;
    }
    for (int at = 1; at < word.length(); at++) {
      String name = "-" + word.charAt(at);
      String tail = word.substring(at + 1);
      if (!isKnown(name)) {
        flags.add(new GivenFlag(name + tail, null, null));
        return;
      } else if (needsValue(name) || tail.startsWith("=")) {
        add(name, tail.isEmpty() ? null : tail.replaceFirst("^=", ""));
        return;
      }
      add(name, null);
    }
  }

  private void add(String name, @Nullable String attached) {
    String value = attached;
    String next = requireNonNullElse(rest.peek(), "--");
    boolean optional = ours.containsKey(name) && ours.get(name).arity().max() > 0;
    if (value == null
        && (needsValue(name) ? !looksLikeFlag(next) : optional && next.matches("[0-9]+"))) {
      value = rest.pop();
    }
    flags.add(new GivenFlag(name, value, PerftestOptions.named(name)));
  }

  private boolean looksLikeFlag(String word) {
    return word.equals("--") || isKnown(word.replaceFirst("=.*", ""));
  }

  /** Completes the start of one of perftest's long names, unless it could be another flag's. */
  private String inFull(String start) {
    if (isKnown(start)) {
      return start;
    }
    List<PerftestOption> candidates =
        PerftestOptions.ALL.stream()
            .filter(option -> option.names().stream().anyMatch(name -> name.startsWith(start)))
            .toList();
    boolean mayBeOurs =
        ours.keySet().stream()
            .anyMatch(name -> name.startsWith(start) && PerftestOptions.named(name) == null);
    return candidates.size() == 1 && !mayBeOurs
        ? candidates.getFirst().names().stream()
            .filter(name -> name.startsWith(start))
            .findFirst()
            .orElseThrow()
        : start;
  }

  private boolean isKnown(String name) {
    return ours.containsKey(name) || PerftestOptions.named(name) != null;
  }

  private boolean needsValue(String name) {
    OptionSpec own = ours.get(name);
    PerftestOption theirs = PerftestOptions.named(name);
    return own != null ? own.arity().min() > 0 : theirs != null && theirs.takesValue();
  }
}
