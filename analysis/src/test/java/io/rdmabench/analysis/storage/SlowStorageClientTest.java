package io.rdmabench.analysis.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Verdicts;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The comparison of the clients of one storage test with each other. */
class SlowStorageClientTest {
  private static final String FILER = "nfs: {server: filer, path: /x}, profiles: [{depth: 8}]";
  private static final String READ = FILER + ", operations: [Read]";

  @ParameterizedTest
  @CsvSource({
    "16, 1, OneAtATime",
    "16, 1, AllAtOnce",
    "16, 10, OneAtATime",
    "3, 1, OneAtATime",
    "4, 2, AllAtOnce"
  })
  void namesTheClientsThatAreSlowTwiceAndClearsTheRest(int clients, int slow, String concurrency) {
    var run =
        new StorageSimulation(FILER + ", concurrency: " + concurrency, MadeUp.cluster(clients, 1));
    List<String> names = MadeUp.names(clients);
    List<String> slowOnes = names.subList(clients - slow, clients);
    run.share = step -> slowOnes.contains(step.node()) ? 0.01 : 1;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).containsExactlyInAnyOrderElementsOf(slowOnes);
    assertThat(verdict.message()).contains("reached 0.4 Gb/s on", "Measured again");
    assertThat(verdict.clearedNodes())
        .containsExactlyInAnyOrderElementsOf(names.subList(0, clients - slow));
    assertThat(retested(run)).hasSize(1 + slow).endsWith(slowOnes.toArray(String[]::new));
  }

  /** Many slow clients look the same as a few that read from a cache. */
  @ParameterizedTest
  @CsvSource({"16, 3", "16, 1", "5, 1", "4, 1", "3, 1", "2, 1"})
  void aFewThatAreFarFasterThanTheRestAreNoPassAndBlameNobody(int clients, int fast) {
    var run = new StorageSimulation(FILER, MadeUp.cluster(clients, 1));
    List<String> fastOnes = MadeUp.names(clients).subList(0, fast);
    run.share = step -> fastOnes.contains(step.node()) ? 1 : 0.01;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.findings()).anyMatch(found -> found.reason().equals("StorageClientsDiffer"));
    assertThat(verdict.suspects()).isEmpty();
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrderElementsOf(fastOnes);
    assertThat(retested(run)).hasSize(1 + clients - fast).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource({"4", "16"})
  void besideOneThatReadsFromACacheOnlyTheSlowClientIsBlamed(int clients) {
    var run = new StorageSimulation(FILER, MadeUp.cluster(clients, 1));
    List<String> names = MadeUp.names(clients);
    run.share =
        step -> step.node().equals(names.get(0)) ? 8 : step.node().equals(names.get(1)) ? 0.01 : 1;

    assertThat(run.run().suspects()).containsExactly(names.get(1));
  }

  @Test
  void mostClientsThatMetSomeoneElsesLoadAreCleared() {
    var run = sixteen(FILER);
    run.share = _ -> run.rounds.size() <= 13 ? 0.01 : 1;

    assertThat(run.run().phase()).isEqualTo(Phase.Passed);
    assertThat(retested(run)).hasSize(14);
  }

  @Test
  void healthyClientsThatDifferAreNeitherBlamedNorMeasuredAgain() {
    var run = sixteen(FILER);
    var random = new Random(1);
    run.share = _ -> random.nextDouble(0.5, 1.5);

    assertThat(run.run().phase()).isEqualTo(Phase.Passed);
    assertThat(retested(run)).isEmpty();
  }

  @Test
  void aClientThatFillsItsSlowerLinkIsNotSlow() {
    MadeUp.PortDraft port = MadeUp.infiniBand(0);
    port.rateGbps = 25;
    var hosts = new ArrayList<Host>(MadeUp.cluster(3, 1));
    hosts.add(MadeUp.host("n3", port));
    var run = new StorageSimulation(FILER, hosts);
    run.gbps.put(StorageLayer.Rdma, 380.0);
    run.share = step -> step.node().equals("n3") ? 0.06 : 1;

    assertThat(run.run().findings())
        .noneMatch(found -> "nfs".equals(found.test()) && found.node() != null);
    assertThat(retested(run)).isEmpty();
  }

  @Test
  void aClientWhoseTurnMetSomeoneElsesLoadIsCleared() {
    var run = sixteen(FILER);
    run.share = step -> run.rounds.size() == 5 ? 0.01 : 1;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Passed);
    assertThat(Verdicts.finding(verdict, "LowOnce").node()).isEqualTo(MadeUp.names(16).get(4));
    assertThat(verdict.clearedNodes()).hasSize(16);
  }

  @Test
  void storageThatSlowsDownForGoodBlamesNoClientAndIsNoPass() {
    var run = sixteen(FILER);
    run.share = step -> run.rounds.size() >= 16 ? 0.01 : 1;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains("The storage had slowed");
    assertThat(verdict.suspects()).isEmpty();
    assertThat(verdict.clearedNodes()).hasSize(15);
  }

  @Test
  void aSuspectThatWasNotMeasuredAgainIsNotBlamed() {
    var run = sixteen(FILER);
    run.share = step -> run.rounds.size() == 5 ? 0.01 : 1;
    run.afterEachRound = () -> run.cancelled = run.rounds.size() == 16;
    Verdict verdict = run.run();

    assertThat(Verdicts.finding(verdict, "NotRetested").node()).isEqualTo(MadeUp.names(16).get(4));
    assertThat(verdict.suspects()).isEmpty();
  }

  @Test
  void aRetestOverTcpNeitherClearsAClientNorGivesItsFigure() {
    var run = new StorageSimulation(READ, MadeUp.cluster(4, 1));
    run.share = step -> step.node().equals("n3") && step.layer() == StorageLayer.Rdma ? 0.01 : 1;
    run.afterEachRound =
        () -> {
          if (!retested(run).isEmpty()) {
            run.kernelSays = StorageTransport.TransportType.Tcp;
          }
        };
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(rowOf(verdict, "n3").grade()).isEqualTo(Grade.Unconfirmed);
    assertThat(rowOf(verdict, "n3").value()).isEqualTo(0.4);
  }

  @Test
  void aClientWithAVolumeOfItsOwnIsNamedBesideIt() {
    var run = sixteen("storageClass: {name: fast}");
    String slow = MadeUp.names(16).get(7);
    run.share = step -> step.node().equals(slow) ? 0.01 : 1;
    Verdict verdict = run.run();

    assertThat(Verdicts.onlyFailure(verdict).node()).isEqualTo(slow);
    assertThat(verdict.suspects()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "0.01, 0.01, Slow, 0.4",
    "0.01, 1, Recovered, 40",
    "0.5, 1, Tolerated, 20",
    "0.9, 1, Ok, 36"
  })
  void aClientsRowAndSummaryShowItsBestReading(
      double first, double retest, Grade grade, double gbps) {
    var run = new StorageSimulation(READ, MadeUp.cluster(4, 1));
    run.share =
        step ->
            !step.node().equals("n3") ? 1 : step.layer() == StorageLayer.Retest ? retest : first;
    Verdict verdict = run.run();

    PairResult row = rowOf(verdict, "n3");
    assertThat(row.grade()).isEqualTo(grade);
    assertThat(row.value()).isEqualTo(gbps);
    assertThat(row.group().reference()).isEqualTo(40);
    assertThat(rowOf(verdict, "n0").grade()).isEqualTo(Grade.Ok);
    assertThat(verdict.tests().getFirst().bandwidthGbps().min()).isEqualTo(gbps);
  }

  @Test
  void aRetestTakenAloneDoesNotReplaceAConcurrentReading() {
    var run = new StorageSimulation(READ + ", concurrency: AllAtOnce", MadeUp.cluster(4, 1));
    run.share = step -> (step.node().equals("n3") ? 0.01 : 1) / step.clientsAtOnce();
    Verdict verdict = run.run();

    assertThat(rowOf(verdict, "n3").grade()).isEqualTo(Grade.Slow);
    assertThat(verdict.tests().getFirst().bandwidthGbps().max()).isEqualTo(10);
  }

  @Test
  void aMissedExpectationStandsAgainstAGoodRetestAndBlamesNoClient() {
    var run =
        new StorageSimulation(READ + ", expect: [{minBandwidth: 5Gb/s}]", MadeUp.cluster(4, 1));
    run.share = step -> step.node().equals("n3") && step.layer() == StorageLayer.Rdma ? 0.01 : 1;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).isEmpty();
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n1", "n2");
    assertThat(rowOf(verdict, "n3").grade()).isEqualTo(Grade.BelowThreshold);
    assertThat(rowOf(verdict, "n3").value()).isEqualTo(0.4);
  }

  @Test
  void aClientThatIsAloneOrNotOnRdmaIsNotCompared() {
    var overTcp = new StorageSimulation(READ);
    overTcp.kernelSays = StorageTransport.TransportType.Tcp;
    var alone = new StorageSimulation(READ + ", clients: [n0]");

    assertThat(rowOf(overTcp.run(), "n0").grade()).isEqualTo(Grade.NotCompared);
    assertThat(rowOf(alone.run(), "n0").grade()).isEqualTo(Grade.NotCompared);
  }

  private static PairResult rowOf(Verdict verdict, String client) {
    return verdict.results().series().getFirst().rows().stream()
        .filter(row -> row.label().equals(client))
        .findFirst()
        .orElseThrow();
  }

  private static StorageSimulation sixteen(String test) {
    return new StorageSimulation(test, MadeUp.cluster(16, 1));
  }

  private static List<String> retested(StorageSimulation run) {
    return run.rounds.stream()
        .flatMap(List::stream)
        .filter(step -> step.layer() == StorageLayer.Retest)
        .map(StorageStep::node)
        .toList();
  }
}
