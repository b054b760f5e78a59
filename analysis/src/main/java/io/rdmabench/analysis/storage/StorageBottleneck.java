package io.rdmabench.analysis.storage;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the layer that limits a storage test, for reads and for writes, from the fastest profile of
 * the median client.
 *
 * @param concurrent the bandwidths of all the clients that ran this profile at the same time
 */
record StorageBottleneck(StorageMeasurement measured, DoubleSummaryStatistics concurrent) {
  /** Storage that reaches this share of a lower layer is limited by that layer. */
  private static final double SATURATED_SHARE = 0.8;

  /**
   * Clients whose sum exceeds one pair's plain RDMA by this factor were not limited by that pair's
   * path.
   */
  private static final double MAX_SUM_RATIO = 1.1;

  private static final long MIN_BYTES_IN_FLIGHT = 4 * Sizes.MIB;
  private static final long LARGE_BLOCK_BYTES = 128 * Sizes.KIB;

  static List<Finding> findings(StoragePlan test, List<StorageMeasurement> all) {
    Comparator<StorageMeasurement> bySpeed =
        comparingDouble(each -> each.figures().bandwidthGbps());
    var findings = new ArrayList<Finding>();
    for (StorageTestSpec.Operation operation : StorageTestSpec.Operation.values()) {
      List<StorageMeasurement> proved =
          all.stream()
              .filter(each -> each.profile().operation() == operation && each.provesRdma())
              .toList();
      if (proved.isEmpty()) {
        continue;
      }
      Map<String, StorageMeasurement> fastest =
          proved.stream()
              .collect(
                  toMap(StorageMeasurement::node, each -> each, BinaryOperator.maxBy(bySpeed)));
      StorageMeasurement median =
          fastest.values().stream().sorted(bySpeed).toList().get(fastest.size() / 2);
      DoubleSummaryStatistics concurrent =
          (test.allAtOnce() ? proved : List.of(median))
              .stream()
                  .filter(each -> each.profile().equals(median.profile()))
                  .mapToDouble(each -> each.figures().bandwidthGbps())
                  .summaryStatistics();
      findings.add(new StorageBottleneck(median, concurrent).identify());
    }
    return findings;
  }

  private Finding identify() {
    StorageMeasurement.Layers layers = measured.layers();
    double gbps = measured.figures().bandwidthGbps();
    double sumGbps = concurrent.getSum();
    Double verbs = layers.verbsGbps();
    Double ceiling = layers.ceilingGbps();
    if (ceiling != null && gbps >= SATURATED_SHARE * ceiling) {
      return finding(
          Reason.FabricIsTheLimit,
          "The client's link is full.",
          "Only a faster link, or more of them, would raise this figure.");
    } else if (verbs != null && reachesVerbs(verbs)) {
      return finding(
          Reason.FabricIsTheLimit,
          "The fabric is the limit: the storage reaches what plain RDMA gives.",
          ceiling != null && verbs < SATURATED_SHARE * ceiling
              ? "Plain RDMA is well below the link's ceiling. Check the server's link, and run a"
                  + " verbs test between the two."
              : "Only a faster fabric would raise this figure.");
    } else if (reachesDisk()) {
      return finding(
          Reason.StorageIsTheLimit,
          "The server's disk is the limit.",
          "A faster fabric will not help; faster disks would.");
    } else if (measured.profile().bytesInFlight() < MIN_BYTES_IN_FLIGHT
        || measured.profile().blockSizeBytes() < LARGE_BLOCK_BYTES) {
      return finding(
          Reason.LimitUnknown,
          "Its fastest profile keeps too little in flight to find a limit.",
          "Add a profile with large blocks at depth, such as {blockSize: 1Mi, depth: 8}.");
    } else if (verbs == null) {
      return finding(
          Reason.LimitUnknown,
          "Plain RDMA to its server was not measured on that port, so the limit may be the fabric"
              + " or the storage.",
          "Put the server into the run: as a node, named in serverNode if need be, or with"
              + " --peer.");
    } else if (sumGbps > MAX_SUM_RATIO * verbs) {
      return finding(
          Reason.LimitUnknown,
          "Together they get more than one pair did with plain RDMA, so the limit may be the"
              + " server's link or the storage.",
          "Compare that sum with the server's links, or measure the clients one at a time.");
    }
    return finding(
        Reason.StorageIsTheLimit,
        "The storage is the limit, not the fabric.",
        measured.mayBeCached()
            ? "Try more jobs or connections, and look at the server's threads and CPU."
                + (layers.serverDisk() == null ? " compare.serverDirectory measures its disk." : "")
            : "The disk can do more, so look at the protocol: the server's threads and CPU, and"
                + " more jobs or connections.");
  }

  private boolean reachesVerbs(double verbsGbps) {
    double sumGbps = concurrent.getSum();
    return measured.figures().bandwidthGbps() >= SATURATED_SHARE * verbsGbps
        || (sumGbps >= SATURATED_SHARE * verbsGbps && sumGbps <= MAX_SUM_RATIO * verbsGbps);
  }

  private boolean reachesDisk() {
    FioResult disk = measured.layers().serverDisk();
    return disk != null
        && !measured.mayBeCached()
        && measured.figures().bandwidthGbps() >= SATURATED_SHARE * disk.bandwidthGbps();
  }

  private Finding finding(Reason reason, String conclusion, String remedy) {
    StorageMeasurement.Layers layers = measured.layers();
    FioResult tcp = layers.tcp();
    FioResult disk = layers.serverDisk();
    String otherLayers =
        clause("the link allows", layers.ceilingGbps())
            + clause("plain RDMA gives", layers.verbsGbps())
            + clause("TCP gives", tcp == null ? null : tcp.bandwidthGbps())
            + clause("the server's disk gives", disk == null ? null : disk.bandwidthGbps());
    String sum =
        concurrent.getCount() == 1
            ? ""
            : ", and %s on all %d clients together"
                .formatted(Figures.gbps(concurrent.getSum()), concurrent.getCount());
    return reason.about(
        Subject.RUN.inTest(measured.test()),
        "%s reaches %s on %s%s%s. %s%s"
            .formatted(
                WorkloadId.of(measured).label(),
                Figures.gbps(measured.figures().bandwidthGbps()),
                measured.node(),
                sum,
                otherLayers,
                conclusion,
                measured.mayBeCached()
                    ? " The figure may be that of the server's cache, and says nothing of its"
                        + " disks."
                    : ""),
        remedy);
  }

  private static String clause(String text, @Nullable Double gbps) {
    return gbps == null ? "" : "; " + text + " " + Figures.gbps(gbps);
  }
}
