package io.rdmabench.analysis.storage;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;

import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.ProfileSummary;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Weighs what a run's storage tests measured. */
public final class StorageJudge {
  private final List<Finding> findings = new ArrayList<>();
  private final List<TestSummary> summaries = new ArrayList<>();
  private final Set<String> measuredNodes = new HashSet<>();
  private final Set<String> doubtedNodes = new HashSet<>();
  private final List<StorageVerdict.PeerObservations> sightings = new ArrayList<>();
  private final RunCheckpoint ledger;
  private final double tolerance;

  public StorageJudge(
      StorageRoundPlan schedule,
      RunCheckpoint ledger,
      List<Host> hosts,
      Stream<StorageOutcome> stored) {
    this.ledger = ledger;
    tolerance = schedule.plan().bandwidthTolerance();
    // Where someone's job started, the figures may have met its traffic.
    Set<String> busy = ledger.busyNodes();
    Map<String, List<StorageOutcome>> byTest =
        stored
            .filter(
                outcome ->
                    !busy.contains(outcome.node())
                        || (outcome instanceof StorageOutcome.Failure failure
                            && failure.cause() == StorageOutcome.Cause.StorageLeftBehind))
            .collect(groupingBy(StorageOutcome::test));
    for (StoragePlan test : schedule.plan().storageTests()) {
      List<StorageOutcome> outcomes = byTest.getOrDefault(test.name(), List.of());
      String server = schedule.serverOf(test).orElseGet(() -> serverName(test.work().target()));
      outcomes.forEach(outcome -> keepSightings(outcome, server));
      judge(
          test,
          schedule.clientsOf(test).stream().filter(not(busy::contains)).toList(),
          outcomes,
          StorageMeasurements.of(outcomes, hosts));
    }
  }

  public StorageVerdict verdict() {
    return new StorageVerdict(findings, summaries, measuredNodes, doubtedNodes, sightings);
  }

  /** A client speaks for itself and for its server, and for no other node. */
  private void keepSightings(StorageOutcome outcome, String server) {
    for (HostObservations seen : outcome.observations()) {
      if (seen.node().equals(outcome.node())) {
        sightings.add(new StorageVerdict.PeerObservations(seen, server));
      } else if (seen.node().equals(server)) {
        sightings.add(new StorageVerdict.PeerObservations(seen, outcome.node()));
      }
    }
  }

  private static String serverName(TargetSpec target) {
    return target instanceof TargetSpec.Remote remote ? remote.server() : target.label();
  }

  private void judge(
      StoragePlan test,
      List<String> clients,
      List<StorageOutcome> outcomes,
      List<StorageMeasurement> measured) {
    var marks = new StorageMarks(test, measured);
    var slow = new ClientComparison(test, tolerance, measured, outcomes);
    List<Finding> found =
        Stream.of(
                outcomes.stream()
                    .flatMap(
                        outcome ->
                            outcome instanceof StorageOutcome.Failure failure
                                ? Stream.of(of(failure, test))
                                : Stream.empty()),
                RdmaProofFindings.findings(measured),
                slow.findings(),
                marks.findings(),
                StorageBottleneck.findings(test, measured))
            .flatMap(more -> more)
            .toList();
    findings.addAll(found);

    Map<String, Long> complete =
        measured.stream()
            .filter(one -> hasAllLayers(one, test))
            .collect(groupingBy(StorageMeasurement::node, counting()));
    List<String> incomplete =
        clients.stream()
            .filter(node -> complete.getOrDefault(node, 0L) < test.work().profiles().size())
            .toList();
    boolean failed = found.stream().map(Reason::of).anyMatch(Reason::fails);
    boolean blocked = found.stream().map(Reason::of).anyMatch(Reason::blocksPass);
    boolean explained =
        failed
            || blocked
            || ledger.stop() != null
            || (!incomplete.isEmpty() && ledger.excludedNodes().containsAll(incomplete));
    boolean hasGap = clients.isEmpty() || !incomplete.isEmpty();
    if (hasGap && !explained) {
      findings.add(gap(test, incomplete));
    }
    measured.forEach(one -> measuredNodes.add(one.node()));
    doubtedNodes.addAll(incomplete);
    doubtedNodes.addAll(marks.doubtedNodes());
    doubtedNodes.addAll(slow.doubtedNodes());
    summaries.add(
        summary(
            test,
            failed ? Phase.Failed : blocked || hasGap ? Phase.Error : Phase.Passed,
            measured));
  }

