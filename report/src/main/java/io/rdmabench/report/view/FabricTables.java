package io.rdmabench.report.view;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tables of a fabric's switches and cables, none of which grows with the fabric. */
public final class FabricTables {
  /** With more, the hosts are only counted. */
  public static final int MAX_HOST_PORTS = 32;

  private static final int MAX_KINDS = 8;
  private static final int MAX_NAMES = 2;

  private FabricTables() {}

  /**
   * A row for the switches of one tier that have the same uplinks, the commonest kind first. If
   * there are too many kinds, the rarer ones of each tier share a row.
   */
  public static Table<?> switchKinds(List<FabricPart> parts) {
    List<SwitchView> all = parts.stream().flatMap(part -> part.switches().stream()).toList();
    List<List<SwitchView>> kinds =
        Groups.by(all.stream(), FabricTables::kindOf)
            .sorted(comparingInt(same -> -same.size()))
            .toList();
    Stream<SwitchView> rare = kinds.stream().skip(MAX_KINDS).flatMap(List::stream);
    List<List<SwitchView>> rows =
        Stream.concat(kinds.stream().limit(MAX_KINDS), Groups.by(rare, FabricTables::tierOf))
            .sorted(comparingInt(same -> same.getFirst().tier()))
            .toList();
    var table = new Table<>(rows);
    table
        .number("Count", List::size)
        .text("Tier", same -> tierOf(same.getFirst()))
        .number("Host ports", same -> counts(same, SwitchView::toHosts));
    // Probes may find one Ethernet cable under several addresses, and miss another.
    table
        .part(same -> same.getFirst().isEthernet() ? null : same)
        .number("Downlinks", same -> counts(same, SwitchView::down))
        .number("Within tier", same -> counts(same, SwitchView::across))
        .number("Uplinks", same -> counts(same, SwitchView::up))
        .number(
            "Up Gb/s",
            same ->
                range(
                    same,
                    each -> SwitchView.gbps(each.up()),
                    gbps -> String.valueOf(Math.round(gbps))))
        .number(
            "Oversubscription",
            same -> range(same, SwitchView::oversubscription, FabricTables::ratio));
    return table.text(
        "Which", same -> Words.list(same.stream().map(SwitchView::name).toList(), MAX_NAMES));
  }

  /** A row for each port of a host, with the other end of its cable. Empty for a large fabric. */
  public static Table<?> hostPorts(Topology topology) {
    List<Cable> cables =
        topology.nodes().stream()
            .filter(node -> node.kind() == TopologyNode.Kind.Adapter)
            .flatMap(topology::cablesOf)
            .toList();
    Stream<Cable> listed = cables.size() > MAX_HOST_PORTS ? Stream.empty() : cables.stream();
    return new Table<>(
            listed.sorted(comparing(cable -> cable.near().label(), Words.NATURAL_ORDER)).toList())
        .text("Host port", cable -> Names.of(cable.near()))
        .text("Far end", cable -> Names.of(cable.far()))
        .part(Cable::link)
        .text("Link", LinkRate::label);
  }

  /** Such as {@code 1.29:1}. */
  public static String ratio(double oversubscription) {
    return Figures.number(Math.round(100 * oversubscription) / 100.0) + ":1";
  }

  private static List<Object> kindOf(SwitchView each) {
    return List.of(
        tierOf(each), each.isEthernet() ? 0 : each.up().size(), SwitchView.gbps(each.up()));
  }

  private static String tierOf(SwitchView each) {
    return each.noun(1);
  }

  private static String counts(List<SwitchView> same, Function<SwitchView, List<Cable>> cables) {
    return range(same, each -> (double) cables.apply(each).size(), Figures::number);
  }

  /** From the lowest value to the highest. Empty if all are zero or unknown. */
  private static String range(
      List<SwitchView> same,
      Function<SwitchView, @Nullable Double> value,
      DoubleFunction<String> format) {
    var values =
        same.stream()
            .map(value)
            .filter(Objects::nonNull)
            .mapToDouble(each -> each)
            .summaryStatistics();
    if (values.getMax() <= 0) {
      return "";
    }
    String lowest = format.apply(values.getMin());
    String highest = format.apply(values.getMax());
    return lowest.equals(highest) ? lowest : lowest + "–" + highest;
  }
}
