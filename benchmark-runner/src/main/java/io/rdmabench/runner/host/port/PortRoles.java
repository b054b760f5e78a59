package io.rdmabench.runner.host.port;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.host.system.VitalProductData;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the ports of a host that carry no user's traffic. */
public final class PortRoles {
  private static final String NVSWITCH_MARK = "SMDL=SW_MNG";

  /** The rate of a port on an NVSwitch, which stands in while a port is down. */
  private static final double NVSWITCH_PORT_GBPS = 100;

  private final SystemFiles files;
  private final List<Port> ports;
  private final VitalProductData vpd;

  private PortRoles(SystemFiles files, VitalProductData vpd, List<Port> ports) {
    this.files = files;
    this.vpd = vpd;
    this.ports = ports;
  }

  /** Returns the ports, each with its role. */
  public static List<Port> assign(SystemFiles files, VitalProductData vpd, List<Port> ports) {
    var roles = new PortRoles(files, vpd, ports);
    return ports.stream().map(port -> port.withRole(roles.of(port))).toList();
  }

  private Port.@Nullable Role of(Port port) {
    if (port.isInfiniBand() && isSmi(port)) {
      return Port.Role.SubnetManagement;
    } else if (port.isInfiniBand() && managesNvSwitch(port)) {
      return Port.Role.NvSwitchManagement;
    }
    return port.usesRoce() && isRepresentor(port) ? Port.Role.Representor : null;
  }

  /** The kernel offers it no verbs. It shares a function with the device whose planes it shows. */
  private boolean isSmi(Port port) {
    List<Port> others = otherDevicesOnFunction(port).toList();
    boolean isNamedSo = port.device().startsWith("smi");
    return (isNamedSo || !others.isEmpty())
        && !hasVerbs(port)
        && (isNamedSo || others.stream().anyMatch(this::hasVerbs));
  }

  private boolean hasVerbs(Port port) {
    return port.card().limits() != null
        || new DeviceReader(files, port.device()).verbsNode().isPresent();
  }

  /**
   * Only some functions of the bridge have the mark, and only root can read it. Without it, they
   * are known by being several, each on a link that no card for users' traffic has.
   */
  private boolean managesNvSwitch(Port port) {
    List<String> vpds =
        ports.stream()
            .filter(other -> other.isInfiniBand() && other.slot().equals(port.slot()))
            .flatMap(other -> vpdOf(other).stream())
            .toList();
    return vpds.isEmpty()
        ? isNarrow(port)
            && ports.stream()
                    .filter(PortRoles::isNarrow)
                    .map(Port::physicalFunction)
                    .distinct()
                    .count()
                > 1
        : vpds.stream().anyMatch(text -> text.contains(NVSWITCH_MARK));
  }

  /** It goes by what the function can do, since a link that only trained narrow is a fault. */
  private static boolean isNarrow(Port port) {
    Pci pci = port.card().pci();
    Pci.Link link = pci == null ? null : pci.maxLink().orElse(null);
    return port.isInfiniBand()
        && link != null
        && link.lanes() <= 2
        && 3 * link.payloadGbps() < requireNonNullElse(port.dataRateGbps(), NVSWITCH_PORT_GBPS);
  }

  private Optional<String> vpdOf(Port port) {
    return port.isVirtualFunction() || !isMlx5(port) ? Optional.empty() : vpd.textOf(port.device());
  }

  /**
   * A representor has no GIDs. It is a further port of its physical function's device, or a device
   * beside that one. The uplink's is passed over only if another function offers RoCE in its place.
   */
  private boolean isRepresentor(Port port) {
    if (port.gids() == null || !port.gids().isEmpty() || port.isVirtualFunction()) {
      return false;
    }
    var interfaces = new PortInterfaces(files, port.device(), port.port());
    boolean isFurther =
        port.port() > 1
            || otherDevicesOnFunction(port)
                .anyMatch(other -> Words.NATURAL_ORDER.compare(other.device(), port.device()) < 0);
    boolean isReplaced =
        ports.stream()
            .anyMatch(
                other ->
                    other.physicalPort().equals(port.physicalPort())
                        && other.knownGids().findAny().isPresent());
    return interfaces.isRepresentor()
        || (isFurther && isMlx5(port))
        || (isReplaced && interfaces.isInSwitchdevMode());
  }

  private Stream<Port> otherDevicesOnFunction(Port port) {
    return ports.stream()
        .filter(other -> other.card().pci() != null && other.pciAddress().equals(port.pciAddress()))
        .filter(other -> !other.device().equals(port.device()));
  }

  private static boolean isMlx5(Port port) {
    return "mlx5_core".equals(port.card().driver());
  }
}
