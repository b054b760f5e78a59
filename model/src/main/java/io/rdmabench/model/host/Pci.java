package io.rdmabench.model.host;

import io.rdmabench.crds.units.Figures;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A card's place on the PCI bus.
 *
 * @param path the card's physical function, then each bridge above it up to the root port
 * @param iommu how its DMA is mapped, in the kernel's word: identity, DMA or DMA-FQ; or off
 * @param transfers absent without root
 * @param serialNumber the card's, from its vital product data, which only root can read
 * @param slotName what the firmware calls the slot that the card is in
 */
public record Pci(
    String address,
    @Nullable Integer numaNode,
    List<Hop> path,
    @Nullable String iommu,
    @Nullable Interrupts interrupts,
    @Nullable Transfers transfers,
    @Nullable String serialNumber,
    @Nullable String slotName) {
  /**
   * One function on the way to the root. A link joins the first to the second, the third to the
   * fourth, and so on.
   *
   * @param trained the current link, as in LnkSta
   * @param able the fastest link that this end supports, as in LnkCap
   * @param redirectsPeerTraffic whether ACS sends traffic between its neighbours up to the root
   */
  public record Hop(
      String address,
      @Nullable Link trained,
      @Nullable Link able,
      @Nullable Boolean redirectsPeerTraffic) {}

  /**
   * The two ends of a link on the path.
   *
   * @param upstream the bridge above, if that is known and not emulated
   */
  public record Span(Hop downstream, @Nullable Hop upstream) {
    /** The best link that both ends support. */
    public Optional<Link> supported() {
      return Optional.ofNullable(downstream.able())
          .map(max -> upstream == null || upstream.able() == null ? max : max.min(upstream.able()));
    }
  }

  /** The speed and width of a PCIe link. */
  public record Link(double gigatransfersPerSecond, int lanes) {
    /** 256 bytes of payload in each PCIe packet, and 24 around it. */
    private static final double PAYLOAD_SHARE = 256.0 / 280;

    public double payloadGbps() {
      double lineCoding = gigatransfersPerSecond < 8 ? 8.0 / 10 : 128.0 / 130;
      return gigatransfersPerSecond * lanes * lineCoding * PAYLOAD_SHARE;
    }

    /** The lower speed and the lower width of the two. */
    public Link min(Link other) {
      return new Link(
          Math.min(gigatransfersPerSecond, other.gigatransfersPerSecond),
          Math.min(lanes, other.lanes));
    }

    public String label() {
      return "%s GT/s x%d".formatted(Figures.number(gigatransfersPerSecond), lanes);
    }
  }

  /** How many of the card's interrupts were read, and how many may go to a CPU of its NUMA node. */
  public record Interrupts(int count, int local) {}

  /** The sizes that lspci shows under DevCtl as MaxPayload and MaxReadReq. */
  public record Transfers(int maxPayloadBytes, int maxReadRequestBytes) {}

  public Pci withSerialNumber(@Nullable String read) {
    return new Pci(address, numaNode, path, iommu, interrupts, transfers, read, slotName);
  }

  /** The fastest link that the card itself supports. */
  public Optional<Link> maxLink() {
    return path.stream().findFirst().map(Hop::able);
  }

  public Optional<Link> currentLink() {
    return path.stream().findFirst().map(Hop::trained);
  }

  /** The physical function, which a virtual one shares with others. */
  public String function() {
    return path.isEmpty() ? address : path.getFirst().address();
  }

  /** The address without its function number, which all functions of a card share. */
  public String slot() {
    return slotOf(function());
  }

  public static String slotOf(String address) {
    return address.substring(0, address.lastIndexOf('.'));
  }

  /** Whether this hop of a path is a switch's downstream port, which is where ACS applies. */
  public static boolean isSwitchPort(int hop, int hops) {
    return hop % 2 == 1 && hop < hops - 1;
  }

  /** From the card upwards. A hypervisor emulates the bridges, so a guest has only the card's. */
  public List<Span> spans(boolean isGuest) {
    int hops = isGuest ? Math.min(1, path.size()) : path.size();
    return IntStream.iterate(0, i -> i < hops, i -> i + 2)
        .mapToObj(i -> new Span(path.get(i), i + 1 < hops ? path.get(i + 1) : null))
        .toList();
  }
}
