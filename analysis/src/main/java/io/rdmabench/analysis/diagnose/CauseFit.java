package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.ceiling.Loss;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.workload.PortId;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Decides whether an issue on one end of a flow could cost as much as the flow lost. */
record CauseFit(Loss loss, Fabric fabric) {
  /** The most bandwidth that each setting is taken to cost. Any other issue may cost all of it. */
  private static final Map<Reason, Double> MAX_LOSS =
      Map.of(
          Reason.MtuDiffers,
          0.3,
          Reason.CpuGovernor,
          0.3,
          Reason.DeepIdleStates,
          0.6,
          Reason.FarFromCard,
          0.6,
          Reason.PcieSettingsDiffer,
          0.6,
          Reason.FirmwareDiffers,
          0.6,
          Reason.ModuleOptionsDiffer,
          0.6);

  /** What a host's counters can see of the way between the hosts. */
  private static final Set<Reason> OF_THE_WAY =
      Set.of(Reason.PacketLoss, Reason.Congestion, Reason.LinkErrors);

  boolean fits(Reason cause, FabricPort end) {
    if (loss.outsideHosts()) {
      return OF_THE_WAY.contains(cause);
    }
    return switch (cause) {
      case PcieLinkDowngraded, PcieSlotTooSmall -> fitsPcieLink(end);
      case LinkRateLow, LinkBelowCard, BondMemberDown ->
          end.trainedRateGbps().map(gbps -> loss.fitsLimit(gbps, 1)).orElse(true);
      case RunnerPaused, RunnerThrottled, CpuLimited -> !loss.wasAlone();
      default -> loss.isAtMost(MAX_LOSS.getOrDefault(cause, 1.0));
    };
  }

  private boolean fitsPcieLink(FabricPort end) {
    String node = end.endpoint().node();
    Pci pci = end.port().card().pci();
    return pci == null
        || pci.path().stream()
            .filter(hop -> hop.trained() != null)
            .anyMatch(
                hop ->
                    loss.fitsLimit(
                        requireNonNull(hop.trained()).payloadGbps(), portsBelow(node, hop)));
  }

  private long portsBelow(String node, Pci.Hop hop) {
    String slot = Pci.slotOf(hop.address());
    return fabric.rails().stream()
        .flatMap(rail -> Stream.ofNullable(fabric.ports().get(new PortId(node, rail))))
        .flatMap(port -> Stream.ofNullable(port.port().card().pci()))
        .filter(
            other ->
                other.path().stream().anyMatch(each -> Pci.slotOf(each.address()).equals(slot)))
        .count();
  }
}
