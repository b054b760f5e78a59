package io.rdmabench.acceptance.subnet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A whole benchmark, with the paced device for the data and ibsim for the switches. */
@Tag("programs")
class RunOnSubnetTest {
  @Test
  void aSlowPairIsPlacedOnItsSwitchPorts(@TempDir Path folder) throws IOException {
    try (var subnet = SimulatedSubnet.managedFrom("host1", folder, new FatTree(2, 2, 4).text());
        Command.Running serve = on(subnet, "host7", "serve", "--listen", "127.0.0.1:0").start()) {
      await().atMost(Duration.ofMinutes(2)).until(() -> serve.out().endsWith("\n"));
      String address = serve.out().strip().replaceFirst(".* ", "");

      Report report =
          on(subnet, "host2", "run", "write-bw", "--peer", address, "-D", "200ms", "--no-verify")
              .with("-o", "json")
              .env("PACED_GBPS", 1)
              .run()
              .report();

      var topology = new Topology(report.topology());
      assertThat(topology.switches()).hasSize(4);
      assertThat(topology.cables())
          .filteredOn(cable -> cable.near().node().host() != null)
          .map(cable -> cable.far().label())
          .containsExactlyInAnyOrder("leaf1[2]", "leaf2[3]");
    }
  }

  private static Command on(SimulatedSubnet subnet, String host, String... arguments) {
    return subnet
        .withPacedDeviceOn(host, Command.rdmabench((Object[]) arguments))
        .env("RDMABENCH_TOKEN", "secret");
  }
}
