package io.rdmabench.model.host;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.rdmabench.crds.units.Figures;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One port of an RDMA device.
 *
 * @param dataRateGbps the link's rate after line coding; absent when the port is not up
 * @param mtuBytes the active RDMA MTU; 0, and absent from JSON, where only sysfs was read
 * @param gids the filled slots of the GID table; absent where a recording lacks it
 * @param addresses this process's IP addresses on the port's network interfaces
 * @param partitionKeys the partition table, without its empty tail
 * @param counters their values before the run, without the zeros
 * @param role absent for a port that carries users' traffic
 * @param needsGrh whether an InfiniBand port takes only packets with a global route header
 * @param unrestrictedArp whether its interface answers ARP for the host's other addresses, with no
 *     routing rule for its own. Also false where that is unknown.
 */
public record Port(
    String device,
    int port,
    State state,
    LinkLayer linkLayer,
    @Nullable Double dataRateGbps,
    @JsonInclude(NON_DEFAULT) int mtuBytes,
    @JsonInclude(NON_DEFAULT) int lid,
    @Nullable List<Gid> gids,
    List<IpAddress> addresses,
    List<Integer> partitionKeys,
    Card card,
    @Nullable PortLink link,
    @Nullable Counters counters,
    @Nullable Role role,
    @JsonInclude(NON_DEFAULT) boolean needsGrh,
    @JsonInclude(NON_DEFAULT) boolean unrestrictedArp) {

  /** The largest payload of an RDMA packet. */
  public static final int LARGEST_MTU_BYTES = 4096;

  /** The port's logical state. Only an active one carries traffic. */
  public enum State {
    Unknown,
    Down,
    Initializing,
    Armed,
    Active
  }

  /** The link layer. Only the first two can be measured. */
  public enum LinkLayer {
    InfiniBand,
    Ethernet,
    EFA,
    usNIC,
    Unspecified;

    public boolean isSupported() {
      return this == InfiniBand || this == Ethernet;
    }
  }

  /** What a port that carries no user's traffic is for. */
  public enum Role {
    /** The fabric manager reaches the node's NVSwitches through it. */
    NvSwitchManagement,
    /** An smi device, which takes only the management packets of a port's planes. */
    SubnetManagement,
    /** A port of the card's own switch in switchdev mode. */
    Representor;

    public String label() {
      return switch (this) {
        case NvSwitchManagement -> "NVSwitch management";
        case SubnetManagement -> "subnet management";
        case Representor -> "switchdev representor";
      };
    }
  }

  public Port withRole(@Nullable Role found) {
    return with(link, found);
  }

  public Port withLink(PortLink newer) {
    return with(newer, role);
  }

  /** Most servers have Ethernet cards of up to 100 Gb/s, whatever the servers are for. */
  public boolean mayBeForManagement() {
    return !isInfiniBand() && rateOrZeroGbps() <= 100;
  }

  public Optional<String> guid() {
    return Optional.ofNullable(link).map(PortLink::guid);
  }

  public List<PortCable> cables() {
    return link == null ? List.of() : link.cables();
  }

  private Port with(@Nullable PortLink itsLink, @Nullable Role itsRole) {
    return new Port(
        device,
        port,
        state,
        linkLayer,
        dataRateGbps,
        mtuBytes,
        lid,
        gids,
        addresses,
        partitionKeys,
        card,
        itsLink,
        counters,
        itsRole,
        needsGrh,
        unrestrictedArp);
  }

  public boolean carriesUserTraffic() {
    return role == null;
  }

  /** The short name: {@code mlx5_0}, or {@code mlx4_0:2} beyond the first port. */
  public String label() {
    return label(device, port);
  }

  public static String label(String device, int port) {
    return port == 1 ? device : device + ":" + port;
  }

  /** Such as {@code Down (Polling)}. */
  public String stateLabel() {
    String physical = physicalState().orElse("LinkUp");
    return physical.equals("LinkUp") ? state.name() : "%s (%s)".formatted(state, physical);
  }

  /** Such as {@code 100 Gb/s (2X HDR)}, which tells a narrow link from a slow one. */
  public String rateLabel() {
    String rate = Figures.gbps(requireNonNull(dataRateGbps));
    return link == null || link.speed() == null
        ? rate
        : "%s (%dX %s)".formatted(rate, link.lanes(), link.speed());
  }

  public Optional<String> physicalState() {
    return Optional.ofNullable(link).map(PortLink::physicalState);
  }

  @JsonIgnore
  public boolean isActive() {
    return state == State.Active;
  }

  /** Whether its physical link is up, even if no subnet manager has made it active. */
  public boolean hasLink() {
    return state != State.Down && state != State.Unknown;
  }

  /** Whether libibverbs can open its device. */
  public boolean canBeOpened() {
    return card.obstacle() == null;
  }

  @JsonIgnore
  public boolean isInfiniBand() {
    return linkLayer == LinkLayer.InfiniBand;
  }

  /** Its card's model and its link layer. Ports of one kind are comparable. */
  public String kind() {
    return card.model() + " " + linkLayer;
  }

  /** Its kind and its board, which sets what the chip can do. */
  public String board() {
    return kind() + " " + card.boardId();
  }

  /** Whether its rate is known and is that of a real link, which a software device's is not. */
  public boolean hasHardwareRate() {
    return dataRateGbps != null && !card.software();
  }

  public double rateOrZeroGbps() {
    return requireNonNullElse(dataRateGbps, 0.0);
  }

  public boolean isSlowerThan(double gbps) {
    return dataRateGbps != null && PortLink.isLowerRate(dataRateGbps, gbps);
  }

  /** Empty for a device that is not on the PCI bus, as is {@link #physicalFunction}. */
  public String pciAddress() {
    return card.pci() == null ? "" : card.pci().address();
  }

  public String physicalFunction() {
    return card.pci() == null ? "" : card.pci().function();
  }

  /** A key that a port shares with the virtual functions on it. */
  public String physicalPort() {
    return card.pci() == null ? label() : physicalFunction() + "/" + port;
  }

  /** A guest cannot tell, since it does not see the physical function. */
  @JsonIgnore
  public boolean isVirtualFunction() {
    return !pciAddress().equals(physicalFunction());
  }

  /** A key that the ports of one physical card share. */
  public String slot() {
    return card.pci() == null ? device : card.pci().slot();
  }

  public boolean hasAddressOn(String networkInterface) {
    return addresses.stream().anyMatch(each -> each.networkInterface().equals(networkInterface));
  }

  /** How many members of its bond have a link, or 1 if it is not on a bond. */
  public int linksUp() {
    return bond().map(bond -> bond.membersUp().size()).orElse(1);
  }

  public List<String> bondMembersDown() {
    return bond().map(PortLink.Bond::membersDown).orElse(List.of());
  }

  public Stream<Gid> knownGids() {
    return gids == null ? Stream.empty() : gids.stream();
  }

  public Optional<PortLink.Bond> bond() {
    return Optional.ofNullable(link).map(PortLink::bond);
  }

  public boolean usesRoce() {
    return linkLayer == LinkLayer.Ethernet && !card.iwarp();
  }
}
