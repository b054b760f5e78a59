package io.rdmabench.analysis.select;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.RunSizeLimit;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.protocol.Selection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Applies a plan to the hosts that the user listed, as {@link NodeSelection} does to a cluster. A
 * mistake is refused before any host is called.
 */
public final class HostSelection {
  private static final int SPARE_PEERS = 28;

  private HostSelection() {}

  /** The hosts are given in order, each with the labels that its line of a host file has. */
  public static Selection select(Plan plan, SequencedMap<String, Map<String, String>> hosts) {
    var unknown = new LinkedHashSet<>(plan.namedNodes());
    unknown.addAll(plan.nodesInPatterns());
    unknown.removeAll(hosts.keySet());
    if (!unknown.isEmpty()) {
      throw new InvalidInputException(
          "The spec names %s, and the hosts are %s. Add them to the hosts, or correct the spec."
              .formatted(Words.list(unknown), Words.list(hosts.keySet())));
    }
    List<String> nodes =
        plan.nodes().names() != null || plan.namesAllNodes()
            ? listed(plan, hosts.keySet())
            : matching(plan, hosts);
    var selection =
        new Selection(nodes, groups(plan, nodes, hosts), unused(plan, nodes, hosts.keySet()));
    PlannedRounds outline = NodeSelection.outline(plan, selection, 1);
    if (!plan.tests().isEmpty() && outline.roundsFrom(0).findAny().isEmpty()) {
      throw new InvalidInputException(
          "The pattern %s has no pair among %s. List more hosts, or measure each against itself with --loopback."
              .formatted(plan.patternNames(), Words.list(nodes)));
    }
    Optional<Finding> tooLarge = RunSizeLimit.refusal(outline);
    if (tooLarge.isPresent()) {
      throw new InvalidInputException(tooLarge.get().message() + " " + tooLarge.get().remedy());
    }
    return selection;
  }

  /**
   * The plan in which the selected hosts count as named, so that the run cannot pass without one.
   * Only a whenBusy of Skip that the user wrote excuses those that are busy.
   */
  public static Plan naming(Plan plan, Selection selection) {
    NodesSpec nodes = plan.nodes();
    return nodes.whenBusy() == NodesSpec.WhenBusy.Skip || nodes.names() != null
        ? plan
        : plan.withNodes(
            new NodesSpec(
                null,
                selection.nodes(),
                null,
                null,
                nodes.minCount(),
                null,
                nodes.whenBusy(),
                nodes.topologyLabel(),
                null));
  }

  /** The selected hosts with only the peers that they need, once it is known which are free. */
  public static List<String> withPeersAmong(
      Plan plan, Selection selection, Predicate<String> isFree) {
    Set<String> peers = Set.copyOf(plan.nodes().peersOrNone());
    return new GoodPeers(plan)
        .around(
            selection.nodes().stream().filter(not(peers::contains)).toList(),
            selection.nodes().stream().filter(peers::contains).filter(isFree).toList(),
            node -> selection.groups().getOrDefault(node, ""));
  }

  /** More peers are called than the run needs, since some may be busy or down. */
  private static List<String> listed(Plan plan, Set<String> hosts) {
    var nodes = new ArrayList<>(plan.namedNodes());
    plan.nodes().ifFreeOrNone().stream().filter(hosts::contains).forEach(nodes::add);
    long called =
        plan.nodes().topologyLabel() == null
            ? new GoodPeers(plan).wanted(nodes.size()) + SPARE_PEERS
            : Long.MAX_VALUE;
    plan.nodes().peersOrNone().stream().filter(hosts::contains).limit(called).forEach(nodes::add);
    return nodes;
  }

  /** A selector that was written for a cluster says nothing about hosts that have no labels. */
  private static List<String> matching(Plan plan, Map<String, Map<String, String>> hosts) {
    LabelSelector selector = plan.nodes().selector();
    if (selector == null || hosts.values().stream().allMatch(Map::isEmpty)) {
      return List.copyOf(hosts.keySet());
    }
    List<String> named = plan.namedNodes();
    List<String> nodes =
        hosts.entrySet().stream()
            .filter(
                host ->
                    named.contains(host.getKey())
                        || LabelSelectors.matches(selector, host.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    if (nodes.isEmpty()) {
      throw new InvalidInputException(
          "spec.nodes.selector",
          "no host matches it. Write its labels after the names in the host file, or remove it.");
    }
    return nodes;
  }

  private static List<Finding> unused(Plan plan, List<String> nodes, Set<String> hosts) {
    return hosts.stream()
        .filter(not(Set.copyOf(plan.nodes().peersOrNone())::contains))
        .filter(not(Set.copyOf(nodes)::contains))
        .map(
            host ->
                Reason.HostNotSelected.about(
                    Subject.node(host), host + " is listed, and the spec leaves it out."))
        .toList();
  }

  private static Map<String, String> groups(
      Plan plan, List<String> nodes, Map<String, Map<String, String>> hosts) {
    String label = plan.nodes().topologyLabel();
    if (label == null) {
      return Map.of();
    }
    var groups = new HashMap<String, String>();
    nodes.forEach(
        node -> groups.put(node, requireNonNull(hosts.get(node)).getOrDefault(label, "")));
    List<String> unlabelled = nodes.stream().filter(node -> "".equals(groups.get(node))).toList();
    if (!unlabelled.isEmpty()) {
      throw new InvalidInputException(
          "spec.nodes.topologyLabel",
          "the label %s is missing from %s. Give it in a host file, on lines like: %s %1$s=leaf1"
              .formatted(label, Words.list(unlabelled), unlabelled.getFirst()));
    }
    return groups;
  }
}
