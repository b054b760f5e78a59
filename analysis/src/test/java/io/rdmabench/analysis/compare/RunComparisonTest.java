package io.rdmabench.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.simulation.DraftRun;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.comparison.Uncompared.GapKind;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Problem;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares two made-up runs. */
class RunComparisonTest {
  private static final String WRITE = "tests: [{name: bw, messageSizes: [1Mi], queuePairs: [4]}]";
  private static final List<Integer> RING = List.of(0, 1, 2, 3, 4, 5);

  private static final Tolerance TOLERANCE = new Tolerance(0.1, 1.0);

  private static DraftRun healthy() {
    return new DraftRun(WRITE).ring(RING, (_, _) -> 390.0);
  }

  private static RunComparison compare(DraftRun earlier, DraftRun later) {
    return new RunComparison(earlier.run("old"), later.run("new"), TOLERANCE);
  }

  @Test
  void aDropWithinTheToleranceAndAGainAreNotSlowdowns() {
    RunComparison found =
        compare(
            healthy(), new DraftRun(WRITE).ring(RING, (client, _) -> client == 1 ? 399 : 355.0));

    assertThat(found.slower()).isEmpty();
    assertThat(found.uncompared()).isEmpty();
    assertThat(found.hostChanges()).isEmpty();
    assertThat(found.trends())
        .extracting(Trend::compared, trend -> trend.median().describe())
        .containsExactly(tuple(6, "390 Gb/s → 355 Gb/s (-9%)"));
  }

  @Test
  void aSlowPortIsNamedAndItsNewNeighboursAreNot() {
    DraftRun later =
        new DraftRun(WRITE)
            .ring(
                List.of(0, 2, 4, 1, 5, 3),
                (client, server) -> client == 4 || server == 4 ? 195 : 390.0);

    assertThat(compare(healthy(), later).slower())
        .extracting(Slowdown::describe)
        .containsExactly("n4/mlx5_0 in bw (1 MiB, 4 queue pairs): 390 Gb/s → 195 Gb/s (-50%)");
  }

  @Test
  void aPortThatOnlySendsSlowlyIsNamed() {
    assertThat(
            compare(
                    healthy(),
                    new DraftRun(WRITE).ring(RING, (client, _) -> client == 2 ? 100 : 390.0))
                .slower())
        .extracting(Slowdown::label)
        .containsExactly("n2/mlx5_0");
  }

  @Test
  void oneSlowLinkBetweenGoodPortsNamesThePair() {
    assertThat(
            compare(
                    healthy(),
                    new DraftRun(WRITE)
                        .ring(RING, (client, server) -> client == 2 && server == 3 ? 100 : 390.0))
                .slower())
        .extracting(Slowdown::label)
        .containsExactly("n2/mlx5_0 with n3");
  }

  @Test
  void aPairAloneNamesNeitherEndThoughItNeverMetBefore() {
    assertThat(compare(healthy(), new DraftRun(WRITE).link(0, 3, 100)).slower())
        .extracting(Slowdown::label)
        .containsExactly("n0/mlx5_0 with n3");
  }

  @Test
  void aGoodRetestClearsALowReading() {
    assertThat(
            compare(
                    healthy(),
                    new DraftRun(WRITE)
                        .ring(RING, (client, server) -> client == 2 && server == 3 ? 100 : 390.0)
                        .retest(2, 3, 388))
                .slower())
        .isEmpty();
  }

  @Test
  void latencyIsSlowerWhenItIsHigher() {
    String latency = "tests: [{measure: Latency}]";
    RunComparison found =
        compare(
            new DraftRun(latency).ring(RING, (_, _) -> 2.0),
            new DraftRun(latency)
                .ring(
                    RING,
                    (client, server) ->
                        client == 1 || server == 1 ? 4.5 : client == 3 ? 0.5 : 3.9));

    assertThat(found.slower())
        .extracting(Slowdown::label, slow -> slow.change().describe())
        .containsExactly(tuple("n1/mlx5_0", "2 µs → 4.5 µs (+125%)"));
  }

  @Test
  void anIncastIsComparedByItsSumHoweverItIsSharedOut() {
    String incast = WRITE + "\npattern: {type: Incast}";
    DraftRun earlier = new DraftRun(incast).link(1, 0, 195).link(2, 0, 195);

    assertThat(compare(earlier, new DraftRun(incast).link(1, 0, 90).link(2, 0, 300)).slower())
        .isEmpty();
    assertThat(compare(earlier, new DraftRun(incast).link(1, 0, 195).link(2, 0, 90)).slower())
        .extracting(Slowdown::label)
        .containsExactly("n0/mlx5_0");
    assertThat(compare(healthy(), earlier).compared()).isZero();
  }

