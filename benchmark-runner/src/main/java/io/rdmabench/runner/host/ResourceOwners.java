package io.rdmabench.runner.host;

import static java.util.Comparator.comparingLong;

import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.ffm.linux.RdmaNetlink;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Maps the threads that created RDMA resources to their processes and pods. */
final class ResourceOwners {
  /**
   * Matches a pod UID in a cgroup path. The systemd cgroup driver writes its hyphens as
   * underscores, and a static pod's UID has none.
   */
  private static final Pattern POD_UID =
      Pattern.compile("pod(\\p{XDigit}{8}(?:[-_]?\\p{XDigit}{4}){3}[-_]?\\p{XDigit}{12})");

  /**
   * The kubelet's log directories, whose entries are named NAMESPACE_NAME_UID. A container reaches
   * the host's files through process 1.
   */
  private static final List<String> POD_LOGS = List.of("var/log/pods", "proc/1/root/var/log/pods");

  private final SystemFiles files;
  private final Map<Long, Optional<Long>> processOfThread = new HashMap<>();

  private record OwnerKey(@Nullable Long process, @Nullable String kernelModule) {}

  ResourceOwners(SystemFiles files) {
    this.files = files;
  }

  List<ResourceUsage.Owner> of(Map<ResourceUsage.Kind, List<RdmaNetlink.ResEntry>> entries) {
    var holdings = new HashMap<OwnerKey, Map<ResourceUsage.Kind, Long>>();
    entries.forEach(
        (kind, resources) ->
            resources.forEach(
                entry ->
                    holdings
                        .computeIfAbsent(
                            new OwnerKey(processOf(entry.thread()), entry.kernelModule()),
                            _ -> new EnumMap<>(ResourceUsage.Kind.class))
                        .merge(kind, 1L, Long::sum)));
    return holdings.entrySet().stream()
        .map(
            held ->
                owner(
                    held.getKey(),
                    ResourceUsage.ResourceCounts.of(
                        kind -> held.getValue().getOrDefault(kind, 0L))))
        .sorted(
            comparingLong((ResourceUsage.Owner owner) -> -owner.holds().queuePairs())
                .thenComparing(ResourceUsage.Owner::label))
        .toList();
  }

  private @Nullable Long processOf(@Nullable Long thread) {
    return thread == null
        ? null
        : processOfThread
            .computeIfAbsent(thread, _ -> files.numericField("proc/" + thread + "/status", "Tgid:"))
            .orElse(null);
  }

  private ResourceUsage.Owner owner(OwnerKey key, ResourceUsage.ResourceCounts holds) {
    Long process = key.process();
    return process == null
        ? new ResourceUsage.Owner(key.kernelModule(), null, key.kernelModule() != null, null, holds)
        : new ResourceUsage.Owner(
            files.text("proc/" + process + "/comm").orElse(null),
            process.intValue(),
            false,
            podOf(process).orElse(null),
            holds);
  }

  private Optional<ResourceUsage.Pod> podOf(long process) {
    return POD_UID
        .matcher(files.text("proc/" + process + "/cgroup").orElse(""))
        .results()
        .findFirst()
        .map(found -> found.group(1).replace('_', '-'))
        .map(
            uid ->
                POD_LOGS.stream()
                    .flatMap(folder -> files.list(folder).stream())
                    .map(name -> name.split("_", -1))
                    .filter(parts -> parts.length == 3 && parts[2].equals(uid))
                    .findFirst()
                    .map(parts -> new ResourceUsage.Pod(uid, parts[0], parts[1]))
                    .orElse(new ResourceUsage.Pod(uid, null, null)));
  }
}
