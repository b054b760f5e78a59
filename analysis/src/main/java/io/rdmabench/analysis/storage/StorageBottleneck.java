package io.rdmabench.analysis.storage;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * Says which layer limits a storage test, for reads and for writes. It goes by the fastest profile
 * of the median client.
 *
 * @param together the bandwidths of all the clients that ran this profile at the same time
 */
record StorageBottleneck(StorageMeasurement measured, DoubleSummaryStatistics together) {
  /** A layer that passes on this much of what lies below it is not the limit. */
  private static final double NEAR = 0.8;

  /** Clients that together get this much more than one pair did have not met that pair's limit. */
  private static final double BEYOND = 1.1;

  private static final long AMPLE_BYTES_IN_FLIGHT = 4 * Sizes.MIB;
  private static final long LARGE_BLOCK_BYTES = 128 * Sizes.KIB;

  static Stream<Finding> findings(StoragePlan test, List<StorageMeasurement> all) {
    return Stream.of(StorageTestSpec.Operation.values())
        .flatMap(
            operation -> {
              List<StorageMeasurement> proved =
                  all.stream()
                      .filter(
                          one ->
                              one.profile().operation() == operation
                                  && Boolean.TRUE.equals(one.onRdma()))
                      .toList();
              Comparator<StorageMeasurement> bySpeed =
                  comparingDouble(one -> one.figures().bandwidthGbps());
              List<StorageMeasurement> best =
                  proved.stream()
                      .collect(
                          toMap(
                              StorageMeasurement::node, one -> one, BinaryOperator.maxBy(bySpeed)))
                      .values()
                      .stream()
                      .sorted(bySpeed)
                      .toList();
              return best.stream()
                  .skip(best.size() / 2)
                  .limit(1)
                  .map(
                      median ->
                          new StorageBottleneck(
                                  median,
                                  proved.stream()
                                      .filter(
                                          one ->
                                              test.allAtOnce()
                                                  ? one.profile().equals(median.profile())
                                                  : one.equals(median))
                                      .mapToDouble(one -> one.figures().bandwidthGbps())
                                      .summaryStatistics())
                              .finding());
            });
  }

  private Finding finding() {
    StorageMeasurement.Layers layers = measured.layers();
    double gbps = measured.figures().bandwidthGbps();
    double sumGbps = together.getSum();
    Double verbs = layers.verbsGbps();
    Double ceiling = layers.ceilingGbps();
    if (ceiling != null && gbps >= NEAR * ceiling) {
      return say(
          Reason.FabricIsTheLimit,
          "The client's link is full.",
          "Only a faster link, or more of them, would raise this figure.");
    } else if (verbs != null && passesOn(verbs)) {
      return say(
          Reason.FabricIsTheLimit,
          "The fabric is the limit: the storage passes on what plain RDMA gives.",
          ceiling != null && verbs < NEAR * ceiling
              ? "Plain RDMA is well below the link's ceiling. Check the server's link, and run a"
                  + " test of verbs between the two."
              : "Only a faster fabric would raise this figure.");
    } else if (keepsPaceWithDisk()) {
      return say(
          Reason.StorageIsTheLimit,
          "The server's disk is the limit.",
          "A faster fabric will not help; faster disks would.");
    } else if (measured.profile().bytesInFlight() < AMPLE_BYTES_IN_FLIGHT
        || measured.profile().blockSizeBytes() < LARGE_BLOCK_BYTES) {
      return say(
          Reason.LimitUnknown,
          "Its fastest profile keeps too little in flight to find a limit.",
          "Add a profile with large blocks at depth, such as {blockSize: 1Mi, depth: 8}.");
    } else if (verbs == null) {
      return say(
          Reason.LimitUnknown,
          "Plain RDMA to its server was not measured on that port, so the limit may be the fabric"
              + " or the storage.",
          "Put the server into the run: as a node, named in serverNode if need be, or with"
              + " --peer.");
    } else if (sumGbps > BEYOND * verbs) {
      return say(
          Reason.LimitUnknown,
          "Together they get more than one pair did with plain RDMA, so the limit may be the"
              + " server's link or the storage.",
          "Hold that sum against the server's links, or measure the clients one at a time.");
    }
    return say(
        Reason.StorageIsTheLimit,
        "The storage is the limit, not the fabric.",
        measured.mayBeCached()
            ? "Try more jobs or connections, and look at the server's threads and CPU."
                + (layers.serverDisk() == null ? " compare.serverDirectory measures its disk." : "")
            : "The disk can do more, so look at the protocol: the server's threads and CPU, and"
                + " more jobs or connections.");
  }

  private boolean passesOn(double verbsGbps) {
    double sumGbps = together.getSum();
    return measured.figures().bandwidthGbps() >= NEAR * verbsGbps
        || (sumGbps >= NEAR * verbsGbps && sumGbps <= BEYOND * verbsGbps);
  }

  private boolean keepsPaceWithDisk() {
    FioResult disk = measured.layers().serverDisk();
    return disk != null
        && !measured.mayBeCached()
        && measured.figures().bandwidthGbps() >= NEAR * disk.bandwidthGbps();
  }

  private Finding say(Reason reason, String verdict, String remedy) {
    StorageMeasurement.Layers layers = measured.layers();
    String beside =
        Stream.of(
                Optional.ofNullable(layers.ceilingGbps())
                    .map(gbps -> "the link allows " + Figures.gbps(gbps)),
                Optional.ofNullable(layers.verbsGbps())
                    .map(gbps -> "plain RDMA gives " + Figures.gbps(gbps)),
                Optional.ofNullable(layers.tcp())
                    .map(tcp -> "TCP gives " + Figures.gbps(tcp.bandwidthGbps())),
                Optional.ofNullable(layers.serverDisk())
                    .map(disk -> "the server's disk gives " + Figures.gbps(disk.bandwidthGbps())))
            .flatMap(Optional::stream)
            .map("; "::concat)
            .collect(joining());
    String sum =
        together.getCount() == 1
            ? ""
            : ", and %s on all %d clients together"
                .formatted(Figures.gbps(together.getSum()), together.getCount());
    return reason.about(
        Subject.RUN.inTest(measured.test()),
        "%s (%s) reaches %s on %s%s%s. %s%s"
            .formatted(
                measured.test(),
                measured.profile().label(),
                Figures.gbps(measured.figures().bandwidthGbps()),
                measured.node(),
                sum,
                beside,
                verdict,
                measured.mayBeCached()
                    ? " The figure may be that of the server's cache, and says nothing of its"
                        + " disks."
                    : ""),
        remedy);
  }
}
