package io.rdmabench.analysis.diagnose;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.diagnose.HostIssue.Affects;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;

/** The checks of the PCIe path between a card and its root port. */
record PcieChecks(HostPort at, Pci pci, List<HostIssue> issues) {
  /** Vendors pair 56 Gb/s ports with 57 Gb/s slots, so this share of the ports' rate is enough. */
  private static final double MIN_SHARE_OF_PORTS = 0.95;

  /** A link of the path that says how it has trained. */
  private record PathLink(Pci.Span ends, Pci.Link trained) {
    boolean isBelow(Pci.Link expected) {
      return !trained.min(expected).equals(expected);
    }

    boolean isDowngraded() {
      return ends.supported().filter(this::isBelow).isPresent();
    }

    double gbps() {
      return trained.payloadGbps();
    }
  }

  void run(boolean usesGpus) {
    bandwidth();
    if (usesGpus && !at.host().isVirtualMachine()) {
      acs();
      iommu();
    }
  }

  /** Reports at most one limit: a link that trained down, a slow slot, or a path too narrow. */
  private void bandwidth() {
    List<PathLink> links =
        pci.spans(at.host().isVirtualMachine()).stream()
            .filter(span -> span.downstream().trained() != null)
            .map(span -> new PathLink(span, requireNonNull(span.downstream().trained())))
            .toList();
    if (links.isEmpty()) {
      return;
    }
    double portsGbps = activePortsGbps();
    PathLink narrowest = Collections.min(links, comparingDouble(PathLink::gbps));
    boolean tooSmall = narrowest.gbps() < MIN_SHARE_OF_PORTS * portsGbps;
    String effect =
        "That leaves it about %s%s%s."
            .formatted(
                Figures.gbps(Math.round(10 * narrowest.gbps()) / 10.0),
                isCardLink(narrowest) ? "" : " to host memory",
                portsGbps > 0 ? ", for %s of active ports".formatted(Figures.gbps(portsGbps)) : "");
    List<PathLink> downgraded = links.stream().filter(PathLink::isDowngraded).toList();
    Optional<Pci.Link> unusedMax = pci.maxLink().filter(narrowest::isBelow);
    if (!downgraded.isEmpty()) {
      PathLink worst = Collections.min(downgraded, comparingDouble(PathLink::gbps));
      String supported = worst.ends().supported().orElseThrow().label();
      String what =
          "%s that has trained at %s, and can do %s. %s"
              .formatted(describe(worst), worst.trained().label(), supported, effect);
      Affects affects = affected(downgraded.getFirst());
      issues.add(at.onCard(Reason.PcieLinkDowngraded, what).affecting(affects));
    } else if (tooSmall && isCardLink(narrowest) && unusedMax.isPresent()) {
      String what =
          "can do PCIe %s, and has trained at %s, which is all that its slot can do. %s"
              .formatted(unusedMax.get().label(), narrowest.trained().label(), effect);
      String remedy = "Move the card to a slot that is as fast and as wide as the card.";
      issues.add(at.onCard(Reason.PcieLinkDowngraded, what).withRemedy(remedy));
    } else if (tooSmall) {
      String what =
          "%s of %s, which is too small for its ports. %s"
              .formatted(describe(narrowest), narrowest.trained().label(), effect);
      HostIssue issue = at.onCard(Reason.PcieSlotTooSmall, what).affecting(affected(narrowest));
      String betterSlot = "Move the card to a slot with a faster way to the CPU.";
      issues.add(isCardLink(narrowest) ? issue : issue.withRemedy(betterSlot));
    }
  }

  private void acs() {
    List<String> switchPorts = portsWithAcs();
    if (!switchPorts.isEmpty()) {
      String what =
          "is below the PCIe switch port %s, whose ACS sends traffic for a GPU up through the CPU. That can halve the bandwidth to GPU memory."
              .formatted(Words.list(switchPorts));
      issues.add(at.onCard(Reason.AcsEnabled, what));
    }
  }

  private void iommu() {
    if (pci.iommu() != null && pci.iommu().startsWith("DMA")) {
      String what =
          "has its DMA translated by the IOMMU (mode %s), which can slow or break transfers to GPU memory."
              .formatted(pci.iommu());
      issues.add(at.onCard(Reason.IommuTranslates, what));
    }
  }

  /** The total rate of the card's active physical ports. Virtual functions do not add to it. */
  private double activePortsGbps() {
    var rates = new HashMap<String, Double>();
    for (Port port : at.host().ports()) {
      if (port.isActive() && port.slot().equals(pci.slot())) {
        rates.merge(port.physicalPort(), port.rateOrZeroGbps(), Math::max);
      }
    }
    return rates.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  private List<String> portsWithAcs() {
    return pci.path().stream()
        .filter(hop -> Boolean.TRUE.equals(hop.redirectsPeerTraffic()))
        .map(Pci.Hop::address)
        .toList();
  }

  /** Traffic for a GPU does not cross the switch's uplink, unless ACS sends it up to the CPU. */
  private Affects affected(PathLink link) {
    return isCardLink(link) || !portsWithAcs().isEmpty() ? Affects.ANY_MEMORY : Affects.HOST_MEMORY;
  }

  private boolean isCardLink(PathLink link) {
    return link.ends().downstream().equals(pci.path().getFirst());
  }

  private String describe(PathLink link) {
    return isCardLink(link)
        ? "has a PCIe link"
        : "is below the PCIe switch %s, with an uplink"
            .formatted(link.ends().downstream().address());
  }
}
