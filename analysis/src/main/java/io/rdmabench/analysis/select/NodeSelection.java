package io.rdmabench.analysis.select;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.RunSizeLimit;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.protocol.Selection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses a run's nodes. None that was asked for is left out in silence. */
public final class NodeSelection {
  private final Plan plan;
  private final List<NodeInfo> cluster;
  private final Set<String> named;
  private final GpuNodes gpus;
  private final RdmaNodes rdma;
  private final List<Finding> findings = new ArrayList<>();
  private final Map<String, Selection.Details> details = new TreeMap<>();

  private NodeSelection(Plan plan, List<NodeInfo> cluster) {
    this.plan = plan;
    this.cluster = cluster;
    gpus = new GpuNodes(plan);
    rdma = new RdmaNodes(plan, cluster);
    named = new LinkedHashSet<>(plan.namedNodes());
  }

  /** A selection with no nodes ends the run at once, for the reasons that it gives. */
  public static Selection select(Plan plan, List<NodeInfo> cluster) {
    return new NodeSelection(plan, cluster).select();
  }

  /**
   * The rounds of a selection, as far as they can be known before its runners have found their
   * rails.
   */
  public static PlannedRounds outline(Plan plan, Selection selection, int foundRails) {
    List<String> rails =
        (plan.rails().isEmpty()
                    || (plan.rails().size() == 1 && plan.rails().getFirst().mayGrantSeveralPorts())
                ? IntStream.range(0, foundRails).mapToObj(Rail::discovered)
                : plan.rails().stream())
            .map(Rail::name)
            .toList();
    return new PlannedRounds(plan, selection.nodes(), selection.groups(), rails);
  }

  /**
   * The spec's timeout, or else a backstop behind the deadlines that each round has, with room for
   * retests.
   */
  public static Duration timeout(Plan plan, Selection selection) {
    if (plan.timeout() != null) {
      return plan.timeout();
    }
    Duration rounds = outline(plan, selection, RailSpec.MAX_RAILS / 2).totals().timeLimit();
    return Collections.min(
        List.of(
            plan.policy()
                .startTimeout()
                .plus(rounds.multipliedBy(3))
                .plus(StorageRoundPlan.timeout(plan, selection.nodes().size())),
            Duration.ofDays(30)));
  }

  private Selection select() {
    Map<String, NodeInfo> byName = cluster.stream().collect(toMap(NodeInfo::name, node -> node));
    List<String> unknown =
        Stream.concat(named.stream(), plan.nodesInPatterns().stream())
            .distinct()
            .filter(name -> !byName.containsKey(name))
            .toList();
    if (!unknown.isEmpty()) {
      return refuse(
          Reason.UnknownNode,
          "The cluster has no node called %s. It has: %s."
              .formatted(Words.list(unknown), Words.list(sortedNames(cluster.stream()))),
          "Correct the name; kubectl get nodes lists them all.");
    }
    for (String resource : plan.resources().keySet()) {
      if (cluster.stream().noneMatch(node -> node.offers(resource))) {
        List<String> offered =
            cluster.stream()
                .flatMap(node -> node.capacity().entrySet().stream())
                .filter(entry -> entry.getValue() > 0)
                .map(Map.Entry::getKey)
                .distinct()
                .sorted()
                .toList();
        return refuse(
            Reason.NoNodes,
            "No node offers the resource %s. The extended resources on offer: %s."
                .formatted(resource, Words.list(offered)),
            "Install an RDMA device plugin, and name its resource in the chart's"
                + " runner.resourceName or in the rail's resourceName.");
      }
    }
    Optional<Finding> noGpus = gpus.refusal(cluster);
    if (noGpus.isPresent()) {
      return refuse(noGpus.get());
    }
    List<NodeInfo> asked =
        plan.nodes().names() != null || plan.namesAllNodes()
            ? named.stream().map(name -> requireNonNull(byName.get(name))).toList()
            : cluster.stream()
                .filter(node -> named.contains(node.name()) || isMatched(node))
                .sorted(comparing(NodeInfo::name, Words.NATURAL_ORDER))
                .toList();
    if (asked.isEmpty()) {
      return refuse(
          Reason.NoNodes,
          "No node matches the selector.",
          "Check it against kubectl get nodes --show-labels.");
    }
    var fitness = new NodeEligibility(plan, named, findings::add);
    asked.forEach(node -> details.put(node.name(), detailsOf(node)));
    return complete(asked.stream().filter(fitness::isFit).toList());
  }

