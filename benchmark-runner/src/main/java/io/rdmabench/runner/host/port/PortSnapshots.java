package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads each port's state and counters, which is cheap enough for every Prometheus scrape. */
public final class PortSnapshots {
  private PortSnapshots() {}

  /** The state and counters of one port. */
  public record PortSnapshot(
      String device, int port, Port.State state, @Nullable Counters counters) {}

  public static List<PortSnapshot> read(SystemFiles files) {
    var snapshots = new ArrayList<PortSnapshot>();
    for (String device : files.list(SystemFiles.RDMA_DEVICES)) {
      for (SysfsPort port : SysfsPort.allOf(files, device)) {
        Counters counters = new PortCounters(files, device, port.number()).read().orElse(null);
        snapshots.add(new PortSnapshot(device, port.number(), port.state(), counters));
      }
    }
    return snapshots;
  }
}
