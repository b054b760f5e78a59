package io.rdmabench.analysis.diagnose;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Pci;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the PCIe links between a card and its root port leave of its bandwidth. */
record PcieChecks(HostPort site, Pci pci) {
  /** Makers pair 56 Gb/s ports with 57 Gb/s slots, so a slot this near to its ports will do. */
  private static final double ENOUGH_OF_PORTS = 0.95;

  /**
   * One link on the way.
   *
   * @param above the port at its upper end, where that is known and real
   */
  private record Span(Pci.Hop below, Pci.@Nullable Hop above, Pci.Link trained) {
    Optional<Pci.Link> bothCanDo() {
      return Optional.ofNullable(below.able())
          .map(able -> above == null || above.able() == null ? able : able.min(above.able()));
    }

    boolean fallsShortOf(Optional<Pci.Link> due) {
      return due.filter(link -> !trained.min(link).equals(link)).isPresent();
    }
  }

  Optional<HostIssue> bottleneck() {
    List<Span> spans = spans();
    if (spans.isEmpty()) {
      return Optional.empty();
    }
    double portsGbps = portsGbps();
    Span narrowest = Collections.min(spans, comparingDouble(span -> span.trained().payloadGbps()));
    boolean tooSmall = narrowest.trained().payloadGbps() < ENOUGH_OF_PORTS * portsGbps;
    String left =
        "That leaves it about %s%s%s."
            .formatted(
                Figures.gbps(Math.round(10 * narrowest.trained().payloadGbps()) / 10.0),
                isOwn(narrowest) ? "" : " to host memory",
                portsGbps > 0 ? ", for %s of active ports".formatted(Figures.gbps(portsGbps)) : "");
    Optional<Span> faulty =
        spans.stream()
            .filter(span -> span.fallsShortOf(span.bothCanDo()))
            .min(comparingDouble(span -> span.trained().payloadGbps()));
    if (faulty.isPresent()) {
      Span span = faulty.get();
      return Optional.of(
          site.onCard(
                  Reason.PcieLinkDowngraded,
                  "%s that has trained at %s, and can do %s. %s"
                      .formatted(
                          place(span),
                          span.trained().label(),
                          span.bothCanDo().orElseThrow().label(),
                          left),
                  "Reseat the card and any riser, and check the slot's speed and bifurcation in the"
                      + " BIOS. lspci -vv shows the link as LnkSta.")
              .harming(
                  harmOf(
                      spans.stream()
                          .filter(any -> any.fallsShortOf(any.bothCanDo()))
                          .findFirst()
                          .orElseThrow())));
    } else if (tooSmall && isOwn(narrowest) && narrowest.fallsShortOf(pci.maxLink())) {
      return Optional.of(
          site.onCard(
              Reason.PcieLinkDowngraded,
              "can do PCIe %s, and has trained at %s, which is all that its slot can do. %s"
                  .formatted(
                      pci.maxLink().orElseThrow().label(), narrowest.trained().label(), left),
              "Move the card to a slot that is as fast and as wide as the card."));
    }
    return Optional.of(site)
        .filter(_ -> tooSmall)
        .map(
            _ ->
                site.onCard(
                        Reason.PcieSlotTooSmall,
                        "%s of %s, which is too small for its ports. %s"
                            .formatted(place(narrowest), narrowest.trained().label(), left),
                        isOwn(narrowest)
                            ? "Expect no more from all its ports together. For more, spread the"
                                + " ports over several cards."
                            : "Move the card to a slot with a faster way to the CPU.")
                    .harming(harmOf(narrowest)));
  }

  /** Between a GPU and a card, these send traffic the long way round, through the CPU. */
  Stream<HostIssue> obstaclesToGpus() {
    List<String> redirecting =
        pci.path().stream()
            .filter(hop -> Boolean.TRUE.equals(hop.redirectsPeerTraffic()))
            .map(Pci.Hop::address)
            .toList();
    Stream.Builder<HostIssue> clues = Stream.builder();
    if (!redirecting.isEmpty()) {
      clues.add(
          site.onCard(
              Reason.AcsEnabled,
              "is below the PCIe switch port %s, whose ACS sends traffic for a GPU up through the CPU. That can halve the bandwidth to GPU memory."
                  .formatted(Words.list(redirecting)),
              "On bare metal, turn ACS off in the BIOS, or with setpci -s PORT ECAP_ACS+6.w=0 at"
                  + " each boot."));
    }
    if (pci.iommu() != null && pci.iommu().startsWith("DMA")) {
      clues.add(
          site.onCard(
              Reason.IommuTranslates,
              "has its DMA translated by the IOMMU (mode %s), which can slow or break transfers to GPU memory."
                  .formatted(pci.iommu()),
              "On x86-64, boot with iommu=pt, unless the GPU's maker asks for translation."));
    }
    return site.isInVirtualMachine() ? Stream.empty() : clues.build();
  }

  private List<Span> spans() {
    // A hypervisor makes its bridges up, and their links with them.
    List<Pci.Hop> path =
        pci.path().stream().limit(site.isInVirtualMachine() ? 1 : Long.MAX_VALUE).toList();
    return IntStream.iterate(0, i -> i < path.size(), i -> i + 2)
        .boxed()
        .flatMap(
            i ->
                Stream.ofNullable(path.get(i).trained())
                    .map(
                        trained ->
                            new Span(
                                path.get(i),
                                i + 1 < path.size() ? path.get(i + 1) : null,
                                trained)))
        .toList();
  }

  /** A physical port counts once, however many virtual functions it has. */
  private double portsGbps() {
    var rates = new HashMap<String, Double>();
    HostPort.all(site.host())
        .filter(HostPort::isActive)
        .forEach(
            other -> {
              Pci place = other.card().pci();
              if (place != null && place.slot().equals(pci.slot())) {
                rates.merge(
                    place.function() + "/" + other.port().port(),
                    requireNonNullElse(other.port().dataRateGbps(), 0.0),
                    Math::max);
              }
            });
    return rates.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  /** Traffic for a GPU turns round in the switch, unless ACS sends it on to the CPU. */
  private HostIssue.Harms harmOf(Span span) {
    return isOwn(span)
            || pci.path().stream().anyMatch(hop -> Boolean.TRUE.equals(hop.redirectsPeerTraffic()))
        ? HostIssue.Harms.ANY_MEMORY
        : HostIssue.Harms.HOST_MEMORY;
  }

  private boolean isOwn(Span span) {
    return span.below().equals(pci.path().getFirst());
  }

  private String place(Span span) {
    return isOwn(span)
        ? "has a PCIe link"
        : "is below the PCIe switch %s, with an uplink".formatted(span.below().address());
  }
}
