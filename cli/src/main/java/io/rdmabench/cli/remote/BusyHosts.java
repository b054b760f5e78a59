package io.rdmabench.cli.remote;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Tells whether someone else's job holds queue pairs on a device that the run would measure. */
final class BusyHosts {
  private final Set<Subject> devices = new HashSet<>();

  BusyHosts(Fabric fabric) {
    fabric.ports().values().stream()
        .map(FabricPort::endpoint)
        .forEach(end -> devices.add(Subject.card(end.node(), end.device())));
    // A job may be the very reason why a device cannot take part.
    fabric.findings().stream()
        .filter(finding -> Reason.of(finding) == Reason.ResourcesExhausted)
        .forEach(
            finding ->
                devices.add(
                    Subject.card(
                        requireNonNull(finding.node()), requireNonNull(finding.device()))));
  }

  /** Such as {@code Its mlx5_0 has queue pairs of train (pid 7) in Slurm job 47}. */
  Optional<String> why(RemoteRunner runner) {
    return runner.jobsByDevice.entrySet().stream()
        .filter(job -> runner.isUp() && devices.contains(Subject.card(runner.node, job.getKey())))
        .findFirst()
        .map(job -> "Its %s has queue pairs of %s".formatted(job.getKey(), job.getValue()));
  }
}
