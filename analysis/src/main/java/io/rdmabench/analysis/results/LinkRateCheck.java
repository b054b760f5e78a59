package io.rdmabench.analysis.results;

import static java.util.Comparator.naturalOrder;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.Sample;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Detects results above what their link can carry. Such traffic did not cross that link, so the
 * result is invalid.
 */
final class LinkRateCheck {
  private static final double MAX_SHARE_OF_RATE = 1.01;

  /** The flows of an incast do not start at quite the same moment, which raises their sum. */
  private static final double MAX_SHARE_FOR_SUM = 1.05;

  private final RepeatedFindings byTest = new RepeatedFindings();
  private final Set<String> unclearedNodes = new HashSet<>();

  /** Traffic within one host is exempt, since the card loops it back before the link. */
  boolean allows(Measurement measured, Sample sample, WorkloadCriteria criteria) {
    return measured.bandwidthGbps() == null
        || measured.client().node().equals(measured.server().node())
        || allows(sample, measured.oneWayGbps(), MAX_SHARE_OF_RATE, criteria);
  }

  boolean allowsSum(Sample sum, WorkloadCriteria criteria) {
    int directions = criteria.workload().settings().summedDirections();
    return allows(sum, sum.value(Metric.BandwidthGbps) / directions, MAX_SHARE_FOR_SUM, criteria);
  }

  Set<String> unclearedNodes() {
    return unclearedNodes;
  }

  Stream<Finding> findings() {
    return byTest.findings();
  }

  private boolean allows(
      Sample sample, double oneWayGbps, double maxShare, WorkloadCriteria criteria) {
    double linkGbps =
        Stream.of(sample.client(), sample.server())
            .flatMap(end -> criteria.fabric().port(end.id()).trainedRateGbps().stream())
            .min(naturalOrder())
            .orElse(Double.POSITIVE_INFINITY);
    if (oneWayGbps <= maxShare * linkGbps) {
      return true;
    }
    unclearedNodes.addAll(sample.pair().nodes());
    String test = criteria.workload().test();
    Subject subject = Subject.pair(sample.client(), sample.server()).inTest(test);
    String message =
        "%s on %s moved %s one way, and its link carries %s: the traffic cannot have crossed that link."
            .formatted(
                criteria.workload().label(),
                sample.label(),
                Figures.gbps(oneWayGbps),
                Figures.gbps(linkGbps));
    byTest.add(
        test,
        count -> Reason.AboveLinkRate.about(subject, message + RepeatedFindings.timesSeen(count)));
    return false;
  }
}
