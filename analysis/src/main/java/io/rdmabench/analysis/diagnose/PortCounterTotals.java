package io.rdmabench.analysis.diagnose;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.workload.Workload;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Sums the rises of one port's counters over a run, and reports them by kind. */
final class PortCounterTotals {
  /** The rises of one kind of counter, and the measurements in which they happened. */
  private static final class Rises {
    final SortedMap<String, Long> counts = new TreeMap<>();
    final SortedSet<String> peers = new TreeSet<>(Words.NATURAL_ORDER);
    int measurements;
  }

  private final Subject subject;
  private final HostPort at;
  private final Map<Counter.Kind, Rises> risesByKind = new EnumMap<>(Counter.Kind.class);
  private final Map<String, Counters.UnknownCause> newlyUnknown = new TreeMap<>();
  private int measurements;
  private double totalSeconds;

  PortCounterTotals(Subject subject, HostPort at) {
    this.subject = subject;
    this.at = at;
  }

  /** Adds one measurement's rises, but only of the kinds that are significant in it. */
  void add(Counters rises, String peer, double seconds, Predicate<Counter.Kind> isSignificant) {
    measurements++;
    totalSeconds += seconds;
    newlyUnknown.putAll(rises.unknown());
    if (at.port().counters() != null) {
      at.port().counters().unknown().keySet().forEach(newlyUnknown::remove);
    }
    if (rises.events().isEmpty()) {
      return;
    }
    for (Counter.Kind kind : Counter.Kind.values()) {
      SortedMap<String, Long> counts = rises.of(kind);
      if (!counts.isEmpty() && isSignificant.test(kind) && !isOnlyLateAcks(kind, counts)) {
        Rises sum = risesByKind.computeIfAbsent(kind, _ -> new Rises());
        counts.forEach((name, count) -> sum.counts.merge(name, count, Long::sum));
        sum.peers.add(peer);
        sum.measurements++;
      }
    }
  }

  void addIssuesTo(List<HostIssue> issues) {
    risesByKind.forEach((kind, sum) -> issues.add(issue(kind, sum).seenWith(sum.peers)));
    if (!newlyUnknown.isEmpty()) {
      issues.add(PortChecks.unknownCounters(at, newlyUnknown));
    }
  }

  /** A software device times out whenever its CPU is busy. Only a sequence error proves a loss. */
  private boolean isOnlyLateAcks(Counter.Kind kind, Map<String, Long> counts) {
    return kind == Counter.Kind.Loss
        && at.card().software()
        && counts.keySet().stream().noneMatch(name -> name.contains("seq"));
  }

  private HostIssue issue(Counter.Kind kind, Rises sum) {
    String when =
        "in %d of %s, with %s: %s."
            .formatted(
                sum.measurements,
                Figures.count(measurements, "measurement"),
                Words.list(sum.peers, 4),
                Words.list(sum.counts, (name, count) -> name + " +" + count));
    return switch (kind) {
      case LinkFlap ->
          issue(
              Reason.LinkFlap,
              "lost its link before or %s All traffic stops each time.".formatted(when));
      case BadCable ->
          issue(
                  exceedsBitErrorRate(sum) ? Reason.BadCable : Reason.LinkErrors,
                  "had errors on its cable %s Each costs a packet, or a pause while the link recovers."
                      .formatted(when))
              .withRemedy(Reason.BadCable.remedy());
      case Damage ->
          issue(
              Reason.LinkErrors,
              "received damaged packets %s Each has to be sent again.".formatted(when));
      case Loss ->
          issue(
              Reason.PacketLoss,
              "saw packets lost %s RC sends everything after a lost packet again, so a little loss costs much bandwidth."
                  .formatted(when));
      case Congestion ->
          sum.counts.keySet().stream().allMatch(Counter::isSentPause)
              ? issue(
                      Reason.Congestion,
                      "told its switch to pause, since data came faster than its host took it, "
                          + when)
                  .withRemedy(
                      "Check its PCIe link, and what else uses its host's memory and PCIe bus.")
              : issue(Reason.Congestion, "was held back by the fabric or by its peer " + when);
      case ReceiverNotReady ->
          issue(
              Reason.ReceiverNotReady,
              "met a receiver with no buffer ready %s The sender waits each time, which is not the fabric's doing."
                  .formatted(when));
      case Pcie ->
          issue(
              Reason.PcieErrors,
              "had PCIe errors on the way to its root port %s Each has to be sent again, or stops the card."
                  .formatted(when));
    };
  }

  private HostIssue issue(Reason reason, String what) {
    return new HostIssue(reason, subject, what);
  }

  private boolean exceedsBitErrorRate(Rises sum) {
    // The counters cover each warm-up too. Several may count one error, so the largest is used.
    double seconds = totalSeconds + measurements * Workload.WARM_UP_LIMIT.toSeconds();
    double bits = at.port().rateOrZeroGbps() * 1e9 * seconds;
    return Collections.max(sum.counts.values()) >= Counter.failingErrors(bits);
  }
}