  private static boolean hasAllLayers(StorageMeasurement measured, StoragePlan test) {
    return (!test.comparesTcp() || measured.layers().tcp() != null)
        && (test.work().serverDirectory() == null || measured.layers().serverDisk() != null);
  }

  private static Finding gap(StoragePlan test, List<String> incomplete) {
    Subject subject = Subject.RUN.inTest(test.name());
    return incomplete.isEmpty()
        ? Reason.NotMeasured.about(
            subject,
            "No node is left to be a client of %s.".formatted(test.name()),
            "Select a node beside its server, and see the findings for any that were left out.")
        : Reason.NotMeasured.about(
            subject,
            "%s lacks measurements of %s.".formatted(test.name(), Words.list(incomplete)),
            "Run it again, and read the runners' logs meanwhile.");
  }

  /**
   * Only a missing module is the client's fault alone. Other findings name the target as its peer,
   * and so blame neither.
   */
  private static Finding of(StorageOutcome.Failure failure, StoragePlan test) {
    Reason reason = Reason.valueOf(failure.cause().name());
    boolean standsAlone =
        failure.layer().isOverRdma()
            || reason == Reason.StorageLeftBehind
            || reason == Reason.PayloadCorrupt;
    String peer = reason == Reason.RdmaModuleMissing ? null : serverName(test.work().target());
    String layer =
        switch (failure.layer()) {
          case Rdma -> "";
          case Retest -> ", in its retest";
          case Verbs -> ", in plain RDMA to its server";
          case Tcp -> ", over TCP";
          case ServerDisk -> ", on the server's own disk";
        };
    return (standsAlone
            ? reason
            : failure.layer() == StorageLayer.Verbs ? Reason.VerbsLayerMissing : Reason.NotMeasured)
        .about(
            new Subject(failure.node(), null, null, null, peer, null, null, test.name()),
            "%s on %s%s: %s".formatted(test.name(), failure.node(), layer, failure.message()),
            failure.remedy());
  }

  private static TestSummary summary(
      StoragePlan test, Phase phase, List<StorageMeasurement> measured) {
    Map<FioProfile, List<FioResult>> byProfile =
        measured.stream()
            .collect(
                groupingBy(
                    StorageMeasurement::profile,
                    mapping(StorageMeasurement::figures, Collectors.toList())));
    List<FioProfile> present =
        test.work().profiles().stream().filter(byProfile::containsKey).toList();
    List<ProfileSummary> profiles =
        present.stream()
            .map(
                profile -> {
                  List<FioResult> figures = requireNonNull(byProfile.get(profile));
                  return new ProfileSummary(
                      profile.name(),
                      profile.operation(),
                      spread(figures, FioResult::bandwidthGbps),
                      spread(figures, FioResult::iops),
                      spread(figures, one -> one.latencyMicros().p50()));
                })
            .toList();
    return profiles.isEmpty()
        ? new TestSummary(test.name(), phase, 0, null, null, null, null, profiles)
        : new TestSummary(
            test.name(),
            phase,
            measured.size(),
            present.getFirst().blockSizeBytes(),
            null,
            profiles.getFirst().bandwidthGbps(),
            profiles.getFirst().latencyMicros(),
            profiles);
  }

  private static TestSummary.Spread spread(
      List<FioResult> figures, ToDoubleFunction<FioResult> figure) {
    return TestSummary.Spread.of(figures.stream().mapToDouble(figure)).orElseThrow();
  }
}
