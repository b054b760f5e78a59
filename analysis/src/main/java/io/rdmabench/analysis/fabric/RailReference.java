package io.rdmabench.analysis.fabric;

import static io.rdmabench.analysis.fabric.Typical.upperMedian;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.PortRemedies;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.PartitionKeys;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The link rate, MTU and bond width that every port of a rail should have. They are what the rail
 * declares, or else the median of comparable ports, so a link that trained down does not lower its
 * own ceiling.
 */
final class RailReference {
  private final Rail rail;
  private final Consumer<Finding> findings;
  private final int mtuBytes;
  private final int bondMembers;
  private final Map<String, Long> portsByBoard;
  private final Map<String, Double> rateGbpsByModel = new HashMap<>();

  RailReference(List<CandidatePort> candidates, Consumer<Finding> findings) {
    this.findings = findings;
    rail = candidates.getFirst().rail();
    List<Port> ports = candidates.stream().map(CandidatePort::port).toList();
    mtuBytes = requireNonNullElse(rail.spec().mtu(), upperMedian(ports, Port::mtuBytes).mtuBytes());
    bondMembers = upperMedian(ports, Port::linksUp).linksUp();
    List<Port> rated = ports.stream().filter(Port::hasHardwareRate).toList();
    portsByBoard = rated.stream().collect(groupingBy(Port::board, counting()));
    for (Function<Port, String> key : List.<Function<Port, String>>of(Port::kind, Port::board)) {
      rated.stream()
          .collect(groupingBy(key))
          .forEach(
              (model, alike) ->
                  rateGbpsByModel.put(
                      model, upperMedian(alike, Port::rateOrZeroGbps).rateOrZeroGbps()));
    }
    if (rail.linkRateGbps() == null) {
      checkMedianRate(candidates);
    }
  }

  /** Reports how a port falls short of the reference, and returns whether it can be measured. */
  boolean check(CandidatePort candidate) {
    checkRate(candidate);
    checkBond(candidate);
    return isInPartition(candidate) && hasUsableMtu(candidate);
  }

  @Nullable Ceiling ceilingOf(Port port, @Nullable Gid gid) {
    Double gbps = expectedRateGbps(port);
    return gbps == null || port.card().software()
        ? null
        : Ceiling.ofLink(gbps, mtuBytes, port, gid);
  }

  /** Reports a rail whose median is no reference, because most or all of its links trained down. */
  private void checkMedianRate(List<CandidatePort> candidates) {
    Subject subject = Subject.RUN.onRail(rail.name());
    for (CandidatePort candidate : candidates) {
      Port port = candidate.port();
      double medianGbps = rateGbpsByModel.getOrDefault(modelOf(port), 0.0);
      if (port.hasHardwareRate() && PortLink.isLowerRate(medianGbps, port.rateOrZeroGbps())) {
        String message =
            "Most ports of %s run at %s or less, though %s of the same model runs at %s."
                .formatted(
                    rail.name(), Figures.gbps(medianGbps), candidate.label(), port.rateLabel());
        findings.accept(Reason.RailUnclear.about(subject, message));
        return;
      }
    }
    if (candidates.stream().allMatch(candidate -> isFarBelowCard(candidate.port()))) {
      CandidatePort first = candidates.getFirst();
      String message =
          "Every link of %s has trained far below what its card can do: %s runs at %s."
              .formatted(rail.name(), first.label(), first.port().rateLabel());
      findings.accept(Reason.RailUnclear.about(subject, message));
    }
  }

  /**
   * Whether the link has one lane, or less than a quarter of the card's rate. A switch that is a
   * generation or two older than the card is common, and gives a quarter or more.
   */
  private static boolean isFarBelowCard(Port port) {
    PortLink link = port.link();
    if (link == null || link.speed() == null || link.lanes() == null || port.card().software()) {
      return false;
    }
    double maxLaneGbps =
        requireNonNullElse(link.ableSpeed(), link.speed()).laneGbps(port.linkLayer());
    return link.lanes() == 1
        || link.lanes() * link.speed().laneGbps(port.linkLayer()) < maxLaneGbps;
  }

  private void checkRate(CandidatePort candidate) {
    Port port = candidate.port();
    Double expectedGbps = expectedRateGbps(port);
    if (expectedGbps != null && port.isSlowerThan(expectedGbps)) {
      String source =
          rail.linkRateGbps() == null ? "comparable ports run at" : rail.name() + " declares";
      String message =
          "%s has trained at %s, where %s %s."
              .formatted(candidate.label(), port.rateLabel(), source, Figures.gbps(expectedGbps));
      findings.accept(Reason.LinkRateLow.about(candidate.subject(), message));
    }
  }

  /** A bond is held to the members that it has, so no measurement shows a lost one. */
  private void checkBond(CandidatePort candidate) {
    Port port = candidate.port();
    if (port.bond().isPresent() && port.linksUp() < bondMembers) {
      String down =
          port.bondMembersDown().isEmpty() ? "" : ": none on " + Words.list(port.bondMembersDown());
      String message =
          "%s has a link on %d of its bond's members, where comparable ports have %d%s."
              .formatted(candidate.label(), port.linksUp(), bondMembers, down);
      findings.accept(
          Reason.LinkRateLow.about(candidate.subject(), message, Reason.BondMemberDown.remedy()));
    }
  }

  private boolean isInPartition(CandidatePort candidate) {
    Integer key = rail.spec().partitionKey();
    List<Integer> table = candidate.port().partitionKeys();
    if (key == null || PartitionKeys.partitionIndex(table, key).isPresent()) {
      return true;
    }
    String keys = Words.list(table.stream().map("0x%04x"::formatted).toList());
    String message =
        "%s is not in partition 0x%04x. Its table holds: %s."
            .formatted(candidate.label(), key, keys);
    findings.accept(Reason.PartitionMissing.about(candidate.subject(), message));
    return false;
  }

  /** An MTU below the declared one rules the port out. One below the median is only a warning. */
  private boolean hasUsableMtu(CandidatePort candidate) {
    int actualBytes = candidate.port().mtuBytes();
    if (actualBytes >= mtuBytes) {
      return true;
    }
    boolean declared = rail.spec().mtu() != null;
    String message =
        declared
            ? "%s has an MTU of %d, and %s declares %d."
                .formatted(candidate.label(), actualBytes, rail.name(), mtuBytes)
            : "%s has an MTU of %d where its peers have %d, so its pairs run at %2$d."
                .formatted(candidate.label(), actualBytes, mtuBytes);
    Reason reason = declared ? Reason.MtuTooSmall : Reason.MtuDiffers;
    findings.accept(reason.about(candidate.subject(), message, PortRemedies.forMtu(mtuBytes)));
    return !declared;
  }

  private @Nullable Double expectedRateGbps(Port port) {
    return rail.linkRateGbps() != null ? rail.linkRateGbps() : rateGbpsByModel.get(modelOf(port));
  }

  /** One chip is sold on boards of several rates. A board's only port is compared by its chip. */
  private String modelOf(Port port) {
    return portsByBoard.getOrDefault(port.board(), 0L) > 1 ? port.board() : port.kind();
  }
}
