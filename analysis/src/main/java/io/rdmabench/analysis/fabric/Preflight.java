package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.plan.Plan;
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
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds before any traffic what a host or a card could not do. */
record Preflight(Plan plan, int nodes, Consumer<Finding> findings) {

  boolean hasMemory(Host host, long ports) {
    if (host.lockableBytes() == null || plan.workloads().isEmpty()) {
      return true;
    }
    int largest =
        IntStream.range(0, plan.workloads().size())
            .boxed()
            .max(comparingLong(this::pinnedBytes))
            .orElseThrow();
    long needed = pinnedBytes(largest) * ports;
    if (needed > host.lockableBytes()) {
      findings.accept(
          Reason.LockedMemoryTooLow.about(
              Subject.node(host.node()),
              "%s may lock %s of memory, and %s needs %s (%d bytes), its queues included."
                  .formatted(
                      host.node(),
                      Sizes.format(host.lockableBytes()),
                      plan.workloads().get(largest).label(),
                      Sizes.format(
                          Sizes.roundUp(needed, needed > Sizes.MIB ? Sizes.MIB : Sizes.KIB)),
                      needed),
              "Raise the limit (ulimit -l unlimited, or IPC_LOCK in a pod), or use smaller messages"
                  + " or fewer queue pairs."));
    }
    return needed <= host.lockableBytes();
  }

  boolean supports(CandidatePort seat, Endpoint endpoint) {
    for (Workload workload : plan.workloads()) {
      Optional<String> obstacle =
          beyondLimits(workload, seat.port()).or(() -> unreachableBy(workload, seat, endpoint));
      if (obstacle.isPresent()) {
        findings.accept(
            Reason.NotSupported.about(
                seat.subject().inTest(workload.test()),
                "%s cannot run %s: %s.".formatted(seat.label(), workload.label(), obstacle.get()),
                "Change that in the test, or leave the test out."));
        return false;
      }
    }
    return true;
  }

  /** Whether what others have left of a device will do for all its ports at once. */
  boolean hasResources(CandidatePort seat, long ports) {
    ResourceUsage census = seat.host().resourceUsageOf(seat.port().device()).orElse(null);
    if (census == null || census.limits() == null) {
      return true;
    }
    for (int position = 0; position < plan.workloads().size(); position++) {
      Workload workload = plan.workloads().get(position);
      var ofOneEnd =
          new ResourceUsage.ResourceCounts(
              workload.queuePairs(), 2L * workload.settings().threads(), 1, 1);
      for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
        long needed =
            ofOneEnd.count(kind) * plan.testOf(position).maxEndpointsPerPort(nodes) * ports;
        long limit = census.limits().count(kind);
        // A driver that sets no limit leaves it at 0.
        if (limit > 0 && census.inUse().count(kind) + needed > limit) {
          findings.accept(
              Reason.ResourcesExhausted.about(
                  seat.subject().inTest(workload.test()),
                  "%s needs %s on %s, and %d of its %d are in use%s."
                      .formatted(
                          workload.label(),
                          Figures.count(needed, kind.noun()),
                          seat.device(),
                          census.inUse().count(kind),
                          limit,
                          census
                              .largestOwner(kind)
                              .map(owner -> ", most by " + owner.label())
                              .orElse("")),
                  "Use fewer queue pairs and threads, or wait for that job. rdmabench resources"
                      + " shows who holds them."));
          return false;
        }
      }
    }
    return true;
  }

  private long pinnedBytes(int position) {
    Workload workload = plan.workloads().get(position);
    return plan.testOf(position).maxEndpointsPerPort(nodes)
        * ((workload.settings().memory().usesGpu() ? 0 : workload.bufferBytes())
            + workload.queueBytes());
  }

  private static Optional<String> beyondLimits(Workload workload, Port port) {
    Settings settings = workload.settings();
    Card.Limits limits = requireNonNull(port.card().limits());
    return firstOf(
        when(
            workload.messageSizeBytes() > limits.messageBytes(),
            () -> "its largest message is " + Sizes.format(limits.messageBytes())),
        when(
            settings.transport() == Transport.UD && workload.messageSizeBytes() > port.mtuBytes(),
            () -> "a UD message must fit its MTU of " + port.mtuBytes()),
        when(
            workload.queuePairs() > limits.queuePairs(),
            () -> "it has only %d queue pairs".formatted(limits.queuePairs())),
        when(
            settings.txDepth() > limits.queueDepth(),
            () ->
                "its send queues hold %d requests, not %d"
                    .formatted(limits.queueDepth(), settings.txDepth())),
        when(
            requireNonNullElse(settings.outstandingReads(), 0) > limits.outstandingReads(),
            () ->
                "it allows %d outstanding reads, not %d"
                    .formatted(limits.outstandingReads(), settings.outstandingReads())),
        when(settings.operation().isAtomic() && !limits.atomics(), () -> "it has no atomics"),
        when(
            settings.sharedReceiveQueue() && !limits.sharedReceiveQueues(),
            () -> "it has no shared receive queues"));
  }

  private static Optional<String> unreachableBy(
      Workload workload, CandidatePort seat, Endpoint endpoint) {
    Settings settings = workload.settings();
    RailSpec rail = seat.rail().spec();
    boolean iwarp = seat.port().card().iwarp();
    boolean managed = iwarp || settings.connection() == Connection.RdmaCm;
    return firstOf(
        when(
            iwarp
                && (settings.transport() != Transport.RC
                    || settings.connection() == Connection.Direct),
            () -> "iWARP offers only transport RC with connection RdmaCm"),
        when(
            iwarp && settings.operation() == Operation.WriteWithImmediate,
            () -> "iWARP has no writes with immediate data"),
        when(
            iwarp
                && Stream.of(rail.gidIndex(), rail.serviceLevel(), rail.partitionKey())
                    .anyMatch(Objects::nonNull),
            () -> "iWARP has no use for gidIndex, serviceLevel or partitionKey"),
        when(
            managed && endpoint.address() == null,
            () -> "connection RdmaCm needs an IP address on the port that is not link-local"),
        when(
            managed && rail.mtu() != null && rail.mtu() < seat.port().mtuBytes(),
            () ->
                "with connection RdmaCm the kernel chooses the MTU, so it cannot be lowered to "
                    + rail.mtu()),
        when(
            seat.port().linkLayer() == Port.LinkLayer.InfiniBand
                && requireNonNullElse(rail.dscp(), 0) != 0,
            () -> "InfiniBand has no DSCP; set the rail's serviceLevel in its place"));
  }

  private static Optional<String> when(boolean applies, Supplier<String> obstacle) {
    return applies ? Optional.of(obstacle.get()) : Optional.empty();
  }

  @SafeVarargs
  private static Optional<String> firstOf(Optional<String>... obstacles) {
    return Stream.of(obstacles).flatMap(Optional::stream).findFirst();
  }
}