  @Test
  void aTestMayChangeItsNameLengthAndPatternButNotItsSettings() {
    DraftRun renamed =
        new DraftRun(
                "tests: [{name: other, messageSizes: [1Mi, 4Mi], queuePairs: [4], duration: 9s}]\n"
                    + "pattern: {type: AllPairs}")
            .ring(RING, (_, _) -> 390.0);
    RunComparison shallow =
        compare(
            healthy(),
            new DraftRun(WRITE.replace("name: bw", "name: bw, txDepth: 1"))
                .ring(RING, (_, _) -> 100.0));

    assertThat(compare(healthy(), renamed).compared()).isEqualTo(6);
    assertThat(compare(healthy(), renamed).uncompared())
        .extracting(Uncompared::message)
        .containsExactly("Only new has other (4 MiB, 4 queue pairs).");
    assertThat(shallow.compared()).isZero();
    assertThat(shallow.slower()).isEmpty();
    assertThat(shallow.uncompared())
        .extracting(Uncompared::message)
        .containsExactly("bw ran with other settings: txDepth 128 → 1.");
  }

  @Test
  void aPortThatGaveNoFigureIsToldFromANodeThatWasLeftOut() {
    DraftRun later = new DraftRun(WRITE).ring(List.of(0, 1, 2, 3, 9), (_, _) -> 390.0);
    later.hosts.removeLast();

    assertThat(compare(healthy(), later).uncompared())
        .extracting(Uncompared::kind, Uncompared::node)
        .containsExactly(
            tuple(GapKind.Lost, "n4"),
            tuple(GapKind.OnlyLater, "n9"),
            tuple(GapKind.OnlyEarlier, "n5"));
  }

  @Test
  void twoTestsOfTheSameSettingsDoNotHideEachOthersDrop() {
    String twice = "tests: [{name: a}, {name: b, duration: 9s}]";
    var later = new DraftRun(twice);
    later.measurements.add(later.measure(later.workloads.getLast(), 0, 1, 390));
    later.measurements.add(later.measure(later.workloads.getFirst(), 0, 1, 100));

    assertThat(compare(new DraftRun(twice).link(0, 1, 390), later).slower())
        .extracting(Slowdown::tests)
        .containsExactly(List.of("a"));
  }

