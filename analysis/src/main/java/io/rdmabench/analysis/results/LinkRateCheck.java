package io.rdmabench.analysis.results;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.PortPair;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Catches results above what their link can carry. Such traffic did not cross that link, and says
 * nothing of it.
 */
public final class LinkRateCheck {
  private static final double MAX_SHARE_OF_RATE = 1.01;

  /** The flows of an incast do not start at quite the same moment, which raises their sum. */
  private static final double MAX_SHARE_FOR_SUM = 1.05;

  private final Map<String, Excess> byTest = new LinkedHashMap<>();
  private final Set<String> doubtedNodes = new HashSet<>();

  private record Excess(Subject subject, String message, int count) {}

  /** A card turns traffic within one host round before its link. */
  boolean admits(Measurement measured, PortPair link, WorkloadCriteria bars) {
    Measurement.Directions both = measured.directions();
    if (measured.bandwidthGbps() == null || link.client().node().equals(link.server().node())) {
      return true;
    }
    double oneWayGbps =
        both == null
            ? measured.bandwidthGbps().mean() / (measured.settings().bidirectional() ? 2 : 1)
            : Math.max(
                both.clientToServer().bandwidthGbps().mean(),
                both.serverToClient().bandwidthGbps().mean());
    return admits(oneWayGbps, MAX_SHARE_OF_RATE, link, bars);
  }

  boolean admitsSum(Sample sum, WorkloadCriteria bars) {
    return admits(
        requireNonNull(sum.gbps()) / (bars.workload().settings().bidirectional() ? 2 : 1),
        MAX_SHARE_FOR_SUM,
        sum.link(),
        bars);
  }

  public Set<String> doubtedNodes() {
    return doubtedNodes;
  }

  public Stream<Finding> findings() {
    return byTest.values().stream()
        .map(
            excess ->
                Reason.AboveLinkRate.about(
                    excess.subject(),
                    excess.message()
                        + (excess.count() == 1
                            ? ""
                            : " This was seen %d times.".formatted(excess.count())),
                    "Check that the two ends are different hosts, and that the port reports its"
                        + " true rate."));
  }

  private boolean admits(
      double oneWayGbps, double mostShare, PortPair link, WorkloadCriteria bars) {
    double carriedGbps =
        Stream.of(link.client(), link.server())
            .flatMap(port -> bars.fabric().port(port).trainedRateGbps().stream())
            .min(naturalOrder())
            .orElse(Double.POSITIVE_INFINITY);
    if (oneWayGbps <= mostShare * carriedGbps) {
      return true;
    }
    doubtedNodes.addAll(List.of(link.client().node(), link.server().node()));
    byTest.merge(
        bars.workload().test(),
        new Excess(
            bars.subject(link),
            "%s on %s moved %s one way, and its link carries %s: the traffic cannot have crossed that link."
                .formatted(
                    bars.workload().label(),
                    bars.label(link),
                    Figures.gbps(oneWayGbps),
                    Figures.gbps(carriedGbps)),
            1),
        (first, _) -> new Excess(first.subject(), first.message(), first.count() + 1));
    return false;
  }
}
