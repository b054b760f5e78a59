package io.rdmabench.analysis.fabric;

import static java.util.Collections.frequency;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.Endpoint;
import java.net.Inet4Address;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects the GID and the IP address of each port of a rail, all in one address family. */
final class GidSelection {
  /** The kinds of RoCE address, the best first. The last two do not cross a router. */
  private enum Family {
    IPV4("a RoCE v2 GID of an IPv4 address"),
    IPV6("a RoCE v2 GID of a global IPv6 address"),
    LINK_LOCAL("a link-local RoCE v2 GID"),
    ROCE_V1("a RoCE v1 GID");

    final String description;

    Family(String description) {
      this.description = description;
    }

    static Family of(Gid gid) {
      if (gid.type() != Gid.Type.RoceV2) {
        return ROCE_V1;
      }
      return gid.address() instanceof Inet4Address
          ? IPV4
          : gid.address().isLinkLocalAddress() ? LINK_LOCAL : IPV6;
    }
  }

  private final Consumer<Finding> findings;
  private final Map<String, Long> portsPerSubnet;
  private final @Nullable Family family;
  private final boolean needsGrh;

  /** If one of the ports that the rail's may meet needs a GRH, then all must address by GID. */
  GidSelection(List<CandidatePort> rail, List<CandidatePort> peers, Consumer<Finding> findings) {
    this.findings = findings;
    needsGrh = peers.stream().anyMatch(peer -> peer.port().needsGrh());
    portsPerSubnet =
        rail.stream()
            .flatMap(each -> each.port().addresses().stream().map(IpAddress::subnet).distinct())
            .collect(groupingBy(subnet -> subnet, counting()));
    List<Family> families =
        rail.stream().flatMap(each -> usableGids(each).map(Family::of).distinct()).toList();
    // A majority is enough, so that one port without an address does not downgrade all the others.
    family =
        Stream.of(Family.values())
            .filter(each -> 2 * frequency(families, each) > rail.size())
            .findFirst()
            .or(() -> Typical.mostCommon(families, naturalOrder()))
            .orElse(null);
  }

  /** Returns null, and reports why, if the port has no GID to send from. */
  @Nullable Endpoint endpointOf(CandidatePort candidate) {
    Port port = candidate.port();
    Integer gidIndex = candidate.rail().spec().gidIndex();
    if (gidIndex == null && needsGrh && port.isInfiniBand()) {
      gidIndex = port.knownGids().map(Gid::index).min(naturalOrder()).orElse(null);
      if (gidIndex == null) {
        findings.accept(noGuid(candidate));
        return null;
      }
    }
    return endpointOf(candidate, gidIndex);
  }

  private @Nullable Endpoint endpointOf(CandidatePort candidate, @Nullable Integer gidIndex) {
    Port port = candidate.port();
    Gid gid = null;
    String address = firstRoutable(ownAddresses(candidate)).map(IpAddress::value).orElse(null);
    if (gidIndex != null || port.usesRoce()) {
      Optional<Gid> best =
          gidIndex != null
              ? port.knownGids().filter(each -> each.index() == gidIndex).findFirst()
              : usableGids(candidate)
                  .filter(each -> Family.of(each) == family)
                  .max(comparingLong(each -> portsInSubnetOf(port, each)));
      if (best.isEmpty()) {
        findings.accept(noGid(candidate, gidIndex));
        return null;
      }
      gid = best.get();
      if (port.usesRoce()) {
        address = gid.address().isLinkLocalAddress() ? null : gid.value();
      }
    }
    String rail = candidate.rail().name();
    return new Endpoint(candidate.node(), rail, port.device(), port.port(), gid, address);
  }

  /** The subnet of the port's first routable address, or an empty string. */
  static String subnetOf(Port port) {
    return firstRoutable(port.addresses().stream()).map(IpAddress::subnet).orElse("");
  }

  /** IPv4 comes before IPv6. */
  private static Optional<IpAddress> firstRoutable(Stream<IpAddress> addresses) {
    return addresses
        .filter(address -> !address.address().isLinkLocalAddress())
        .min(
            comparing((IpAddress address) -> address.value().contains(":"))
                .thenComparing(IpAddress::value));
  }

  /** The port's addresses in the rail's subnet and on the rail's attachment, where it has those. */
  private static Stream<IpAddress> ownAddresses(CandidatePort candidate) {
    IpAddress subnet = candidate.rail().subnet();
    String attachment = candidate.rail().podInterface();
    boolean attached = candidate.port().hasAddressOn(attachment);
    return candidate.port().addresses().stream()
        .filter(address -> subnet == null || subnet.sharesSubnetWith(address))
        .filter(address -> !attached || address.networkInterface().equals(attachment));
  }

  /** Leaves out the GIDs of the host's addresses, which a pod may see but cannot send from. */
  private static Stream<Gid> usableGids(CandidatePort candidate) {
    Set<String> owned = ownAddresses(candidate).map(IpAddress::value).collect(toSet());
    return candidate
        .port()
        .knownGids()
        .filter(gid -> gid.type() != Gid.Type.InfiniBand && owned.contains(gid.value()));
  }

  private long portsInSubnetOf(Port port, Gid gid) {
    return port.addresses().stream()
        .filter(address -> address.value().equals(gid.value()))
        .mapToLong(address -> portsPerSubnet.getOrDefault(address.subnet(), 0L))
        .max()
        .orElse(0);
  }

  private static Finding noGuid(CandidatePort candidate) {
    return Reason.NoUsableGid.about(
        candidate.subject(),
        "%s has no GID, and packets on its rail need a global route header."
            .formatted(candidate.label()),
        "Give it a port GUID. That of a virtual function is set on its host, with ip link.");
  }

  private Finding noGid(CandidatePort candidate, @Nullable Integer gidIndex) {
    Stream<Gid> gids =
        candidate.port().usesRoce() ? usableGids(candidate) : candidate.port().knownGids();
    String usable =
        Words.list(
            gids.map(gid -> "%d (%s, %s)".formatted(gid.index(), gid.type(), gid.value()))
                .toList());
    if (gidIndex != null) {
      return Reason.NoUsableGid.about(
          candidate.subject(),
          "Slot %d of the GID table of %s is empty. The usable slots: %s."
              .formatted(gidIndex, candidate.label(), usable),
          "Slots move when addresses come and go. Leave gidIndex out, and the right one is found.");
    } else if (family == null) {
      return Reason.NoUsableGid.about(
          candidate.subject(),
          "No usable GID on %s: the runner's network has no address on this port's interface."
              .formatted(candidate.label()));
    }
    return Reason.AddressMissing.about(
        candidate.subject(),
        "%s lacks %s, which its peers have. Its usable slots: %s."
            .formatted(candidate.label(), family.description, usable));
  }
}
