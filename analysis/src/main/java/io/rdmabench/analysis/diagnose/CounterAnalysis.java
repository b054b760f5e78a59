package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Analyses the port counters and kernel log lines that the runners recorded during traffic. It
 * takes one outcome at a time, and keeps only totals.
 */
public final class CounterAnalysis {
  /** A lossy fabric drops a packet now and then, which costs nothing measurable. */
  private static final double MIN_LOSS_PER_PACKET = 1e-6;

  /** port_xmit_wait counts ticks of a few nanoseconds, and rises a little on any busy link. */
  private static final long MIN_WAIT_TICKS_PER_SECOND = 1_000_000;

  /** At 400 Gb/s, this many of the longest pauses stop a port for under 1% of the time. */
  private static final long MIN_PAUSES_PER_SECOND = 100;

  /**
   * What the judge knows of an outcome.
   *
   * @param sharesClient whether other flows of the run used its client's port at once
   * @param sharesServer the same of its server's port
   * @param shortOfCeiling whether its settings could have filled the link, and did not
   */
  public record Circumstances(boolean sharesClient, boolean sharesServer, boolean shortOfCeiling) {
    boolean shares(boolean isClient) {
      return isClient ? sharesClient : sharesServer;
    }
  }

  private final Fabric fabric;
  private final Map<String, Host> hosts;
  private final Set<PortId> sharingPorts;
  private final Map<String, PortCounterTotals> totalsByPort = new LinkedHashMap<>();
  private final Map<String, KernelLogChecks> kernelLogs = new LinkedHashMap<>();
  private final Map<PortId, HostIssue> foreignTraffic = new LinkedHashMap<>();
  private final Map<PortId, HostIssue> farFromCard = new LinkedHashMap<>();

  /**
   * For each port, the rounds in which its flows all read one set of counters, and it has been
   * added.
   */
  private final Map<PortId, BitSet> countedRounds = new HashMap<>();

  private final Map<PortId, SharedPortTraffic> sharedPorts = new HashMap<>();

  public CounterAnalysis(Fabric fabric) {
    this.fabric = fabric;
    hosts = fabric.hostsByNode();
    sharingPorts = ForeignTraffic.portsThatMayShare(fabric);
  }

  /** Adds an outcome of a verbs test, and returns whether either end carried foreign traffic. */
  public boolean add(Outcome outcome, Circumstances circumstances) {
    boolean atClient = addEnd(outcome, circumstances, /* isClient= */ true);
    return addEnd(outcome, circumstances, /* isClient= */ false) || atClient;
  }

  /** Adds what a host saw during a storage test, which has no ceiling to judge congestion by. */
  public void add(HostObservations seen, String peer) {
    Host host = hosts.get(seen.node());
    if (host == null) {
      return;
    }
    kernelLogOf(host).add(seen.kernelLog());
    for (HostObservations.PortCounterDeltas rises : seen.ports()) {
      Counters counters = rises.counters();
      host.port(rises.device(), rises.port())
          .ifPresent(
              port ->
                  totalsOf(new HostPort(host, port), Subject.port(seen.node(), port))
                      .add(
                          counters,
                          peer,
                          seen.seconds(),
                          kind -> isSignificant(kind, counters, seen)));
    }
  }

  /** Whether a port that several of our flows shared in this round carried more than their sum. */
  public boolean carriedForeignTraffic(PortId port, int round) {
    SharedPortTraffic traffic = sharedPorts.get(port);
    return traffic != null && traffic.wasForeignIn(round);
  }

  public Stream<HostIssue> issues() {
    var issues = new ArrayList<>(foreignTraffic.values());
    issues.addAll(farFromCard.values());
    totalsByPort.values().forEach(totals -> totals.addIssuesTo(issues));
    kernelLogs.values().forEach(log -> issues.addAll(log.duringRun()));
    return issues.stream();
  }

  private boolean addEnd(Outcome outcome, Circumstances circumstances, boolean isClient) {
    Endpoint end = isClient ? outcome.client() : outcome.server();
    Observations seen = isClient ? outcome.clientObservations() : outcome.serverObservations();
    if (seen == null) {
      return false;
    }
    var at = new HostPort(requireNonNull(hosts.get(end.node())), fabric.port(end.id()).port());
    EndpointStats stats = null;
    if (outcome instanceof Measurement measured) {
      checkNumaNode(measured, at, end);
      stats = isClient ? measured.clientConditions() : measured.serverConditions();
    }
    KernelLogChecks log = kernelLogOf(at.host());
    log.add(requireNonNullElse(seen.kernelLog(), List.of()));
    log.addUse(end.device(), stats == null ? null : stats.gpu());
    Counters counters = seen.counters();
    return counters != null && addCounters(outcome, circumstances, isClient, at, counters);
  }

