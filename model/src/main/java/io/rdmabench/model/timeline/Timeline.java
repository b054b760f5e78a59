package io.rdmabench.model.timeline;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One workload over time. It takes the planned outcomes one at a time and in any order, and keeps a
 * few bytes of each. The judge and the reports read the same one.
 */
public final class Timeline {
  private final Map<PortId, PortHistory> ports = new HashMap<>();
  private final Map<PortPair, PairHistory> pairs = new HashMap<>();
  private final ByRound seconds = new ByRound();
  private final ByRound failures = new ByRound();
  private final NavigableMap<Integer, Instant> endTimes = new TreeMap<>();
  private @Nullable List<Pass> passes;

  /** Adds an outcome to its ports. A pair's figure is given apart, since an incast's is a sum. */
  public void add(Outcome outcome) {
    passes = null;
    int round = outcome.round();
    PortHistory client = portOf(outcome.client());
    PortHistory server = portOf(outcome.server());
    client.observe(outcome, /* isClient= */ true);
    server.observe(outcome, /* isClient= */ false);
    addTime(round, outcome.clientObservations());
    addTime(round, outcome.serverObservations());
    seconds.merge(
        round, outcome instanceof Measurement measured ? measured.seconds() : 0, Math::max);
    if (outcome instanceof Measurement measured) {
      addRates(measured, client, server);
    } else if (outcome instanceof Problem problem && problem.reason().fails()) {
      pairOf(outcome.client(), outcome.server()).addFailure(problem);
      failures.merge(round, 1, Double::sum);
      Stream.of(client, server).distinct().forEach(end -> end.add(Quantity.FAILURES, round, 1));
    }
  }

  public void addValue(Endpoint client, Endpoint server, int round, double value) {
    passes = null;
    pairOf(client, server).values().merge(round, value, Math::max);
  }

  /** In the natural order of their names. */
  public List<PortHistory> ports() {
    return ports.values().stream()
        .sorted(Comparator.comparing(each -> each.port().label(), Words.NATURAL_ORDER))
        .toList();
  }

  public Optional<PortHistory> port(PortId port) {
    return Optional.ofNullable(ports.get(port));
  }

  /** In no order. */
  public Collection<PairHistory> pairs() {
    return Collections.unmodifiableCollection(pairs.values());
  }

  public Optional<PairHistory> pair(PortPair pair) {
    return Optional.ofNullable(pairs.get(pair));
  }

  /**
   * The passes so far, of which the last may be incomplete. A pass measures each pair once, so its
   * length follows from the outcomes, even those of a run that is under way.
   */
  public List<Pass> passes() {
    if (passes == null) {
      passes = findPasses();
    }
    return passes;
  }

  public Pass passOf(int round) {
    Pass first = passes().getFirst();
    return passes().get((round - first.firstRound()) / (first.endRound() - first.firstRound()));
  }

  /** How often a pair's traffic failed. */
  public long failuresIn(Pass pass) {
    return Math.round(failures.between(pass.firstRound(), pass.endRound()).sum());
  }

  /** For how long a round measured. */
  public double secondsOf(int round) {
    return seconds.at(round).orElse(0);
  }

  public Duration measuredTime() {
    return Duration.ofSeconds(Math.round(passes().stream().mapToDouble(Pass::seconds).sum()));
  }

  private List<Pass> findPasses() {
    IntSummaryStatistics rounds = seconds.rounds().summaryStatistics();
    if (rounds.getCount() == 0) {
      return List.of();
    }
    int length = rounds.getMax() - rounds.getMin() + 1;
    for (PairHistory pair : pairs.values()) {
      int[] own = pair.rounds().distinct().toArray();
      for (int i = 1; i < own.length; i++) {
        length = Math.min(length, own[i] - own[i - 1]);
      }
    }
    var found = new ArrayList<Pass>();
    for (int first = rounds.getMin(); first <= rounds.getMax(); first += length) {
      var last = endTimes.subMap(first, true, first + length, false).lastEntry();
      found.add(
          new Pass(
              found.size() + 1,
              first,
              first + length,
              seconds.between(first, first + length).sum(),
              last == null ? null : last.getValue()));
    }
    return List.copyOf(found);
  }

  private void addTime(int round, @Nullable Observations seen) {
    if (seen != null && seen.at() != null) {
      endTimes.merge(round, seen.at(), BinaryOperator.maxBy(Comparator.naturalOrder()));
    }
  }

  private static void addRates(Measurement measured, PortHistory client, PortHistory server) {
    int round = measured.round();
    Measurement.Directions both = measured.directions();
    if (both != null) {
      addFlow(client, server, round, both.clientToServer().bandwidthGbps());
      addFlow(server, client, round, both.serverToClient().bandwidthGbps());
    } else if (measured.bandwidthGbps() != null) {
      boolean reads = measured.settings().operation() == Operation.Read;
      addFlow(reads ? server : client, reads ? client : server, round, measured.bandwidthGbps());
    }
    if (measured.latencyMicros() != null) {
      client.raise(Quantity.LATENCY_MICROS, round, measured.latencyMicros().p50());
      server.raise(Quantity.LATENCY_MICROS, round, measured.latencyMicros().p50());
    }
  }

  private static void addFlow(PortHistory from, PortHistory to, int round, Bandwidth gbps) {
    from.add(Quantity.SENT_GBPS, round, gbps.mean());
    to.add(Quantity.RECEIVED_GBPS, round, gbps.mean());
  }

  private PortHistory portOf(Endpoint end) {
    return ports.computeIfAbsent(end.id(), _ -> new PortHistory(end));
  }

  /** It refers to the ports' own endpoints, so that no outcome's copies are kept. */
  private PairHistory pairOf(Endpoint client, Endpoint server) {
    PairHistory known = pairs.get(new PortPair(client.id(), server.id()));
    if (known == null) {
      known = new PairHistory(portOf(client).port(), portOf(server).port());
      pairs.put(known.pair(), known);
    }
    return known;
  }
}
