package io.rdmabench.analysis.storage;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares the clients of one storage test with each other. Storage has other users, so one slow
 * reading proves nothing: a fast client, the reference, is measured again, and then each suspect. A
 * client that is slow only next to the very fastest does not pass, but is not blamed either.
 */
final class ClientComparison {

  /** Healthy clients differ far more than ports do, in their CPUs and their distance. */
  private static final double MIN_TOLERANCE = 0.75;

  /** High enough to be healthy where most clients are slow, and below one that a cache favoured. */
  private static final double REFERENCE_QUANTILE = 0.75;

  private final StoragePlan test;
  private final double tolerance;
  private final List<ComparedReading> readings = new ArrayList<>();
  private final Set<String> suspects = new HashSet<>();
  private final Set<String> references = new HashSet<>();

  /**
   * One client's measurement of one profile, and that of its reference.
   *
   * @param clients how many clients measured the profile
   * @param canBlame false if a cache or a better path could explain the reference's speed
   */
  private record ComparedReading(
      StorageMeasurement own, StorageMeasurement reference, int clients, boolean canBlame) {}

  ClientComparison(StoragePlan test, double tolerance, List<StorageMeasurement> measured) {
    this.test = test;
    this.tolerance = Math.max(MIN_TOLERANCE, tolerance);
    // A client without proof of RDMA is reported by RdmaProofFindings, and is not comparable.
    List<StorageMeasurement> proved =
        measured.stream().filter(StorageMeasurement::provesRdma).toList();
    String quartileClient = upperQuartileClient(proved);
    proved.stream()
        .collect(groupingBy(StorageMeasurement::profile, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(profile -> compare(profile, quartileClient));
  }

  /** Whether this client is to be measured again, as a reference or as a suspect. */
  boolean needsRetest(String client, boolean asReference) {
    return references.contains(client) ? asReference : !asReference && suspects.contains(client);
  }

  /** Grades the test's rows, and returns one finding for each suspect, about its worst profile. */
  List<Finding> grade(ResultTable table) {
    for (ResultSeries series : table.series()) {
      series.grade(row -> row.hasValue() ? row.with(Grade.NotCompared) : row);
    }
    Map<String, Finding> findings = new TreeMap<>();
    readings.sort(comparingDouble(reading -> gbps(reading.own()) / gbps(reading.reference())));
    for (ComparedReading reading : readings) {
      StorageMeasurement own = reading.own();
      double reference = capped(gbps(reading.reference()), own);
      var group =
          new PeerGroup(
              reference, reading.clients(), own.layers().ceilingGbps(), null, false, false);
      PairResult row = table.rowOf(own).with(Grade.Ok, group);
      Grade grade = row.gradeWithin(tolerance);
      if (isSlow(own, reading.reference())) {
        Finding finding = judgeRetest(reading);
        findings.merge(own.node(), finding, BinaryOperator.minBy(Reason.WORST_FIRST));
        grade =
            switch (Reason.of(finding)) {
              case SlowStorageClient -> Grade.Slow;
              case LowOnce -> Grade.Recovered;
              default -> Grade.Unconfirmed;
            };
      }
      PairResult graded = row.with(grade);
      table.series(row.workload()).orElseThrow().grade(row.pair(), _ -> graded);
    }
    return List.copyOf(findings.values());
  }

  /**
   * Chooses the reference of each client of one profile. It is the client at the upper quartile, if
   * at least one other client is near or above its speed. A client that is slow only next to the
   * fastest gets the fastest.
   */
  private void compare(List<StorageMeasurement> clients, @Nullable String quartileClient) {
    if (clients.size() < 2) {
      return;
    }
    StorageMeasurement fastest = Collections.max(clients, comparingDouble(ClientComparison::gbps));
    Optional<StorageMeasurement> quartile =
        clients.stream()
            .filter(each -> each.node().equals(quartileClient) && hasEqual(each, clients))
            .findFirst();
    for (StorageMeasurement own : clients) {
      boolean isSuspect = isSlow(own, fastest);
      Optional<StorageMeasurement> typical =
          quartile.filter(each -> !isSuspect || isSlow(own, each));
      StorageMeasurement reference = typical.orElse(fastest);
      readings.add(new ComparedReading(own, reference, clients.size(), typical.isPresent()));
      if (isSuspect) {
        suspects.add(own.node());
        references.add(reference.node());
      }
    }
  }

  /** Whether another client is near or above this one's speed. */
  private boolean hasEqual(StorageMeasurement client, List<StorageMeasurement> all) {
    return all.stream().filter(any -> gbps(any) >= (1 - tolerance) * gbps(client)).count() > 1;
  }

  /** Ranks the clients that have every profile by their worst one. The fastest is never chosen. */
  private static @Nullable String upperQuartileClient(List<StorageMeasurement> measured) {
    Map<FioProfile, Double> bestGbps =
        measured.stream()
            .collect(toMap(StorageMeasurement::profile, ClientComparison::gbps, Math::max));
    Map<String, DoubleSummaryStatistics> shares = new TreeMap<>();
    for (StorageMeasurement each : measured) {
      double share = gbps(each) / requireNonNull(bestGbps.get(each.profile()));
      shares.computeIfAbsent(each.node(), _ -> new DoubleSummaryStatistics()).accept(share);
    }
    List<String> ranked =
        shares.entrySet().stream()
            .filter(client -> client.getValue().getCount() == bestGbps.size())
            .sorted(comparingDouble(client -> client.getValue().getMin()))
            .map(Map.Entry::getKey)
            .toList();
    int quartile = (int) Math.ceil(REFERENCE_QUANTILE * (ranked.size() - 1));
    return ranked.size() < 2 ? null : ranked.get(Math.min(quartile, ranked.size() - 2));
  }

  /** What the retests of a slow client and of its reference show. */
  private Finding judgeRetest(ComparedReading slow) {
    FioResult own = slow.own().retest();
    FioResult reference = slow.reference().retest();
    if (own == null || reference == null) {
      return finding(Reason.NotRetested, slow, "The two could not be measured again over RDMA.");
    }
    String retest =
        "Measured again, each alone, they reached %s and %s."
            .formatted(Figures.gbps(own.bandwidthGbps()), Figures.gbps(reference.bandwidthGbps()));
    if (isSlow(own.bandwidthGbps(), reference.bandwidthGbps(), slow.own())) {
      return slow.canBlame()
          ? finding(Reason.SlowStorageClient, slow, retest)
          : finding(
              Reason.StorageClientsDiffer,
              slow,
              retest + " Too few clients are that fast to tell which of the two is the odd one.");
    }
    return isSlow(own.bandwidthGbps(), gbps(slow.reference()), slow.own())
        ? finding(
            Reason.NotRetested, slow, retest + " The storage had slowed, so that tells nothing.")
        : finding(Reason.LowOnce, slow, retest);
  }

  private Finding finding(Reason reason, ComparedReading slow, String retest) {
    StorageMeasurement own = slow.own();
    // Each client of a storage class has its own volume, which may be the slow part.
    boolean ownVolume = test.work().target() instanceof TargetSpec.StorageClass;
    String remedy =
        switch (reason) {
          case SlowStorageClient ->
              ownVolume
                  ? "Check where the class puts this node's volumes, and run a verbs test on the"
                      + " node."
                  : "Run a verbs test on this node, and compare its CPU load, mount options and"
                      + " kernel log with the other's.";
          case StorageClientsDiffer ->
              "Compare their links, mount options and caches. If they are meant to differ, give"
                  + " each kind a test of its own with clients.";
          case LowOnce ->
              "If it recurs, look for other users of the storage, and at how its server divides its"
                  + " bandwidth.";
          default -> "Run it again when the storage is quiet.";
        };
    return reason.about(
        StorageJudge.subject(test.name(), own.node(), ownVolume ? own.target().name() : null),
        "%s reached %s on %s, and %s on %s. %s"
            .formatted(
                WorkloadId.of(own).label(),
                Figures.gbps(gbps(own)),
                own.node(),
                Figures.gbps(gbps(slow.reference())),
                slow.reference().node(),
                retest),
        remedy);
  }

  private boolean isSlow(StorageMeasurement client, StorageMeasurement reference) {
    return isSlow(gbps(client), gbps(reference), client);
  }

  private boolean isSlow(double gbps, double referenceGbps, StorageMeasurement client) {
    return gbps < (1 - tolerance) * capped(referenceGbps, client);
  }

  /** No client is expected to exceed the ceiling of its own link. */
  private static double capped(double referenceGbps, StorageMeasurement client) {
    return Math.min(
        referenceGbps, requireNonNullElse(client.layers().ceilingGbps(), referenceGbps));
  }

  private static double gbps(StorageMeasurement measured) {
    return measured.figures().bandwidthGbps();
  }
}
