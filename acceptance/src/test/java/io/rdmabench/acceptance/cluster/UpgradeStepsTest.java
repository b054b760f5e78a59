package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the command for the CRDs that each page on upgrading prints. */
@Tag("cluster")
class UpgradeStepsTest {
  @Test
  void theChartCanBeInstalledAgainAfterItsCrdsWereAppliedByHand(@TempDir Path folder)
      throws IOException {
    try (var controlPlane = new ControlPlane(folder)) {
      Command install =
          controlPlane.asAdmin(
              Command.of(
                  "helm",
                  "install",
                  "rdmabench",
                  "helm/rdmabench",
                  "--set=image.registry=registry.example.com"));
      for (String page : List.of("CHANGELOG.md", "docs/tasks/install.md")) {
        String step =
            Files.readAllLines(Command.ROOT.resolve(page)).stream()
                .filter(line -> line.contains("helm show crds"))
                .findFirst()
                .orElseThrow()
                .replaceFirst("dist/\\S+", "helm/rdmabench")
                .replace("kubectl", ControlPlane.BIN.resolve("kubectl").toString());
        controlPlane.asAdmin(Command.of("sh", "-c", step)).run().ok();

        assertThat(install.run().ok()).as(page).contains("STATUS: deployed");
        controlPlane.asAdmin(Command.of("helm", "uninstall", "rdmabench", "--no-hooks")).run().ok();
      }
    }
  }
}
