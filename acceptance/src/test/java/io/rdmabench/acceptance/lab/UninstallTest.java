package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Phase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runners without privilege, and the chart's removal while one is at work. */
@Tag("lab")
class UninstallTest {
  private static final String ALONE = "nodes: {names: [%s]}\npattern: {type: Loopback}\n";

  @Test
  void unprivilegedRunnersPassAndUninstallingStopsOneAndKeepsResults() {
    try (Lab.Change _ = Lab::installChart) {
      Lab.installChart("--set", "runner.privileged=false");
      try (var passing =
              Benchmark.start(
                  "unprivileged",
                  ALONE.formatted("node4")
                      + "tests: [{name: large, messageSizes: [16Mi], iterations: 1}, {name:"
                      + " managed, connection: RdmaCm, duration: 300ms}]");
          var endless =
              Benchmark.start(
                  "endless",
                  ALONE.formatted("node3")
                      + "tests: [{name: before, duration: 5s}, {name: endless, duration: 1h,"
                      + " queuePairs: [3], txDepth: 1}]")) {
        passing.awaitEnd();
        passing.status(Phase.Passed);
        endless.runnerHolding(6, "node3");
        assertThat(
                Lab.kubectl(
                        "get", "pods", "-n", "rdmabench", "-l", "rdmabench.io/run", "-o", "yaml")
                    .run()
                    .ok())
            .contains("IPC_LOCK")
            .doesNotContain("privileged: true");

        Lab.helm("uninstall", "rdmabench").run().ok();

        endless.awaitNothingLeftOn("node3", "node4");
        endless.status(Phase.Cancelled);
        endless.assertKept("before node3", "endless node3");
        passing.assertKept("large node4", "managed node4");
        assertThat(passing.report("text")).contains("Passed");
      }
    }
  }
}
