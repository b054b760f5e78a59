package io.rdmabench.report.html;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.PairCells;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * One test's heat maps, one for each rail.
 *
 * @param charts those with an abnormal pair come first
 */
record HeatMaps(
    String test,
    String note,
    List<ChartCard> charts,
    long abnormalPairs,
    List<LegendEntry> legend,
    Table<?> worst) {
  private static final int MAX_WORST_PAIRS = 12;

  record LegendEntry(Grade grade, String words, long pairs) {}

  static HeatMaps of(TestView test, HeatMapAxis axis) {
    List<PairResult> pairs = test.pairs();
    ResultSeries headline = test.headline();
    return new HeatMaps(
        test.name(),
        note(test, axis, pairs),
        Groups.by(pairs.stream(), pair -> pair.client().rail())
            .map(onRail -> chart(onRail, axis, headline))
            .sorted(
                comparing((ChartCard card) -> !card.isAbnormal())
                    .thenComparing(ChartCard::title, Words.NATURAL_ORDER))
            .toList(),
        countAbnormal(pairs),
        Groups.by(pairs.reversed().stream().map(PairResult::grade), grade -> grade)
            .map(
                same ->
                    new LegendEntry(same.getFirst(), PairCells.words(same.getFirst()), same.size()))
            .toList(),
        test.pairTable(pairs.stream().limit(MAX_WORST_PAIRS)));
  }

  private static String note(TestView test, HeatMapAxis axis, List<PairResult> pairs) {
    ResultSeries headline = test.headline();
    var note = new StringJoiner(" ");
    note.add(
        "Rows are clients and columns are servers. A cell shows %s at %s%s."
            .formatted(
                headline.metric().isLatency() ? "the median latency in µs" : "Gb/s",
                TestView.label(headline.workload()),
                test.series().size() > 1
                    ? ", unless the pair has a worse grade at another size or count"
                    : ""));
    if (axis.nodesPerBlock() > 1) {
      note.add(
          "Each row and column holds %d nodes, and a cell shows its worst pair."
              .formatted(axis.nodesPerBlock()));
    }
    if (headline.isIncast()) {
      note.add("The flows that met at a port are summed, on the diagonal.");
    }
    if (!headline.thresholds().isEmpty()) {
      note.add(
          "The tolerance is %s%% of the reference."
              .formatted(Figures.number(headline.thresholds().getFirst().tolerancePercent())));
    }
    if (pairs.stream().anyMatch(PairCells::isFromRetest)) {
      note.add("A figure with * is from a retest.");
    }
    return note.toString();
  }

  private static long countAbnormal(List<PairResult> pairs) {
    return pairs.stream().filter(pair -> pair.grade().isAbnormal()).count();
  }

  /** The pairs are those of one rail, the worst first. */
  private static ChartCard chart(List<PairResult> pairs, HeatMapAxis axis, ResultSeries headline) {
    Map<String, Integer> ports = new LinkedHashMap<>();
    Map<String, Integer> workloads = new LinkedHashMap<>();
    indexIn(workloads, TestView.label(headline.workload()));
    List<Chart.HeatMap.Cell> cells =
        Groups.by(
                pairs.stream(),
                pair -> List.of(axis.blockOf(pair.client()), axis.blockOf(pair.server())))
            .map(List::getFirst)
            .map(
                worst ->
                    new Chart.HeatMap.Cell(
                        axis.blockOf(worst.client()),
                        axis.blockOf(worst.server()),
                        worst.grade(),
                        indexIn(ports, worst.client().label()),
                        indexIn(ports, worst.server().label()),
                        indexIn(workloads, TestView.label(worst.workload())),
                        PairCells.figure(worst),
                        PairCells.percentOfReference(worst),
                        worst.sample().retest()))
            .toList();
    String rail = pairs.getFirst().client().rail();
    long abnormal = countAbnormal(pairs);
    String all = Figures.count(pairs.size(), "pair");
    return new ChartCard(
        rail,
        abnormal == 0
            ? all + ", none falls short"
            : "%d of %s %s short".formatted(abnormal, all, abnormal == 1 ? "falls" : "fall"),
        new Chart.HeatMap(
            TestView.unit(headline.metric()),
            axis.labels(),
            List.copyOf(ports.keySet()),
            List.copyOf(workloads.keySet()),
            cells,
            axis.suspects(rail, pairs)));
  }

  private static int indexIn(Map<String, Integer> indexes, String name) {
    return indexes.computeIfAbsent(name, _ -> indexes.size());
  }
}
