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
 * The settings that an installation of the chart gives to all of its benchmarks.
 *
 * @param startTimeout how long a runner may take to become ready
 * @param peerTimeout how long a peer may take to appear, or stay silent
 * @param resourceName the device plugin's resource for a rail that names none
 * @param rails for a spec that declares none; if this is empty too, they are discovered
 * @param gpuResources the device plugin's resource for each type of GPU memory
 */
public record Policy(
    Duration startTimeout,
    Duration peerTimeout,
    @Nullable String resourceName,
    List<RailSpec> rails,
    ToleranceSpec tolerance,
    Map<MemorySpec.Type, String> gpuResources,
    NodeConstraints placement) {

  /** The chart's defaults, without its device plugin resources. */
  public static final Policy DEFAULT = of(Duration.ofMinutes(1), new ToleranceSpec("10%", "100%"));

  /** A policy that version 0.1.0 stored has no placement. Its run has already chosen its nodes. */
  public Policy {
    placement = requireNonNullElse(placement, NodeConstraints.ANYWHERE);
  }

  /**
   * The policy of the command line. Software devices get wider tolerances, since their results
   * depend on the CPU and vary far more than a card's.
   */
  public static Policy withoutCluster(Duration peerTimeout, List<Host> hosts) {
    boolean emulated =
        hosts.stream()
            .flatMap(host -> host.ports().stream())
            .allMatch(port -> port.card().software());
    return of(peerTimeout, emulated ? new ToleranceSpec("65%", "10000%") : DEFAULT.tolerance);
  }

  private static Policy of(Duration peerTimeout, ToleranceSpec tolerance) {
    Duration startTimeout = Duration.ofMinutes(5);
    return new Policy(
        startTimeout, peerTimeout, null, List.of(), tolerance, Map.of(), NodeConstraints.ANYWHERE);
  }
}
