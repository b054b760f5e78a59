package io.rdmabench.runner.host;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.host.ResourceUsage.Kind;
import io.rdmabench.model.host.ResourceUsage.QueuePairs;
import io.rdmabench.model.host.ResourceUsage.ResourceCounts;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.RdmaNetlink;
import io.rdmabench.runner.ffm.linux.RdmaNetlink.ResEntry;
import io.rdmabench.runner.ffm.linux.RdmaNetlink.ResSummary;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the RDMA resources in use on this host's devices, and finds their owners. */
public final class ResourceUsageReader {
  /**
   * The most resources of a kind to list. The kernel queries the card's firmware for each queue
   * pair, so more would take seconds.
   */
  public static final long MAX_LISTED = 50_000;

  private final Map<String, ResourceCounts> limits = new ConcurrentHashMap<>();

  /** Returns each device's usage. It throws before Linux 4.16, which cannot list resources. */
  public List<ResourceUsage> read() {
    // The netlink request would load the kernel's RDMA core on a host that has no use for it.
    if (SystemFiles.LIVE.list(SystemFiles.RDMA_DEVICES).isEmpty()) {
      return List.of();
    }
    var owners = new ResourceOwners(SystemFiles.LIVE);
    try (var scope = new NativeScope()) {
      var netlink = new RdmaNetlink(scope);
      var devices = new ArrayList<ResourceUsage>();
      for (ResSummary summary : netlink.summaries()) {
        Map<Kind, List<ResEntry>> entries = entries(netlink, summary);
        List<ResEntry> queuePairs = entries.get(Kind.QUEUE_PAIR);
        devices.add(
            new ResourceUsage(
                summary.device(),
                summary.inUse(),
                limitsOf(summary.device()),
                queuePairs == null ? null : byTypeAndState(queuePairs),
                queuePairs == null ? null : owners.of(entries),
                0));
      }
      return devices;
    }
  }

  /** Lists a device's resources, or none if there are too many or the device has disappeared. */
  private static Map<Kind, List<ResEntry>> entries(RdmaNetlink netlink, ResSummary summary) {
    if (Stream.of(Kind.values()).anyMatch(kind -> summary.inUse().count(kind) > MAX_LISTED)) {
      return Map.of();
    }
    try {
      return Stream.of(Kind.values())
          .collect(toMap(kind -> kind, kind -> netlink.entries(summary, kind)));
    } catch (MeasurementException gone) {
      return Map.of();
    }
  }

  private static List<QueuePairs> byTypeAndState(List<ResEntry> queuePairs) {
    return queuePairs.stream()
        .collect(groupingBy(entry -> List.of(entry.type(), entry.state()), counting()))
        .entrySet()
        .stream()
        .map(
            group ->
                new QueuePairs(
                    group.getKey().getFirst(), group.getKey().getLast(), group.getValue()))
        .sorted(comparing(QueuePairs::type).thenComparing(QueuePairs::state))
        .toList();
  }

  /** Caches the limits, since opening a device is slow and shows in the next reading. */
  private @Nullable ResourceCounts limitsOf(String device) {
    try (var scope = new NativeScope()) {
      return limits.computeIfAbsent(
          device, _ -> VerbsDevice.open(scope, device).queryDevice().limits());
    } catch (MeasurementException cannotOpen) {
      return null;
    }
  }
}
