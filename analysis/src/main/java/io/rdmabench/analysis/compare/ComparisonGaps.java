package io.rdmabench.analysis.compare;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.comparison.Uncompared.GapKind;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds the workloads, ports and pairs that have a value in only one of two runs. */
final class ComparisonGaps {
  private final ComparedRun earlier;
  private final ComparedRun later;
  private final List<WorkloadComparison> matches;
  private final Set<String> laterRails;
  private final Set<PortId> deadPorts;
  private final List<Uncompared> gaps = new ArrayList<>();

  /** By kind and node, the rails and storage tests that one of the runs lacks. */
  private final Map<GapKind, Map<String, Set<String>>> ofNodes = new EnumMap<>(GapKind.class);

  ComparisonGaps(RunComparison comparison) {
    earlier = comparison.earlier;
    later = comparison.later;
    matches = comparison.workloads;
    laterRails = later.ports.keySet().stream().map(PortId::rail).collect(toSet());
    deadPorts = findDeadPorts();
  }

  List<Uncompared> list() {
    var removed = new ArrayList<>(earlier.workloads);
    var added = new ArrayList<>(later.workloads);
    for (WorkloadComparison match : matches) {
      removed.remove(match.before());
      added.remove(match.after());
      Set<PortId> compared = match.comparedPorts();
      match.after().best().ports().stream()
          .filter(port -> !compared.contains(port))
          .forEach(port -> addPort(GapKind.OnlyLater, port, match.after()));
      if (!match.before().isStorage()) {
        addMissingPorts(match.before(), match.after().best().ports());
      }
    }
    earlier.workloads.stream().filter(WorkloadValues::isStorage).forEach(this::addMissingClients);
    deadPorts.forEach(port -> addToNode(GapKind.Lost, port.node(), port.rail()));
    ofNodes.forEach((kind, nodes) -> nodes.forEach((node, parts) -> addNode(kind, node, parts)));
    addWorkloads(byTest(removed), byTest(added));
    later.results.series().forEach(this::addFailedPairs);
    gaps.sort(comparing(Uncompared::kind));
    return gaps;
  }

  private void addMissingPorts(WorkloadValues was, Set<PortId> measured) {
    for (PortId port : was.best().ports()) {
      if (!measured.contains(port) && !deadPorts.contains(port)) {
        StoragePlan test = later.storagePlans.get(was.id().test());
        boolean covered =
            was.isStorage()
                ? test == null || test.mayRunOn(port.node())
                : laterRails.contains(port.rail());
        boolean expected = covered && later.hosts.containsKey(port.node());
        addPort(expected ? GapKind.Lost : GapKind.OnlyEarlier, port, was);
      }
    }
  }

  /**
   * A lost client changes the count of clients at once, and with it the workload's key. So clients
   * are looked for in the same profile, whatever its key.
   */
  private void addMissingClients(WorkloadValues was) {
    Set<PortId> measured =
        later.workloads.stream()
            .filter(is -> is.id().equals(was.id()))
            .flatMap(is -> is.best().ports().stream())
            .collect(toSet());
    if (!measured.isEmpty() || later.plans(was.id())) {
      addMissingPorts(was, measured);
    }
  }

  private void addPort(GapKind kind, PortId port, WorkloadValues workload) {
    addToNode(kind, port.node(), workload.isStorage() ? workload.id().test() : port.rail());
  }

  private void addToNode(GapKind kind, String node, String part) {
    ofNodes
        .computeIfAbsent(kind, _ -> new TreeMap<>(Words.NATURAL_ORDER))
        .computeIfAbsent(node, _ -> new TreeSet<>(Words.NATURAL_ORDER))
        .add(part);
  }

  private void addNode(GapKind kind, String node, Set<String> parts) {
    String gap =
        switch (kind) {
          case Lost ->
              "has figures in %s that are missing from %s".formatted(earlier.name, later.name);
          case OnlyLater, OtherSettings -> "has no figures to match in " + earlier.name;
          case OnlyEarlier -> "was not measured in " + later.name;
        };
    gaps.add(
        new Uncompared(kind, null, node, "%s (%s) %s.".formatted(node, Words.list(parts), gap)));
  }

