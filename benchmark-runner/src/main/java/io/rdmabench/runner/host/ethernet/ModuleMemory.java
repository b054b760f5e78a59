package io.rdmabench.runner.host.ethernet;

import io.rdmabench.runner.ffm.linux.EthtoolNetlink;
import java.util.Optional;

/** The memory of a pluggable module. Each read is a slow transfer on its two-wire bus. */
interface ModuleMemory {
  int MAIN_ADDRESS = 0x50;

  /** Empty if that part cannot be read. */
  Optional<byte[]> read(int i2cAddress, int page, int offset, int length);

  static ModuleMemory of(String networkInterface) {
    return (i2cAddress, page, offset, length) ->
        EthtoolNetlink.moduleMemory(networkInterface, i2cAddress, page, offset, length);
  }
}
