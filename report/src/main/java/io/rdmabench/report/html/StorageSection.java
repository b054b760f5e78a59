package io.rdmabench.report.html;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.Spreads;
import io.rdmabench.report.view.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One storage test: each profile beside the layers around it.
 *
 * @param proof what carried the data, and how that is known
 */
record StorageSection(
    String name,
    String target,
    List<ChartCard> figures,
    Table<?> proof,
    Table<?> layers,
    Table<?> slowest) {
  /** Smaller blocks are about operations a second, and say nothing beside a link's ceiling. */
  private static final long LARGE_BLOCK_BYTES = 64 * Sizes.KIB;

  private static final int SLOWEST_LISTED = 12;

  /** What the clients of one profile gave on one layer. */
  private record Tier(FioProfile profile, String name, List<FioResult> figures) {
    @Nullable Double median(Function<FioResult, @Nullable Double> figure) {
      return medianOf(figures, figure).orElse(null);
    }

    Chart.Bars.Bar bar(boolean inGbps) {
      double value = requireNonNull(median(inGbps ? FioResult::bandwidthGbps : FioResult::iops));
      return new Chart.Bars.Bar(name, value, Figures.number(value));
    }
  }

  static List<StorageSection> of(Report report) {
    return Groups.by(report.storageMeasurements().stream(), StorageMeasurement::test)
        .map(StorageSection::of)
        .toList();
  }

  private static StorageSection of(List<StorageMeasurement> test) {
    List<List<StorageMeasurement>> profiles =
        Groups.by(test.stream(), StorageMeasurement::profile).toList();
    return new StorageSection(
        test.getFirst().test(),
        test.getFirst().target().kind()
            + " "
            + Words.list(
                test.stream().map(measured -> measured.target().name()).distinct().toList(), 2),
        profiles.stream().map(StorageSection::figure).toList(),
        proof(test),
        layers(profiles),
        slowest(profiles));
  }

  /** Clients that RDMA did not carry get a tier of their own, so that none passes for RDMA. */
  private static Stream<Tier> tiers(List<StorageMeasurement> clients) {
    FioProfile profile = clients.getFirst().profile();
    return Stream.concat(
            Groups.by(clients.stream(), StorageSection::carriedBy)
                .map(
                    alike ->
                        new Tier(
                            profile,
                            "Storage " + carriedBy(alike.getFirst()),
                            alike.stream().map(StorageMeasurement::figures).toList())),
            Stream.of(
                new Tier(
                    profile,
                    "The same over TCP",
                    clients.stream()
                        .flatMap(client -> Stream.ofNullable(client.layers().tcp()))
                        .toList()),
                new Tier(
                    profile,
                    "The server's own disk",
                    clients.stream()
                        .flatMap(client -> Stream.ofNullable(client.layers().serverDisk()))
                        .distinct()
                        .toList())))
        .filter(tier -> !tier.figures().isEmpty());
  }

  private static String carriedBy(StorageMeasurement measured) {
    return measured.onRdma() == null
        ? "with RDMA unproved"
        : measured.onRdma() ? "over RDMA" : "not over RDMA";
  }

  private static ChartCard figure(List<StorageMeasurement> clients) {
    FioProfile profile = clients.getFirst().profile();
    boolean large = profile.blockSizeBytes() >= LARGE_BLOCK_BYTES;
    Optional<Chart.Bars.Bar> verbs =
        medianOf(clients, client -> client.layers().verbsGbps())
            .filter(_ -> large)
            .map(gbps -> new Chart.Bars.Bar("Plain RDMA, no storage", gbps, Figures.number(gbps)));
    Optional<Chart.Rule> ceiling =
        medianOf(clients, client -> client.layers().ceilingGbps())
            .filter(_ -> large)
            .map(gbps -> new Chart.Rule("Ceiling " + Figures.number(gbps), true, gbps));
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
        new Chart.Bars(
            large ? "Gb/s" : "IOPS",
            Stream.concat(verbs.stream(), tiers(clients).map(tier -> tier.bar(large))).toList(),
            ceiling.stream().toList()));
  }

  private static Table<?> proof(List<StorageMeasurement> test) {
    return new Table<>(
            Groups.by(
                    test.stream(),
                    measured ->
                        List.of(
                            carriedBy(measured),
                            measured.proof().kernel().transport(),
                            measured.proof().fromPackets()))
                .sorted(comparingInt(List::size))
                .toList())
        .text("Carried", alike -> carriedBy(alike.getFirst()))
        .text(
            "Clients",
            alike ->
                Words.list(alike.stream().map(StorageMeasurement::node).distinct().toList(), 3))
        .number(
            "RDMA counters",
            alike ->
                medianOf(alike, StorageSection::shareOnRdma)
                    .map(
                        share ->
                            (alike.getFirst().proof().fromPackets() ? "at most " : "")
                                + Words.percent(share)
                                + " of the data")
                    .orElse("unknown"))
        .text("The kernel says", alike -> alike.getFirst().proof().kernel().evidence());
  }

  private static @Nullable Double shareOnRdma(StorageMeasurement measured) {
    Long rdmaBytes = measured.proof().rdmaBytes();
    return rdmaBytes == null || measured.figures().bytes() == 0
        ? null
        : (double) rdmaBytes / measured.figures().bytes();
  }

  private static Table<?> layers(List<List<StorageMeasurement>> profiles) {
    return new Table<>(profiles.stream().flatMap(StorageSection::tiers).toList())
        .text("Profile", tier -> tier.profile().label())
        .text("Layer", Tier::name)
        .number("Gb/s", tier -> tier.median(FioResult::bandwidthGbps))
        .number("IOPS", tier -> tier.median(FioResult::iops))
        .number("P50 µs", tier -> tier.median(figures -> figures.latencyMicros().p50()))
        .number("P99 µs", tier -> tier.median(figures -> figures.latencyMicros().p99()))
        .number("Host CPU %", tier -> tier.median(FioResult::cpuPercent));
  }

  private static Table<?> slowest(List<List<StorageMeasurement>> profiles) {
    record Client(StorageMeasurement measured, double share) {}
    List<Client> clients =
        profiles.stream()
            .flatMap(
                alike -> {
                  double median = medianOf(alike, client -> client.figures().iops()).orElseThrow();
                  return alike.stream()
                      .map(client -> new Client(client, client.figures().iops() / median));
                })
            .sorted(comparingDouble(Client::share))
            .limit(SLOWEST_LISTED)
            .toList();
    return new Table<>(clients)
        .text("Client", client -> client.measured().node())
        .text("Profile", client -> client.measured().profile().label())
        .number("Gb/s", client -> client.measured().figures().bandwidthGbps())
        .number("IOPS", client -> client.measured().figures().iops())
        .number("P99 µs", client -> client.measured().figures().latencyMicros().p99())
        .number("Of median", client -> Words.percent(client.share()));
  }

  private static <T> Optional<Double> medianOf(
      List<T> items, Function<T, @Nullable Double> figure) {
    return Spreads.of(items.stream(), figure).map(Spread::median);
  }
}
