package io.rdmabench.report.html;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One storage test: each profile beside plain RDMA, TCP and the server's disk.
 *
 * @param proof which transport carried the data, and the evidence for that
 */
record StorageSection(
    String name,
    String target,
    List<ChartCard> charts,
    Table<?> proof,
    Table<?> layers,
    Table<?> slowest) {
  /** Smaller blocks are charted in IOPS, which cannot be compared with a link's ceiling. */
  private static final long LARGE_BLOCK_BYTES = 64 * Sizes.KIB;

  private static final int MAX_SLOWEST_CLIENTS = 12;
  private static final Comparator<PairResult> SLOWEST_FIRST =
      PairResult.WORST_FIRST.thenComparingDouble(row -> row.sample().value(Metric.Iops));

  /** The results of one profile's clients on one layer. */
  private record LayerResults(FioProfile profile, String name, List<FioResult> results) {
    @Nullable Double median(Function<FioResult, @Nullable Double> figure) {
      return medianOf(results, figure).orElse(null);
    }
  }

  static StorageSection of(List<StorageMeasurement> measured, ReportView view) {
    StorageMeasurement first = measured.getFirst();
    TestView test = view.test(first.test()).orElseThrow();
    var charts = new ArrayList<ChartCard>();
    var layers = new ArrayList<LayerResults>();
    for (List<StorageMeasurement> clients :
        Groups.by(measured.stream(), StorageMeasurement::profile).toList()) {
      List<LayerResults> ofProfile = layers(clients, view);
      layers.addAll(ofProfile);
      charts.add(chart(clients, ofProfile));
    }
    List<String> targets = measured.stream().map(each -> each.target().name()).distinct().toList();
    return new StorageSection(
        test.name(),
        first.target().kind() + " " + Words.list(targets, 2),
        charts,
        proof(measured),
        new Table<>(layers)
            .text("Profile", layer -> layer.profile().label())
            .text("Layer", LayerResults::name)
            .number("Gb/s", layer -> layer.median(FioResult::bandwidthGbps))
            .number("IOPS", layer -> layer.median(FioResult::iops))
            .number("P50 µs", layer -> layer.median(fio -> fio.latencyMicros().p50()))
            .number("P99 µs", layer -> layer.median(fio -> fio.latencyMicros().p99()))
            .number("Host CPU %", layer -> layer.median(FioResult::cpuPercent)),
        test.pairTable(test.rows().sorted(SLOWEST_FIRST).limit(MAX_SLOWEST_CLIENTS)));
  }

  /** Clients that RDMA did not carry are a layer of their own, so that none is taken for RDMA. */
  private static List<LayerResults> layers(List<StorageMeasurement> clients, ReportView view) {
    FioProfile profile = clients.getFirst().profile();
    var layers = new ArrayList<LayerResults>();
    var counted = clients.stream().filter(each -> view.table().rowOf(each).hasValue());
    for (List<StorageMeasurement> same : Groups.by(counted, StorageSection::transport).toList()) {
      List<FioResult> results = same.stream().map(view::gradedResult).toList();
      layers.add(new LayerResults(profile, "Storage " + transport(same.getFirst()), results));
    }
    var tcp = clients.stream().flatMap(each -> Stream.ofNullable(each.layers().tcp()));
    var disk = clients.stream().flatMap(each -> Stream.ofNullable(each.layers().serverDisk()));
    layers.add(new LayerResults(profile, "The same over TCP", tcp.toList()));
    layers.add(new LayerResults(profile, "The server's own disk", disk.distinct().toList()));
    layers.removeIf(layer -> layer.results().isEmpty());
    return layers;
  }

  private static String transport(StorageMeasurement measured) {
    return measured.onRdma() == null
        ? "with RDMA unproved"
        : measured.onRdma() ? "over RDMA" : "not over RDMA";
  }

  private static ChartCard chart(List<StorageMeasurement> clients, List<LayerResults> layers) {
    FioProfile profile = clients.getFirst().profile();
    boolean large = profile.blockSizeBytes() >= LARGE_BLOCK_BYTES;
    var bars = new ArrayList<Chart.Bars.Bar>();
    var rules = new ArrayList<Chart.Rule>();
    if (large) {
      medianOf(clients, client -> client.layers().verbsGbps())
          .ifPresent(gbps -> bars.add(new Chart.Bars.Bar("Plain RDMA, no storage", gbps)));
      medianOf(clients, client -> client.layers().ceilingGbps())
          .ifPresent(
              gbps -> rules.add(new Chart.Rule("Ceiling " + Figures.number(gbps), true, gbps)));
    }
    for (LayerResults layer : layers) {
      Double median = layer.median(large ? FioResult::bandwidthGbps : FioResult::iops);
      bars.add(new Chart.Bars.Bar(layer.name(), requireNonNull(median)));
    }
    return new ChartCard(
        profile.label(),
        "%s blocks, depth %d, %s. %s, %d at a time.%s"
            .formatted(
                Sizes.format(profile.blockSizeBytes()),
                profile.depth(),
                Figures.count(profile.jobs(), "job"),
                clients.size() == 1 ? "1 client" : "The median of " + clients.size() + " clients",
                clients.getFirst().clientsAtOnce(),
                clients.stream().anyMatch(StorageMeasurement::mayBeCached)
                    ? " It may be the speed of the server's cache, and not of its disks."
                    : ""),
        new Chart.Bars(large ? "Gb/s" : "IOPS", bars, rules));
  }

  /** Clients with the same kind of evidence share a row, and the rarest kind comes first. */
  private static Table<?> proof(List<StorageMeasurement> measured) {
    Function<StorageMeasurement, List<?>> kind =
        each ->
            List.of(transport(each), each.proof().kernel().transport(), each.proof().fromPackets());
    return new Table<>(Groups.by(measured.stream(), kind).sorted(comparingInt(List::size)).toList())
        .text("Carried", same -> transport(same.getFirst()))
        .text(
            "Clients",
            same -> Words.list(same.stream().map(StorageMeasurement::node).distinct().toList(), 3))
        .number("RDMA counters", StorageSection::countedShare)
        .text("The kernel says", same -> same.getFirst().proof().kernel().evidence());
  }

  /** The bytes that the RDMA ports counted, relative to those that fio moved. */
  private static String countedShare(List<StorageMeasurement> clients) {
    Function<StorageMeasurement, @Nullable Double> shareOf =
        each ->
            each.proof().rdmaBytes() == null || each.figures().bytes() == 0
                ? null
                : (double) each.proof().rdmaBytes() / each.figures().bytes();
    String bound = clients.getFirst().proof().fromPackets() ? "at most " : "";
    return medianOf(clients, shareOf)
        .map(share -> bound + Words.percent(share) + " of the data")
        .orElse("unknown");
  }

  /** The other layers are not graded, so the table of results lacks their medians. */
  private static <T> Optional<Double> medianOf(
      List<T> items, Function<T, @Nullable Double> figure) {
    Stream<Double> figures = items.stream().flatMap(item -> Stream.ofNullable(figure.apply(item)));
    return Spread.of(figures.mapToDouble(Double::doubleValue)).map(Spread::median);
  }
}
