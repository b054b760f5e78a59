package io.rdmabench.runner.host;

import static java.util.Comparator.comparingLong;

import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.host.ResourceUsage.Kind;
import io.rdmabench.model.host.ResourceUsage.Owner;
import io.rdmabench.runner.ffm.linux.RdmaNetlink;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Maps the threads that created RDMA resources to their processes, pods and Slurm jobs. */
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

  List<Owner> of(Map<Kind, List<RdmaNetlink.ResEntry>> entries) {
    var counts = new HashMap<OwnerKey, Map<Kind, Long>>();
    for (Kind kind : Kind.values()) {
      for (RdmaNetlink.ResEntry entry : entries.getOrDefault(kind, List.of())) {
        var key = new OwnerKey(processOf(entry.thread()), entry.kernelModule());
        counts.computeIfAbsent(key, _ -> new EnumMap<>(Kind.class)).merge(kind, 1L, Long::sum);
      }
    }
    return counts.entrySet().stream()
        .map(owned -> owner(owned.getKey(), owned.getValue()))
        .sorted(
            comparingLong((Owner owner) -> -owner.holds().queuePairs()).thenComparing(Owner::label))
        .toList();
  }

  private @Nullable Long processOf(@Nullable Long thread) {
    return thread == null
        ? null
        : processOfThread
            .computeIfAbsent(thread, _ -> files.numericField("proc/" + thread + "/status", "Tgid:"))
            .orElse(null);
  }

  private Owner owner(OwnerKey key, Map<Kind, Long> counts) {
    var holds = ResourceUsage.ResourceCounts.of(kind -> counts.getOrDefault(kind, 0L));
    Long process = key.process();
    if (process == null) {
      return new Owner(key.kernelModule(), null, key.kernelModule() != null, null, null, holds);
    }
    String command = files.text("proc/" + process + "/comm").orElse(null);
    return new Owner(
        command,
        process.intValue(),
        false,
        podOf(process),
        new SlurmJobs(files).of(process).orElse(null),
        holds);
  }

  private ResourceUsage.@Nullable Pod podOf(long process) {
    Matcher cgroup = POD_UID.matcher(files.text("proc/" + process + "/cgroup").orElse(""));
    if (!cgroup.find()) {
      return null;
    }
    String uid = cgroup.group(1).replace('_', '-');
    return POD_LOGS.stream()
        .flatMap(folder -> files.list(folder).stream())
        .map(name -> name.split("_", -1))
        .filter(parts -> parts.length == 3 && parts[2].equals(uid))
        .findFirst()
        .map(parts -> new ResourceUsage.Pod(uid, parts[0], parts[1]))
        .orElse(new ResourceUsage.Pod(uid, null, null));
  }
}
