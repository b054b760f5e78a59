package io.rdmabench.report.html;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.report.view.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of the fabric that a finding is about. Findings about one part give equal places.
 *
 * @param switchId the switch that it is, or hangs on; of two, the lower
 * @param farEnd the other end of the cable in that switch's port, if one is known
 */
record FaultPlace(Part part, String switchId, @Nullable CableEnd farEnd, String label) {
  /** A port of a switch that holds no cable counts as the switch. */
  enum Part {
    Cable,
    Switch,
    Host
  }

  Stream<String> nodeIds() {
    return farEnd == null ? Stream.of(switchId) : Stream.of(switchId, farEnd.node().id());
  }

  /** Finds the places of findings in one topology. */
  static final class Finder {
    /**
     * Any finding about a host's port says where its cable leads, but only these are about the
     * cable.
     */
    private static final Set<String> OF_HOST_CABLE =
        Stream.of(
                Reason.PortDown,
                Reason.LinkFlap,
                Reason.BadCable,
                Reason.LinkRateLow,
                Reason.LinkErrors,
                Reason.OpticalPowerLow,
                Reason.LinkBelowCard,
                Reason.LinkDegraded,
                Reason.LinkSlower,
                Reason.LinkNotActive,
                Reason.CableErrors,
                Reason.SwitchErrorsRising,
                Reason.SwitchPortErrors,
                Reason.CableMisplaced,
                Reason.CableMissing,
                Reason.CableUnplanned,
                Reason.CableUnverified,
                Reason.CablesSwapped,
                Reason.WrongRail)
            .map(Reason::name)
            .collect(toSet());

    private final Topology topology;
    private final Map<String, TopologyNode> switchByName;
    private final Map<String, List<TopologyNode>> adaptersByHost = new HashMap<>();

    Finder(Topology topology) {
      this.topology = topology;
      switchByName =
          topology.switches().collect(toMap(topology::nameOf, node -> node, (one, _) -> one));
      for (TopologyNode node : topology.nodes()) {
        if (node.host() != null) {
          adaptersByHost.computeIfAbsent(node.host(), _ -> new ArrayList<>()).add(node);
        }
      }
    }

    /** Its own place, and those of the findings that it stands for. */
    Stream<FaultPlace> of(Finding finding) {
      Stream<Finding> others =
          requireNonNullElse(finding.likewise(), List.<Finding.Place>of()).stream()
              .map(place -> movedTo(place, finding));
      return Stream.concat(Stream.of(finding), others)
          .flatMap(each -> ofOne(each).stream())
          .distinct();
    }

    private static Finding movedTo(Finding.Place place, Finding finding) {
      return new Finding(
          finding.severity(),
          finding.reason(),
          place.node(),
          place.device(),
          place.port(),
          null,
          null,
          null,
          null,
          null,
          place.switchName(),
          place.switchPort(),
          null,
          finding.message(),
          finding.remedy(),
          null,
          null);
    }

    private Optional<FaultPlace> ofOne(Finding finding) {
      TopologyNode at = switchByName.get(finding.switchName());
      boolean isOfHost = finding.node() != null && finding.peer() == null;
      if (at == null) {
        boolean matters = finding.switchName() != null || Subject.isCulprit(finding);
        return isOfHost && matters ? ofHost(finding) : Optional.empty();
      }
      String port = finding.switchPort();
      String label = Names.ofPort(topology.nameOf(at), port);
      Optional<Cable> cable =
          Optional.ofNullable(port)
              .flatMap(name -> topology.end(at.id(), name))
              .flatMap(topology::cableAt);
      if (isOfHost && cable.isEmpty()) {
        return ofHost(finding)
            .filter(place -> place.switchId().equals(at.id()))
            .or(() -> Optional.of(ofHostPort(finding, at, label, null)));
      }
      return cable
          .map(
              found ->
                  isOfHost && !found.joinsSwitches()
                      ? ofHostPort(finding, at, label, found.far())
                      : ofCable(found))
          .or(() -> towardsFarEnd(finding, at, label))
          .or(() -> Optional.of(new FaultPlace(Part.Switch, at.id(), null, label)));
    }

    /** A whole node or a bond has several cables, and is marked on the first of its leaves. */
    private Optional<FaultPlace> ofHost(Finding finding) {
      return adaptersByHost.getOrDefault(finding.node(), List.of()).stream()
          .filter(adapter -> finding.device() == null || finding.device().equals(adapter.device()))
          .flatMap(topology::cablesOf)
          .filter(cable -> cable.far().node().isSwitch())
          .findFirst()
          .map(
              cable ->
                  new FaultPlace(
                      Part.Host,
                      cable.far().node().id(),
                      cable.near(),
                      Names.of(Subject.labelOf(finding))));
    }

    private static FaultPlace ofHostPort(
        Finding finding, TopologyNode at, String switchPort, @Nullable CableEnd adapter) {
      String host = Names.of(Subject.labelOf(finding));
      return OF_HOST_CABLE.contains(finding.reason())
          ? new FaultPlace(Part.Cable, at.id(), adapter, host + " ↔ " + switchPort)
          : new FaultPlace(Part.Host, at.id(), adapter, host + " on " + switchPort);
    }

    private FaultPlace ofCable(Cable fromSwitch) {
      Cable upwards = topology.upwards(fromSwitch);
      Cable drawn = fromSwitch.joinsSwitches() ? upwards : fromSwitch;
      String label = Names.of(upwards.near()) + " ↔ " + Names.of(upwards.far());
      return new FaultPlace(Part.Cable, drawn.near().node().id(), drawn.far(), label);
    }

    /** A probe tells which router comes next, but not by which port. */
    private Optional<FaultPlace> towardsFarEnd(Finding finding, TopologyNode at, String label) {
      Finding.Hardware parts = finding.hardware();
      String farSwitch = parts == null ? null : parts.peerSwitch();
      if (parts == null || farSwitch == null || finding.switchPort() != null) {
        return Optional.empty();
      }
      String ends = label + " ↔ " + Names.ofPort(farSwitch, parts.peerSwitchPort());
      return topology
          .cablesOf(at)
          .filter(cable -> cable.far().nodeName().equals(farSwitch))
          .findFirst()
          .map(cable -> new FaultPlace(Part.Cable, at.id(), cable.far(), ends));
    }
  }
}
