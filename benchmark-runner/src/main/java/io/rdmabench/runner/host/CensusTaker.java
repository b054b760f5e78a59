package io.rdmabench.runner.host;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.crds.host.Census;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Device;
import io.rdmabench.runner.ffm.RdmaNetlink;
import io.rdmabench.runner.ffm.Scope;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Counts what is in use on this host's devices, and finds out by whom. */
public final class CensusTaker {
  /**
   * To list a queue pair the kernel asks the card's firmware, which would take seconds beyond this.
   */
  public static final long MAX_LISTED = 50_000;

  private final Map<String, Census.Resources> limits = new ConcurrentHashMap<>();

  /** Throws where the kernel, older than 4.16, has no such list. */
  public List<Census> read() {
    // To ask would load the kernel's RDMA core on a host that has no use for it.
    if (SystemFiles.LIVE.list(SysfsPorts.DEVICES).isEmpty()) {
      return List.of();
    }
    var owners = new Owners(SystemFiles.LIVE);
    try (var scope = new Scope()) {
      var netlink = new RdmaNetlink(scope);
      return netlink.summaries().stream()
          .map(
              summary -> {
                Map<Census.Kind, List<RdmaNetlink.Entry>> entries = entries(netlink, summary);
                List<RdmaNetlink.Entry> queuePairs = entries.get(Census.Kind.QUEUE_PAIR);
                return new Census(
                    summary.device(),
                    summary.inUse(),
                    limitsOf(summary.device()).orElse(null),
                    queuePairs == null ? null : byTypeAndState(queuePairs),
                    queuePairs == null ? null : owners.of(entries),
                    0);
              })
          .toList();
    }
  }

  /** Empty for a device with too much to list, or one that went away meanwhile. */
  private static Map<Census.Kind, List<RdmaNetlink.Entry>> entries(
      RdmaNetlink netlink, RdmaNetlink.Summary summary) {
    if (Stream.of(Census.Kind.values())
        .anyMatch(kind -> summary.inUse().count(kind) > MAX_LISTED)) {
      return Map.of();
    }
    try {
      return Stream.of(Census.Kind.values())
          .collect(toMap(kind -> kind, kind -> netlink.entries(summary, kind)));
    } catch (MeasurementException gone) {
      return Map.of();
    }
  }

  private static List<Census.QueuePairs> byTypeAndState(List<RdmaNetlink.Entry> queuePairs) {
    return queuePairs.stream()
        .collect(groupingBy(entry -> List.of(entry.type(), entry.state()), counting()))
        .entrySet()
        .stream()
        .map(
            group ->
                new Census.QueuePairs(
                    group.getKey().getFirst(), group.getKey().getLast(), group.getValue()))
        .sorted(comparing(Census.QueuePairs::type).thenComparing(Census.QueuePairs::state))
        .toList();
  }

  /** Asked once, since opening a device is dear and shows in the next census. */
  private Optional<Census.Resources> limitsOf(String device) {
    try (var scope = new Scope()) {
      return Optional.of(
          limits.computeIfAbsent(device, _ -> Device.open(scope, device).queryDevice().limits()));
    } catch (MeasurementException cannotOpen) {
      return Optional.empty();
    }
  }
}
