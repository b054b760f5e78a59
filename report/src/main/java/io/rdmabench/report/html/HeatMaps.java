package io.rdmabench.report.html;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.report.html.Chart.HeatMap;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.Standing;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import io.rdmabench.report.view.WorkloadView;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One test's heat maps, a rail each.
 *
 * @param figures first the maps that have a bad pair
 * @param badPairs on all rails
 */
record HeatMaps(
    String test,
    String note,
    List<ChartCard> figures,
    long badPairs,
    List<Key> keys,
    Table<?> worst) {
  /** Beyond this many rows a cell could not be seen, so neighbouring nodes share one. */
  private static final int MAX_BLOCKS = 64;

  private static final int WORST_LISTED = 12;

  /** An entry of the legend. */
  record Key(Standing.Level level, String words, long pairs) {}

  static HeatMaps of(TestView test, Nodes nodes) {
    List<Standing> standings = Standing.of(test);
    List<ChartCard> figures =
        Groups.by(standings.stream(), standing -> standing.client().rail())
            .map(onRail -> figure(onRail, nodes, test))
            .sorted(
                comparing((ChartCard figure) -> !figure.troubled())
                    .thenComparing(ChartCard::title, Words.NATURAL_ORDER))
            .toList();
    List<Key> keys =
        Stream.of(Standing.Level.values())
            .map(
                level ->
                    new Key(
                        level,
                        level.words,
                        standings.stream().filter(standing -> standing.level() == level).count()))
            .filter(key -> key.pairs() > 0)
            .toList();
    return new HeatMaps(
        test.name(),
        note(test, nodes),
        figures,
        badIn(standings),
        keys,
        Standing.table(standings, WORST_LISTED));
  }

  private static String note(TestView test, Nodes nodes) {
    WorkloadView headline = test.headline();
    return Stream.of(
            "Rows are clients and columns are servers. A cell shows %s at %s%s."
                .formatted(
                    headline.timesLatency() ? "the median latency in µs" : "Gb/s",
                    headline.label(),
                    test.workloads().size() > 1
                        ? ", unless the pair stood worse at another size or count"
                        : ""),
            nodes.perBlock() == 1
                ? ""
                : "Each row and column holds %d nodes, and a cell shows its worst pair."
                    .formatted(nodes.perBlock()),
            headline.isIncast() ? "The flows that met at a port are summed, on the diagonal." : "",
            headline.marks().stream()
                .limit(1)
                .map(
                    mark ->
                        "The tolerance is %s%% of the median."
                            .formatted(Figures.number(mark.tolerancePercent())))
                .collect(joining()))
        .filter(sentence -> !sentence.isEmpty())
        .collect(joining(" "));
  }

  private static long badIn(List<Standing> standings) {
    return standings.stream().filter(standing -> standing.level().isBad()).count();
  }

  private static ChartCard figure(List<Standing> onRail, Nodes nodes, TestView test) {
    Map<String, Integer> ports = new LinkedHashMap<>();
    Map<String, Integer> workloads = new LinkedHashMap<>();
    positionIn(workloads, test.headline().label());
    List<HeatMap.Cell> cells =
        Groups.by(
                onRail.stream(),
                standing ->
                    nodes.blockOf(standing.client()) * MAX_BLOCKS
                        + nodes.blockOf(standing.server()))
            .map(inCell -> Collections.min(inCell, Standing.WORST_FIRST))
            .map(
                worst ->
                    new HeatMap.Cell(
                        nodes.blockOf(worst.client()),
                        nodes.blockOf(worst.server()),
                        worst.level(),
                        positionIn(ports, worst.client().label()),
                        positionIn(ports, worst.server().label()),
                        positionIn(workloads, worst.workload().label()),
                        worst.figure() == null ? "" : Figures.number(worst.figure()),
                        Math.round(100 * worst.ratio())))
            .toList();
    long bad = badIn(onRail);
    String pairs = Figures.count(onRail.size(), "pair");
    return new ChartCard(
        onRail.getFirst().client().rail(),
        bad == 0
            ? pairs + ", none falls short"
            : "%d of %s %s short".formatted(bad, pairs, bad == 1 ? "falls" : "fall"),
        new HeatMap(
            test.headline().unit(),
            nodes.blocks(),
            List.copyOf(ports.keySet()),
            List.copyOf(workloads.keySet()),
            cells,
            nodes.suspectsAmong(onRail)));
  }

  private static int positionIn(Map<String, Integer> table, String name) {
    return table.computeIfAbsent(name, _ -> table.size());
  }

  /**
   * The rows and columns that all maps of a report share. A node that was never measured keeps its
   * empty row.
   */
  static final class Nodes {
    private final List<String> names;
    private final Map<String, Integer> positions = new HashMap<>();

    private final List<Finding> culprits;

    Nodes(Report report) {
      culprits = report.findings().stream().filter(Subject::isCulprit).toList();
      names =
          Stream.concat(
                  report.hosts().stream().map(Host::node),
                  Stream.<Outcome>concat(report.measurements().stream(), report.problems().stream())
                      .flatMap(
                          outcome -> Stream.of(outcome.client().node(), outcome.server().node())))
              .distinct()
              .sorted(Words.NATURAL_ORDER)
              .toList();
      names.forEach(name -> positions.put(name, positions.size()));
    }

    int perBlock() {
      return Math.ceilDiv(names.size(), MAX_BLOCKS);
    }

    int blockOf(Endpoint end) {
      return requireNonNull(positions.get(end.node())) / perBlock();
    }

    /** The nodes that are both blamed on this rail and in a pair that falls short on it. */
    List<HeatMap.Suspect> suspectsAmong(List<Standing> onRail) {
      String rail = onRail.getFirst().client().rail();
      Set<String> blamed =
          culprits.stream()
              .filter(finding -> finding.rail() == null || finding.rail().equals(rail))
              .flatMap(finding -> Stream.ofNullable(finding.node()))
              .collect(toSet());
      return onRail.stream()
          .filter(standing -> standing.level().isBad())
          .flatMap(standing -> Stream.of(standing.client(), standing.server()))
          .filter(end -> blamed.contains(end.node()))
          .map(end -> new HeatMap.Suspect(blockOf(end), end.node()))
          .distinct()
          .toList();
    }

    List<String> blocks() {
      return IntStream.iterate(0, first -> first < names.size(), first -> first + perBlock())
          .mapToObj(names::get)
          .toList();
    }
  }
}
