package io.rdmabench.analysis.storage;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.results.Expectations;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.analysis.rounds.StorageRoundPlan.ClientRetest;
import io.rdmabench.analysis.storage.StorageVerdict.PeerObservations;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.ProfileSummary;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.TableBuilder;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageOutcome.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the storage tests' part of the table of results, and applies the rules of storage to it.
 * It reads the stored outcomes only when it is asked something.
 */
public final class StorageJudge {
  private final StorageRoundPlan rounds;
  private final RunCheckpoint checkpoint;
  private final List<Host> hosts;
  private final Supplier<Stream<StorageOutcome>> stored;
  private final Set<String> busyNodes;
  private final Map<String, ClientComparison> comparisons = new HashMap<>();

  public StorageJudge(
      StorageRoundPlan rounds,
      RunCheckpoint checkpoint,
      List<Host> hosts,
      Supplier<Stream<StorageOutcome>> stored) {
    this.rounds = rounds;
    this.checkpoint = checkpoint;
    this.hosts = hosts;
    this.stored = stored;
    busyNodes = checkpoint.busyNodes();
  }

  /** Whether the first readings call for this retest. */
  public boolean isNeeded(ClientRetest retest) {
    StoragePlan test = retest.test();
    return comparisons
        .computeIfAbsent(
            test.name(),
            _ -> compare(test, withoutBusyNodes(StorageMeasurements.of(outcomesOf(test), hosts))))
        .needsRetest(retest.client(), retest.asReference());
  }

  public StorageVerdict verdict() {
    var verdict = new StorageVerdict();
    rounds.plan().storageTests().forEach(test -> judge(test, verdict));
    return verdict;
  }

  /**
   * The subject of a finding about a client. With a peer, the finding blames neither of the two.
   */
  static Subject subject(String test, String client, @Nullable String peer) {
    return new Subject(client, null, null, null, peer, null, null, test);
  }

  private void judge(StoragePlan test, StorageVerdict verdict) {
    List<StorageOutcome> outcomes = outcomesOf(test);
    List<StorageMeasurement> all = StorageMeasurements.of(outcomes, hosts);
    var builder = new TableBuilder(List.of());
    all.forEach(each -> builder.add(each, busyNodes));
    ResultTable table = builder.build();
    List<StorageMeasurement> measured = withoutBusyNodes(all);

    String server = rounds.serverOf(test).orElseGet(() -> serverName(test));
    outcomes.stream()
        .filter(outcome -> !busyNodes.contains(outcome.node()))
        .forEach(outcome -> addObservations(outcome, server, verdict.observations()));

    var findings = new ArrayList<Finding>();
    for (StorageOutcome outcome : outcomes) {
      if (outcome instanceof Failure failure
          && (!busyNodes.contains(failure.node())
              || failure.cause() == StorageOutcome.Cause.StorageLeftBehind)) {
        findings.add(failureFinding(failure, test));
      }
    }
    findings.addAll(RdmaProofFindings.of(measured));
    findings.addAll(compare(test, measured).grade(table));
    findings.addAll(checkExpectations(test, measured, table));
    findings.addAll(StorageBottleneck.findings(test, measured));

    List<String> clients =
        rounds.clientsOf(test).stream().filter(not(busyNodes::contains)).toList();
    List<String> incomplete = incompleteClients(test, clients, measured);
    boolean hasGap = clients.isEmpty() || !incomplete.isEmpty();
    boolean failed = findings.stream().map(Reason::of).anyMatch(Reason::fails);
    boolean blocked = findings.stream().map(Reason::of).anyMatch(Reason::blocksPass);
    boolean gapIsExplained =
        failed
            || blocked
            || checkpoint.stop() != null
            || (!incomplete.isEmpty() && checkpoint.excludedNodes().containsAll(incomplete));
    if (hasGap && !gapIsExplained) {
      findings.add(gapFinding(test, incomplete));
    }
    Phase phase = failed ? Phase.Failed : blocked || hasGap ? Phase.Error : Phase.Passed;
    verdict.findings().addAll(findings);
    verdict.summaries().add(table.summary(test.name(), phase, measured.size(), profiles(table)));
    verdict.results().addAll(table.series());
    verdict.incompleteNodes().addAll(incomplete);
  }

  private List<StorageOutcome> outcomesOf(StoragePlan test) {
    try (Stream<StorageOutcome> all = stored.get()) {
      return all.filter(outcome -> outcome.test().equals(test.name())).toList();
    }
  }

