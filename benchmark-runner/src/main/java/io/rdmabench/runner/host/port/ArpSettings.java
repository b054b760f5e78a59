package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Reads whether the kernel keeps the interfaces of one subnet apart. */
record ArpSettings(SystemFiles files) {
  private static final String SETTINGS = "proc/sys/net/ipv4/conf/";

  /**
   * Whether one of these IPv4 addresses is on an interface that answers ARP for any address of the
   * host, and has no routing table of its own.
   *
   * @param ruleSources gives the sources of the routing rules, if they can be read
   */
  boolean areUnrestricted(
      List<IpAddress> addresses, Supplier<Optional<List<IpAddress>>> ruleSources) {
    List<IpAddress> open =
        addresses.stream()
            .filter(address -> !address.value().contains(":"))
            .filter(address -> answersForAll("all") && answersForAll(address.networkInterface()))
            .filter(address -> !isInVrf(address.networkInterface()))
            .toList();
    return !open.isEmpty()
        && ruleSources
            .get()
            .filter(sources -> open.stream().anyMatch(address -> lacksRule(address, sources)))
            .isPresent();
  }

  private static boolean lacksRule(IpAddress address, List<IpAddress> sources) {
    return sources.stream().noneMatch(source -> source.sharesSubnetWith(address));
  }

  private boolean answersForAll(String networkInterface) {
    return files.count(SETTINGS + networkInterface + "/arp_ignore").equals(Optional.of(0L));
  }

  private boolean isInVrf(String networkInterface) {
    String master = "sys/class/net/" + networkInterface + "/master/uevent";
    return files.field(master, "DEVTYPE=").equals(Optional.of("vrf"));
  }
}
