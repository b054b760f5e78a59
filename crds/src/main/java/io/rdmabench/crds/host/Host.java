package io.rdmabench.crds.host;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One node's RDMA ports.
 *
 * @param lockableBytes how much memory the runner may pin; absent when there is no limit
 * @param grantedFunctions PCI addresses, by the variable in which a device plugin named them
 * @param unreadable what kept a device, or all of them, from being read
 */
public record Host(
    String node,
    List<Port> ports,
    @Nullable Long lockableBytes,
    Map<String, List<String>> grantedFunctions,
    List<String> unreadable) {
  /** How the SR-IOV device plugin starts the name of each variable that lists a grant. */
  public static final String GRANT_PREFIX = "PCIDEVICE_";

  private static final List<String> OPAQUE = List.of("It does not run rdmabench.");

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
}
