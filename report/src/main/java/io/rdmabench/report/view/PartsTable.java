package io.rdmabench.report.view;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.report.view.SwitchPorts.SwitchPort;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The labels on one host's cards and cables, and where each cable leads. */
public final class PartsTable {
  private PartsTable() {}

  private record Row(Port port, @Nullable PortCable cable, @Nullable SwitchPort switchPort) {
    PortCable.@Nullable Transceiver module() {
      return cable == null ? null : cable.module();
    }

    boolean isKnown() {
      Pci pci = port.card().pci();
      return switchPort != null
          || module() != null
          || (pci != null && (pci.serialNumber() != null || pci.slotName() != null));
    }
  }

  /** A row for each cable. It is empty if nothing is known of any. */
  public static Table<?> of(Host host, SwitchPorts switchPorts) {
    var table =
        new Table<>(
                host.ports().stream()
                    .sorted(comparing(Port::label, Words.NATURAL_ORDER))
                    .flatMap(port -> rows(host, port, switchPorts))
                    .filter(Row::isKnown)
                    .toList())
            .text("Port", row -> row.port().label());
    table
        .part(row -> row.port().bond().isPresent() ? row.cable() : null)
        .text("Member", PortCable::networkInterface);
    table
        .part(row -> row.port().card().pci())
        .text("Serial number", Pci::serialNumber)
        .text("Slot", Pci::slotName);
    table.part(Row::switchPort).text("Switch port", SwitchPort::label);
    return table
        .part(Row::module)
        .text("Module", module -> (module.vendor() + " " + module.partNumber()).strip())
        .text("Module serial", PortCable.Transceiver::serialNumber)
        .text("Receive dBm", module -> lanes(module.receiveDbm()))
        .text("Transmit dBm", module -> lanes(module.transmitDbm()));
  }

  private static Stream<Row> rows(Host host, Port port, SwitchPorts switchPorts) {
    if (port.cables().isEmpty()) {
      List<SwitchPort> found = switchPorts.of(host.node(), port.device(), port.port());
      return Stream.of(new Row(port, null, found.isEmpty() ? null : found.getFirst()));
    }
    return port.cables().stream()
        .map(
            cable ->
                new Row(
                    port,
                    cable,
                    cable.neighbour() == null ? null : SwitchPort.of(cable.neighbour())));
  }

  private static @Nullable String lanes(@Nullable List<Double> dbm) {
    return dbm == null
        ? null
        : dbm.stream().map(lane -> String.format(Locale.ROOT, "%.1f", lane)).collect(joining(" "));
  }
}
