package io.rdmabench.runner.host.ethernet;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.Set;
import java.util.stream.Stream;

/** Knows the LLDP agents of this host: its own daemon, and the firmware of its cards. */
record OwnAgents(Set<String> macAddresses, String hostname) {
  /** The length of a MAC address without its last byte. */
  private static final int BLOCK_CHARACTERS = "00:00:00:00:00:".length();

  static OwnAgents read(SystemFiles files) {
    Set<String> addresses =
        files.list("sys/class/net").stream()
            .map(name -> "sys/class/net/" + name)
            .flatMap(
                folder -> Stream.of(folder + "/address", folder + "/bonding_slave/perm_hwaddr"))
            .flatMap(file -> files.text(file).stream())
            .collect(toSet());
    return new OwnAgents(addresses, files.text("proc/sys/kernel/hostname").orElse(""));
  }

  boolean sent(LldpFrame frame) {
    return macAddresses.contains(frame.source()) || sent(frame.advertisement());
  }

  boolean sent(Advertisement advertisement) {
    PortCable.Neighbour agent = advertisement.neighbour();
    boolean isSwitch = advertisement.role() == Advertisement.Role.Switch;
    return macAddresses.contains(agent.chassisId())
        || (!hostname.isEmpty() && agent.systemName().equals(hostname))
        || (!isSwitch && isNextToOwnAddress(agent.chassisId()));
  }

  /**
   * A card's firmware may have an address of its own, from the same block as those of its ports.
   */
  private boolean isNextToOwnAddress(String address) {
    return macAddresses.stream()
        .anyMatch(own -> own.regionMatches(0, address, 0, BLOCK_CHARACTERS));
  }
}
