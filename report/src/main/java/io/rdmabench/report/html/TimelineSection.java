package io.rdmabench.report.html;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.timeline.Pass;
import io.rdmabench.model.timeline.Period;
import io.rdmabench.model.timeline.PortHistory;
import io.rdmabench.model.timeline.Quantity;
import io.rdmabench.report.html.Chart.Lanes;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TimelineView;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One workload of a burn-in, pass by pass: its rate, its temperatures, and what was counted. */
final class TimelineSection {
  private static final int MAX_SUSPECTS = 4;

  final TimelineView view;
  private final List<Period> passes;
  private final List<PortHistory> suspects;

  /** The ports that the findings blame get lines of their own. */
  TimelineSection(TimelineView view, List<String> blamed) {
    this.view = view;
    passes = Period.of(view.timeline(), Integer.MAX_VALUE);
    suspects =
        view.timeline().ports().stream()
            .filter(
                port -> blamed.contains(port.port().label()) || blamed.contains(port.port().node()))
            .limit(MAX_SUSPECTS)
            .toList();
  }

  String test() {
    return view.series().workload().test();
  }

  Table<?> passTable() {
    return TimelineView.table(passes);
  }

  ChartCard card() {
    List<Lanes.Lane> lanes =
        Stream.of(
                lane("Gb/s", true, Period::bandwidthGbps, PortHistory::gbpsIn),
                lane(
                    "µs",
                    true,
                    Period::latencyMicros,
                    (port, pass) -> port.in(pass, Quantity.LATENCY_MICROS)),
                lane(
                    "Card °C",
                    false,
                    Period::cardCelsius,
                    (port, pass) -> port.in(pass, Quantity.CARD_CELSIUS)),
                lane(
                    "Module °C",
                    false,
                    Period::moduleCelsius,
                    (port, pass) -> port.in(pass, Quantity.MODULE_CELSIUS)))
            .filter(lane -> !lane.points().isEmpty())
            .toList();
    List<Lanes.Tally> tallies =
        Stream.of(
                tally("Errors", Period::errors),
                tally("Link flaps", Period::linkFlaps),
                tally("Lost packets", Period::lostPackets),
                tally("Failed pairs", Period::failures))
            .flatMap(Optional::stream)
            .toList();
    return new ChartCard(
        view.title(),
        "The line is the median of the ports, and the band reaches from the lowest to the highest."
            + " Times are the ends of passes, in UTC. "
            + view.note(),
        new Lanes(
            passes.stream().map(this::tickOf).toList(),
            passes.stream().map(TimelineSection::tipOf).toList(),
            suspects.stream().map(port -> port.port().label()).toList(),
            lanes,
            tallies));
  }

  private Lanes.Lane lane(
      String unit,
      boolean fromZero,
      Function<Period, @Nullable Spread> ofAll,
      BiFunction<PortHistory, Pass, OptionalDouble> ofOne) {
    var points = new ArrayList<Lanes.PassPoint>();
    for (Pass pass : view.timeline().passes()) {
      Spread spread = ofAll.apply(passes.get(pass.number() - 1));
      if (spread != null) {
        var own = new ArrayList<@Nullable Double>();
        for (PortHistory port : suspects) {
          OptionalDouble figure = ofOne.apply(port, pass);
          own.add(figure.isEmpty() ? null : Figures.rounded(figure.orElseThrow()));
        }
        points.add(
            new Lanes.PassPoint(
                pass.number() - 1, spread.min(), spread.median(), spread.max(), own));
      }
    }
    return new Lanes.Lane(unit, fromZero, points);
  }

  /** Empty for what no port could count. */
  private Optional<Lanes.Tally> tally(String name, Function<Period, @Nullable Long> count) {
    if (passes.stream().allMatch(pass -> count.apply(pass) == null)) {
      return Optional.empty();
    }
    List<Long> counts =
        passes.stream().map(pass -> Objects.requireNonNullElse(count.apply(pass), 0L)).toList();
    return Optional.of(
        new Lanes.Tally(
            "%s: %d".formatted(name, counts.stream().mapToLong(Long::longValue).sum()), counts));
  }

  private String tickOf(Period pass) {
    String clock = TimelineView.clock(pass.endedAt());
    return clock.isEmpty()
        ? "pass " + pass.firstPass()
        : view.timeline().measuredTime().toHours() >= 2
            ? clock.substring(0, "HH:mm".length())
            : clock;
  }

  /** The pass's row of the table, cell by cell. */
  private static List<String> tipOf(Period pass) {
    Table<?> table = TimelineView.table(List.of(pass));
    List<Table.Cell> cells = table.rows().getFirst();
    return IntStream.range(0, cells.size())
        .mapToObj(i -> table.headings().get(i).text() + ": " + cells.get(i).text())
        .toList();
  }
}
