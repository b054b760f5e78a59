package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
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
import java.math.BigInteger;
import java.net.Inet4Address;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the GID and the IP address of each port of a rail, all in one family. */
final class GidSelection {
  /** The kinds of RoCE address, the best first: the last two do not cross a router. */
  private enum Family {
    IPV4("a RoCE v2 GID of an IPv4 address"),
    IPV6("a RoCE v2 GID of a global IPv6 address"),
    LINK_LOCAL("a link-local RoCE v2 GID"),
    ROCE_V1("a RoCE v1 GID");

    final String words;

    Family(String words) {
      this.words = words;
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
  private final Map<String, Long> portsInSubnet;
  private final @Nullable Family family;

  GidSelection(List<CandidatePort> seats, Consumer<Finding> findings) {
    this.findings = findings;
    portsInSubnet =
        seats.stream()
            .flatMap(
                seat -> seat.port().addresses().stream().map(GidSelection::subnetOf).distinct())
            .collect(groupingBy(subnet -> subnet, counting()));
    Map<Family, Long> holders =
        seats.stream()
            .flatMap(seat -> usableGids(seat).map(Family::of).distinct())
            .collect(groupingBy(held -> held, () -> new EnumMap<>(Family.class), counting()));
    // One node that has lost its address must not push all the others onto a worse family.
    family =
        holders.entrySet().stream()
            .filter(held -> held.getValue() * 2 > seats.size())
            .findFirst()
            .or(() -> holders.entrySet().stream().max(Map.Entry.comparingByValue()))
            .map(Map.Entry::getKey)
            .orElse(null);
  }

  Optional<Endpoint> endpointOf(CandidatePort seat) {
    Port port = seat.port();
    Integer pinned = seat.rail().spec().gidIndex();
    if (pinned == null && !port.usesRoce()) {
      return Optional.of(
          endpoint(
              seat, null, routableAddresses(seat).findFirst().map(IpAddress::value).orElse(null)));
    }
    Optional<Gid> gid =
        pinned != null
            ? port.knownGids().filter(candidate -> candidate.index() == pinned).findFirst()
            : usableGids(seat)
                .filter(candidate -> Family.of(candidate) == family)
                .max(comparingLong(candidate -> popularity(port, candidate)));
    if (gid.isEmpty()) {
      findings.accept(noGid(seat, pinned));
    }
    return gid.map(
        chosen ->
            endpoint(
                seat,
                chosen,
                port.usesRoce() && !chosen.address().isLinkLocalAddress() ? chosen.value() : null));
  }

  /** The subnet of a port's first address that can cross a router, or nothing. */
  static String subnetOf(Port port) {
    return routable(port.addresses().stream()).findFirst().map(GidSelection::subnetOf).orElse("");
  }

  private static String subnetOf(IpAddress address) {
    byte[] bytes = address.address().getAddress();
    return new BigInteger(1, bytes)
            .shiftRight(bytes.length * Byte.SIZE - address.prefixLength())
            .toString(16)
        + "/"
        + address.prefixLength();
  }

  private static Stream<IpAddress> routable(Stream<IpAddress> addresses) {
    return addresses
        .filter(address -> !address.address().isLinkLocalAddress())
        .sorted(
            comparing((IpAddress address) -> address.value().contains(":"))
                .thenComparing(IpAddress::value));
  }

  private static Stream<IpAddress> routableAddresses(CandidatePort seat) {
    return routable(ownAddresses(seat));
  }

  private static Stream<IpAddress> ownAddresses(CandidatePort seat) {
    IpAddress subnet = seat.rail().subnet();
    boolean attached =
        seat.port().addresses().stream()
            .anyMatch(address -> address.networkInterface().equals(seat.rail().podInterface()));
    return seat.port().addresses().stream()
        .filter(
            address ->
                (subnet == null || subnet.sharesSubnetWith(address))
                    && (!attached
                        || address.networkInterface().equals(seat.rail().podInterface())));
  }

  /** A pod may see GIDs whose addresses are the host's, and cannot send from them. */
  private static Stream<Gid> usableGids(CandidatePort seat) {
    Set<String> owned = ownAddresses(seat).map(IpAddress::value).collect(toSet());
    return seat.port()
        .knownGids()
        .filter(gid -> gid.type() != Gid.Type.InfiniBand && owned.contains(gid.value()));
  }

  private long popularity(Port port, Gid gid) {
    return port.addresses().stream()
        .filter(address -> address.value().equals(gid.value()))
        .mapToLong(address -> portsInSubnet.getOrDefault(subnetOf(address), 0L))
        .max()
        .orElse(0);
  }

  private Finding noGid(CandidatePort seat, @Nullable Integer pinned) {
    String usable =
        Words.list(
            (seat.port().usesRoce() ? usableGids(seat) : seat.port().knownGids())
                .map(gid -> "%d (%s, %s)".formatted(gid.index(), gid.type(), gid.value()))
                .toList());
    if (pinned != null) {
      return Reason.NoUsableGid.about(
          seat.subject(),
          "Slot %d of the GID table of %s is empty. The usable slots: %s."
              .formatted(pinned, seat.label(), usable),
          "Slots move when addresses come and go. Leave gidIndex out, and the right one is found.");
    } else if (family == null) {
      return Reason.NoUsableGid.about(
          seat.subject(),
          "No usable GID on %s: the runner's network has no address on this port's interface."
              .formatted(seat.label()),
          "Give the interface an IP address. In a pod, use the host's network (runner.hostNetwork"
              + " in the chart), or give the rail an attachment.");
    }
    return Reason.AddressMissing.about(
        seat.subject(),
        "%s lacks %s, which its peers have. Its usable slots: %s."
            .formatted(seat.label(), family.words, usable),
        "Give its interface an address like theirs.");
  }

  private static Endpoint endpoint(
      CandidatePort seat, @Nullable Gid gid, @Nullable String address) {
    return new Endpoint(
        seat.host().node(),
        seat.rail().name(),
        seat.port().device(),
        seat.port().port(),
        gid,
        address);
  }
}
