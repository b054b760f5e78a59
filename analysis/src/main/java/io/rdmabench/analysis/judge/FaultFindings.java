package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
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
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the findings about slow and failed pairs: one for each fault, naming the widest component
 * that the evidence supports.
 */
record FaultFindings(List<WorkloadGrader> graders, FaultLocalizer localizer, Fabric fabric) {
  private static final int MAX_PATHS = 1000;
  private static final int MAX_DISTURBED = 100;

  List<Finding> findings() {
    var findings = new ArrayList<>(components());
    findings.addAll(paths());
    List<SlowPair> unconfirmed = localizer.unconfirmed();
    if (!unconfirmed.isEmpty()) {
      findings.add(notRetested(unconfirmed));
    }
    graders.forEach(grader -> findings.addAll(grader.slowFabricFindings()));
    List<SlowPair> recovered = inconclusive(Grade.Recovered).toList();
    if (!recovered.isEmpty()) {
      findings.add(recovered(recovered));
    }
    for (SlowPair slow : inconclusive(Grade.Disturbed).limit(MAX_DISTURBED).toList()) {
      findings.add(Expectations.besideForeignTraffic(slow.row().subject(), slow.describe()));
    }
    inconclusive(Grade.Unconfirmed)
        .findFirst()
        .map(FaultFindings::unknownCeiling)
        .ifPresent(findings::add);
    return findings;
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

  private static <K, V> void append(Map<K, List<V>> lists, K key, V value) {
    lists.computeIfAbsent(key, _ -> new ArrayList<>()).add(value);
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
    if (faulty.stream().map(Component::rail).distinct().count() == 1) {
      about = about.onRail(faulty.getFirst().rail());
    }
    long pairs = slow.stream().map(SlowPair::pair).distinct().count();
    boolean hasOtherEnds = pairs > 1 && reason != Reason.SlowRail && reason != Reason.SlowGroup;
    String extent =
        Figures.count(pairs, "pair") + (hasOtherEnds ? " whose other ends do well elsewhere" : "");
    String message =
        "%s %s, in %s. %s".formatted(name, symptom(typical, direction), extent, typical.describe());
    Problem problem = typical.problem();
    return problem == null
        ? reason.about(about, message)
        : problem.reason().about(about, message, problem.remedy());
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
    var byEnds = new LinkedHashMap<Set<PortId>, List<SlowPair>>();
    for (SlowPair slow : localizer.unexplained()) {
      if (slow.isConfirmed() && !slow.missedExpectation()) {
        append(byEnds, Set.copyOf(List.of(slow.pair().client(), slow.pair().server())), slow);
      }
    }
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

  private static Finding notRetested(List<SlowPair> all) {
    return Reason.NotRetested.about(
        Subject.RUN.inTest(all.getFirst().row().workload().test()),
        "%s could not be measured again, and so neither pass nor fail. %s"
            .formatted(Figures.count(all.size(), "low reading"), all.getFirst().describe()));
  }

  private static Finding recovered(List<SlowPair> all) {
    SlowPair worst = Collections.min(all, comparingDouble(slow -> slow.row().score()));
    String were = Figures.count(all.size(), "reading") + (all.size() == 1 ? " was" : " were");
    return Reason.LowOnce.about(
        Subject.RUN,
        were + " low at first, and fine when measured again. The lowest: " + worst.describe());
  }

  private static Finding unknownCeiling(SlowPair slow) {
    return Reason.NoCeiling.about(
        slow.row().subject(),
        slow.describe() + " That ceiling is this host's, and the server's link is unknown.",
        "Say what the two should reach with --min-bandwidth, or run rdmabench serve there.");
  }

  private Stream<SlowPair> inconclusive(Grade grade) {
    return graders.stream()
        .flatMap(grader -> grader.inconclusive(grade))
        .filter(not(SlowPair::missedExpectation));
  }
}
