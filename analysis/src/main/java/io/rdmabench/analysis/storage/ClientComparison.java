package io.rdmabench.analysis.storage;

import static java.util.Comparator.comparing;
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
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Holds the clients of one storage test against each other. Storage has other users, so one low
 * reading proves nothing: a fast client, the reference, is measured again, and then each suspect. A
 * client that is low only beside the very fastest is no pass, and is not blamed either.
 */
final class ClientComparison {
  /** Healthy clients differ in their CPUs and their distance, far more than ports do. */
  private static final double MIN_SHARE = 0.25;

  /** High enough to be healthy where most are slow, and below one that a cache favoured. */
  private static final double REFERENCE_QUANTILE = 0.75;

  private final StoragePlan test;
  private final double leastShare;
  private final Map<Key, Double> retestGbps = new HashMap<>();

  /** Each suspect's low readings. */
  private final Map<String, List<Low>> suspects;

  private final Set<String> references;

  private record Key(String node, FioProfile profile) {}

  /**
   * A reading that is far below that of another client.
   *
   * @param mayBlame false if a cache or a better path could explain the other's
   */
  private record Low(StorageMeasurement reading, StorageMeasurement reference, boolean mayBlame) {}

  /** What came of a low reading, with its retest in words. */
  private record Result(Reason reason, Low low, String retest) {}

