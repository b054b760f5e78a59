package io.rdmabench.model.host;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One node's RDMA ports, and the evidence on them. What could not be read is absent.
 *
 * @param lockableBytes how much memory the runner may pin; absent when there is no limit
 * @param grantedFunctions PCI addresses, by the variable in which a device plugin named them
 * @param unreadable what kept a device, or all of them, from being read
 * @param census for each device
 * @param kernelLog the lines that matter, of the day before the run
 */
public record Host(
    String node,
    List<Port> ports,
    @Nullable Long lockableBytes,
    Map<String, List<String>> grantedFunctions,
    List<String> unreadable,
    @Nullable Platform platform,
    @Nullable List<ResourceUsage> census,
    @Nullable List<KernelLine> kernelLog,
    @Nullable StorageServices storage) {
  /** How the SR-IOV device plugin starts the name of each variable that lists a grant. */
  public static final String GRANT_PREFIX = "PCIDEVICE_";

  private static final List<String> OPAQUE = List.of("It does not run rdmabench.");

  /** With no evidence beyond its ports. */
  public Host(
      String node,
      List<Port> ports,
      @Nullable Long lockableBytes,
      Map<String, List<String>> grantedFunctions,
      List<String> unreadable) {
    this(node, ports, lockableBytes, grantedFunctions, unreadable, null, null, null, null);
  }

  /** A peer that lends its memory and tells nothing of itself, as a perftest server does. */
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

  public Host named(String name) {
    return with(name, ports);
  }

  public Host withoutGrants() {
    return new Host(
        node, ports, lockableBytes, Map.of(), unreadable, platform, census, kernelLog, storage);
  }

  /** Without the ports that verbs cannot open. */
  public Host usable() {
    return filterPorts(port -> port.card().obstacle() == null);
  }

  public Host filterPorts(Predicate<Port> wanted) {
    return with(node, ports.stream().filter(wanted).toList());
  }

  public Optional<ResourceUsage> resourceUsageOf(String device) {
    return requireNonNullElse(census, List.<ResourceUsage>of()).stream()
        .filter(counted -> counted.device().equals(device))
        .findFirst();
  }

  private Host with(String name, List<Port> kept) {
    return new Host(
        name,
        kept,
        lockableBytes,
        grantedFunctions,
        unreadable,
        platform,
        census,
        kernelLog,
        storage);
  }
}
