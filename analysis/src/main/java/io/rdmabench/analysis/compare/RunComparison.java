package io.rdmabench.analysis.compare;

import static java.util.Comparator.comparingDouble;

import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.PairResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Compares a run with an earlier one, for {@code rdmabench compare} and for both kinds of baseline.
 * Node and rail identify a port across runs, and a {@link WorkloadKey} identifies a workload.
 */
public final class RunComparison {
  /** A run has thousands of ports at most, but may have millions of pairs. */
  private static final int MAX_SLOW_PAIRS = 10_000;

  final ComparedRun earlier;
  final ComparedRun later;
  final Tolerance tolerance;
  final List<WorkloadComparison> workloads;

  private final List<Trend> trends;
  private final Map<String, List<HostChange>> hostChanges = new LinkedHashMap<>();

  /** One entry for each port or pair, however many workloads show it. */
  private final Map<SlowPart, Slowdown> slower = new HashMap<>();

  private int slowPairs;
  long omittedSlower;

  private record SlowPart(String node, @Nullable String rail, @Nullable String peer) {}

  public RunComparison(ComparedRun earlier, ComparedRun later, Tolerance tolerance) {
    this.earlier = earlier;
    this.later = later;
    this.tolerance = tolerance;
    workloads = matchWorkloads();
    trends = workloads.stream().flatMap(workload -> workload.trend().stream()).toList();
    for (HostChange change : HostDiff.between(earlier, later)) {
      hostChanges.computeIfAbsent(change.node(), _ -> new ArrayList<>()).add(change);
    }
    workloads.forEach(workload -> workload.findSlowdowns(this::add));
  }

  public ComparedRun earlier() {
    return earlier;
  }

  /** One for each workload that could be compared. */
  public List<Trend> trends() {
    return trends;
  }

  /** How many ports were compared, summed over the workloads. */
  public long compared() {
    return trends.stream().mapToLong(Trend::compared).sum();
  }

  /** The worst first. */
  public List<Slowdown> slower() {
    return slower.values().stream()
        .sorted(
            comparingDouble((Slowdown slowdown) -> slowdown.change().speedRatio())
                .thenComparing(Slowdown::label, Words.NATURAL_ORDER))
        .toList();
  }

  public List<Uncompared> uncompared() {
    return new ComparisonGaps(this).list();
  }

  List<HostChange> hostChanges() {
    return hostChanges.values().stream().flatMap(List::stream).toList();
  }

  public List<HostChange> changesOn(String node) {
    return hostChanges.getOrDefault(node, List.of());
  }

  /** Regrades the rows of the later run's table that got slower. */
  public void gradeSlowerRows(UnaryOperator<PairResult> rule) {
    workloads.forEach(workload -> workload.gradeSlowerRows(rule));
  }

  private void add(Slowdown slowdown) {
    var part = new SlowPart(slowdown.node(), slowdown.rail(), slowdown.peer());
    if (part.peer() != null && !slower.containsKey(part) && ++slowPairs > MAX_SLOW_PAIRS) {
      omittedSlower++;
    } else {
      slower.merge(part, slowdown, Slowdown::merge);
    }
  }

  /** Pairs up workloads of equal keys: first those of the same test, and then renamed ones. */
  private List<WorkloadComparison> matchWorkloads() {
    var unmatched = new ArrayList<>(earlier.workloads);
    var matches = new TreeMap<Integer, WorkloadComparison>();
    for (boolean sameTest : List.of(true, false)) {
      for (int index = 0; index < later.workloads.size(); index++) {
        WorkloadValues is = later.workloads.get(index);
        Optional<WorkloadValues> match =
            unmatched.stream()
                .filter(was -> was.key().equals(is.key()))
                .filter(was -> !sameTest || was.id().equals(is.id()))
                .findFirst();
        if (match.isPresent() && !matches.containsKey(index)) {
          unmatched.remove(match.get());
          matches.put(index, new WorkloadComparison(match.get(), is, later, tolerance));
        }
      }
    }
    return List.copyOf(matches.values());
  }
}
