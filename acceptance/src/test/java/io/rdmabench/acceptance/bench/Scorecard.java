package io.rdmabench.acceptance.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Figures over the rounds, and whether each target was met. */
final class Scorecard {
  private static final String LINE = "%-47s %9s %9s %6s %13s  %-34s %s%n";

  private final String contender;
  private final Map<String, Series> rows = new LinkedHashMap<>();

  /** What a row must reach, in words and as a rule. */
  record Target(String words, Predicate<Series> rule) {
    static Target ratioOf(double least) {
      return new Target(least + " times perftest or more", series -> series.ratio() >= least);
    }

    static Target near(double truth, double percent) {
      return new Target(
          "within %s%% of %.0f".formatted(percent, truth),
          series -> Math.abs(series.ours() - truth) <= truth * percent / 100);
    }

    static Target atMost(double most) {
      return new Target(most + " or less", series -> series.ours() <= most);
    }
  }

  /**
   * One row's figure in each round. A ratio is taken within its round, since a machine's speed
   * drifts.
   */
  record Series(Target target, List<Double> ourRounds, List<Double> theirRounds) {
    double ours() {
      return median(ourRounds);
    }

    double theirs() {
      return median(theirRounds);
    }

    double ratio() {
      return median(ratios());
    }

    private List<Double> ratios() {
      return IntStream.range(0, theirRounds.size())
          .mapToObj(i -> ourRounds.get(i) / theirRounds.get(i))
          .toList();
    }

    private boolean isMet() {
      return target.rule().test(this);
    }

    private String line(String name) {
      boolean compared = !theirRounds.isEmpty();
      List<Double> spread = compared ? ratios() : ourRounds;
      return LINE.formatted(
          name,
          "%.4g".formatted(ours()),
          compared ? "%.4g".formatted(theirs()) : "",
          compared ? "%.3f".formatted(ratio()) : "",
          spread.size() == 1
              ? ""
              : "%.2f-%.2f".formatted(Collections.min(spread), Collections.max(spread)),
          target.words(),
          isMet() ? "met" : "MISSED");
    }
  }

  /** The contender heads the column of the other tool's figures. */
  Scorecard(String contender) {
    this.contender = contender;
  }

  void add(String name, Target target, double ours) {
    rows.computeIfAbsent(name, _ -> new Series(target, new ArrayList<>(), new ArrayList<>()))
        .ourRounds()
        .add(ours);
  }

  void add(String name, Target target, double ours, double theirs) {
    add(name, target, ours);
    rows.get(name).theirRounds().add(theirs);
  }

  List<String> missed() {
    return rows.keySet().stream().filter(name -> !rows.get(name).isMet()).toList();
  }

  String table() {
    var table =
        new StringBuilder(
            LINE.formatted(
                "MEDIANS", "RDMABENCH", contender, "RATIO", "OVER ROUNDS", "TARGET", ""));
    rows.forEach((name, series) -> table.append(series.line(name)));
    return table.toString();
  }

  private static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
  }
}
