package io.rdmabench.model.timeline;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Endpoint;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One port in one workload, round by round. Each of the flows that share a port reads the same
 * counters, so the largest rise of a round counts. Only a link flap is reported by just one of
 * them.
 */
public final class PortHistory {
  private static final String NO_COUNTERS = "it has no counters";

  private final Endpoint port;
  private final Map<Quantity, ByRound> figures = new EnumMap<>(Quantity.class);
  private final SortedMap<String, Counters.UnknownCause> unknownErrors = new TreeMap<>();
  private double packets;
  private boolean lacksCounters;
  private @Nullable String whyLossIsUnknown;
  private @Nullable Flap firstFlap;

  /**
   * The reading of the counters that showed a link flap.
   *
   * @param failed whether the traffic failed then. If not, the flap may lie anywhere in that
   *     measurement, or just before it.
   */
  public record Flap(Instant countedAt, double seconds, boolean failed) {}

  PortHistory(Endpoint port) {
    this.port = port;
  }

  public Endpoint port() {
    return port;
  }

  public OptionalDouble in(Pass pass, Quantity quantity) {
    return between(pass.firstRound(), pass.endRound(), quantity);
  }

  /** The lower of what it sent and what it received, so that a fault in either direction shows. */
  public OptionalDouble gbpsIn(Pass pass) {
    return DoubleStream.concat(
            in(pass, Quantity.SENT_GBPS).stream(), in(pass, Quantity.RECEIVED_GBPS).stream())
        .min();
  }

  /** The sum of a count, the highest temperature, or the mean of anything else. */
  public OptionalDouble overall(Quantity quantity) {
    return between(0, Integer.MAX_VALUE, quantity);
  }

  public long count(Quantity quantity) {
    return Math.round(overall(quantity).orElseThrow());
  }

  /** Those that it sent and received, or tried to. On UC and UD, its messages. */
  public double packets() {
    return packets;
  }

  public Optional<Flap> firstFlap() {
    return Optional.ofNullable(firstFlap);
  }

  /** Whether an error counter stood at its limit or was cleared, and so may hide any number. */
  public boolean mayHideErrors() {
    return unknownErrors.containsValue(Counters.UnknownCause.Saturated)
        || unknownErrors.containsValue(Counters.UnknownCause.Reset);
  }

  /** Why its count of errors may be too low, as a clause. */
  public Optional<String> whyErrorsAreUnknown() {
    return unknownErrors.isEmpty()
        ? Optional.of(NO_COUNTERS).filter(_ -> lacksCounters)
        : Optional.of(Words.list(unknownErrors, PortHistory::describe));
  }

  public Optional<String> whyLossIsUnknown() {
    return Optional.ofNullable(whyLossIsUnknown);
  }

  void add(Quantity quantity, int round, double value) {
    column(quantity).merge(round, value, Double::sum);
  }

  void raise(Quantity quantity, int round, @Nullable Double value) {
    if (value != null && (value > 0 || !quantity.isCount())) {
      column(quantity).merge(round, value, Math::max);
    }
  }

  /** Adds what this end saw. */
  void observe(Outcome outcome, boolean isClient) {
    Observations seen = isClient ? outcome.clientObservations() : outcome.serverObservations();
    int round = outcome.round();
    Counters rises = seen == null ? null : seen.counters();
    if (seen != null && seen.temperatures() != null) {
      raise(Quantity.CARD_CELSIUS, round, seen.temperatures().cardCelsius());
      raise(Quantity.MODULE_CELSIUS, round, seen.temperatures().moduleCelsius());
    }
    if (outcome instanceof Measurement measured) {
      lacksCounters |= rises == null;
      // A loopback's messages are counted at its client.
      if (isClient || !outcome.client().equals(outcome.server())) {
        addLoss(measured, rises);
      }
    }
    if (seen != null && rises != null) {
      addErrors(outcome, rises, seen.at());
    }
  }

  private void addErrors(Outcome outcome, Counters rises, @Nullable Instant at) {
    rises
        .unknown()
        .forEach(
            (name, cause) -> {
              if (Rises.countsErrors(name)) {
                unknownErrors.put(name, cause);
              }
            });
    if (!rises.events().isEmpty()) {
      Quantity.OF_ERROR.forEach(
          (kind, quantity) -> {
            long rise = Rises.of(rises, kind);
            if (rise > 0) {
              column(quantity)
                  .merge(
                      outcome.round(),
                      (double) rise,
                      kind == Counter.Kind.LinkFlap ? Double::sum : Math::max);
            }
          });

      if (at != null
          && Rises.of(rises, Counter.Kind.LinkFlap) > 0
          && (firstFlap == null || at.isBefore(firstFlap.countedAt()))) {
        double seconds = outcome instanceof Measurement measured ? measured.seconds() : 0;
        firstFlap = new Flap(at, seconds, outcome instanceof Problem);
      }
    }
  }

  private void addLoss(Measurement measured, @Nullable Counters rises) {
    Long lostMessages = measured.lostMessages();
    if (lostMessages != null) {
      packets += measured.messages() + lostMessages;
      if (lostMessages > 0) {
        add(Quantity.LOST_PACKETS, measured.round(), lostMessages);
      }
      return;
    }
    packets += (double) measured.messages() * measured.packetsPerMessage();
    if (rises == null) {
      whyLossIsUnknown = NO_COUNTERS;
      return;
    }
    rises
        .unknown()
        .forEach(
            (name, cause) -> {
              if (Counter.isOf(Counter.Kind.Loss, name) || cause == Counters.UnknownCause.Missing) {
                whyLossIsUnknown = describe(name, cause);
              }
            });
    long lost = rises.events().isEmpty() ? 0 : Rises.of(rises, Counter.Kind.Loss);
    if (lost > 0 && !rises.of(Counter.Kind.ReceiverNotReady).isEmpty()) {
      whyLossIsUnknown =
          "a receiver was not ready, after which packets are counted as lost that were not";
    } else {
      raise(Quantity.LOST_PACKETS, measured.round(), (double) lost);
    }
  }

  private OptionalDouble between(int from, int to, Quantity quantity) {
    Collection<Quantity> parts =
        quantity == Quantity.ERRORS ? Quantity.OF_ERROR.values() : List.of(quantity);
    return quantity.over(
        parts.stream()
            .flatMap(part -> Stream.ofNullable(figures.get(part)))
            .flatMapToDouble(column -> column.between(from, to)));
  }

  private ByRound column(Quantity quantity) {
    return figures.computeIfAbsent(quantity, _ -> new ByRound());
  }

  private static String describe(String counter, Counters.UnknownCause cause) {
    return counter
        + (cause == Counters.UnknownCause.Reset ? " was " : " is ")
        + cause.name().toLowerCase(Locale.ROOT);
  }
}
