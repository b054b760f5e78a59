package io.rdmabench.runner.host;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.ResourceUsage.Kind;
import io.rdmabench.model.host.ResourceUsage.Owner;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.RdmaNetlink;
import io.rdmabench.runner.ffm.linux.RdmaNetlink.ResEntry;
import io.rdmabench.runner.ffm.linux.RdmaNetlink.ResSummary;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Finds the jobs of others that hold queue pairs on this host, which make it busy. */
public record ForeignJobs(SystemFiles files) {
  /** The daemons of fabric management and of parallel file systems, which hold theirs for good. */
  private static final Pattern SERVICE =
      Pattern.compile("ibacm|opensm|srp_daemon|sharp_am|sharpd|mmfsd|wekanode|beegfs-.*|daos_.*");

  /** For each device that has any, the owner with most. It is empty if the kernel does not say. */
  public Map<String, String> byDevice() {
    var jobs = new TreeMap<String, String>();
    if (files.list(SystemFiles.RDMA_DEVICES).isEmpty()) {
      return jobs;
    }
    try (var scope = new NativeScope()) {
      var netlink = new RdmaNetlink(scope);
      for (ResSummary device : netlink.summaries()) {
        largestOwner(() -> netlink.entries(device, Kind.QUEUE_PAIR))
            .ifPresent(owner -> jobs.put(device.device(), owner.label()));
      }
    } catch (MeasurementException noNetlink) {
      // An inspection lists the queue pairs in use as unknown.
    }
    return jobs;
  }

  /**
   * One of our own threads may end just after the kernel has listed it, and then looks like another
   * job's. Its queue pairs are gone by then, so a second listing tells the two apart.
   */
  Optional<Owner> largestOwner(Supplier<List<ResEntry>> queuePairs) {
    Set<Optional<Long>> foreignThreads =
        queuePairs.get().stream()
            .filter(entry -> entry.kernelModule() == null)
            .map(entry -> Optional.ofNullable(entry.thread()))
            .distinct()
            .filter(thread -> thread.isEmpty() || !files.exists("proc/self/task/" + thread.get()))
            .collect(toSet());
    if (foreignThreads.isEmpty()) {
      return Optional.empty();
    }
    List<ResEntry> held =
        queuePairs.get().stream()
            .filter(
                entry ->
                    entry.kernelModule() == null
                        && foreignThreads.contains(Optional.ofNullable(entry.thread())))
            .toList();
    Optional<String> ownJob = new SlurmJobs(files).of(ProcessHandle.current().pid());
    return new ResourceOwners(files)
        .of(Map.of(Kind.QUEUE_PAIR, held)).stream()
            .filter(owner -> owner.name() == null || !SERVICE.matcher(owner.name()).matches())
            .filter(owner -> ownJob.isEmpty() || !ownJob.get().equals(owner.slurmJob()))
            .findFirst();
  }
}
