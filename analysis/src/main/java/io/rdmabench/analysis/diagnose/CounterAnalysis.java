package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.workload.Endpoint;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Takes in what the hosts saw while they were measured, outcome by outcome, and keeps a sum for
 * each port.
 */
public final class CounterAnalysis {
  /** A lossy fabric drops a packet now and then, at no cost that could be measured. */
  private static final double NOTABLE_LOSS_PER_PACKET = 1e-6;

  /**
   * InfiniBand's port_xmit_wait counts ticks of a few nanoseconds, and rises a little on any busy
   * link.
   */
  private static final long NOTABLE_WAIT_TICKS_PER_SECOND = 1_000_000;

  private final Fabric fabric;
  private final Map<String, Host> hosts;
  private final Map<String, PortCounterTotals> ports = new LinkedHashMap<>();
  private final Map<String, Map<KernelLine.Kind, KernelLine>> kernelLines = new LinkedHashMap<>();
  private final Map<List<Object>, HostIssue> firsts = new LinkedHashMap<>();
  private final Set<List<Object>> sharedTests = new HashSet<>();

  /**
   * What the judge knows of an outcome.
   *
   * @param incast whether other flows of ours met it at its server
   * @param shortOfCeiling whether it could have filled the link, and did not
   */
  public record Circumstances(boolean incast, boolean shortOfCeiling) {}

  public CounterAnalysis(Fabric fabric) {
    this.fabric = fabric;
    hosts = fabric.hosts().stream().collect(toMap(Host::node, host -> host, (first, _) -> first));
  }

  /** Says whether it met traffic that is not ours. */
  public boolean add(Outcome outcome, Circumstances circumstances) {
    boolean atClient = add(outcome, circumstances, /* atClient= */ true);
    return add(outcome, circumstances, /* atClient= */ false) || atClient;
  }

  /** Storage may take any port, and has no ceiling by which congestion could be told. */
  public void add(HostObservations seen, String peer) {
    keep(seen.node(), seen.kernelLog());
    for (HostObservations.PortCounterDeltas rises : seen.ports()) {
      Counters counters = rises.counters();
      Optional.ofNullable(hosts.get(seen.node())).stream()
          .flatMap(HostPort::all)
          .filter(
              site ->
                  site.port().device().equals(rises.device()) && site.port().port() == rises.port())
          .forEach(
              site ->
                  recordOf(site, Subject.port(seen.node(), site.port()))
                      .add(
                          counters,
                          peer,
                          seen.seconds(),
                          kind ->
                              switch (kind) {
                                case Loss ->
                                    seen.seconds() > 0
                                        && isNotableLoss(counters, fewestPackets(counters))
                                        && !isOnlyLate(kind, counters, site);
                                case Congestion, ReceiverNotReady -> false;
                                case BadCable, Damage, LinkFlap, Pcie -> true;
                              }));
    }
  }

  public Stream<HostIssue> issues() {
    return Stream.of(
            ports.values().stream().flatMap(PortCounterTotals::clues),
            firsts.values().stream(),
            kernelLines.entrySet().stream()
                .flatMap(
                    node -> KernelLogChecks.duringRun(node.getKey(), node.getValue().values())))
        .flatMap(Function.identity());
  }

  private boolean add(Outcome outcome, Circumstances circumstances, boolean atClient) {
    Endpoint end = atClient ? outcome.client() : outcome.server();
    Observations seen = observations(outcome, atClient).orElse(null);
    if (seen == null) {
      return false;
    }
    var site = new HostPort(requireNonNull(hosts.get(end.node())), fabric.port(end.id()).port());
    keep(end.node(), requireNonNullElse(seen.kernelLog(), List.of()));
    if (outcome instanceof Measurement measured) {
      checkPlacement(measured, site, end);
    }
    Counters counters = seen.counters();
    // Both ends of a loopback, and all flows of an incast, read the same counters.
    boolean shared = !atClient && circumstances.incast();
    if (counters == null
        || (!atClient && end.equals(outcome.client()))
        || (shared
            && !sharedTests.add(List.of(end.id(), outcome.round(), outcome.workloadLabel())))) {
      return false;
    }
    recordOf(site, Subject.port(end))
        .add(
            counters,
            (atClient ? outcome.server() : outcome.client()).node(),
            outcome instanceof Measurement measured ? measured.seconds() : 0,
            kind ->
                isNotable(kind, counters, outcome, circumstances)
                    && !isOnlyLate(kind, counters, site));
    return !shared
        && outcome instanceof Measurement measured
        && metForeignTraffic(measured, site, end, counters);
  }

