package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.workload.PathAttributes;
import org.jspecify.annotations.Nullable;

/**
 * A rail that has been checked, or found.
 *
 * @param position counts from 0
 */
public record Rail(
    int position,
    String name,
    RailSpec spec,
    @Nullable String resourceName,
    @Nullable IpAddress subnet,
    @Nullable Double linkRateGbps) {

  /** Stands for all the ports that this resource grants, where no rail is declared. */
  public static Rail undeclared(@Nullable String resourceName) {
    return new Rail(0, defaultName(0), RailSpec.EMPTY, resourceName, null, null);
  }

  /** Whether any port will do for it. */
  public boolean matchesAnyPort() {
    return spec.match() == null && spec.attachment() == null;
  }

  /** Whether it names a way to get ports, and none of them. */
  public boolean mayGrantSeveralPorts() {
    return (spec.resourceName() != null || spec.claimTemplate() != null) && matchesAnyPort();
  }

  /** One of the rails that were found in what this one grants. */
  public Rail subRail(int number, boolean isOnlyRail) {
    return new Rail(
        position,
        isOnlyRail && spec.name() == null ? defaultName(number) : name + "-" + number,
        spec,
        resourceName,
        subnet,
        linkRateGbps);
  }

  public static String defaultName(int position) {
    return "rail" + position;
  }

  /** What this rail's attachment is called inside the pod. */
  public String podInterface() {
    return "rdma" + position;
  }

  /** Whether the runner needs a network of its own for it, in place of the host's. */
  public boolean needsPodNetwork() {
    return spec.attachment() != null || spec.claimTemplate() != null;
  }

  public PathAttributes route(int mtuBytes) {
    return new PathAttributes(
        requireNonNullElse(spec.mtu(), mtuBytes),
        requireNonNullElse(spec.dscp(), 0),
        requireNonNullElse(spec.serviceLevel(), 0),
        spec.partitionKey());
  }
}
