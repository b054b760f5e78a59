package io.rdmabench.analysis.select;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.RunSizeLimit;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.protocol.Selection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Selects the nodes of a run. A node that was asked for and is left out gets a finding. */
public final class NodeSelection {
  private static final Duration MAX_TIMEOUT = Duration.ofDays(30);

  private final Plan plan;
  private final List<NodeInfo> cluster;
  private final Map<String, NodeInfo> byName;
  private final List<Finding> findings = new ArrayList<>();
  private final Map<String, Selection.Details> details = new TreeMap<>();

  private NodeSelection(Plan plan, List<NodeInfo> cluster) {
    this.plan = plan;
    this.cluster = cluster;
    byName = cluster.stream().collect(toMap(NodeInfo::name, node -> node));
  }

  /** If the selection has no nodes, its findings say why, and the run ends at once. */
  public static Selection select(Plan plan, List<NodeInfo> cluster) {
    var selection = new NodeSelection(plan, cluster);
    Optional<Finding> refusal = selection.unknownNodes().or(selection::resourceNotOffered);
    return refusal.map(selection::refuse).orElseGet(selection::selectNodes);
  }

  /** Plans the rounds before any runner has started, with a guess at how many rails it finds. */
  public static PlannedRounds outline(Plan plan, Selection selection, int discoveredRails) {
    List<Rail> declared = plan.rails();
    List<String> rails =
        declared.isEmpty() || (declared.size() == 1 && declared.getFirst().mayGrantSeveralPorts())
            ? IntStream.range(0, discoveredRails).mapToObj(Rail::defaultName).toList()
            : declared.stream().map(Rail::name).toList();
    return new PlannedRounds(plan, selection.nodes(), selection.groups(), rails);
  }

  /** The spec's timeout, or else one that covers every round's deadline and the experiments. */
  public static Duration timeout(Plan plan, Selection selection) {
    if (plan.timeout() != null) {
      return plan.timeout();
    }
    PlannedRounds outline = outline(plan, selection, RailSpec.MAX_RAILS / 2);
    Duration rounds =
        outline.totals().timeLimit().multipliedBy(3).plus(outline.experimentTimeLimit());
    Duration storage = StorageRoundPlan.timeout(plan, selection.nodes().size());
    Duration total = plan.policy().startTimeout().plus(rounds).plus(storage);
    return Collections.min(List.of(total, MAX_TIMEOUT));
  }

  private Optional<Finding> unknownNodes() {
    var unknown = new LinkedHashSet<>(plan.namedNodes());
    unknown.addAll(plan.nodesInPatterns());
    unknown.removeAll(byName.keySet());
    if (unknown.isEmpty()) {
      return Optional.empty();
    }
    String message =
        "The cluster has no node called %s. It has: %s."
            .formatted(Words.list(unknown), Words.list(sortedNames(cluster.stream())));
    return Optional.of(Reason.UnknownNode.about(Subject.RUN, message));
  }

  private Optional<Finding> resourceNotOffered() {
    var offered = new TreeSet<String>();
    for (NodeInfo node : cluster) {
      node.capacity().keySet().stream().filter(node::offers).forEach(offered::add);
    }
    for (String resource : plan.resources().keySet()) {
      if (!offered.contains(resource)) {
        String message =
            "No node offers the resource %s. The extended resources on offer: %s."
                .formatted(resource, Words.list(offered));
        return Optional.of(Reason.NoNodes.about(Subject.RUN, message));
      }
    }
    String gpus = plan.gpuResource().orElse(null);
    if (gpus == null || offered.contains(gpus)) {
      return Optional.empty();
    }
    var type = plan.gpuType().orElseThrow();
    String message =
        "The tests use %s memory, and no node offers the resource %s.".formatted(type, gpus);
    String remedy =
        "Check memory.type and the GPU's device plugin, or correct the chart's runner.gpus.%s.resourceName."
            .formatted(type);
    return Optional.of(Reason.NoNodes.about(Subject.RUN, message, remedy));
  }

  private Selection selectNodes() {
    var named = new LinkedHashSet<>(plan.namedNodes());
    List<NodeInfo> requested =
        plan.nodes().names() != null || plan.namesAllNodes()
            ? existing(Stream.concat(named.stream(), plan.nodes().ifFreeOrNone().stream())).toList()
            : matchingNodes();
    if (requested.isEmpty()) {
      String remedy = "Check it against kubectl get nodes --show-labels.";
      return refuse(Reason.NoNodes.about(Subject.RUN, "No node matches the selector.", remedy));
    }

    var eligibility = new NodeEligibility(plan, named, findings::add);
    List<NodeInfo> nodes = withPeers(requested.stream().filter(eligibility::isEligible).toList());
    Stream.concat(requested.stream(), nodes.stream())
        .forEach(node -> details.put(node.name(), detailsOf(node)));

    var groups = new HashMap<String, String>();
    String label = plan.nodes().topologyLabel();
    if (label != null) {
      nodes.forEach(node -> groups.put(node.name(), node.labels().getOrDefault(label, "")));
    }
    List<String> unlabelled =
        sortedNames(nodes.stream().filter(node -> "".equals(groups.get(node.name()))));
    if (!unlabelled.isEmpty()) {
      String message = "The label %s is missing from %s.".formatted(label, Words.list(unlabelled));
      return refuse(Reason.GroupUnknown.about(Subject.RUN, message));
    }

    List<String> names = nodes.stream().map(NodeInfo::name).toList();
    List<Finding> all = Stream.concat(findings.stream(), untestedGpus(nodes).stream()).toList();
    var selection = new Selection(names, groups, gpuRequests(nodes), all, details, List.of());
    PlannedRounds outline = outline(plan, selection, 1);
    if (!plan.tests().isEmpty() && outline.roundsFrom(0).findAny().isEmpty()) {
      String message =
          "The pattern %s has no pair among the nodes that can be tested: %s."
              .formatted(plan.patternNames(), Words.list(names));
      return refuse(Reason.TooFewNodes.about(Subject.RUN, message));
    }
    return RunSizeLimit.refusal(outline).map(this::refuse).orElse(selection);
  }

