package io.rdmabench.cli.topology;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.cli.Invocation;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopologyCommandTest {
  private static final String DUMP =
      """
      Switch: 0x00000000000000a1 leaf1:
         3  1[  ] ==( 4X 106.25 Gbps Active/  LinkUp)==>  7  1[  ] "gpu1 mlx5_0" ( )
         3  2[  ] ==( 4X 106.25 Gbps Active/  LinkUp)==>  8  1[  ] "gpu2 mlx5_0" ( )
      """;
  private static final String NARROW = DUMP.replace("2[  ] ==( 4X", "2[  ] ==( 1X");

  @TempDir private Path folder;

  @Test
  void aHealthyDumpPasses() throws IOException {
    Invocation run = Invocation.of("topology", "--from", file("dump", DUMP));

    assertThat(run.out()).contains("Passed: 1 switch and 2 cables checked");
    assertThat(run.exitCode()).isZero();
  }

  @Test
  void aNarrowLinkFailsWithItsSwitchAndPort() throws IOException {
    Invocation run = Invocation.of("topology", "--from", file("dump", NARROW), "-o", "json");

    JsonNode finding = Json.MAPPER.readTree(run.out()).at("/findings/0");
    assertThat(
            Stream.of("reason", "switch", "switchPort", "node", "device")
                .map(field -> finding.path(field).asText()))
        .containsExactly("LinkDegraded", "leaf1", "2", "gpu2", "mlx5_0");
    assertThat(run.exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"r.json", "r.json.gz", "r.zip"})
  void aSavedReportGivesTheSameAgain(String name) throws IOException {
    String dump = file("dump", "ibwarn: [1] mad_rpc: recv failed\n" + NARROW);
    String report = folder.resolve(name).toString();
    Invocation.of("topology", "--from", dump, "--output-file", report);

    assertThat(Invocation.of("topology", "--from", report))
        .isEqualTo(Invocation.of("topology", "--from", dump));
  }

  @Test
  void aGzippedDumpIsReadUnlessItIsCut() throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(bytes)) {
      gzip.write(DUMP.getBytes(UTF_16));
    }
    Path dump = Files.write(folder.resolve("dump"), bytes.toByteArray());
    assertThat(Invocation.of("topology", "--from", dump.toString()).exitCode()).isZero();

    Files.write(dump, Arrays.copyOf(bytes.toByteArray(), bytes.size() - 20));
    Invocation.of("topology", "--from", dump.toString()).isRefused("cut short");
  }

  @Test
  void hostsWithNoSwitchAreNoPass() throws IOException {
    String dump =
        """
        CA  1  1 0x00000000000000b1 4x NDR - CA  2  1 0x00000000000000c1 ( 'a mlx5_0' - 'b mlx5_0' )
        CA  2  1 0x00000000000000c1 4x NDR - CA  1  1 0x00000000000000b1 ( 'b mlx5_0' - 'a mlx5_0' )
        """;

    Invocation run = Invocation.of("topology", "--from", file("dump", dump));

    assertThat(run.out()).contains("No switch was seen");
    assertThat(run.exitCode()).isEqualTo(3);
  }

  @Test
  void aPlanThatWasWrittenShowsALaterSwap() throws IOException {
    String plan = folder.resolve("plan.csv").toString();
    String dump = file("dump", DUMP);
    Invocation.of("topology", "--from", dump, "--write-plan", plan);
    assertThat(Invocation.of("topology", "--from", dump, "--plan", plan).exitCode()).isZero();

    String swapped = DUMP.replace("gpu1", "gpuX").replace("gpu2", "gpu1").replace("gpuX", "gpu2");
    Invocation run = Invocation.of("topology", "--from", file("later", swapped), "--plan", plan);

    assertThat(run.out()).contains("CableMisplaced", "are swapped");
    assertThat(run.exitCode()).isEqualTo(1);
  }

  @Test
  void flagsThatDoNotFitAreRefused() throws IOException {
    String dump = file("dump", DUMP);

    Invocation.of("topology", "--from", dump, "--interval", "5s").isRefused("--interval", "--from");
    Invocation.of("topology", "--from", dump, "--write-plan", dump).isRefused("would replace");
    Invocation.of("topology", "--from", dump, "--write-plan", folder + "/no/plan.csv")
        .isRefused("--write-plan", "cannot be written");
    Invocation.of("topology", "--from", "-", "--plan", "-").isRefused("standard input");
    Invocation.of("topology", "--from", folder + "/none").isRefused("There is no file");
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "RDMABENCH_TEST_FABRICS", matches = ".+")
  void aRealRailOptimisedFabricGivesThreeFindings() throws IOException {
    String dump = System.getenv("RDMABENCH_TEST_FABRICS") + "/ndr-ibnetdiscover.txt.gz";
    String saved = folder.resolve("report.json").toString();

    Invocation run = Invocation.of("topology", "--from", dump, "--output-file", saved);

    assertThat(run.out()).contains("40 switches and 1074 cables");
    List<Finding> findings = InputFiles.report(saved).findings();
    assertThat(findings)
        .extracting(Finding::reason)
        .containsExactly("UplinkMissing", "CablesSwapped", "HostPortMissing");
    assertThat(findings.get(0).message())
        .contains("A09-P1-IBLEAF-01-02 has 14 uplinks", "19 like switches have 18", "11 more");
    assertThat(findings.get(1).message())
        .contains(
            "b08-p1-dgx-08-c01 HCA-5 is on B09-P1-IBLEAF-04-08[1]",
            "HCA-6 on B09-P1-IBLEAF-03-08[1]");
    assertThat(findings.get(2).message()).contains("a05-p1-dgx-01-c01", "3 ports");
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }
}
