package io.rdmabench.analysis.storage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.diagnose.StorageServiceFindings;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.run.RunnerSnapshot.CleanUpResult;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Verdicts;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.host.StorageServices;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class StorageJudgeTest {
  private static final String NFS = "nfs: {server: n2, path: /x}";

  @Test
  void measuresVerbsAndThenEightProfilesOnEachNodeButTheServer() {
    var run = new StorageSimulation(NFS);
    Verdict verdict = run.run();

    assertThat(verdict.message()).isEqualTo("16 measurements on 2 nodes passed.");
    assertThat(run.rounds)
        .map(
            steps ->
                steps.stream().map(step -> step.node() + " " + step.layer()).collect(joining(",")))
        .containsExactly("n0 Verbs", "n1 Verbs", "n0 Rdma", "n1 Rdma");
    assertThat(verdict.tests().getFirst().profiles())
        .map(profile -> profile.name() + " " + profile.operation())
        .startsWith(
            "seq-1m-q8 Read",
            "seq-1m-q1 Read",
            "rand-4k-q32 Read",
            "rand-4k-q1 Read",
            "seq-1m-q8 Write");
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n1");
  }

  @Test
  void clientsAtOnceStartEachProfileTogetherAndAreJudgedOnTheirSum() {
    var run = new StorageSimulation(NFS + ", concurrency: AllAtOnce, profiles: [{depth: 8}]");
    run.gbps.put(StorageLayer.Rdma, 190.0);

    assertThat(Verdicts.finding(run.run(), "FabricIsTheLimit").message())
        .contains("380 Gb/s on all 2 clients together");
    assertThat(run.rounds.subList(2, run.rounds.size()))
        .allMatch(steps -> steps.size() == 2)
        .map(List::getFirst)
        .map(step -> "%s %d %s".formatted(step.attaches(), step.profiles().size(), step.detaches()))
        .containsExactly("true 0 false", "false 1 false", "false 1 false", "false 0 true");
  }

  @ParameterizedTest
  @CsvSource({
    "Rdma, 1.02, Passed, StorageIsTheLimit",
    "Rdma, , Passed, StorageIsTheLimit",
    "Unknown, 1.02, Passed, StorageIsTheLimit",
    "Tcp, 0, Failed, NotOnRdma",
    "Tcp, 5, Failed, NotOnRdma",
    "Local, 0, Failed, NotOnRdma",
    "Unknown, 0.5, Failed, NotOnRdma",
    "Rdma, 0.5, Error, RdmaUnproved",
    "Unknown, , Error, RdmaUnproved",
    "Unknown, 2, Error, RdmaUnproved"
  })
  void passesOnlyWithProof(
      StorageTransport.TransportType kernelSays, Double countedShare, Phase phase, String reason) {
    var run = new StorageSimulation(NFS);
    run.kernelSays = kernelSays;
    run.countedShare = countedShare;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(verdict.tests().getFirst().phase()).isEqualTo(phase);
    assertThat(verdict.findings()).map(Finding::reason).contains(reason);
    assertThat(verdict.suspects()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"1.02, 0, Passed", ", 0, Error", "0.5, 0, Error", "1.02, 1, Error", "2, 0, Error"})
  void lustresNetworkNameIsNoProofWithoutTheCounters(
      Double countedShare, double idleShare, Phase phase) {
    var run = new StorageSimulation("claim: {name: scratch}");
    run.protocol = "lustre";
    run.countedShare = countedShare;
    run.idleShare = idleShare;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(verdict.message().contains("cannot be shown to have gone over RDMA"))
        .isEqualTo(phase == Phase.Error);
  }

  @ParameterizedTest
  @CsvSource({
    "'', Read, 40, true",
    "'', Read, 380, true",
    "'', Write, 40, true",
    "'serverDirectory: /x', Read, 190, true",
    "'serverDirectory: /x', Read, 40, true",
    "'serverDirectory: /x', Write, 300, true",
    "'serverDirectory: /x', Write, 190, false"
  })
  void aFigureThatMayBeCachedIsLabelledAndSaysNothingOfDisks(
      String compare, String operation, double storageGbps, boolean cached) {
    var run =
        new StorageSimulation(
            NFS + ", operations: [%s], compare: {%s}".formatted(operation, compare));
    run.gbps.put(StorageLayer.Rdma, storageGbps);
    Finding limit =
        run.run().findings().stream()
            .filter(finding -> finding.reason().endsWith("IsTheLimit"))
            .findFirst()
            .orElseThrow();

    assertThat(limit.message().contains("may be that of the server's cache")).isEqualTo(cached);
    assertThat(
            (limit.message() + limit.remedy()).matches(".*(disk is the|disk can|faster disks).*"))
        .isNotEqualTo(cached);
    String stored = Json.write(StorageMeasurements.of(run.outcomes, List.of()).getFirst());
    assertThat(stored).contains("\"mayBeCached\":" + cached);
    assertThat(Json.read(stored, StorageMeasurement.class).mayBeCached()).isEqualTo(cached);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nfs: {server: n2, path: /x}                                    | 390 | 350 | FabricIsTheLimit  | link is full
          nfs: {server: n2, path: /x}                                    | 100 | 95  | FabricIsTheLimit  | well below the link's ceiling
          nfs: {server: n2, path: /x}, compare: {tcp: true}              | 390 | 40  | StorageIsTheLimit | plain RDMA gives 390 Gb/s; TCP gives 20 Gb/s
          nfs: {server: n2, path: /x}, compare: {serverDirectory: /x}    | 390 | 190 | StorageIsTheLimit | disk is the limit
          nfs: {server: n2, path: /x}, compare: {serverDirectory: /x}    | 390 | 40  | StorageIsTheLimit | look at the protocol
          nfs: {server: n2, path: /x}, profiles: [{access: Random}]      | 390 | 1   | LimitUnknown      | too little in flight
          nfs: {server: n2, path: /x}, concurrency: AllAtOnce            | 100 | 70  | LimitUnknown      | the server's link or the storage
          nfs: {server: filer, path: /x}                                 | 390 | 40  | LimitUnknown      | the fabric or the storage
          claim: {name: home}, serverNode: n2                            | 390 | 40  | StorageIsTheLimit | not the fabric
          """)
  void saysWhichLayerIsTheLimit(
      String test, double verbsGbps, double storageGbps, String reason, String words) {
    var run = new StorageSimulation(test);
    run.gbps.putAll(Map.of(StorageLayer.Verbs, verbsGbps, StorageLayer.Rdma, storageGbps));

    assertThat(run.run().findings())
        .filteredOn(finding -> finding.reason().equals(reason))
        .anyMatch(finding -> (finding.message() + finding.remedy()).contains(words));
  }

  @ParameterizedTest
  @CsvSource({
    "minBandwidth: 5GB/s, minBandwidth: 41Gb/s",
    "minBandwidth: 10%, minBandwidth: 11%",
    "minIops: 1000, minIops: 1.1k",
    "maxMeanLatency: 150us, maxMeanLatency: 149us",
    "maxP50Latency: 100us, maxP50Latency: 99us",
    "maxP99Latency: 0.9ms, maxP99Latency: 899us"
  })
  void checksEachKindOfThreshold(String met, String missed) {
    String test = NFS + ", expect: [{profile: seq-1m-q8, operation: Read, %s}]";

    assertThat(new StorageSimulation(test.formatted(met)).run().phase()).isEqualTo(Phase.Passed);
    assertThat(Verdicts.onlyFailure(new StorageSimulation(test.formatted(missed)).run()).message())
        .startsWith("nfs (seq-1m-q8 read) missed its " + missed.replaceFirst(":.*", ""));
  }

  @ParameterizedTest
  @CsvSource({
    "Rdma, RdmaModuleMissing, Failed, n0",
    "Rdma, StorageUnreachable, Failed, ''",
    "Rdma, StorageAccessDenied, Error, ''",
    "Tcp, StorageUnreachable, Error, ''",
    "Verbs, StorageSetupFailed, Passed, ''",
    "Verbs, PayloadCorrupt, Failed, ''"
  })
  void blamesAClientOnlyForWhatIsItsOwn(
      StorageLayer layer, StorageOutcome.Cause cause, Phase phase, String suspect) {
    var run = new StorageSimulation(NFS + ", compare: {tcp: true}");
    run.failure = step -> step.node().equals("n0") && step.layer() == layer ? cause : null;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(String.join("", verdict.suspects())).isEqualTo(suspect);
  }

  @ParameterizedTest
  @CsvSource({
    "Rdma, n0, link_downed, 1, Failed, LinkFlap n0",
    "Verbs, n2, symbol_error, 500, Failed, BadCable n2",
    "Rdma, n0, packet_seq_err, 10, Passed, PacketLoss n0",
    "Rdma, n0, packet_seq_err, 9, Passed, ''",
    "Rdma, n0, port_xmit_wait, 99000000, Passed, ''",
    "Rdma, n1, link_downed, 1, Passed, ''"
  })
  void counterIncreasesAreJudgedOnlyOnTheClientAndItsServer(
      StorageLayer layer, String node, String counter, long rise, Phase phase, String found) {
    var counters =
        new Counters(
            new Counters.Traffic(0, 4096 * 10_000_000L),
            null,
            new TreeMap<>(Map.of(counter, rise)),
            new TreeMap<>());
    var seen =
        new HostObservations(
            node,
            1,
            List.of(new HostObservations.PortCounterDeltas("mlx5_0", 1, counters)),
            List.of());
    var run = new StorageSimulation(NFS);
    run.observations =
        step -> step.node().equals("n0") && step.layer() == layer ? List.of(seen) : List.of();
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(
            verdict.findings().stream()
                .filter(finding -> finding.message().contains(counter))
                .map(finding -> finding.reason() + " " + finding.node())
                .collect(joining(",")))
        .isEqualTo(found);
  }

  @Test
  void whatTheKernelLoggedIsQuotedBesideFailedIo() {
    var line =
        new KernelLine(KernelLine.Kind.Rdma, "mlx5_core 0000:1a:00.0: fatal error", 1, null, 0);
    var run = new StorageSimulation("nfs: {server: filer, path: /x}, clients: [n0]");
    run.failure = _ -> StorageOutcome.Cause.StorageIoError;
    run.observations = _ -> List.of(new HostObservations("n0", 0, List.of(), List.of(line)));

    assertThat(Verdicts.finding(run.run(), "KernelError").message()).contains("n0", line.text());
  }

  @ParameterizedTest
  @EnumSource(StorageOutcome.Cause.class)
  void everyCauseHasAReason(StorageOutcome.Cause cause) {
    assertThat(Stream.of(Reason.values()).map(Reason::name)).contains(cause.name());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void waitsForTheCleanUpAfterALostRunnerAndSaysIfItNeverEnds(boolean cleaned) {
    var run = new StorageSimulation("nfs: {server: filer, path: /x}");
    run.afterEachRound =
        () ->
            run.problems.add(
                new RunnerProblem(
                    new ExcludedNode("n0", ExcludedNode.Kind.Lost, "It was killed."), true));
    if (cleaned) {
      run.cleanUps.put("n0", new CleanUpResult(true, ""));
    }
    Verdict verdict = run.run();

    assertThat(run.rounds).hasSize(3);
    assertThat(run.waits)
        .isEqualTo(cleaned ? List.of() : List.of("Cleaning up after the runner on n0."));
    assertThat(
            verdict.findings().stream()
                .anyMatch(finding -> finding.reason().equals("StorageLeftBehind")))
        .isNotEqualTo(cleaned);
  }

  @Test
  void whatIsLeftBehindIsNoPassThoughAllWasMeasured() {
    var run = new StorageSimulation(NFS + ", concurrency: AllAtOnce");
    run.failure = StorageJudgeTest::n0CannotDetach;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.tests().getFirst().measurements()).isEqualTo(16);
    assertThat(verdict.findings().getFirst().reason()).isEqualTo("StorageLeftBehind");
  }

  @Test
  void aCancelBetweenTwoProfilesStillReportsAFailedCleanup() {
    var run = new StorageSimulation("nfs: {server: filer, path: /x}, concurrency: AllAtOnce");
    run.failure = StorageJudgeTest::n0CannotDetach;
    run.afterEachRound = () -> run.cancelled = run.rounds.size() >= 2;
    Verdict verdict = run.run();

    assertThat(verdict.message()).isEqualTo("Cancelled after 3 measurements.");
    assertThat(run.rounds).hasSize(3);
    assertThat(Verdicts.finding(verdict, "StorageLeftBehind").node()).isEqualTo("n0");
  }

  @Test
  void clientsThatBecomeBusyWhileAttachedAreHeardFromBeforeTheVerdict() {
    var run = new StorageSimulation("nfs: {server: filer, path: /x}, concurrency: AllAtOnce");
    run.failure = StorageJudgeTest::n0CannotDetach;
    run.afterEachRound =
        () ->
            MadeUp.names(3).stream()
                .map(node -> new ExcludedNode(node, ExcludedNode.Kind.Busy, "A job started."))
                .forEach(excluded -> run.problems.add(new RunnerProblem(excluded, true)));

    assertThat(run.run().findings())
        .filteredOn(finding -> finding.reason().equals("StorageLeftBehind"))
        .map(Finding::node)
        .containsExactly("n0");
    assertThat(run.rounds).hasSize(2);
  }

  private static StorageOutcome.Cause n0CannotDetach(StorageStep step) {
    return step.node().equals("n0") && step.detaches()
        ? StorageOutcome.Cause.StorageLeftBehind
        : null;
  }

  @Test
  void aCancelStartsNoMoreRoundsAndKeepsWhatWasMeasured() {
    var run = new StorageSimulation("nfs: {server: filer, path: /x}");
    run.afterEachRound = () -> run.cancelled = true;

    assertThat(run.run().message()).isEqualTo("Cancelled after 8 measurements.");
  }

  @Test
  void aBlockTargetIsOnlyReadUnlessItIsNamed() {
    String test = "storageTests: [{nvme: {server: a, subsystem: nqn.x%s}}]";

    assertThat(MadeUp.plan(test.formatted("")).storageTests().getFirst().work().profiles())
        .hasSize(4)
        .noneMatch(FioProfile::writes);
    assertThat(
            MadeUp.plan(test.formatted(", overwrite: {wwid: eui.1}"))
                .storageTests()
                .getFirst()
                .work()
                .profiles())
        .hasSize(8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          size: 1Gi                                                         | give one target
          claim: {name: a}, storageClass: {name: b}                         | give one target
          iser: {server: a, target: iqn.x}, operations: [Write]             | iser.overwrite.wwid
          nfs: {server: "a,port=1", path: /x}                               | nfs.server
          nfs: {server: -o, path: /x}                                       | nfs.server
          nfs: {server: a, path: /x, options: suid}                         | options
          smb: {server: a, share: "b,uid=0"}                                | smb.share
          nvme: {server: a, subsystem: "x,transport=loop"}                  | nvme.subsystem
          claim: {name: a}, compare: {tcp: true}                            | compare.tcp
          claim: {name: a}, size: 1500K                                     | whole number of MiB
          claim: {name: a}, profiles: [{blockSize: 1000}]                   | multiple of 512
          claim: {name: a}, size: 1Mi, profiles: [{jobs: 2}]                | Raise size
          claim: {name: a}, profiles: [{}, {depth: 1}]                      | same name
          claim: {name: a}, expect: [{profile: seq, minIops: 1}]            | matches nothing
          claim: {name: a}, expect: [{operation: Read}]                     | no limit
          claim: {name: a}, clients: [a], serverNode: a                     | serverNode too
          """)
  void refuses(String test, String words) {
    assertThatThrownBy(() -> MadeUp.plan("storageTests: [{%s}]".formatted(test)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(words);
  }

  @Test
  void saysWhatAServerLacks() {
    var lacking =
        new StorageServices(
            new StorageServices.NfsServer(List.of(), false),
            new StorageServices.SmbServer(StorageServices.SmbServer.Program.Ksmbd, true, false),
            List.of());
    var offering =
        new StorageServices(
            new StorageServices.NfsServer(List.of(20049), true),
            new StorageServices.SmbServer(StorageServices.SmbServer.Program.Ksmbd, true, true),
            List.of(
                new StorageServices.NetworkMount(
                    "/home",
                    "a:/home",
                    new StorageTransport("nfs", StorageTransport.TransportType.Tcp, ""))));

    assertThat(StorageServiceFindings.of("a", lacking))
        .allMatch(finding -> finding.reason().equals("RdmaNotOffered"))
        .map(Finding::remedy)
        .satisfiesExactly(
            nfs -> assertThat(nfs).contains("mlnx-nfsrdma-dkms", "20049"),
            smb -> assertThat(smb).contains("CONFIG_SMB_SERVER_SMBDIRECT"));
    assertThat(StorageServiceFindings.of("a", offering))
        .map(Finding::message)
        .containsExactly(
            "a offers NFS over RDMA on port 20049.",
            "a offers SMB Direct, through ksmbd.",
            "a has 1 network mount. Not on RDMA: /home.");
  }

  @Test
  void countersThatWereMovingAlreadyProveNothing() {
    var run = new StorageSimulation(NFS);
    run.kernelSays = StorageTransport.TransportType.Unknown;
    run.idleShare = 1.0;

    assertThat(run.run().findings()).map(Finding::reason).contains("RdmaUnproved");
  }
}
