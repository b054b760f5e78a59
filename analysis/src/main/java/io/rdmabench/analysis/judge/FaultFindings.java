package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.function.Function.identity;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.results.Expectations;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the findings about slow and failed pairs: one for each fault, naming the widest component
 * that the evidence supports.
 */
record FaultFindings(List<WorkloadGrader> graders, FaultLocalizer localizer, Fabric fabric) {
  private static final int MAX_PATHS = 1000;
  private static final int MAX_DISTURBED = 100;

  Stream<Finding> findings() {
    return Stream.of(
            components().stream(),
            paths().stream(),
            notRetested().stream(),
            graders.stream().flatMap(WorkloadGrader::slowFabricFindings),
            recovered().stream(),
            disturbed(),
            unknownCeiling().stream())
        .flatMap(identity());
  }

  private List<Finding> components() {
    var findings = new ArrayList<Finding>();
    var byGroup = new LinkedHashMap<String, List<Component>>();
    var portsByGroup = new LinkedHashMap<Component, List<Component>>();
    for (Component faulty : localizer.evidence().keySet()) {
      switch (faulty.kind()) {
        case RAIL -> {
          String name = "The whole of " + faulty.rail();
          findings.add(finding(Reason.SlowRail, Subject.RUN, name, List.of(faulty)));
        }
        case GROUP -> append(byGroup, faulty.name(), faulty);
        case PORT -> append(portsByGroup, Component.groupOf(faulty.port(), fabric), faulty);
      }
    }
    var byNode = new TreeMap<String, List<Component>>(Words.NATURAL_ORDER);
    portsByGroup.forEach(
        (group, ports) -> {
          if (localizer.isMostOfGroup(ports.size(), group)) {
            ports.forEach(port -> append(byGroup, group.name(), port));
          } else {
            ports.forEach(port -> append(byNode, port.name(), port));
          }
        });
    byGroup.forEach((group, faulty) -> findings.add(ofGroup(group, faulty)));
    Map<String, Long> portsOfNode =
        fabric.ports().keySet().stream().collect(groupingBy(PortId::node, counting()));
    byNode.forEach(
        (node, ports) -> {
          if (ports.size() > 1 && ports.size() == portsOfNode.getOrDefault(node, 0L)) {
            String name = "%s, on all its %d ports,".formatted(node, ports.size());
            findings.add(finding(Reason.SlowNode, Subject.node(node), name, ports));
          } else {
            ports.forEach(port -> findings.add(ofPort(port)));
          }
        });
    return findings;
  }

  private static <K> void append(Map<K, List<Component>> lists, K key, Component component) {
    lists.computeIfAbsent(key, _ -> new ArrayList<>()).add(component);
  }

  private Finding ofGroup(String group, List<Component> faulty) {
    String rails = Words.list(faulty.stream().map(Component::rail).distinct().toList());
    String name = "The group %s (%s)".formatted(group, rails);
    return finding(Reason.SlowGroup, Subject.group(group), name, faulty);
  }

  private Finding ofPort(Component port) {
    Endpoint end = fabric.port(port.port()).endpoint();
    return finding(Reason.SlowPort, Subject.port(end), end.label(), List.of(port));
  }

  /** If a pair failed, its problem gives the reason and the remedy instead. */
  private Finding finding(Reason reason, Subject subject, String name, List<Component> faulty) {
    List<SlowPair> slow =
        faulty.stream()
            .flatMap(each -> requireNonNull(localizer.evidence().get(each)).stream())
            .toList();
    SlowPair typical = typical(slow);
    List<Optional<Finding.Direction>> directions =
        faulty.stream().map(localizer.faults()::directionOf).distinct().toList();
    Finding.Direction direction =
        directions.size() == 1 ? directions.getFirst().orElse(null) : null;
    Subject about = subject.inDirection(direction).inTest(typical.row().workload().test());
    boolean oneRail = faulty.stream().map(Component::rail).distinct().count() == 1;
    long pairs = slow.stream().map(SlowPair::pair).distinct().count();
    Problem problem = typical.problem();
    return (problem == null ? reason : problem.reason())
        .about(
            oneRail ? about.onRail(faulty.getFirst().rail()) : about,
            "%s %s, in %s%s. %s"
                .formatted(
                    name,
                    symptom(typical, direction),
                    Figures.count(pairs, "pair"),
                    pairs == 1 || reason == Reason.SlowRail || reason == Reason.SlowGroup
                        ? ""
                        : " whose other ends do well elsewhere",
                    typical.describe()),
            problem == null ? reason.remedy() : problem.remedy());
  }

