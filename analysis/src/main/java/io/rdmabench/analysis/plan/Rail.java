package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.workload.PathAttributes;
import org.jspecify.annotations.Nullable;

/**
 * A rail that was declared and validated, or that was discovered.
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

  /** A placeholder for all the ports that this resource grants, when no rail is declared. */
  public static Rail undeclared(@Nullable String resourceName) {
    return new Rail(0, defaultName(0), RailSpec.EMPTY, resourceName, null, null);
  }

  public boolean matchesAnyPort() {
    return spec.match() == null && spec.attachment() == null;
  }

  /** Whether it names a resource or a claim template, and does not single out one of its ports. */
  public boolean mayGrantSeveralPorts() {
    return (spec.resourceName() != null || spec.claimTemplate() != null) && matchesAnyPort();
  }

  /** One of the rails that were discovered among the ports that this rail grants. */
  public Rail subRail(int number, boolean isOnlyRail) {
    String subName = isOnlyRail && spec.name() == null ? defaultName(number) : name + "-" + number;
    return new Rail(position, subName, spec, resourceName, subnet, linkRateGbps);
  }

  public static String defaultName(int position) {
    return "rail" + position;
  }

  /** The name of the attachment's network interface in the pod. */
  public String podInterface() {
    return "rdma" + position;
  }

  /** Whether the runner needs a pod network for this rail, instead of the host's network. */
  public boolean needsPodNetwork() {
    return spec.attachment() != null || spec.claimTemplate() != null;
  }

  /** The arguments hold for what the rail does not declare. */
  public PathAttributes route(int mtuBytes, @Nullable Integer partitionKey) {
    return new PathAttributes(
        requireNonNullElse(spec.mtu(), mtuBytes),
        requireNonNullElse(spec.dscp(), 0),
        requireNonNullElse(spec.serviceLevel(), 0),
        spec.partitionKey() != null ? spec.partitionKey() : partitionKey);
  }
}
