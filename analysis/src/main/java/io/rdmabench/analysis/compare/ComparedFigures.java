package io.rdmabench.analysis.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** What a comparison keeps of one run. */
final class ComparedFigures {
  final ComparedRun run;

  /** The workloads that its spec asks for, measured or not. */
  final Set<String> plannedLabels;

  /** Those that gave a figure, by their number. */
  final SortedMap<Integer, Endpoint> ports = new TreeMap<>();

  private final PortNumbers numbers;
  private final Map<String, PatternSpec> patterns;
  private final Map<Workload, Readings> workloads = new HashMap<>();
  private final List<Readings> all = new ArrayList<>();

  /** By workload, the name of each link that had a problem. */
  private final Map<String, Map<Integer, String>> troubled = new LinkedHashMap<>();

  private final Map<String, String> railsByLabel = new HashMap<>();

  ComparedFigures(ComparedRun run, PortNumbers numbers) {
    this.run = run;
    this.numbers = numbers;
    Optional<Plan> plan = run.plan();
    patterns =
        plan.stream()
            .flatMap(whole -> whole.tests().stream())
            .collect(toMap(TestPlan::name, TestPlan::pattern));
    plannedLabels =
        plan.stream()
            .flatMap(whole -> whole.workloads().stream())
            .map(Workload::label)
            .collect(toSet());
    run.outcomes()
        .forEach(
            outcome -> {
              if (outcome instanceof Measurement measured) {
                take(measured);
              } else {
                troubled
                    .computeIfAbsent(outcome.workloadLabel(), _ -> new LinkedHashMap<>())
                    .put(
                        PortNumbers.link(
                            numbers.of(outcome.client()), numbers.of(outcome.server())),
                        outcome.pairLabel());
              }
            });
    all.forEach(Readings::seal);
    ports.values().forEach(end -> railsByLabel.put(end.label(), end.rail()));
  }

  /** Of figures that were taken earlier, for a run that has no outcomes of its own. */
  ComparedFigures(
      ComparedRun run,
      PortNumbers numbers,
      List<Endpoint> measured,
      Collection<Readings> readings) {
    this(run, numbers);
    measured.forEach(this::number);
    measured.forEach(end -> railsByLabel.put(end.label(), end.rail()));
    readings.forEach(Readings::seal);
    all.addAll(readings);
  }

  Collection<Readings> workloads() {
    return all;
  }

  /** By workload, the pairs that were tried and never gave a figure. */
  Map<String, List<String>> failedPairs() {
    Map<String, Readings> byLabel =
        workloads().stream().collect(toMap(Readings::label, one -> one, (first, _) -> first));
    var failed = new LinkedHashMap<String, List<String>>();
    troubled.forEach(
        (label, links) ->
            links.forEach(
                (link, pair) -> {
                  if (Optional.ofNullable(byLabel.get(label))
                      .flatMap(readings -> readings.figureOf(link))
                      .isEmpty()) {
                    failed.computeIfAbsent(label, _ -> new ArrayList<>()).add(pair);
                  }
                }));
    return failed;
  }

  Endpoint port(int number) {
    return requireNonNull(ports.get(number));
  }

  Optional<String> railOf(Host host, Port port) {
    return Optional.ofNullable(railsByLabel.get(host.node() + "/" + port.label()));
  }

  private void take(Measurement measured) {
    PatternSpec pattern = patterns.getOrDefault(measured.test(), PatternSpec.RING);
    Readings readings =
        workloads.computeIfAbsent(
            new Workload(
                measured.test(),
                measured.messageSizeBytes(),
                measured.queuePairs(),
                measured.settings()),
            _ -> {
              all.add(new Readings(measured.test(), WorkloadKey.of(measured, pattern)));
              return all.getLast();
            });
    int client = number(measured.client());
    int server = number(measured.server());
    if (pattern.type() == PatternSpec.Type.Incast && !readings.like.metric().isTime()) {
      readings.addFlow(server, measured);
    } else {
      Optional<Double> figure =
          readings.like.metric().isTime()
              ? Optional.ofNullable(measured.latencyMicros()).map(Latency::p50)
              : Optional.ofNullable(measured.bandwidthGbps()).map(Bandwidth::mean);
      figure.ifPresent(value -> readings.add(PortNumbers.link(client, server), value));
    }
  }

  private int number(Endpoint end) {
    int number = numbers.of(end);
    ports.putIfAbsent(number, end);
    return number;
  }
}