  private static String symptom(SlowPair typical, Finding.@Nullable Direction direction) {
    double score = typical.row().score();
    if (typical.problem() != null) {
      return "fails";
    } else if (typical.row().metric().isLatency()) {
      return "has %s times the latency of comparable ports"
          .formatted(Figures.number(Math.round(10 / score) / 10.0));
    }
    String verb =
        direction == null
            ? "moves data"
            : direction == Finding.Direction.Outbound ? "sends" : "receives";
    return typical.missedThreshold() == null
        ? "%s at %s of comparable ports".formatted(verb, Words.percent(score))
        : verb + " too slowly";
  }

  /** The pair to quote: one that failed, or else the median one of the first workload. */
  private static SlowPair typical(List<SlowPair> slow) {
    List<SlowPair> ofFirstWorkload =
        slow.stream()
            .filter(each -> each.grader().equals(slow.getFirst().grader()))
            .sorted(comparingDouble(each -> each.row().score()))
            .toList();
    return slow.stream()
        .filter(each -> each.problem() != null)
        .findFirst()
        .orElse(ofFirstWorkload.get(ofFirstWorkload.size() / 2));
  }

  /** The confirmed pairs that no component explains. Each names both ends, and blames neither. */
  private List<Finding> paths() {
    Map<Set<PortId>, List<SlowPair>> byEnds =
        localizer
            .unexplained()
            .filter(slow -> slow.isConfirmed() && !slow.missedExpectation())
            .collect(
                groupingBy(
                    slow -> Set.copyOf(List.of(slow.pair().client(), slow.pair().server())),
                    LinkedHashMap::new,
                    Collectors.toList()));
    var findings = new ArrayList<Finding>();
    byEnds.values().stream().limit(MAX_PATHS).forEach(slow -> findings.add(ofPath(typical(slow))));
    if (byEnds.size() > MAX_PATHS) {
      findings.add(
          Reason.SlowPath.about(
              Subject.RUN,
              "%d more pairs are slow or fail, with no port in common."
                  .formatted(byEnds.size() - MAX_PATHS),
              "Check the spine for errors, and for flows that collide."));
    }
    return findings;
  }

  private static Finding ofPath(SlowPair slow) {
    Problem problem = slow.problem();
    return problem != null
        ? problem.reason().about(slow.row().subject(), slow.describe(), problem.remedy())
        : Reason.SlowPath.about(
            slow.row().subject(),
            slow.describe() + " A retest agreed. No other pair shows either end to be at fault.");
  }

  private Optional<Finding> notRetested() {
    List<SlowPair> all = localizer.unconfirmed();
    return all.stream()
        .findFirst()
        .map(
            first ->
                Reason.NotRetested.about(
                    Subject.RUN.inTest(first.row().workload().test()),
                    "%s could not be measured again, and so neither pass nor fail. %s"
                        .formatted(Figures.count(all.size(), "low reading"), first.describe())));
  }

  private Optional<Finding> recovered() {
    List<SlowPair> all = inconclusive(Grade.Recovered).toList();
    return all.stream()
        .min(comparingDouble(slow -> slow.row().score()))
        .map(
            worst ->
                Reason.LowOnce.about(
                    Subject.RUN,
                    "%s %s low at first, and fine when measured again. The lowest: %s"
                        .formatted(
                            Figures.count(all.size(), "reading"),
                            all.size() == 1 ? "was" : "were",
                            worst.describe())));
  }

  private Stream<Finding> disturbed() {
    return inconclusive(Grade.Disturbed)
        .limit(MAX_DISTURBED)
        .map(slow -> Expectations.besideForeignTraffic(slow.row().subject(), slow.describe()));
  }

  private Optional<Finding> unknownCeiling() {
    return inconclusive(Grade.Unconfirmed)
        .findFirst()
        .map(
            slow ->
                Reason.NoCeiling.about(
                    slow.row().subject(),
                    slow.describe()
                        + " That ceiling is this host's, and the server's link is unknown.",
                    "Say what the two should reach with --min-bandwidth, or run rdmabench serve"
                        + " there."));
  }

  private Stream<SlowPair> inconclusive(Grade grade) {
    return graders.stream()
        .flatMap(grader -> grader.inconclusive(grade))
        .filter(not(SlowPair::missedExpectation));
  }
}
