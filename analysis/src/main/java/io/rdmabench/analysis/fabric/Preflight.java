package io.rdmabench.analysis.fabric;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds, before any traffic, the workloads that a host or a card cannot run. */
final class Preflight {
  private final Plan plan;
  private final int nodes;
  private final Consumer<Finding> findings;
  private final Map<String, Long> portsPerDevice;
  private final Set<String> unfitNodes = new HashSet<>();

  Preflight(Plan plan, List<Host> hosts, List<CandidatePort> ports, Consumer<Finding> findings) {
    this.plan = plan;
    this.findings = findings;
    nodes = hosts.size();
    portsPerDevice = ports.stream().collect(groupingBy(CandidatePort::deviceLabel, counting()));
    Map<String, Long> portsPerNode =
        ports.stream().collect(groupingBy(CandidatePort::node, counting()));
    for (Host host : hosts) {
      long count = portsPerNode.getOrDefault(host.node(), 0L);
      checkLockedMemory(host, count);
      checkCpus(host, count);
    }
  }

  /** Returns whether the port can run every workload, and reports why if it cannot. */
  boolean check(CandidatePort candidate, Endpoint end) {
    return supportsWorkloads(candidate, end)
        && hasResources(candidate)
        && !unfitNodes.contains(candidate.node());
  }

  private void checkLockedMemory(Host host, long ports) {
    if (host.lockableBytes() == null || plan.workloads().isEmpty()) {
      return;
    }
    int largest = 0;
    for (int index = 1; index < plan.workloads().size(); index++) {
      largest = pinnedBytes(index) > pinnedBytes(largest) ? index : largest;
    }
    long needed = pinnedBytes(largest) * ports;
    if (needed > host.lockableBytes()) {
      unfitNodes.add(host.node());
      long rounded = Sizes.roundUp(needed, needed > Sizes.MIB ? Sizes.MIB : Sizes.KIB);
      String message =
          "%s may lock %s of memory, and %s needs %s (%d bytes), its queues included."
              .formatted(
                  host.node(),
                  Sizes.format(host.lockableBytes()),
                  plan.workloads().get(largest).label(),
                  Sizes.format(rounded),
                  needed);
      findings.accept(Reason.LockedMemoryTooLow.about(Subject.node(host.node()), message));
    }
  }

  /** Threads that take turns on a CPU leave their ports idle, and the ports would get the blame. */
  private void checkCpus(Host host, long ports) {
    Integer cpus = host.platform() == null ? null : host.platform().confinedToCpus();
    long threads =
        ports
            * IntStream.range(0, plan.workloads().size()).map(this::pollingThreads).max().orElse(0);
    if (cpus != null && cpus < threads) {
      unfitNodes.add(host.node());
      String message =
          "The runner on %s is confined to %s, and the tests poll on %d."
              .formatted(host.node(), Figures.count(cpus, "CPU"), threads);
      findings.accept(Reason.TooFewCpus.about(Subject.node(host.node()), message));
    }
  }

  /** On one port. The server's end of a one-sided operation needs no thread. */
  private int pollingThreads(int workloadIndex) {
    Settings settings = plan.workloads().get(workloadIndex).settings();
    boolean serverPolls = settings.flowsBothWays() || settings.targetReceives();
    int ends = serverPolls ? plan.testOf(workloadIndex).maxEndpointsPerPort(nodes) : 1;
    return settings.completion() == Completion.Poll ? settings.threads() * ends : 0;
  }

  private long pinnedBytes(int workloadIndex) {
    Workload workload = plan.workloads().get(workloadIndex);
    if (!workload.settings().transport().isRdma()) {
      return 0;
    }
    long bufferBytes = workload.settings().memory().usesGpu() ? 0 : workload.bufferBytes();
    return plan.testOf(workloadIndex).maxEndpointsPerPort(nodes)
        * (bufferBytes + workload.queueBytes());
  }

  private boolean supportsWorkloads(CandidatePort candidate, Endpoint end) {
    for (Workload workload : plan.workloads()) {
      // TCP asks nothing of the card. A port that has no IP address still runs the other tests.
      if (!workload.settings().transport().isRdma()) {
        continue;
      }
      String why = exceededLimit(workload, candidate.port());
      if (why == null && candidate.port().card().iwarp()) {
        why = unsupportedByIwarp(workload.settings(), candidate.rail().spec());
      }
      if (why == null) {
        why = unsupportedAddressing(workload.settings(), candidate, end);
      }
      if (why != null) {
        String message =
            "%s cannot run %s: %s.".formatted(candidate.label(), workload.label(), why);
        findings.accept(
            Reason.NotSupported.about(candidate.subject().inTest(workload.test()), message));
        return false;
      }
    }
    return true;
  }