  ClientComparison(
      StoragePlan test,
      double tolerance,
      List<StorageMeasurement> measured,
      List<StorageOutcome> outcomes) {
    this.test = test;
    leastShare = Math.min(MIN_SHARE, 1 - tolerance);
    // A client that RDMA did not carry has a finding of its own.
    List<StorageMeasurement> proved =
        measured.stream().filter(one -> Boolean.TRUE.equals(one.onRdma())).toList();
    for (StorageOutcome outcome : outcomes) {
      if (outcome instanceof StorageOutcome.Io io && io.layer() == StorageLayer.Retest) {
        retestGbps.put(new Key(io.node(), io.profile()), io.figures().bandwidthGbps());
      }
    }
    Optional<String> usual = chooseReference(proved);
    suspects =
        proved.stream()
            .collect(
                groupingBy(StorageMeasurement::profile, LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .flatMap(readings -> lowAmong(readings, usual))
            .collect(groupingBy(low -> low.reading().node(), TreeMap::new, Collectors.toList()));
    references =
        suspects.values().stream()
            .flatMap(List::stream)
            .map(low -> low.reference().node())
            .collect(Collectors.toSet());
  }

  /** Whether this node is to be measured again, as a reference or as a suspect. */
  boolean retests(String node, boolean asReference) {
    return references.contains(node) ? asReference : !asReference && suspects.containsKey(node);
  }

  /** The suspects that their retests did not clear. */
  Set<String> doubtedNodes() {
    return results()
        .filter(result -> result.reason() != Reason.LowOnce)
        .map(result -> result.low().reading().node())
        .collect(Collectors.toSet());
  }

  Stream<Finding> findings() {
    return results().map(this::finding);
  }

  /** Of one profile's readings. One client's word alone blames nobody. */
  private Stream<Low> lowAmong(List<StorageMeasurement> readings, Optional<String> usual) {
    StorageMeasurement fastest = Collections.max(readings, comparingDouble(ClientComparison::gbps));
    Optional<StorageMeasurement> borneOut =
        readings.stream()
            .filter(one -> usual.equals(Optional.of(one.node())))
            .filter(
                one ->
                    readings.stream().filter(any -> gbps(any) >= leastShare * gbps(one)).count()
                        > 1)
            .findFirst();
    return readings.stream()
        .filter(one -> isLow(gbps(one), gbps(fastest), one))
        .map(
            one ->
                borneOut
                    .filter(reference -> isLow(gbps(one), gbps(reference), one))
                    .map(reference -> new Low(one, reference, true))
                    .orElseGet(() -> new Low(one, fastest, false)));
  }

  /**
   * Clients rank by their worst profile. The first of them is passed over, however few they are.
   */
  private Optional<String> chooseReference(List<StorageMeasurement> proved) {
    Map<FioProfile, Double> bestGbps =
        proved.stream()
            .collect(toMap(StorageMeasurement::profile, ClientComparison::gbps, Math::max));
    List<String> ranked =
        proved.stream()
            .collect(groupingBy(StorageMeasurement::node, TreeMap::new, Collectors.toList()))
            .values()
            .stream()
            .filter(client -> client.size() == bestGbps.size())
            .sorted(
                comparingDouble(
                    client ->
                        client.stream()
                            .mapToDouble(
                                one -> gbps(one) / requireNonNull(bestGbps.get(one.profile())))
                            .min()
                            .orElseThrow()))
            .map(client -> client.getFirst().node())
            .toList();
    int quartile = (int) Math.ceil(REFERENCE_QUANTILE * (ranked.size() - 1));
    return ranked.size() < 2
        ? Optional.empty()
        : Optional.of(ranked.get(Math.min(quartile, ranked.size() - 2)));
  }

  /** No client is due more than its own link carries. */
  private boolean isLow(double gbps, double referenceGbps, StorageMeasurement client) {
    double ceilingGbps = requireNonNullElse(client.layers().ceilingGbps(), referenceGbps);
    return gbps < leastShare * Math.min(referenceGbps, ceilingGbps);
  }

  /** One for each suspect: that of its gravest and lowest profile. */
  private Stream<Result> results() {
    return suspects.values().stream()
        .map(
            lows ->
                lows.stream()
                    .sorted(comparingDouble(low -> gbps(low.reading()) / gbps(low.reference())))
                    .map(this::resultOf)
                    .min(comparing(Result::reason))
                    .orElseThrow());
  }

  private Result resultOf(Low low) {
    StorageMeasurement reading = low.reading();
    Double againGbps = retestGbps.get(new Key(reading.node(), reading.profile()));
    Double besideGbps = retestGbps.get(new Key(low.reference().node(), reading.profile()));
    if (againGbps == null || besideGbps == null) {
      return new Result(Reason.NotRetested, low, "The two could not be measured again.");
    }
    String retest =
        "Measured again, each alone, they reached %s and %s."
            .formatted(Figures.gbps(againGbps), Figures.gbps(besideGbps));
    if (isLow(againGbps, besideGbps, reading)) {
      return low.mayBlame()
          ? new Result(Reason.SlowStorageClient, low, retest)
          : new Result(
              Reason.StorageClientsDiffer,
              low,
              retest + " Too few clients are that fast to tell which of the two is the odd one.");
    }
    return isLow(againGbps, gbps(low.reference()), reading)
        ? new Result(
            Reason.NotRetested, low, retest + " The storage had slowed, so that tells nothing.")
        : new Result(Reason.LowOnce, low, retest);
  }

  private Finding finding(Result result) {
    StorageMeasurement low = result.low().reading();
    StorageMeasurement reference = result.low().reference();
    // Each client of a storage class has a volume of its own, which may be the slow part.
    boolean ownVolume = test.work().target() instanceof TargetSpec.StorageClass;
    String remedy =
        switch (result.reason()) {
          case SlowStorageClient ->
              ownVolume
                  ? "Check where the class puts this node's volumes, and run a test of verbs on the"
                      + " node."
                  : "Run a test of verbs on this node, and compare its CPU load, mount options and"
                      + " kernel log with the other's.";
          case StorageClientsDiffer ->
              "Compare their links, mount options and caches. If they are meant to differ, give"
                  + " each kind a test of its own with clients.";
          case LowOnce ->
              "If it recurs, look for other users of the storage, and at how its server shares"
                  + " itself out.";
          default -> "Run it again when the storage is quiet.";
        };
    return result
        .reason()
        .about(
            new Subject(
                low.node(),
                null,
                null,
                null,
                ownVolume ? low.target().name() : null,
                null,
                null,
                test.name()),
            "%s (%s) reached %s on %s, and %s on %s. %s"
                .formatted(
                    test.name(),
                    low.profile().label(),
                    Figures.gbps(gbps(low)),
                    low.node(),
                    Figures.gbps(gbps(reference)),
                    reference.node(),
                    result.retest()),
            remedy);
  }

  private static double gbps(StorageMeasurement measured) {
    return measured.figures().bandwidthGbps();
  }
}