  /** Adds one entry for each test that has unmatched workloads. */
  private void addWorkloads(
      Map<String, List<WorkloadValues>> removed, Map<String, List<WorkloadValues>> added) {
    added.forEach(
        (test, workloads) -> {
          List<String> changes = changedSettings(removed.getOrDefault(test, List.of()), workloads);
          if (changes.isEmpty()) {
            gaps.add(onlyIn(later, GapKind.OnlyLater, workloads));
          } else {
            removed.remove(test);
            String message = "%s ran with other settings: %s.".formatted(test, Words.list(changes));
            gaps.add(new Uncompared(GapKind.OtherSettings, test, null, message));
          }
        });
    for (List<WorkloadValues> workloads : removed.values()) {
      boolean planned = workloads.stream().anyMatch(was -> later.plans(was.id()));
      // The lost clients of a storage test are listed by node.
      if (!planned || !workloads.getFirst().isStorage()) {
        gaps.add(onlyIn(earlier, planned ? GapKind.Lost : GapKind.OnlyEarlier, workloads));
      }
    }
  }

  private void addFailedPairs(ResultSeries series) {
    List<String> pairs =
        series.rows().stream()
            .filter(row -> row.grade() == Grade.Failed || row.grade() == Grade.NotMeasured)
            .map(PairResult::label)
            .toList();
    if (!pairs.isEmpty()) {
      String message =
          "In %s, %s gave no figure for %s."
              .formatted(later.name, series.workload().label(), Words.list(pairs, 3));
      gaps.add(new Uncompared(GapKind.Lost, null, null, message));
    }
  }

  /**
   * The earlier ports that are no longer active, on nodes that now have fewer. If a rail is down on
   * all nodes, the later run renumbers the others, so the rails' names do not show which is gone.
   */
  private Set<PortId> findDeadPorts() {
    Map<String, List<Endpoint>> before = rdmaPortsByNode(earlier);
    Map<String, List<Endpoint>> after = rdmaPortsByNode(later);
    var dead = new HashSet<PortId>();
    for (Host host : later.hosts.values()) {
      List<Endpoint> ports = before.getOrDefault(host.node(), List.of());
      if (!host.isOpaque() && ports.size() > after.getOrDefault(host.node(), List.of()).size()) {
        ports.stream().filter(end -> !isActive(end, host)).forEach(end -> dead.add(end.id()));
      }
    }
    return dead;
  }

  private static boolean isActive(Endpoint end, Host host) {
    return host.port(end.device(), end.port())
        .filter(port -> port.state() == Port.State.Active)
        .isPresent();
  }

  private static Map<String, List<Endpoint>> rdmaPortsByNode(ComparedRun run) {
    return run.ports.values().stream()
        .filter(Endpoint::hasDevice)
        .collect(groupingBy(Endpoint::node));
  }

  private static List<String> changedSettings(
      List<WorkloadValues> removed, List<WorkloadValues> added) {
    for (WorkloadValues is : added) {
      for (WorkloadValues was : removed) {
        if (was.id().label().equals(is.id().label())) {
          return was.key().changesTo(is.key());
        }
      }
    }
    return List.of();
  }

  private static Map<String, List<WorkloadValues>> byTest(List<WorkloadValues> workloads) {
    return workloads.stream()
        .collect(groupingBy(workload -> workload.id().test(), LinkedHashMap::new, toList()));
  }

  private static Uncompared onlyIn(ComparedRun run, GapKind kind, List<WorkloadValues> workloads) {
    List<String> labels = workloads.stream().map(each -> each.id().label()).distinct().toList();
    String message = "Only %s has %s.".formatted(run.name, Words.list(labels, 2));
    return new Uncompared(kind, workloads.getFirst().id().test(), null, message);
  }
}
