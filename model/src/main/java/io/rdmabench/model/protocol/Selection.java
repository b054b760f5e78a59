package io.rdmabench.model.protocol;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.rdmabench.crds.status.Finding;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The nodes of a run, as they were selected when it left the queue.
 *
 * @param groups each node's topology group, where it has one
 * @param gpus how many GPUs each node's runner requests, where it requests any
 * @param findings about the nodes that were asked for and left out
 * @param details of each node that was asked for; empty outside a cluster
 * @param exclusiveResources the RDMA resources of which each unit has turned out to grant one
 *     device
 */
public record Selection(
    List<String> nodes,
    Map<String, String> groups,
    Map<String, Long> gpus,
    List<Finding> findings,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, Details> details,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> exclusiveResources) {

  /** For hosts outside a cluster. */
  public Selection(List<String> nodes, Map<String, String> groups, List<Finding> findings) {
    this(nodes, groups, Map.of(), findings, Map.of(), List.of());
  }

  /**
   * What Kubernetes reported about a node.
   *
   * @param presumed whether it was selected with no sign that it has RDMA
   * @param units of each RDMA resource that its runner requests
   */
  public record Details(
      String uid, MachineKind machine, boolean presumed, Map<String, Units> units) {}

  /**
   * Identifies nodes of the same hardware, even if their RDMA driver has not loaded.
   *
   * @param instanceType empty outside a cloud
   */
  public record MachineKind(String instanceType, long cpus) {}

  /**
   * A node's share of a device plugin's resource.
   *
   * @param free those that are healthy, and that no other pod holds
   */
  public record Units(long capacity, long free) {}

  /** Each node's UID. A node that is replaced keeps its name, and gets a new UID. */
  public Map<String, String> uids() {
    return details.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, node -> node.getValue().uid()));
  }

  public Optional<Details> detailsOf(String node) {
    return Optional.ofNullable(details.get(node));
  }

  public Optional<Units> unitsOf(String node, String resource) {
    return detailsOf(node).map(known -> known.units().get(resource));
  }

  /** Marks these nodes as selected with no sign that they have RDMA. */
  public Selection presuming(Collection<String> names) {
    return withPresumed(names, true);
  }

  /** Marks these nodes as known to have RDMA. */
  public Selection notPresuming(Collection<String> names) {
    return withPresumed(names, false);
  }

  private Selection withPresumed(Collection<String> names, boolean presumed) {
    var newer = new HashMap<>(details);
    for (String name : names) {
      newer.computeIfPresent(
          name, (_, was) -> new Details(was.uid, was.machine, presumed, was.units));
    }
    return new Selection(nodes, groups, gpus, findings, newer, exclusiveResources);
  }

  public Selection withExclusive(Collection<String> resources) {
    List<String> all = Stream.concat(exclusiveResources.stream(), resources.stream()).toList();
    return new Selection(nodes, groups, gpus, findings, details, all);
  }
}