  /** A peer that cannot take part is passed over, and gets no finding. */
  private List<NodeInfo> withPeers(List<NodeInfo> tested) {
    List<String> free =
        existing(plan.nodes().peersOrNone().stream())
            .filter(new NodeEligibility(plan, Set.of(), _ -> {})::isEligible)
            .filter(peer -> !peer.isMarked())
            .sorted(comparing(peer -> peer.busyWith() != null))
            .map(NodeInfo::name)
            .toList();
    String label = requireNonNullElse(plan.nodes().topologyLabel(), "");
    List<String> order =
        new GoodPeers(plan)
            .around(
                tested.stream().map(NodeInfo::name).toList(),
                free,
                name -> requireNonNull(byName.get(name)).labels().getOrDefault(label, ""));
    return existing(order.stream()).toList();
  }

  private Stream<NodeInfo> existing(Stream<String> names) {
    return names.flatMap(name -> Stream.ofNullable(byName.get(name)));
  }

  /** Returns the nodes that the plan asks for, and reports those that it may have meant too. */
  private List<NodeInfo> matchingNodes() {
    var matcher = new NodeMatcher(plan, cluster);
    var matching = new ArrayList<NodeInfo>();
    String rdma = Words.list(plan.resources().keySet());
    for (NodeInfo node : cluster) {
      switch (matcher.match(node)) {
        case INCLUDED -> matching.add(node);
        case NO_RDMA ->
            findings.add(
                NonRdmaNodes.finding(node.name(), "takes no runner and shows no sign of RDMA"));
        case NO_GPUS ->
            findings.add(
                Reason.NodeWithoutResource.about(
                    Subject.node(node.name()),
                    "%s has no %s, and was not tested."
                        .formatted(node.name(), plan.gpuResource().orElseThrow()),
                    "If it should have GPUs, check them and their device plugin. If not, choose the"
                        + " nodes with a selector."));
        case ZERO_CAPACITY ->
            reportNoResource(node, "lists %s with a capacity of 0".formatted(rdma));
        case RESOURCE_EXPECTED ->
            reportNoResource(
                node,
                "is like the nodes that offer %s in its labels and kind, but offers none"
                    .formatted(rdma));
        case NOT_SELECTED, NO_RESOURCE -> {}
      }
    }
    matching.sort(comparing(NodeInfo::name, Words.NATURAL_ORDER));
    return matching;
  }

  private void reportNoResource(NodeInfo node, String why) {
    String message = "%s %s, and was not tested.".formatted(node.name(), why);
    findings.add(Reason.NodeWithoutResource.about(Subject.node(node.name()), message));
  }

  private Selection.Details detailsOf(NodeInfo node) {
    var units = new HashMap<String, Selection.Units>();
    for (String resource : plan.resources().keySet()) {
      units.put(resource, new Selection.Units(node.totalUnits(resource), node.freeUnits(resource)));
    }
    return new Selection.Details(
        node.uid(), node.machineKind(), plan.presumesRdmaOn(node.name()), units);
  }

  /**
   * How many GPUs each runner requests. It requests all of them, because only a running runner can
   * tell which are near its cards. Where other pods may hold some, it requests none, so that it can
   * be scheduled.
   */
  private Map<String, Long> gpuRequests(List<NodeInfo> nodes) {
    String gpus = plan.gpuResource().orElse(null);
    if (gpus == null || plan.whenBusy() == NodesSpec.WhenBusy.Run) {
      return Map.of();
    }
    return nodes.stream()
        .filter(node -> node.freeUnits(gpus) == node.healthyUnits(gpus))
        .collect(toMap(NodeInfo::name, node -> node.healthyUnits(gpus)));
  }

  /** Notes GPUs that no test uses: a pass on host memory does not cover a training job's path. */
  private List<Finding> untestedGpus(List<NodeInfo> nodes) {
    var notes = new ArrayList<Finding>();
    for (var kind : new TreeMap<>(plan.policy().gpuResources()).entrySet()) {
      long count = nodes.stream().filter(node -> node.offers(kind.getValue())).count();
      if (count > 0 && plan.gpuType().isEmpty()) {
        notes.add(
            Reason.GpuMemoryUntested.about(
                Subject.RUN,
                "Only host memory was tested on %s with %s, so the path between card and GPU was not."
                    .formatted(Figures.count(count, "node"), kind.getValue()),
                "To test it, add a test with memory: {type: %s}.".formatted(kind.getKey())));
      }
    }
    return notes;
  }

  private Selection refuse(Finding why) {
    findings.add(why);
    return new Selection(List.of(), Map.of(), Map.of(), findings, details, List.of());
  }

  private static List<String> sortedNames(Stream<NodeInfo> nodes) {
    return nodes.map(NodeInfo::name).sorted(Words.NATURAL_ORDER).toList();
  }
}
