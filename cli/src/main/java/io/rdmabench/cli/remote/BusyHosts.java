package io.rdmabench.cli.remote;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.model.workload.Endpoint;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Tells whether someone else's job holds queue pairs on a device that the run would measure. */
final class BusyHosts {
  private final Map<String, Set<String>> devicesByNode;

  BusyHosts(Fabric fabric) {
    devicesByNode =
        fabric.ports().values().stream()
            .map(FabricPort::endpoint)
            .collect(groupingBy(Endpoint::node, mapping(Endpoint::device, toSet())));
  }

  /** Such as {@code Its mlx5_0 has queue pairs of train (pid 7) in Slurm job 47}. */
  Optional<String> why(RemoteRunner runner) {
    Set<String> devices = devicesByNode.getOrDefault(runner.node, Set.of());
    return runner.jobsByDevice.entrySet().stream()
        .filter(job -> runner.isUp() && devices.contains(job.getKey()))
        .findFirst()
        .map(job -> "Its %s has queue pairs of %s".formatted(job.getKey(), job.getValue()));
  }
}