  private PortCounterTotals recordOf(HostPort site, Subject subject) {
    return ports.computeIfAbsent(subject.label(), _ -> new PortCounterTotals(subject, site));
  }

  /** A finding quotes the latest line of a kind, and only counts the rest. */
  private void keep(String node, List<KernelLine> news) {
    news.forEach(
        line ->
            kernelLines
                .computeIfAbsent(node, _ -> new EnumMap<>(KernelLine.Kind.class))
                .merge(line.kind(), line, (earlier, later) -> later.replacing(earlier)));
  }

  static Optional<Observations> observations(Outcome outcome, boolean atClient) {
    return Optional.ofNullable(
        atClient ? outcome.clientObservations() : outcome.serverObservations());
  }

  private static boolean isNotable(
      Counter.Kind kind, Counters counters, Outcome outcome, Circumstances circumstances) {
    if (!(outcome instanceof Measurement measured)) {
      // When nothing arrives at all, the timeouts only say so again.
      return kind != Counter.Kind.Loss && kind != Counter.Kind.Congestion;
    }
    return switch (kind) {
      case Loss ->
          isNotableLoss(
              counters, (double) measured.messages() * ForeignTraffic.packetsPerMessage(measured));
      case Congestion ->
          circumstances.shortOfCeiling()
              && !circumstances.incast()
              && counters.of(kind).entrySet().stream()
                  .anyMatch(
                      rise ->
                          !rise.getKey().equals("port_xmit_wait")
                              || rise.getValue()
                                  >= NOTABLE_WAIT_TICKS_PER_SECOND * measured.seconds());
      case BadCable, Damage, LinkFlap, ReceiverNotReady, Pcie -> true;
    };
  }

  /** What follows a refused message arrives out of sequence, and was not lost. */
  private static boolean isNotableLoss(Counters counters, double packets) {
    return counters.of(Counter.Kind.ReceiverNotReady).isEmpty()
        && Collections.max(counters.of(Counter.Kind.Loss).values())
            >= NOTABLE_LOSS_PER_PACKET * packets;
  }

  private static double fewestPackets(Counters counters) {
    Counters.Traffic bytes = counters.bytes();
    Counters.Traffic packets = counters.packets();
    return bytes != null
        ? (double) bytes.larger() / Port.LARGEST_MTU_BYTES
        : packets != null ? packets.larger() : 0;
  }

  /**
   * A software device answers late whenever its CPU is busy. Only a gap in the sequence proves a
   * loss there.
   */
  private static boolean isOnlyLate(Counter.Kind kind, Counters counters, HostPort site) {
    return kind == Counter.Kind.Loss
        && site.card().software()
        && counters.of(kind).keySet().stream().noneMatch(name -> name.contains("seq"));
  }

  private boolean metForeignTraffic(
      Measurement measured, HostPort site, Endpoint end, Counters counters) {
    Optional<String> amount = ForeignTraffic.at(measured, site.port(), counters);
    amount.ifPresent(
        words ->
            firsts.computeIfAbsent(
                List.of(Reason.ForeignTraffic, end.id()),
                _ ->
                    HostIssue.onPort(
                        Reason.ForeignTraffic,
                        end,
                        "carried %s that were not ours during %s, so its figures may read low."
                            .formatted(words, measured.workloadLabel()),
                        "Stop that job or storage traffic, and run again. rdmabench resources shows"
                            + " who uses the card.")));
    return amount.isPresent();
  }

  private void checkPlacement(Measurement measured, HostPort site, Endpoint end) {
    Integer chosen = measured.settings().numaNode();
    Pci pci = site.card().pci();
    if (chosen != null && pci != null && pci.numaNode() != null && !chosen.equals(pci.numaNode())) {
      firsts.computeIfAbsent(
          List.of(Reason.FarFromCard, end.id()),
          _ ->
              CardChecks.farFromCard(
                  site,
                  "%s ran on node %d".formatted(measured.test(), chosen),
                  "Leave numaNode out, and the card's own is used."));
    }
  }
}
