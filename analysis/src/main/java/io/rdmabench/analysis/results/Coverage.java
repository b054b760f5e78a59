package io.rdmabench.analysis.results;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.UntestedPort;
import io.rdmabench.analysis.fabric.UntestedPort.Cause;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The one rule for what a pass covers. Every node and port that the user meant is measured, or
 * excused and counted in the verdict's first sentence, or else the run does not pass.
 */
public final class Coverage {
  private final List<Finding> gaps = new ArrayList<>();
  private final List<String> excused = new ArrayList<>();
  private final Set<String> uncoveredNodes = new HashSet<>();
  private long excusedCount;

  /** The exclusions are the findings about the nodes that the run left out or lost. */
  public Coverage(Plan plan, Fabric fabric, List<Finding> exclusions) {
    Set<String> named = new HashSet<>(plan.namedNodes());
    named.addAll(plan.nodesInPatterns());
    List<String> busy = nodesWith(Reason.NodeBusy, exclusions);
    boolean skipsBusy = plan.whenBusy() == NodesSpec.WhenBusy.Skip;
    List<String> required =
        busy.stream().filter(node -> !skipsBusy || named.contains(node)).toList();
    addBusy(required);
    excuse(busy.size() - required.size(), "busy node", "");
    excuse(nodesWith(Reason.NodeCordoned, exclusions).size(), "cordoned node", "");
    excuse(
        nodesWith(Reason.NodeWithoutResource, exclusions).size(), "node", " without the resource");
    excuse(nodesWith(Reason.NodeWithoutRdma, exclusions).size(), "node", " without RDMA");
    excuse(nodesWith(Reason.HostNotSelected, exclusions).size(), "listed host", "");
    // Storage traffic chooses its own ports.
    if (plan.isInspectOnly() || !plan.tests().isEmpty()) {
      Set<String> skipped = Set.copyOf(busy);
      addPorts(
          fabric.untested().stream()
              .filter(port -> !skipped.contains(port.node()))
              // An inspection reads the ports on no rail too.
              .filter(port -> !plan.isInspectOnly() || port.cause() != Cause.ON_NO_RAIL)
              .toList());
    }
  }

  /** The coverage of an inspection of one host. */
  public Coverage(Fabric host) {
    addPorts(host.untested());
  }

  /**
   * A finding if the run has fewer nodes than nodes.minCount.
   *
   * @param verb what was done to the nodes, such as "measured"
   */
  public static Optional<Finding> tooFewNodes(Plan plan, int nodes, String verb) {
    Integer minCount = plan.nodes().minCount();
    if (minCount == null || nodes >= minCount) {
      return Optional.empty();
    }
    String were = Figures.count(nodes, "node") + (nodes == 1 ? " was" : " were");
    return Optional.of(
        Reason.TooFewNodes.about(
            Subject.RUN,
            "%s %s, and minCount is %d.".formatted(were, verb, minCount),
            "Check the selector and the nodes that were left out, or lower minCount."));
  }

  /** The findings about what was not covered. Each keeps the run from passing. */
  public List<Finding> gaps() {
    return gaps;
  }

  /** The end of a pass's first sentence, such as {@code ; 97 busy nodes were left out}. */
  public String leftOut() {
    if (excused.isEmpty()) {
      return "";
    }
    String allButLast = String.join(", ", excused.subList(0, excused.size() - 1));
    return "; %s%s %s left out"
        .formatted(
            allButLast.isEmpty() ? "" : allButLast + " and ",
            excused.getLast(),
            excusedCount == 1 ? "was" : "were");
  }

  public boolean covers(String node) {
    return !uncoveredNodes.contains(node);
  }

  /**
   * Adds what a test left unmeasured, and returns whether there was any.
   *
   * @param explained whether another finding explains the gap, which then gets none of its own
   */
  public boolean addTest(TestCoverage test, List<PortId> ports, boolean explained) {
    Optional<Finding> gap = test.gap(ports);
    gap.filter(_ -> !explained).ifPresent(gaps::add);
    // Measurements that are missing for no known reason may be any node's.
    ports.stream()
        .filter(port -> !test.covers(port) || (test.isIncomplete() && !explained))
        .forEach(port -> uncoveredNodes.add(port.node()));
    return gap.isPresent();
  }

  private void addBusy(List<String> nodes) {
    if (!nodes.isEmpty()) {
      addGap(
          nodes,
          "%s %s busy, and so not measured."
              .formatted(Words.list(nodes), nodes.size() == 1 ? "was" : "were"),
          "A node that is named or waited for is never skipped. Run again when it is free, or"
              + " set nodes.whenBusy to Run.");
    }
  }

  private void addPorts(List<UntestedPort> untested) {
    for (Cause cause : Cause.values()) {
      List<UntestedPort> ports = untested.stream().filter(port -> port.cause() == cause).toList();
      switch (cause) {
        case ON_NO_RAIL -> excuse(ports.size(), "port", " on no rail");
        case CANNOT_BE_OPENED ->
            addUncovered(
                ports,
                "verbs cannot open them",
                "The other findings say what is missing. If other ports are meant, declare the"
                    + " rails.");
        case WITHHELD ->
            addUncovered(
                ports,
                "other pods hold them or they are unhealthy",
                "Run again when the whole pool is free.");
        case NOT_GRANTED ->
            addUncovered(
                ports,
                "the resource that runners request does not grant them",
                "Declare a rail for each resource, or only the rails that you mean.");
        case CARD_WITHOUT_LINK ->
            addUncovered(
                ports,
                "their cards have no link",
                "If a whole rail is down, check its switch. If they are spares, declare a rail with"
                    + " a match for each card that you mean (-d on the command line).");
        case BOND_MEMBER_DOWN ->
            addUncovered(
                ports,
                "these members of bonds have no link",
                Reason.BondMemberDown.remedy()
                    + " If that is meant, declare the rail with a match.");
      }
    }
  }

  private void addUncovered(List<UntestedPort> ports, String why, String remedy) {
    if (!ports.isEmpty()) {
      List<String> nodes = ports.stream().map(UntestedPort::node).distinct().toList();
      List<String> labels =
          ports.stream().map(UntestedPort::label).distinct().sorted(Words.NATURAL_ORDER).toList();
      uncoveredNodes.addAll(nodes);
      String which = Words.list(labels) + " on " + Words.list(nodes, 4);
      addGap(nodes, "Not covered, since %s: %s.".formatted(why, which), remedy);
    }
  }

  private void addGap(List<String> nodes, String message, String remedy) {
    Subject subject = nodes.size() == 1 ? Subject.node(nodes.getFirst()) : Subject.RUN;
    Finding gap = Reason.NotCovered.about(subject, message, remedy);
    gaps.add(
        nodes.size() == 1
            ? gap
            : gap.standingFor(
                nodes.stream()
                    .map(node -> Reason.NotCovered.about(Subject.node(node), ""))
                    .toList()));
  }

  private void excuse(long count, String noun, String qualifier) {
    if (count > 0) {
      excused.add(Figures.count(count, noun) + qualifier);
      excusedCount += count;
    }
  }

  private static List<String> nodesWith(Reason reason, List<Finding> findings) {
    return findings.stream()
        .filter(finding -> Reason.of(finding) == reason)
        .flatMap(finding -> Stream.ofNullable(finding.node()))
        .distinct()
        .toList();
  }
}
