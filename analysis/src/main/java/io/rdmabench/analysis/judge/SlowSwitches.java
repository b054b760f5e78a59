package io.rdmabench.analysis.judge;

import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.PortId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Finds the switches that are likelier to be at fault than each of their slow ports. */
record SlowSwitches(Fabric fabric, List<Fault> ofPorts) {
  private static final int MIN_FAULTY_PORTS_PER_GOOD = 3;
  private static final double MAX_CHANCE = 0.001;
  private static final double MAX_SPREAD_OF_ONE_CAUSE = 0.1;

  /** A label says that its nodes belong together, and a few nodes may share a leaf by chance. */
  private static final int MIN_PORTS_OF_LEAF = 4;

  /**
   * The group and the rail of each of which three in four ports are slow alike, unless so many are
   * slow elsewhere that chance could have put them there.
   */
  Set<List<String>> find() {
    Map<List<String>, Long> sizes =
        fabric.ports().keySet().stream().collect(groupingBy(this::switchOf, counting()));
    Map<List<String>, Long> slow =
        candidates()
            .collect(
                groupingBy(
                    fault -> switchOf(fault.port()),
                    HashMap::new,
                    collectingAndThen(toList(), SlowSwitches::countAlike)));
    int fewest = fabric.groups().isEmpty() ? MIN_PORTS_OF_LEAF : 2;
    slow.entrySet()
        .removeIf(
            each ->
                each.getKey().getFirst().isEmpty()
                    || each.getValue() < fewest
                    || each.getValue()
                        < MIN_FAULTY_PORTS_PER_GOOD
                            * (sizes.getOrDefault(each.getKey(), 0L) - each.getValue()));
    long slowElsewhere = ofPorts.size() - slow.values().stream().mapToLong(Long::longValue).sum();
    double share = (double) slowElsewhere / fabric.ports().size();
    slow.entrySet()
        .removeIf(
            each -> {
              long size = sizes.getOrDefault(each.getKey(), 0L);
              // The choices of the good ports are fewer than this power.
              double chance =
                  Math.pow(share, each.getValue().doubleValue())
                      * Math.pow((double) size, (double) (size - each.getValue()));
              return sizes.size() * chance > MAX_CHANCE;
            });
    return slow.keySet();
  }

  /**
   * A leaf is not blamed if the rail has no other, nor for a port whose host has a likelier cause.
   */
  private Stream<Fault> candidates() {
    if (!fabric.groups().isEmpty()) {
      return ofPorts.stream();
    }
    Map<String, Set<String>> leavesByRail =
        fabric.ports().keySet().stream()
            .collect(groupingBy(PortId::rail, mapping(fabric::leafOf, toSet())));
    Map<String, Set<String>> slowLeavesByNode =
        ofPorts.stream()
            .map(Fault::port)
            .collect(groupingBy(PortId::node, mapping(fabric::leafOf, toSet())));
    return ofPorts.stream()
        .filter(fault -> leavesByRail.getOrDefault(fault.port().rail(), Set.of()).size() > 1)
        .filter(fault -> slowLeavesByNode.getOrDefault(fault.port().node(), Set.of()).size() == 1)
        .filter(fault -> !hasNarrowSlot(fault.port()));
  }

  private boolean hasNarrowSlot(PortId id) {
    Port port = fabric.port(id).port();
    return Optional.ofNullable(port.card().pci())
        .flatMap(Pci::currentLink)
        .filter(link -> link.payloadGbps() < port.card().maxPcieGbps())
        .isPresent();
  }

  /** One cause gives about one rate, and faults of single ports each give their own. */
  private static long countAlike(List<Fault> faults) {
    double[] scores =
        faults.stream()
            .mapToDouble(fault -> fault.examination().scoreOf(fault.typical()))
            .sorted()
            .toArray();
    double median = scores[scores.length / 2];
    return DoubleStream.of(scores)
        .filter(score -> Math.abs(score - median) <= MAX_SPREAD_OF_ONE_CAUSE)
        .count();
  }

  private List<String> switchOf(PortId port) {
    return List.of(fabric.groupOf(port), port.rail());
  }
}
