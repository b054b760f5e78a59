package io.rdmabench.report.view;

import static java.util.Comparator.comparingLong;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.timeline.Period;
import io.rdmabench.model.timeline.PortHistory;
import io.rdmabench.model.timeline.Quantity;
import io.rdmabench.model.timeline.Timeline;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One workload of a burn-in over time, as the tables that the text and the page share. */
public record TimelineView(ResultSeries series, Timeline timeline) {
  private static final int MAX_PORTS = 8;
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm:ss").withZone(ZoneOffset.UTC);

  public static List<TimelineView> of(TestView test) {
    return test.series().stream()
        .flatMap(series -> series.timeline().map(own -> new TimelineView(series, own)).stream())
        .toList();
  }

  /** Such as {@code 1 MiB, 4 queue pairs: 96 passes in 24h}. */
  public String title() {
    int passes = timeline.passes().size();
    return "%s: %d %s in %s"
        .formatted(
            TestView.label(series.workload()),
            passes,
            passes == 1 ? "pass" : "passes",
            Times.format(timeline.measuredTime()));
  }

  /** What its figures are, and what they leave out. */
  public String note() {
    var sentences = new ArrayList<String>();
    sentences.add(
        series.metric().isLatency()
            ? "Each figure is a port's median latency in one pass."
            : "Each figure is the lower of what a port sent and received in one pass.");
    List<PortHistory> ports = timeline.ports();
    long blind = ports.stream().filter(port -> port.whyErrorsAreUnknown().isPresent()).count();
    if (blind > 0) {
      sentences.add(
          "%d of %s could not count every error."
              .formatted(blind, Figures.count(ports.size(), "port")));
    }
    if (ports.stream()
        .allMatch(
            port ->
                port.overall(Quantity.CARD_CELSIUS).isEmpty()
                    && port.overall(Quantity.MODULE_CELSIUS).isEmpty())) {
      sentences.add("No temperature could be read.");
    }
    return String.join(" ", sentences);
  }

  public static Table<?> table(List<Period> periods) {
    var table =
        new Table<>(periods)
            .number(
                "Pass",
                each ->
                    each.firstPass()
                        + (each.lastPass() == each.firstPass() ? "" : "–" + each.lastPass()))
            .text("Ended UTC", each -> clock(each.endedAt()));
    table
        .part(Period::bandwidthGbps)
        .number("Median Gb/s", Spread::median)
        .number("Lowest", Spread::min);
    table
        .part(Period::latencyMicros)
        .number("Median µs", Spread::median)
        .number("Highest", Spread::max);
    table
        .text("At", Period::worstPort)
        .number("Errors", Period::errors)
        .number("Flaps", Period::linkFlaps)
        .number("Lost", Period::lostPackets)
        .number("Failed", Period::failures);
    table.part(Period::cardCelsius).number("Card °C", Spread::max);
    table.part(Period::moduleCelsius).number("Module °C", Spread::max);
    return table;
  }

  /** The ports that counted most, those with link flaps first. */
  public Table<?> eventTable() {
    List<PortHistory> ports =
        timeline.ports().stream()
            .filter(
                port ->
                    port.count(Quantity.ERRORS)
                            + port.count(Quantity.LOST_PACKETS)
                            + port.count(Quantity.FAILURES)
                        > 0)
            .sorted(
                comparingLong((PortHistory port) -> -port.count(Quantity.LINK_FLAPS))
                    .thenComparingLong(port -> -port.count(Quantity.FAILURES))
                    .thenComparingLong(port -> -port.count(Quantity.ERRORS))
                    .thenComparingLong(port -> -port.count(Quantity.LOST_PACKETS)))
            .limit(MAX_PORTS)
            .toList();
    return new Table<>(ports)
        .text("Ports that counted most", port -> port.port().label())
        .number("Flaps", port -> unlessZero(port, Quantity.LINK_FLAPS))
        .text(
            "First seen UTC",
            port -> port.firstFlap().map(flap -> clock(flap.countedAt())).orElse(null))
        .number("Cable errors", port -> unlessZero(port, Quantity.CABLE_ERRORS))
        .number("PCIe errors", port -> unlessZero(port, Quantity.PCIE_ERRORS))
        .number("Damaged", port -> unlessZero(port, Quantity.DAMAGED_PACKETS))
        .number("Lost", port -> unlessZero(port, Quantity.LOST_PACKETS))
        .number("Failed", port -> unlessZero(port, Quantity.FAILURES));
  }

  /** The time of day in UTC. Empty if it is unknown. */
  public static String clock(@Nullable Instant at) {
    return at == null ? "" : CLOCK.format(at);
  }

  private static @Nullable Long unlessZero(PortHistory port, Quantity quantity) {
    return port.count(quantity) == 0 ? null : port.count(quantity);
  }
}