  /** Where a job started on a node, its traffic may have slowed any measurement of that node. */
  private List<StorageMeasurement> withoutBusyNodes(List<StorageMeasurement> all) {
    return all.stream().filter(each -> !busyNodes.contains(each.node())).toList();
  }

  private static List<Finding> checkExpectations(
      StoragePlan test, List<StorageMeasurement> measured, ResultTable table) {
    var expectations = new Expectations();
    for (ResultSeries series : table.series()) {
      FioProfile profile = requireNonNull(series.workload().profile());
      Map<String, @Nullable Double> ceilingsGbps = new HashMap<>();
      measured.stream()
          .filter(each -> each.profile().equals(profile))
          .forEach(each -> ceilingsGbps.put(each.node(), each.layers().ceilingGbps()));
      expectations.check(
          series, test.thresholdsOf(profile), row -> ceilingsGbps.get(row.client().node()));
    }
    return expectations.findings().toList();
  }

  private ClientComparison compare(StoragePlan test, List<StorageMeasurement> measured) {
    return new ClientComparison(test, rounds.plan().bandwidthTolerance(), measured);
  }

  /** A client may report on itself and on its server, and on no other node. */
  private static void addObservations(
      StorageOutcome outcome, String server, List<PeerObservations> observations) {
    for (HostObservations each : outcome.observations()) {
      if (each.node().equals(outcome.node())) {
        observations.add(new PeerObservations(each, server));
      } else if (each.node().equals(server)) {
        observations.add(new PeerObservations(each, outcome.node()));
      }
    }
  }

  private static String serverName(StoragePlan test) {
    TargetSpec target = test.work().target();
    return target instanceof TargetSpec.Remote remote ? remote.server() : target.label();
  }

  /** The clients that lack a profile, or a layer that the test is to be compared with. */
  private static List<String> incompleteClients(
      StoragePlan test, List<String> clients, List<StorageMeasurement> measured) {
    Map<String, Long> completeProfiles =
        measured.stream()
            .filter(each -> !test.comparesTcp() || each.layers().tcp() != null)
            .filter(
                each -> test.work().serverDirectory() == null || each.layers().serverDisk() != null)
            .collect(groupingBy(StorageMeasurement::node, counting()));
    return clients.stream()
        .filter(node -> completeProfiles.getOrDefault(node, 0L) < test.work().profiles().size())
        .toList();
  }

  private static Finding gapFinding(StoragePlan test, List<String> incomplete) {
    Subject subject = Subject.RUN.inTest(test.name());
    return incomplete.isEmpty()
        ? Reason.NotMeasured.about(
            subject,
            "No node is left to be a client of %s.".formatted(test.name()),
            "Select a node beside its server, and see the findings for any that were left out.")
        : Reason.NotMeasured.about(
            subject, "%s lacks measurements of %s.".formatted(test.name(), Words.list(incomplete)));
  }

  /**
   * Only a missing module is blamed on the client alone. A failure in a layer that is measured for
   * comparison is only a missing measurement, unless data was corrupted or something was left
   * behind.
   */
  private static Finding failureFinding(Failure failure, StoragePlan test) {
    Reason reason = Reason.valueOf(failure.cause().name());
    String peer = reason == Reason.RdmaModuleMissing ? null : serverName(test);
    if (!failure.layer().isOverRdma()
        && reason != Reason.StorageLeftBehind
        && reason != Reason.PayloadCorrupt) {
      reason =
          failure.layer() == StorageLayer.Verbs ? Reason.VerbsLayerMissing : Reason.NotMeasured;
    }
    String layer =
        switch (failure.layer()) {
          case Rdma -> "";
          case Retest -> ", in its retest";
          case Verbs -> ", in plain RDMA to its server";
          case Tcp -> ", over TCP";
          case ServerDisk -> ", on the server's own disk";
        };
    return reason.about(
        subject(test.name(), failure.node(), peer),
        "%s on %s%s: %s".formatted(test.name(), failure.node(), layer, failure.message()),
        failure.remedy());
  }

  private static List<ProfileSummary> profiles(ResultTable table) {
    var profiles = new ArrayList<ProfileSummary>();
    for (ResultSeries series : table.series()) {
      FioProfile profile = requireNonNull(series.workload().profile());
      Spread gbps = series.spread(Metric.BandwidthGbps).orElse(null);
      if (gbps != null) {
        Spread iops = series.spread(Metric.Iops).orElseThrow();
        Spread micros = series.spread(Metric.P50LatencyMicros).orElseThrow();
        profiles.add(new ProfileSummary(profile.name(), profile.operation(), gbps, iops, micros));
      }
    }
    return profiles;
  }
}
