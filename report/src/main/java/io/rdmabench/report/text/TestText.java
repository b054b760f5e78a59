package io.rdmabench.report.text;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.timeline.Period;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.PairCells;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import io.rdmabench.report.view.TimelineView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The tables of the verbs tests as text. */
final class TestText {
  private static final int MAX_ROWS = 48;
  private static final int MAX_PERIODS = 12;
  private static final int MAX_PERIODS_IN_BRIEF = 3;
  private static final int MAX_WORST_PAIRS = 5;

  private TestText() {}

  /** A table for each test. */
  static List<String> inFull(List<TestView> tests) {
    var lines = new ArrayList<String>();
    for (TestView test : tests) {
      lines.add("");
      lines.add(test.name() + ": " + test.description());
      Stream.concat(tables(test).stream(), timelines(test, MAX_PERIODS).stream())
          .forEach(line -> lines.add(("  " + line).stripTrailing()));
    }
    return lines;
  }

  /** A row for each workload, however many pairs there are. */
  static List<String> inBrief(List<TestView> tests) {
    var lines = new ArrayList<String>();
    for (List<TestView> alike :
        Groups.by(tests.stream(), test -> test.headline().metric()).toList()) {
      lines.add("");
      Groups.by(alike.stream(), TestView::description)
          .forEach(
              same ->
                  lines.add(
                      same.stream().map(TestView::name).collect(joining(", "))
                          + ": "
                          + same.getFirst().description()));
      var indented = new ArrayList<>(TestView.workloadTable(alike).lines());
      alike.stream()
          .map(TestView::sumNote)
          .filter(not(String::isEmpty))
          .distinct()
          .forEach(indented::add);
      alike.forEach(test -> indented.addAll(timelines(test, MAX_PERIODS_IN_BRIEF)));
      indented.forEach(line -> lines.add(("  " + line).stripTrailing()));
    }
    return lines;
  }

  private static List<String> tables(TestView test) {
    // A retest takes the place of its pair's first reading.
    List<Outcome> graded =
        Groups.by(test.outcomes().stream(), each -> List.of(WorkloadId.of(each), each.pair()))
            .flatMap(List::stream)
            .filter(test::isGraded)
            .toList();
    // A sweep between two ports is listed however long it is.
    boolean small =
        graded.size() <= MAX_ROWS || graded.stream().map(Outcome::pair).distinct().count() <= 2;
    var lines = new ArrayList<String>();
    if (!small) {
      Stream.of(test.sumNote()).filter(note -> !note.isEmpty()).forEach(lines::add);
      lines.addAll(test.workloadTable().lines());
      List<PairResult> worst =
          test.pairs().stream().filter(PairCells::isNotable).limit(MAX_WORST_PAIRS).toList();
      if (!worst.isEmpty()) {
        lines.add("");
        lines.addAll(test.pairTable(worst.stream()).lines());
      }
    } else if (test.headline().isIncast()) {
      lines.addAll(measurements(test, graded).lines());
      lines.addAll(List.of("", test.sumNote()));
      lines.addAll(test.pairTable(test.rows()).lines());
    } else {
      Table<Outcome> table = measurements(test, graded);
      PairCells.addLoadFigures(table.part(test.table()::rowOf));
      if (test.rows().anyMatch(PairCells::isNotable)) {
        PairCells.addGrades(table.part(test.table()::rowOf));
      }
      lines.addAll(table.lines());
      if (test.measurements().anyMatch(each -> each.allReduce() != null)) {
        lines.add(test.sumNote());
      }
    }
    return lines;
  }

  private static List<String> timelines(TestView test, int periods) {
    var lines = new ArrayList<String>();
    for (TimelineView view : TimelineView.of(test)) {
      lines.add("");
      lines.add("Timeline of " + view.title());
      lines.addAll(TimelineView.table(Period.of(view.timeline(), periods)).lines());
      lines.addAll(Paragraphs.wrap(view.note()));
      Table<?> events = view.eventTable();
      if (!events.isEmpty()) {
        lines.add("");
        lines.addAll(events.lines());
      }
    }
    return lines;
  }

  /** A row for each outcome. One whose value does not count has no figures. */
  private static Table<Outcome> measurements(TestView test, List<Outcome> outcomes) {
    var table =
        new Table<>(outcomes)
            .text("PAIR", each -> PairCells.markRetest(each.pairLabel(), each.retest()))
            .number("SIZE", each -> Sizes.format(each.messageSizeBytes()))
            .number("QPS", Outcome::queuePairs);
    Table<Measurement> measured =
        table.part(
            each ->
                test.table().rowOf(each).hasValue() && each instanceof Measurement one
                    ? one
                    : null);
    measured
        .part(Measurement::bandwidthGbps)
        .number("Gb/s", Bandwidth::mean)
        .number("WORST", Bandwidth::min)
        .number("BEST", Bandwidth::max);
    measured
        .part(Measurement::directions)
        .number("Gb/s →", both -> both.clientToServer().bandwidthGbps().mean())
        .number("Gb/s ←", both -> both.serverToClient().bandwidthGbps().mean());
    measured.number("MESSAGES", TestText::messageRate).number("LOST", Measurement::lostMessages);
    measured
        .part(Measurement::latencyMicros)
        .number("MIN µs", Latency::min)
        .number("P50 µs", Latency::p50)
        .number("MEAN µs", Latency::mean)
        .number("P99 µs", Latency::p99)
        .number("P99.9 µs", Latency::p999)
        .number("MAX µs", Latency::max);
    measured.number("CPU", TestText::cpu);
    measured
        .part(Measurement::allReduce)
        .part(AllReduce::waitedPercent)
        .number("WAITED", percent -> Words.percent(percent / 100));
    return table;
  }

  private static String messageRate(Measurement measured) {
    return measured.bandwidthGbps() == null
        ? ""
        : Figures.messageRate(measured.messagesPerSecond());
  }

  private static String cpu(Measurement measured) {
    EndpointStats server = measured.serverConditions();
    return Math.round(measured.clientConditions().cpuPercent())
        + (server == null ? "%" : "% " + Math.round(server.cpuPercent()) + "%");
  }
}
