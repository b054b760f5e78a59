package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.workload.Workload;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What one port's counters did over a run. */
final class PortCounterTotals {
  /** Ten times the bit error rate that InfiniBand and Ethernet allow. */
  private static final double FAILING_BIT_ERROR_RATE = 1e-11;

  private static final long MIN_FAILING_ERRORS = 10;

  private final Subject subject;
  private final HostPort site;
  private final Map<Counter.Kind, Rises> rises = new EnumMap<>(Counter.Kind.class);
  private final SortedMap<String, Counters.UnknownCause> newGaps = new TreeMap<>();
  private int tests;
  private double seconds;

  private static final class Rises {
    final SortedMap<String, Long> counts = new TreeMap<>();
    final SortedSet<String> peers = new TreeSet<>(Words.NATURAL_ORDER);
    int tests;
  }

  PortCounterTotals(Subject subject, HostPort site) {
    this.subject = subject;
    this.site = site;
  }

  /** The kinds are those whose rise means something in this test. */
  void add(Counters seen, String peer, double testSeconds, Predicate<Counter.Kind> notable) {
    tests++;
    seconds += testSeconds;
    Counters before = site.port().counters();
    seen.unknown()
        .forEach(
            (name, gap) -> {
              if (before == null || !before.unknown().containsKey(name)) {
                newGaps.put(name, gap);
              }
            });
    if (seen.events().isEmpty()) {
      return;
    }
    for (Counter.Kind kind : Counter.Kind.values()) {
      SortedMap<String, Long> risen = seen.of(kind);
      if (!risen.isEmpty() && notable.test(kind)) {
        Rises sum = rises.computeIfAbsent(kind, _ -> new Rises());
        risen.forEach((name, count) -> sum.counts.merge(name, count, Long::sum));
        sum.peers.add(peer);
        sum.tests++;
      }
    }
  }

  Stream<HostIssue> clues() {
    return Stream.concat(
        rises.entrySet().stream()
            .map(kind -> clue(kind.getKey(), kind.getValue()).seenWith(kind.getValue().peers)),
        newGaps.isEmpty() ? Stream.empty() : Stream.of(PortChecks.unknownCounters(site, newGaps)));
  }

  private HostIssue clue(Counter.Kind kind, Rises sum) {
    String seen =
        "in %d of %s, with %s: %s."
            .formatted(
                sum.tests,
                Figures.count(tests, "measurement"),
                Words.list(sum.peers, 4),
                Words.list(
                    sum.counts.entrySet().stream()
                        .map(rise -> rise.getKey() + " +" + rise.getValue())
                        .toList()));
    String cable =
        "Clean, reseat or replace its cable or transceiver. If the errors stay, try another switch"
            + " port.";
    return switch (kind) {
      case LinkFlap ->
          onPort(
              Reason.LinkFlap,
              "lost its link before or " + seen + " All traffic stops each time.",
              cable);
      case BadCable ->
          onPort(
              isBeyondAllowance(sum) ? Reason.BadCable : Reason.LinkErrors,
              "had errors on its cable "
                  + seen
                  + " Each costs a packet, or a pause while the link recovers.",
              cable);
      case Damage ->
          onPort(
              Reason.LinkErrors,
              "received damaged packets " + seen + " Each has to be sent again.",
              "Check its own cable, then the error counters of the switches on the way.");
      case Loss ->
          onPort(
              Reason.PacketLoss,
              "saw packets lost "
                  + seen
                  + " RC sends everything after a lost packet again, so a little loss costs much"
                  + " bandwidth.",
              "The fault is on what the lossy pairs share. Look for drops on its switch ports, and"
                  + " on RoCE check PFC and ECN from end to end.");
      case Congestion ->
          onPort(
              Reason.Congestion,
              "was held back by the fabric or by its peer " + seen,
              "Look for flows that share a link between switches, and for a receiver that is slower"
                  + " than its link.");
      case ReceiverNotReady ->
          onPort(
              Reason.ReceiverNotReady,
              "met a receiver with no buffer ready "
                  + seen
                  + " The sender waits each time, which is not the fabric's doing.",
              "Give the receiver a free core, or raise txDepth, which also deepens its queue.");
      case Pcie ->
          onPort(
              Reason.PcieErrors,
              "had PCIe errors on the way to its root port "
                  + seen
                  + " Each has to be sent again, or stops the card.",
              "Reseat the card and any riser. The kernel log names the device that saw them.");
    };
  }

  private boolean isBeyondAllowance(Rises sum) {
    // Counters are read around the warm-up too, and several may count one error.
    double bits =
        requireNonNullElse(site.port().dataRateGbps(), 0.0)
            * 1e9
            * (seconds + tests * Workload.WARM_UP_LIMIT.toSeconds());
    return Collections.max(sum.counts.values())
        >= Math.max(MIN_FAILING_ERRORS, FAILING_BIT_ERROR_RATE * bits);
  }

  private HostIssue onPort(Reason reason, String what, String remedy) {
    return new HostIssue(reason, subject, subject.label(), what, remedy);
  }
}
