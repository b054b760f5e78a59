package io.rdmabench.report.findings;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Port;
import io.rdmabench.report.view.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The labels by which a technician finds the part that a finding is about. */
public record Ticket(List<Label> labels) {
  private static final Finding.Hardware UNKNOWN =
      new Finding.Hardware(null, null, null, null, null, null, null);

  /** Such as the serial number, and its value. */
  public record Label(String name, String value) {
    /** As a whole word, since leaf1 is also the start of leaf12. */
    boolean isIn(String text) {
      return Pattern.compile("(?<!\\w)" + Pattern.quote(value) + "(?!\\w)").matcher(text).find();
    }
  }

  /** Empty if no more is known than the node and the device, which every message names. */
  public static Ticket of(Finding finding) {
    var labels = new ArrayList<Label>();
    if (finding.hardware() == null && finding.switchName() == null) {
      return new Ticket(labels);
    }
    // Of a pair, neither end is known to be at fault.
    if (finding.peer() == null) {
      String device = finding.device();
      int port = requireNonNullElse(finding.port(), 1);
      add(labels, "host", finding.node());
      add(labels, "device", device == null ? null : Port.label(device, port));
    }
    Finding.Hardware parts = requireNonNullElse(finding.hardware(), UNKNOWN);
    add(labels, "card", parts.card());
    add(labels, "serial number", parts.serialNumber());
    add(labels, "PCI slot", parts.pciSlot());
    add(labels, "PCI address", parts.pciAddress());
    add(labels, "cable's serial number", parts.cableSerialNumber());
    add(labels, "switch", portOf(finding.switchName(), finding.switchPort()));
    add(labels, "far end", portOf(parts.peerSwitch(), parts.peerSwitchPort()));
    return new Ticket(labels);
  }

  /** The ticket as one line, unless the finding's message has said all of it. */
  public static List<String> linesOf(Finding finding) {
    Ticket ticket = of(finding);
    return ticket.isIn(finding.message()) ? List.of() : List.of("Where: " + ticket.line());
  }

  public boolean isIn(String text) {
    return labels.stream().allMatch(label -> label.isIn(text));
  }

  public String line() {
    return labels.stream().map(label -> label.name() + " " + label.value()).collect(joining(", "));
  }

  private static @Nullable String portOf(@Nullable String switchName, @Nullable String port) {
    return switchName == null ? null : Names.ofPort(switchName, port);
  }

  private static void add(List<Label> labels, String name, @Nullable String value) {
    if (value != null && !value.isBlank()) {
      labels.add(new Label(name, Names.of(value)));
    }
  }
}
