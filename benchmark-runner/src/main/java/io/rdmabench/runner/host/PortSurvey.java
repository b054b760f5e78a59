package io.rdmabench.runner.host;

import io.rdmabench.crds.host.Counters;
import io.rdmabench.crds.host.Port;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Each port's state and counters: the little that is cheap enough to read at every scrape. */
public final class PortSurvey {
  private PortSurvey() {}

  /** One port. */
  public record Entry(String device, int port, Port.State state, @Nullable Counters counters) {}

  public static List<Entry> read(SystemFiles files) {
    var sysfs = new SysfsPorts(files);
    return files.list(SysfsPorts.DEVICES).stream()
        .flatMap(
            device ->
                sysfs.portsOf(device).stream()
                    .map(
                        port ->
                            new Entry(
                                device,
                                port,
                                sysfs.state(device, port),
                                new PortCounters(files, device, port).read().orElse(null))))
        .toList();
  }
}