  /** Whether the device has enough free queue pairs and other resources for all its ports. */
  private boolean hasResources(CandidatePort candidate) {
    ResourceUsage usage = candidate.host().resourceUsageOf(candidate.port().device()).orElse(null);
    if (usage == null || usage.limits() == null) {
      return true;
    }
    long ports = portsPerDevice.getOrDefault(candidate.deviceLabel(), 1L);
    for (int index = 0; index < plan.workloads().size(); index++) {
      Workload workload = plan.workloads().get(index);
      if (!workload.settings().transport().isRdma()) {
        continue;
      }
      var perEnd =
          new ResourceUsage.ResourceCounts(
              workload.queuePairs(), 2L * workload.settings().threads(), 1, 1);
      for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
        long needed = perEnd.count(kind) * plan.testOf(index).maxEndpointsPerPort(nodes) * ports;
        long inUse = usage.inUse().count(kind);
        long limit = usage.limits().count(kind);
        if (exceeds(inUse + needed, limit)) {
          String message =
              "%s needs %s on %s, and %d of its %d are in use%s."
                  .formatted(
                      workload.label(),
                      Figures.count(needed, kind.noun()),
                      candidate.deviceLabel(),
                      inUse,
                      limit,
                      usage.largestOwnerClause(kind));
          Subject subject = candidate.subject().inTest(workload.test());
          findings.accept(Reason.ResourcesExhausted.about(subject, message));
          return false;
        }
      }
    }
    return true;
  }

  private static @Nullable String exceededLimit(Workload workload, Port port) {
    Settings settings = workload.settings();
    Card.Limits limits = requireNonNull(port.card().limits());
    int reads = requireNonNullElse(settings.outstandingReads(), 0);
    if (exceeds(workload.messageSizeBytes(), limits.messageBytes())) {
      return "its largest message is " + Sizes.format(limits.messageBytes());
    } else if (!settings.transport().connected() && workload.messageSizeBytes() > port.mtuBytes()) {
      return "a UD message must fit its MTU of " + port.mtuBytes();
    } else if (exceeds(workload.queuePairs(), limits.queuePairs())) {
      return "it has only %d queue pairs".formatted(limits.queuePairs());
    } else if (exceeds(settings.txDepth(), limits.queueDepth())) {
      return "its send queues hold %d requests, not %d"
          .formatted(limits.queueDepth(), settings.txDepth());
    } else if (exceeds(reads, limits.outstandingReads())) {
      return "it allows %d outstanding reads, not %d".formatted(limits.outstandingReads(), reads);
    } else if (settings.operation().isAtomic() && !limits.atomics()) {
      return "it has no atomics";
    } else if (settings.sharedReceiveQueue() && !limits.sharedReceiveQueues()) {
      return "it has no shared receive queues";
    }
    return null;
  }

  /** A driver that does not say leaves a limit at 0. */
  private static boolean exceeds(long needed, long limit) {
    return limit > 0 && needed > limit;
  }

  private static @Nullable String unsupportedByIwarp(Settings settings, RailSpec rail) {
    if (settings.transport() != Transport.RC || settings.connection() == Connection.Direct) {
      return "iWARP offers only transport RC with connection RdmaCm";
    } else if (settings.operation() == Operation.WriteWithImmediate) {
      return "iWARP has no writes with immediate data";
    } else if (rail.gidIndex() != null
        || rail.serviceLevel() != null
        || rail.partitionKey() != null) {
      return "iWARP has no use for gidIndex, serviceLevel or partitionKey";
    }
    return null;
  }

  private static @Nullable String unsupportedAddressing(
      Settings settings, CandidatePort candidate, Endpoint end) {
    RailSpec rail = candidate.rail().spec();
    Port port = candidate.port();
    boolean usesRdmaCm = port.card().iwarp() || settings.connection() == Connection.RdmaCm;
    if (usesRdmaCm && end.address() == null) {
      return "connection RdmaCm needs an IP address on the port that is not link-local";
    } else if (usesRdmaCm && rail.mtu() != null && rail.mtu() < port.mtuBytes()) {
      return "with connection RdmaCm the kernel chooses the MTU, so it cannot be lowered to "
          + rail.mtu();
    } else if (port.isInfiniBand() && requireNonNullElse(rail.dscp(), 0) != 0) {
      return "InfiniBand has no DSCP; set the rail's serviceLevel in its place";
    }
    return null;
  }
}
