package io.rdmabench.report.html;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.report.html.Chart.FabricMap;
import io.rdmabench.report.html.Chart.FabricMap.Box;
import io.rdmabench.report.html.Chart.FabricMap.Bundle;
import io.rdmabench.report.html.Chart.FabricMap.Span;
import io.rdmabench.report.view.FabricPart;
import io.rdmabench.report.view.FabricTables;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.Names;
import io.rdmabench.report.view.SwitchView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the switches of one part of the fabric in rows, pod by pod. The larger the part, the more is
 * folded: first the hosts into their leaves, and then the cables into a band between two pods.
 */
final class FabricLayout {
  /** More lines than these make only a grey area. */
  private static final int MAX_LINES = 600;

  private static final int MAX_HOSTS_IN_DETAILS = 2;

  private final FabricPart part;
  private final boolean foldsHosts;
  private final List<Box> boxes = new ArrayList<>();
  private final List<FabricMap.Tier> tiers = new ArrayList<>();
  private final List<Span> podByBox = new ArrayList<>();
  private final Map<String, Integer> boxBySwitch = new HashMap<>();
  private final Map<CableEnd, Integer> boxByHostPort = new HashMap<>();

  FabricLayout(FabricPart part) {
    this.part = part;
    foldsHosts = part.hostCables().count() > FabricTables.MAX_HOST_PORTS;
    var podsByTier = new TreeMap<Integer, List<List<SwitchView>>>();
    findPods(part.switches(), podsByTier);
    if (!foldsHosts) {
      addHosts(podsByTier.values().stream().flatMap(List::stream).flatMap(List::stream).toList());
    }
    podsByTier.values().forEach(this::addTier);
  }

  FabricMap with(List<FabricMap.Mark> marks) {
    List<Bundle> lines = bundles(box -> new Span(box, box));
    return new FabricMap(
        boxes, tiers, lines.size() <= MAX_LINES ? lines : bundles(podByBox::get), marks);
  }

  int boxOf(String switchId) {
    return requireNonNull(boxBySwitch.get(switchId));
  }

  /** Null for a host that is folded into its leaf. */
  @Nullable Integer boxOf(CableEnd end) {
    return end.node().isSwitch() ? boxBySwitch.get(end.node().id()) : boxByHostPort.get(end);
  }

  /**
   * A pod is what stays joined once the tiers above it are taken away. Leaves stay with their
   * spines. Going depth first keeps each pod below the one that it hangs on.
   */
  private static void findPods(
      List<SwitchView> switches, Map<Integer, List<List<SwitchView>>> podsByTier) {
    for (List<SwitchView> joined : FabricPart.connectedOrLone(switches)) {
      int top = joined.getLast().tier();
      int lowest = top <= 2 ? 1 : top;
      Groups.by(joined.stream().filter(each -> each.tier() >= lowest), SwitchView::tier)
          .forEach(
              pod ->
                  podsByTier
                      .computeIfAbsent(pod.getFirst().tier(), _ -> new ArrayList<>())
                      .add(pod));
      findPods(joined.stream().filter(each -> each.tier() < lowest).toList(), podsByTier);
    }
  }

  private void addHosts(List<SwitchView> switches) {
    var pods = new ArrayList<Span>();
    for (SwitchView leaf : switches.stream().filter(each -> !each.toHosts().isEmpty()).toList()) {
      int first = boxes.size();
      for (Cable cable : byHost(leaf)) {
        boxByHostPort.put(cable.far(), boxes.size());
        String link = cable.link() == null ? "" : " at " + cable.link().label();
        boxes.add(
            new Box(
                Names.of(cable.far()), 0, List.of("Cabled to " + Names.of(cable.near()) + link)));
      }
      pods.add(closePod(first));
    }
    if (!pods.isEmpty()) {
      tiers.add(new FabricMap.Tier(Figures.count(boxes.size(), "host port"), pods));
    }
  }

  private void addTier(List<List<SwitchView>> pods) {
    int count = pods.stream().mapToInt(List::size).sum();
    SwitchView first = pods.getFirst().getFirst();
    // Not all router addresses may be drawn, so a count would mislead.
    String name = first.isRouterAddress() ? "routers" : count + " " + first.noun(count);
    tiers.add(new FabricMap.Tier(name, pods.stream().map(this::addSwitches).toList()));
  }

  private Span addSwitches(List<SwitchView> pod) {
    int first = boxes.size();
    for (SwitchView each : pod) {
      boxBySwitch.put(each.id(), boxes.size());
      boxes.add(new Box(each.name(), foldsHosts ? each.toHosts().size() : 0, details(each)));
    }
    return closePod(first);
  }

  private Span closePod(int first) {
    var pod = new Span(first, boxes.size() - 1);
    podByBox.addAll(Collections.nCopies(boxes.size() - first, pod));
    return pod;
  }

  private List<Bundle> bundles(IntFunction<Span> spanOfBox) {
    Stream<Cable> toHosts = foldsHosts ? Stream.empty() : part.hostCables().map(Cable::reversed);
    return Stream.concat(toHosts, part.switchCables())
        .filter(cable -> boxOf(cable.far()) != null)
        .map(
            cable ->
                new Bundle(
                    spanOfBox.apply(requireNonNull(boxOf(cable.near()))),
                    spanOfBox.apply(requireNonNull(boxOf(cable.far())))))
        .distinct()
        .toList();
  }

  private static List<Cable> byHost(SwitchView leaf) {
    return leaf.toHosts().stream()
        .sorted(comparing(cable -> cable.far().label(), Words.NATURAL_ORDER))
        .toList();
  }

  private static List<String> details(SwitchView each) {
    List<String> hosts = byHost(each).stream().map(cable -> Names.of(cable.far())).toList();
    Double oversubscription = each.oversubscription();
    return Stream.of(
            counted(each.isEthernet() ? "Router addresses" : "Uplinks", each.up()),
            counted("Within its tier", each.across()),
            counted(each.isEthernet() ? "Leaves" : "Downlinks", each.down()),
            counted("Host ports", each.toHosts()),
            hosts.isEmpty() ? "" : "Hosts: " + Words.list(hosts, MAX_HOSTS_IN_DETAILS),
            oversubscription == null
                ? ""
                : "Oversubscription: " + FabricTables.ratio(oversubscription))
        .filter(line -> !line.isEmpty())
        .toList();
  }

  private static String counted(String heading, List<Cable> cables) {
    String rates = FabricPart.rates(cables.stream());
    return cables.isEmpty()
        ? ""
        : heading + ": " + (rates.isEmpty() ? cables.size() + " seen" : rates);
  }
}
