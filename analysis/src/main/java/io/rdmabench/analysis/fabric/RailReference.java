package io.rdmabench.analysis.fabric;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What every port of a rail should offer: what the rail declares, or else what its like do. A link
 * that trained down does not lower its own bar.
 */
final class RailReference {

  private static final String UNCLEAR_RATE_REMEDY =
      "Check their cables and switch ports. If that rate is meant, declare every rail, with that"
          + " rate as its linkRate.";

  private final Rail rail;
  private final Consumer<Finding> findings;
  private final int mtuBytes;
  private final int usualBondMembers;
  private final Map<String, Double> usualRateGbps = new HashMap<>();

  RailReference(List<CandidatePort> seats, Consumer<Finding> findings) {
    this.findings = findings;
    rail = seats.getFirst().rail();
    mtuBytes =
        requireNonNullElse(
            rail.spec().mtu(),
            upperMedian(seats.stream().map(seat -> seat.port().mtuBytes()).toList()));
    usualBondMembers =
        upperMedian(
            seats.stream()
                .map(seat -> seat.port().bond().map(bond -> bond.membersUp().size()).orElse(1))
                .toList());
    seats.stream()
        .map(CandidatePort::port)
        .filter(port -> port.dataRateGbps() != null && !port.card().software())
        .collect(
            groupingBy(
                PortKinds::of,
                mapping(port -> requireNonNull(port.dataRateGbps()), Collectors.toList())))
        .forEach((kind, rates) -> usualRateGbps.put(kind, upperMedian(rates)));
    if (rail.linkRateGbps() == null) {
      fasterThanUsual(seats).or(() -> allTrainedDown(seats)).ifPresent(findings);
    }
  }

  /** Where most links trained down, the few that did not are all that shows it. */
  private Optional<Finding> fasterThanUsual(List<CandidatePort> seats) {
    return seats.stream()
        .filter(
            seat ->
                seat.port().dataRateGbps() != null
                    && !seat.port().card().software()
                    && PortStates.isSlower(
                        requireNonNull(linkRateGbps(seat.port())), seat.port().dataRateGbps()))
        .findFirst()
        .map(
            seat ->
                Reason.RailUnclear.about(
                    Subject.RUN.onRail(rail.name()),
                    "Most ports of %s run at %s or less, though %s of the same model runs at %s."
                        .formatted(
                            rail.name(),
                            Figures.gbps(requireNonNull(linkRateGbps(seat.port()))),
                            seat.label(),
                            seat.port().rateLabel()),
                    UNCLEAR_RATE_REMEDY));
  }

  /**
   * A card on a switch that is a generation or two older is usual. Less than that is nobody's
   * design.
   */
  private Optional<Finding> allTrainedDown(List<CandidatePort> seats) {
    return Optional.of(seats.getFirst())
        .filter(
            _ -> seats.stream().map(CandidatePort::port).allMatch(RailReference::isFarBelowCard))
        .map(
            seat ->
                Reason.RailUnclear.about(
                    Subject.RUN.onRail(rail.name()),
                    "Every link of %s has trained far below what its card can do: %s runs at %s."
                        .formatted(rail.name(), seat.label(), seat.port().rateLabel()),
                    UNCLEAR_RATE_REMEDY));
  }

  private static boolean isFarBelowCard(Port port) {
    PortLink link = port.link();
    if (link == null || link.speed() == null || link.lanes() == null || port.card().software()) {
      return false;
    }
    PortLink.Speed able = requireNonNullElse(link.ableSpeed(), link.speed());
    // One of the card's four lanes carries a quarter.
    return link.lanes() == 1
        || link.lanes() * link.speed().laneGbps(port.linkLayer()) < able.laneGbps(port.linkLayer());
  }

  /** Says how a port falls short, and whether it can be measured all the same. */
  boolean admits(CandidatePort seat) {
    Port port = seat.port();
    Double due = linkRateGbps(port);
    if (due != null && PortStates.isSlower(port, due)) {
      findings.accept(
          Reason.LinkRateLow.about(
              seat.subject(),
              "%s has trained at %s, where %s %s."
                  .formatted(
                      seat.label(),
                      port.rateLabel(),
                      rail.linkRateGbps() == null ? "its like run at" : rail.name() + " declares",
                      Figures.gbps(due)),
              PortStates.RATE_REMEDY));
    }
    narrowerBond(seat).ifPresent(findings);
    Integer partition = rail.spec().partitionKey();
    if (partition != null && Port.partitionIndex(port.partitionKeys(), partition).isEmpty()) {
      findings.accept(
          Reason.PartitionMissing.about(
              seat.subject(),
              "%s is not in partition 0x%04x. Its table holds: %s."
                  .formatted(
                      seat.label(),
                      partition,
                      Words.list(port.partitionKeys().stream().map("0x%04x"::formatted).toList())),
              "Add the port to the partition in the subnet manager, or correct partitionKey."));
      return false;
    }
    return offersMtu(seat);
  }

  @Nullable Ceiling ceilingOf(CandidatePort seat, @Nullable Gid gid, int portsInSlot) {
    Double linkRateGbps = linkRateGbps(seat.port());
    return linkRateGbps == null || seat.port().card().software()
        ? null
        : Ceiling.of(linkRateGbps, mtuBytes, seat.port(), gid, portsInSlot);
  }

  /** No figure need show it, since a bond is held to the rate of one member. */
  private Optional<Finding> narrowerBond(CandidatePort seat) {
    return seat.port()
        .bond()
        .filter(bond -> !bond.membersDown().isEmpty() && bond.membersUp().size() < usualBondMembers)
        .map(
            bond ->
                Reason.LinkRateLow.about(
                    seat.subject(),
                    "%s has a link on %d of its bond's members, where its like have %d: none on %s."
                        .formatted(
                            seat.label(),
                            bond.membersUp().size(),
                            usualBondMembers,
                            Words.list(bond.membersDown())),
                    PortStates.BOND_REMEDY));
  }

  private boolean offersMtu(CandidatePort seat) {
    int offered = seat.port().mtuBytes();
    String remedy = PortStates.mtuRemedy(mtuBytes);
    if (offered >= mtuBytes) {
      return true;
    } else if (rail.spec().mtu() != null) {
      findings.accept(
          Reason.MtuTooSmall.about(
              seat.subject(),
              "%s has an MTU of %d, and %s declares %d."
                  .formatted(seat.label(), offered, rail.name(), mtuBytes),
              remedy));
      return false;
    }
    findings.accept(
        Reason.MtuDiffers.about(
            seat.subject(),
            "%s has an MTU of %d where its peers have %d, so its pairs run at %2$d."
                .formatted(seat.label(), offered, mtuBytes),
            remedy));
    return true;
  }

  private @Nullable Double linkRateGbps(Port port) {
    return rail.linkRateGbps() != null
        ? rail.linkRateGbps()
        : usualRateGbps.get(PortKinds.of(port));
  }

  private static <T extends Comparable<T>> T upperMedian(List<T> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
