package io.rdmabench.model.timeline;

import io.rdmabench.model.host.Counter;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;

/** What is known of a port over time. */
public enum Quantity {
  /** The sum of its flows, as a mean over the rounds in which it sent. */
  SENT_GBPS,
  RECEIVED_GBPS,
  /** The median latency of its pairs, as a mean over the rounds. */
  LATENCY_MICROS,
  CARD_CELSIUS,
  MODULE_CELSIUS,
  /** The four that follow, together. */
  ERRORS,
  LINK_FLAPS,
  CABLE_ERRORS,
  DAMAGED_PACKETS,
  PCIE_ERRORS,
  /** From the loss counters on RC, and the messages that never arrived on UC and UD. */
  LOST_PACKETS,
  /** The measurements whose traffic failed. Each counts at both of its ends. */
  FAILURES;

  /** The kinds of counter that are errors. */
  static final Map<Counter.Kind, Quantity> OF_ERROR =
      Map.of(
          Counter.Kind.LinkFlap, LINK_FLAPS,
          Counter.Kind.BadCable, CABLE_ERRORS,
          Counter.Kind.Damage, DAMAGED_PACKETS,
          Counter.Kind.Pcie, PCIE_ERRORS);

  public boolean isCount() {
    return compareTo(ERRORS) >= 0;
  }

  public boolean isTemperature() {
    return this == CARD_CELSIUS || this == MODULE_CELSIUS;
  }

  /** One figure for several rounds. A count is 0 where there is none. */
  OptionalDouble over(DoubleStream rounds) {
    return isCount()
        ? OptionalDouble.of(rounds.sum())
        : isTemperature() ? rounds.max() : rounds.average();
  }
}