  @ParameterizedTest
  @CsvSource({"Down, Lost", "Active, OnlyEarlier"})
  void aRailThatDiedEverywhereIsToldFromOneThatWasLeftOut(Port.State state, GapKind kind) {
    DraftRun earlier = new DraftRun(WRITE).link(0, 1, 390);
    earlier.device = "mlx5_1";
    earlier.rail = "rail1";
    // Found rails are numbered in order, so the second card is now the first rail.
    var later = new DraftRun(WRITE);
    later.device = "mlx5_1";
    later.hosts.replaceAll(
        host ->
            MadeUp.host(
                host.node(),
                MadeUp.infiniBand(0).with(port -> port.state = state),
                MadeUp.infiniBand(1)));

    assertThat(
            compare(earlier.link(0, 1, 390), later.link(0, 1, 390)).uncompared().getFirst().kind())
        .isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({"SetupFailed, 0", "Unreachable, 1"})
  void aPairWithoutAValueIsLostAndARetestClearsOnlyASetupProblem(
      Problem.Cause cause, int lostAfterRetest) {
    DraftRun later = healthy();
    Measurement failed = later.measurements.removeFirst();
    later.problems.add(
        new Problem(
            "bw",
            failed.messageSizeBytes(),
            4,
            failed.client(),
            failed.server(),
            1,
            false,
            null,
            cause,
            "",
            "",
            null,
            null));

    assertThat(compare(healthy(), later).uncompared())
        .extracting(Uncompared::kind, Uncompared::message)
        .containsExactly(
            tuple(
                GapKind.Lost,
                "In new, bw (1 MiB, 4 queue pairs) gave no figure for n0/mlx5_0 → n1/mlx5_0."));
    assertThat(compare(healthy(), later.retest(0, 1, 390)).uncompared()).hasSize(lostAfterRetest);
  }

  @Test
  void aTestThatIsStillAskedForAndGaveNothingIsLost() {
    String storage =
        "storageTests: [{name: home, claim: {name: a}, profiles: [{name: seq, access: %s, blockSize: 4Ki, depth: 8}]}]"
            .formatted(StorageTestSpec.Access.values()[0]);
    DraftRun stored = new DraftRun(storage).nfs(0, 80, StorageTransport.TransportType.Rdma);

    assertThat(compare(healthy(), new DraftRun(WRITE)).uncompared())
        .extracting(Uncompared::kind)
        .containsExactly(GapKind.Lost);
    assertThat(compare(stored, new DraftRun(storage)).uncompared())
        .extracting(Uncompared::kind)
        .containsExactly(GapKind.Lost);
    assertThat(compare(stored, new DraftRun(WRITE)).uncompared())
        .extracting(Uncompared::kind)
        .containsExactly(GapKind.OnlyEarlier);
  }

  @Test
  void aNodeThatBecameBusyIsNeitherSlowerNorLost() {
    DraftRun later =
        new DraftRun(WRITE)
            .ring(RING, (client, server) -> client == 2 || server == 2 ? 100 : 390.0);
    later.findings.add(Reason.NodeBusy.about(Subject.node("n2"), "", ""));
    RunComparison found = compare(healthy(), later);

    assertThat(found.slower()).isEmpty();
    assertThat(found.uncompared())
        .extracting(Uncompared::kind)
        .containsExactly(GapKind.OnlyEarlier);
  }

  @Test
  void hostsDifferInTheirFactsButNotInTheirAddresses() {
    DraftRun earlier = healthy();
    DraftRun later = healthy();
    later.hosts.set(
        1,
        MadeUp.host(
            "n1", MadeUp.infiniBand(0).with(port -> port.mtuBytes = 1024), MadeUp.infiniBand(1)));
    earlier.hosts.set(2, MadeUp.host("n2", MadeUp.roce(0, "192.0.2.1/24")));
    later.hosts.set(
        2, MadeUp.host("n2", MadeUp.roce(0, "192.0.2.9/24").with(port -> port.gigatransfers = 16)));

    assertThat(compare(earlier, later).hostChanges())
        .extracting(HostChange::describe)
        .containsExactly(
            "n1/mlx5_0: mtuBytes 4096 → 1024",
            "n1/mlx5_1: state absent → Active",
            "n2/mlx5_0: card.pci.path.0000:10:00.0.trained.gigatransfersPerSecond 32.0 → 16.0",
            "n2/mlx5_0: card.pci.path.0000:10:00.0.able.gigatransfersPerSecond 32.0 → 16.0");
  }

  @Test
  void aFactThatOnlyOneOfTwoReleasesReadIsNoChange() {
    DraftRun earlier = healthy();
    earlier.hosts.set(
        1,
        Json.read(
            Json.write(earlier.hosts.get(1))
                .replaceFirst("\"dataRateGbps\" ?:", "\"unread\":")
                .replace("4096", "2048"),
            Host.class));
    Function<String, Stream<String>> changed =
        release ->
            new RunComparison(
                    earlier.run("first").measuredBy(release),
                    healthy().run("second").measuredBy("0.2.0"),
                    new Tolerance(0.1, 1))
                .changesOn("n1").stream().map(HostChange::field);

    assertThat(changed.apply("0.2.0")).contains("dataRateGbps", "mtuBytes");
    assertThat(changed.apply(null)).contains("mtuBytes").doesNotContain("dataRateGbps");
  }

  @Test
  void aPortIsKnownByItsRailWhenItsDeviceHasANewName() {
    var later = new DraftRun(WRITE);
    later.device = "mlx5_7";
    later.hosts.replaceAll(
        host ->
            MadeUp.host(host.node(), MadeUp.infiniBand(0).with(port -> port.device = "mlx5_7")));
    RunComparison found = compare(healthy(), later.ring(RING, (_, _) -> 390.0));

    assertThat(found.compared()).isEqualTo(6);
    assertThat(found.changesOn("n0"))
        .extracting(HostChange::what)
        .containsExactly("device mlx5_0 → mlx5_7");
  }

  @Test
  void storageIsComparedClientByClient() {
    RunComparison found =
        compare(
            new DraftRun(WRITE)
                .nfs(0, 80, StorageTransport.TransportType.Rdma)
                .nfs(1, 80, StorageTransport.TransportType.Rdma)
                .nfs(2, 80, StorageTransport.TransportType.Rdma),
            new DraftRun(WRITE)
                .nfs(0, 79, StorageTransport.TransportType.Rdma)
                .nfs(1, 20, StorageTransport.TransportType.Tcp));

    assertThat(found.slower())
        .extracting(Slowdown::describe)
        .containsExactly("n1 in home (seq read): 80 Gb/s → 20 Gb/s (-75%)");
    assertThat(found.changesOn("n1"))
        .extracting(HostChange::what)
        .containsExactly("transport of home Rdma → Tcp");
    assertThat(found.uncompared()).extracting(Uncompared::kind).containsExactly(GapKind.Lost);
  }

  @Test
  void theLargestRunIsComparedAsItStreamsBy() {
    var draft = new DraftRun(WRITE);
    int nodes = 1225;
    Function<Double, ComparedRun> allPairs =
        gbps ->
            draft.run(
                "large",
                IntStream.range(0, nodes * nodes)
                    .filter(i -> i / nodes != i % nodes)
                    .mapToObj(
                        i ->
                            draft.measure(
                                draft.workloads.getFirst(),
                                i / nodes,
                                i % nodes,
                                i / nodes == 1000 ? gbps : 390)));

    RunComparison found =
        new RunComparison(allPairs.apply(390.0), allPairs.apply(200.0), TOLERANCE);

    assertThat(found.compared()).isEqualTo(nodes);
    assertThat(found.slower()).extracting(Slowdown::label).containsExactly("n1000/mlx5_0");
  }
}