  private Selection complete(List<NodeInfo> fit) {
    String label = plan.nodes().topologyLabel();
    List<String> unlabelled =
        sortedNames(
            fit.stream()
                .filter(node -> label != null && node.labels().getOrDefault(label, "").isEmpty()));
    if (!unlabelled.isEmpty()) {
      return refuse(
          Reason.GroupUnknown,
          "The label %s is missing from %s.".formatted(label, Words.list(unlabelled)),
          "Label those nodes, or correct nodes.topologyLabel.");
    }
    var selection =
        new Selection(
            fit.stream().map(NodeInfo::name).toList(),
            label == null
                ? Map.of()
                : fit.stream()
                    .collect(toMap(NodeInfo::name, node -> node.labels().getOrDefault(label, ""))),
            gpus.requests(fit),
            Stream.concat(findings.stream(), gpus.untested(fit)).toList(),
            details,
            List.of());
    PlannedRounds outline = outline(plan, selection, 1);
    if (!plan.tests().isEmpty() && outline.roundsFrom(0).findAny().isEmpty()) {
      return refuse(
          Reason.TooFewNodes,
          "The pattern %s has no pair among the nodes that can be tested: %s."
              .formatted(plan.patternNames(), Words.list(selection.nodes())),
          "Select more nodes (Incast needs three), see the findings for any that were left out, or"
              + " use pattern Loopback.");
    }
    return RunSizeLimit.refusal(outline).map(this::refuse).orElse(selection);
  }

  private Selection.Details detailsOf(NodeInfo node) {
    return new Selection.Details(
        node.uid(),
        node.machineKind(),
        plan.presumesRdmaOn(node.name()),
        plan.resources().keySet().stream()
            .collect(
                toMap(
                    resource -> resource,
                    resource ->
                        new Selection.Units(
                            node.capacity().getOrDefault(resource, 0L),
                            node.freeUnits(resource)))));
  }

  private boolean isMatched(NodeInfo node) {
    if (plan.nodes().selector() != null) {
      return LabelSelectors.matches(plan.nodes().selector(), node.labels());
    } else if (!new RunnerPlacement(plan).isSelected(node)) {
      return false;
    } else if (rdma.hasLostIt(node)) {
      return true;
    }
    Optional<Finding> passedOver =
        rdma.isPlain(node)
            ? Optional.of(
                NonRdmaNodes.finding(node.name(), "takes no runner and shows no sign of RDMA"))
            : rdma.offers(node) ? gpus.passOver(node) : withoutResource(node);
    passedOver.ifPresent(findings::add);
    return rdma.offers(node) && passedOver.isEmpty();
  }

  private Optional<Finding> withoutResource(NodeInfo node) {
    return Optional.of(Words.list(plan.resources().keySet()))
        .filter(_ -> rdma.listsNone(node) || rdma.neverGotIt(node))
        .map(
            resources ->
                Reason.NodeWithoutResource.about(
                    Subject.node(node.name()),
                    (rdma.listsNone(node)
                            ? "%s lists %s with a capacity of 0, and was not tested."
                            : "%s is like the nodes that offer %s in its labels and kind, but"
                                + " offers none, and was not tested.")
                        .formatted(node.name(), resources),
                    "If it should have RDMA, check its cards and its device plugin. With a"
                        + " selector, such a node fails the run."));
  }

  private Selection refuse(Reason reason, String message, String remedy) {
    return refuse(reason.about(Subject.RUN, message, remedy));
  }

  private Selection refuse(Finding why) {
    return new Selection(
        List.of(),
        Map.of(),
        Map.of(),
        Stream.concat(findings.stream(), Stream.of(why)).toList(),
        details,
        List.of());
  }

  private static List<String> sortedNames(Stream<NodeInfo> nodes) {
    return nodes.map(NodeInfo::name).sorted(Words.NATURAL_ORDER).toList();
  }
}
