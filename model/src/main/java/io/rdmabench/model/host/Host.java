package io.rdmabench.model.host;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One node's RDMA ports, and all else that was read on it. What could not be read is absent.
 *
 * @param lockableBytes how much memory the runner may pin; absent when there is no limit
 * @param grantedFunctions PCI addresses, by the variable in which a device plugin named them
 * @param unreadable the errors that kept one device, or all, from being read
 * @param resourceUsage the resources in use on each device
 * @param kernelLog the matching lines from the day before the run
 */
public record Host(
    String node,
    List<Port> ports,
    @Nullable Long lockableBytes,
    Map<String, List<String>> grantedFunctions,
    List<String> unreadable,
    @Nullable Platform platform,
    @JsonProperty("census") @Nullable List<ResourceUsage> resourceUsage,
    @Nullable List<KernelLine> kernelLog,
    @Nullable StorageServices storage) {
  /** How the SR-IOV device plugin starts the name of each variable that lists a grant. */
  public static final String GRANT_PREFIX = "PCIDEVICE_";

  private static final List<String> OPAQUE = List.of("It does not run rdmabench.");

  /** A host of which only the ports were read. */
  public Host(
      String node,
      List<Port> ports,
      @Nullable Long lockableBytes,
      Map<String, List<String>> grantedFunctions,
      List<String> unreadable) {
    this(node, ports, lockableBytes, grantedFunctions, unreadable, null, null, null, null);
  }

  /** A peer that does not run rdmabench and so reports nothing, such as a perftest server. */
  public static Host opaque(String node) {
    return new Host(node, List.of(), null, Map.of(), OPAQUE);
  }

  @JsonIgnore
  public boolean isOpaque() {
    return unreadable.equals(OPAQUE);
  }

  /** The PCI functions that this runner was granted of a resource, if its plugin says. */
  public Optional<List<String>> grantOf(String resourceName) {
    return Optional.ofNullable(
        grantedFunctions.get(
            GRANT_PREFIX + resourceName.replaceAll("[./]", "_").toUpperCase(Locale.ROOT)));
  }

  /** Such as {@code gpu-17/mlx5_3}. */
  public String labelOf(Port port) {
    return node + "/" + port.label();
  }

  public boolean hasGpus() {
    return platform != null && platform.hasGpus();
  }

  @JsonIgnore
  public boolean isVirtualMachine() {
    return platform != null && platform.hypervisor() != null;
  }

  public Host named(String name) {
    return with(name, ports, grantedFunctions);
  }

  public Host withoutGrants() {
    return with(node, ports, Map.of());
  }

  /** This host without the ports that verbs cannot open. */
  public Host usable() {
    return filterPorts(Port::canBeOpened);
  }

  /** This host without the devices that only manage others. */
  public Host carryingUserTraffic() {
    return filterPorts(Port::carriesUserTraffic);
  }

  /** The port of a virtual function's physical one, if that is visible, or else the port itself. */
  public Port physicalPortOf(Port port) {
    return !port.isVirtualFunction()
        ? port
        : ports.stream()
            .filter(
                other ->
                    !other.isVirtualFunction() && other.physicalPort().equals(port.physicalPort()))
            .findFirst()
            .orElse(port);
  }

  /** The {@link Port#kind kind} of a port's card. A virtual function names a model of its own. */
  public String kindOf(Port port) {
    return physicalPortOf(port).kind();
  }

  public Optional<Port> port(String device, int number) {
    return ports.stream()
        .filter(port -> port.device().equals(device) && port.port() == number)
        .findFirst();
  }

  public Host mapPorts(UnaryOperator<Port> change) {
    return with(node, ports.stream().map(change).toList(), grantedFunctions);
  }

  public Host filterPorts(Predicate<Port> wanted) {
    return with(node, ports.stream().filter(wanted).toList(), grantedFunctions);
  }

  public Optional<ResourceUsage> resourceUsageOf(String device) {
    return requireNonNullElse(resourceUsage, List.<ResourceUsage>of()).stream()
        .filter(usage -> usage.device().equals(device))
        .findFirst();
  }

  private Host with(String name, List<Port> kept, Map<String, List<String>> grants) {
    return new Host(
        name, kept, lockableBytes, grants, unreadable, platform, resourceUsage, kernelLog, storage);
  }
}
