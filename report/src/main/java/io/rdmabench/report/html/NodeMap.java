package io.rdmabench.report.html;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.report.findings.FaultyPart;
import io.rdmabench.report.findings.PortStates;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;

/** The map of nodes by rails, and its legend. */
record NodeMap(ChartCard picture, List<Key> legend) {
  record Key(PortStates.State state, String words, long ports) {}

  static NodeMap of(PortStates ports, List<FaultyPart> parts) {
    var counts = new EnumMap<PortStates.State, Long>(PortStates.State.class);
    var marks = new ArrayList<Chart.PortMap.MarkedPort>();
    for (int node = 0; node < ports.nodes().size(); node++) {
      for (int rail = 0; rail < ports.rails().size(); rail++) {
        PortStates.PortState port = ports.of(ports.nodes().get(node), ports.rails().get(rail));
        Integer part = port.part();
        counts.merge(port.state(), 1L, Long::sum);
        if (port.state() != PortStates.State.Good) {
          marks.add(
              new Chart.PortMap.MarkedPort(
                  node,
                  rail,
                  port.state(),
                  port.label(),
                  part == null ? 0 : part + 1,
                  part == null ? "" : FindingSection.anchorOfPart(part),
                  part == null ? "" : parts.get(part).reasons()));
        }
      }
    }
    var legend = new ArrayList<Key>();
    counts.forEach((state, count) -> legend.add(new Key(state, state.words, count)));
    return new NodeMap(
        new ChartCard(
            "Nodes by rails",
            legend.stream()
                .map(key -> key.words() + ": " + Figures.count(key.ports(), "port"))
                .collect(joining("; ")),
            new Chart.PortMap(ports.nodes(), ports.rails(), marks)),
        legend);
  }
}