  /** Returns whether they show traffic that was not ours. */
  private boolean addCounters(
      Outcome outcome,
      Circumstances circumstances,
      boolean isClient,
      HostPort at,
      Counters counters) {
    Endpoint end = isClient ? outcome.client() : outcome.server();
    String peer = (isClient ? outcome.server() : outcome.client()).node();
    double seconds = outcome instanceof Measurement measured ? measured.seconds() : 0;
    if (circumstances.shares(isClient) && outcome instanceof Measurement measured) {
      sharedPorts
          .computeIfAbsent(end.id(), _ -> new SharedPortTraffic(at.port()))
          .add(measured, isClient, counters);
    }
    if (isAlreadyCounted(outcome, circumstances, isClient)) {
      // Only one of the flows reports a link flap.
      if (!counters.of(Counter.Kind.LinkFlap).isEmpty()) {
        totalsOf(at, Subject.port(end))
            .add(counters, peer, 0, kind -> kind == Counter.Kind.LinkFlap);
      }
      return false;
    }
    totalsOf(at, Subject.port(end))
        .add(
            counters, peer, seconds, kind -> isSignificant(kind, counters, outcome, circumstances));
    return !circumstances.shares(isClient)
        && outcome instanceof Measurement measured
        && checkForeignTraffic(measured, at, end, counters);
  }

  /** A loopback's server reads the client's counters, and the flows of a port all read one set. */
  private boolean isAlreadyCounted(Outcome outcome, Circumstances circumstances, boolean isClient) {
    if (!circumstances.shares(isClient)) {
      return !isClient && outcome.server().equals(outcome.client());
    }
    BitSet rounds =
        countedRounds.computeIfAbsent(
            (isClient ? outcome.client() : outcome.server()).id(), _ -> new BitSet());
    boolean counted = rounds.get(outcome.round());
    rounds.set(outcome.round());
    return counted;
  }

  private PortCounterTotals totalsOf(HostPort at, Subject subject) {
    return totalsByPort.computeIfAbsent(subject.label(), _ -> new PortCounterTotals(subject, at));
  }

  private KernelLogChecks kernelLogOf(Host host) {
    return kernelLogs.computeIfAbsent(host.node(), _ -> new KernelLogChecks(host));
  }

  private static boolean isSignificant(
      Counter.Kind kind, Counters counters, Outcome outcome, Circumstances circumstances) {
    if (!(outcome instanceof Measurement measured)) {
      // When nothing arrives at all, the timeouts only repeat that failure.
      return kind == Counter.Kind.Loss
          ? counters.of(Counter.Kind.ReceiverNotReady).isEmpty()
              && counters.events().keySet().stream().anyMatch(Counter::provesLoss)
          : kind != Counter.Kind.Congestion;
    }
    return switch (kind) {
      // TCP finds its rate by losing packets.
      case Loss ->
          measured.settings().transport() != Transport.TCP
              && isSignificantLoss(
                  counters, (double) measured.messages() * measured.packetsPerMessage());
      case Congestion ->
          circumstances.shortOfCeiling()
              && !circumstances.sharesServer()
              && isCongested(counters, measured.seconds());
      case BadCable, Damage, LinkFlap, ReceiverNotReady, Pcie -> true;
    };
  }

  private static boolean isSignificant(
      Counter.Kind kind, Counters counters, HostObservations storageTest) {
    return switch (kind) {
      case Loss -> storageTest.seconds() > 0 && isSignificantLoss(counters, minPackets(counters));
      case Congestion, ReceiverNotReady -> false;
      case BadCable, Damage, LinkFlap, Pcie -> true;
    };
  }

  private static boolean isCongested(Counters counters, double seconds) {
    return counters.of(Counter.Kind.Congestion).entrySet().stream()
        .anyMatch(rise -> rise.getValue() >= minCongestedPerSecond(rise.getKey()) * seconds);
  }

  private static long minCongestedPerSecond(String counter) {
    if (Counter.isPause(counter)) {
      return MIN_PAUSES_PER_SECOND;
    }
    return counter.equals("port_xmit_wait") ? MIN_WAIT_TICKS_PER_SECOND : 0;
  }

  /** After an RNR NAK the following packets arrive out of sequence, although none was lost. */
  private static boolean isSignificantLoss(Counters counters, double packets) {
    return counters.of(Counter.Kind.ReceiverNotReady).isEmpty()
        && Collections.max(counters.of(Counter.Kind.Loss).values())
            >= MIN_LOSS_PER_PACKET * packets;
  }

  private static double minPackets(Counters counters) {
    Counters.Traffic bytes = counters.bytes();
    Counters.Traffic packets = counters.packets();
    return bytes != null
        ? (double) bytes.larger() / Port.LARGEST_MTU_BYTES
        : packets != null ? packets.larger() : 0;
  }

  private boolean checkForeignTraffic(
      Measurement measured, HostPort at, Endpoint end, Counters counters) {
    boolean othersRan = !Experiment.isQuiet(measured.experiment());
    Optional<String> amount =
        ForeignTraffic.describe(
            measured, at.port(), counters, othersRan && sharingPorts.contains(end.id()));
    if (amount.isPresent()) {
      String what =
          "carried %s that were not ours during %s, so its figures may read low."
              .formatted(amount.get(), measured.workloadLabel());
      foreignTraffic.putIfAbsent(
          end.id(), new HostIssue(Reason.ForeignTraffic, Subject.port(end), what));
    }
    return amount.isPresent();
  }

  private void checkNumaNode(Measurement measured, HostPort at, Endpoint end) {
    Integer chosen = measured.settings().numaNode();
    Integer own = at.card().pci() == null ? null : at.card().pci().numaNode();
    if (chosen != null && own != null && !chosen.equals(own)) {
      String where = "%s ran on node %d".formatted(measured.test(), chosen);
      String remedy = "Leave numaNode out, and the card's own is used.";
      farFromCard.putIfAbsent(end.id(), CardChecks.farFromCard(at, own, where).withRemedy(remedy));
    }
  }
}
