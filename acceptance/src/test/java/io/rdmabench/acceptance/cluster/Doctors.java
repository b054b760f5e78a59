package io.rdmabench.acceptance.cluster;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.InProcess;
import java.util.stream.Stream;

/** Runs doctor on a control plane where no controller acts on Deployments. */
record Doctors(ControlPlane controlPlane) {
  Command.Result ask(String... flags) {
    return InProcess.run(
        Stream.concat(
                Stream.of("doctor", "--kubeconfig", controlPlane.adminKubeconfig()),
                Stream.of(flags))
            .toArray());
  }

  void setAvailableOperators(int count) {
    controlPlane
        .kubectl(
            "patch",
            "deployment",
            "rdmabench-operator",
            "--namespace",
            SimulatedCluster.NAMESPACE,
            "--subresource=status",
            "--type=merge",
            "--patch={\"status\": {\"replicas\": 1, \"readyReplicas\": %1$d, \"availableReplicas\": %1$d}}"
                .formatted(count))
        .run()
        .ok();
  }
}
