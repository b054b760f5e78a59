package io.rdmabench.acceptance.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Figures over the rounds, and whether each target was met. */
final class Scorecard {
  static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("ROUNDS", "7"));

  private static final String LINE = "%-54s %9s %9s %6s %6s %13s %13s  %-35s %s%n";

  private final String contender;
  private final Map<String, Series> rows = new LinkedHashMap<>();

  /** What a row must reach, in words and as a rule. */
  record Target(String words, Predicate<Series> rule) {
    static final Target NONE = new Target("none", _ -> true);

    static Target ratioOf(double least) {
      return new Target("a ratio of " + least + " or more", series -> series.ratio() >= least);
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

    /** The 95% confidence interval of the median ratio, or of our median if nothing is compared. */
    Optional<MedianInterval> interval() {
      return MedianInterval.of(spread());
    }

    private List<Double> spread() {
      return theirRounds.isEmpty() ? ourRounds : ratios();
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
      List<Double> spread = spread();
      return LINE.formatted(
          name,
          "%.4g".formatted(ours()),
          compared ? "%.4g".formatted(theirs()) : "",
          compared ? "%.3f".formatted(ratio()) : "",
          spread.size(),
          interval().map(it -> "%.4g-%.4g".formatted(it.low(), it.high())).orElse(""),
          spread.size() == 1
              ? ""
              : "%.2f-%.2f".formatted(Collections.min(spread), Collections.max(spread)),
          target.words(),
          target == Target.NONE ? "" : isMet() ? "met" : "MISSED");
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

  /** Prints the table with a note under it, and fails if a target was missed. */
  void requireAllMet(String note) {
    System.out.printf("%n%s%n%s%n", table(), note);
    assertThat(missed()).as("targets missed").isEmpty();
  }

  List<String> missed() {
    return rows.keySet().stream().filter(name -> !rows.get(name).isMet()).toList();
  }

  String table() {
    var table =
        new StringBuilder(
            LINE.formatted(
                "MEDIANS",
                "RDMABENCH",
                contender,
                "RATIO",
                "ROUNDS",
                "95% INTERVAL",
                "RANGE",
                "TARGET",
                ""));
    rows.forEach((name, series) -> table.append(series.line(name)));
    return table.toString();
  }

  private static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
  }
}
