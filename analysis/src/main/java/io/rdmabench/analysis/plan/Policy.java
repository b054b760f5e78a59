package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.model.host.Host;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an installation decides for all of its benchmarks.
 *
 * @param startTimeout how long a runner may take to become ready
 * @param peerTimeout how long a peer may take to appear, or stay silent
 * @param resourceName the device plugin's resource for a rail that names none
 * @param rails for a spec that declares none; if this is empty too, they are found
 * @param gpuResources the device plugins' resources, by the kind of memory that they bring
 */
public record Policy(
    Duration startTimeout,
    Duration peerTimeout,
    @Nullable String resourceName,
    List<RailSpec> rails,
    ToleranceSpec tolerance,
    Map<MemorySpec.Type, String> gpuResources,
    NodeConstraints placement) {

  /** A stored policy may have no placement. Its run has its nodes already. */
  public Policy {
    placement = requireNonNullElse(placement, NodeConstraints.ANYWHERE);
  }

  /** Where no device plugin hands out GPUs. */
  public Policy(
      Duration startTimeout,
      Duration peerTimeout,
      @Nullable String resourceName,
      List<RailSpec> rails,
      ToleranceSpec tolerance) {
    this(
        startTimeout,
        peerTimeout,
        resourceName,
        rails,
        tolerance,
        Map.of(),
        NodeConstraints.ANYWHERE);
  }

  /** The same as the chart's defaults, but for its resources. */
  public static final Policy DEFAULT =
      new Policy(
          Duration.ofMinutes(5),
          Duration.ofMinutes(1),
          null,
          List.of(),
          new ToleranceSpec("10%", "100%"));

  /**
   * For the command line. A software device's figures are the CPU's, and scatter far more than a
   * card's.
   */
  public static Policy withoutCluster(Duration peerTimeout, List<Host> hosts) {
    boolean emulated =
        hosts.stream()
            .flatMap(host -> host.ports().stream())
            .allMatch(port -> port.card().software());
    return new Policy(
        DEFAULT.startTimeout,
        peerTimeout,
        null,
        List.of(),
        emulated ? new ToleranceSpec("65%", "10000%") : DEFAULT.tolerance);
  }
}
