package io.rdmabench.runner.host.system;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.Optional;

/**
 * Reads a PCIe bridge's Access Control Services (ACS) settings from its configuration space, as
 * linux/pci_regs.h lays it out.
 */
final class PcieAcs {
  static final int CONFIG_BYTES = 4096;

  private static final int FIRST_EXTENDED_CAPABILITY = 0x100;
  private static final int CAPABILITY_ID = 0x0d;
  private static final int CONTROL_OFFSET = 6;
  private static final int REDIRECTS_REQUESTS_OR_COMPLETIONS = 0x4 | 0x8;

  private PcieAcs() {}

  /**
   * Whether ACS redirects peer-to-peer traffic. It is unknown without root, since other users can
   * read only the first 64 bytes.
   */
  static Optional<Boolean> redirectsPeerTraffic(byte[] config) {
    if (config.length < CONFIG_BYTES) {
      return Optional.empty();
    }
    ByteBuffer space = ByteBuffer.wrap(config).order(ByteOrder.LITTLE_ENDIAN);
    var visited = new BitSet();
    for (int at = FIRST_EXTENDED_CAPABILITY;
        at >= FIRST_EXTENDED_CAPABILITY && at <= CONFIG_BYTES - Long.BYTES && !visited.get(at);
        at = (space.getInt(at) >>> 20) & 0xffc) {
      if (space.getShort(at) == CAPABILITY_ID) {
        return Optional.of(
            (space.getShort(at + CONTROL_OFFSET) & REDIRECTS_REQUESTS_OR_COMPLETIONS) != 0);
      }
      visited.set(at);
    }
    return Optional.of(false);
  }
}
