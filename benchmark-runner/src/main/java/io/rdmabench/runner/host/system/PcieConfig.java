package io.rdmabench.runner.host.system;

import io.rdmabench.model.host.Pci;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.Optional;

/** Reads settings from a PCIe function's configuration space, as linux/pci_regs.h lays it out. */
final class PcieConfig {
  static final int CONFIG_BYTES = 4096;
  static final int STANDARD_BYTES = 256;

  private static final int CAPABILITY_POINTER = 0x34;
  private static final int FIRST_CAPABILITY = 0x40;
  private static final int EXPRESS_CAPABILITY_ID = 0x10;
  private static final int DEVICE_CONTROL_OFFSET = 8;

  private static final int FIRST_EXTENDED_CAPABILITY = 0x100;
  private static final int ACS_CAPABILITY_ID = 0x0d;
  private static final int ACS_CONTROL_OFFSET = 6;
  private static final int REDIRECTS_REQUESTS_OR_COMPLETIONS = 0x4 | 0x8;

  private PcieConfig() {}

  /**
   * Whether Access Control Services (ACS) redirect peer-to-peer traffic. It is unknown without
   * root, since other users can read only the first 64 bytes.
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
      if (space.getShort(at) == ACS_CAPABILITY_ID) {
        return Optional.of(
            (space.getShort(at + ACS_CONTROL_OFFSET) & REDIRECTS_REQUESTS_OR_COMPLETIONS) != 0);
      }
      visited.set(at);
    }
    return Optional.of(false);
  }

  /** Reads MaxPayload and MaxReadReq, which are unknown without root too. */
  static Optional<Pci.Transfers> transfers(byte[] config) {
    if (config.length < STANDARD_BYTES) {
      return Optional.empty();
    }
    ByteBuffer space = ByteBuffer.wrap(config).order(ByteOrder.LITTLE_ENDIAN);
    var visited = new BitSet();
    for (int at = config[CAPABILITY_POINTER] & 0xfc;
        at >= FIRST_CAPABILITY && at + DEVICE_CONTROL_OFFSET < STANDARD_BYTES && !visited.get(at);
        at = config[at + 1] & 0xfc) {
      if (config[at] == EXPRESS_CAPABILITY_ID) {
        int control = space.getShort(at + DEVICE_CONTROL_OFFSET);
        return Optional.of(
            new Pci.Transfers(128 << ((control >> 5) & 7), 128 << ((control >> 12) & 7)));
      }
      visited.set(at);
    }
    return Optional.empty();
  }
}
