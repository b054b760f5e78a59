package io.rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.report.Format;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The first try, which must never pass for a measurement. */
class SimulateTest {
  @TempDir Path folder;

  @Test
  void itNamesItsFaultsAndItsLastLineShowsThemFixed() {
    Invocation first = Invocation.of("simulate", "--nodes", "16", "--rails", "2");
    String[] words = first.out().strip().lines().toList().getLast().strip().split(" ", -1);
    Invocation second = Invocation.of(Arrays.copyOfRange(words, 1, words.length));

    assertThat(first.exitCode()).isOne();
    assertThat(first.out())
        .contains(
            "Suspects: sim-14/mlx5_1 (BadCable), sim-09/mlx5_1 (LinkRateLow), sim-04/mlx5_1"
                + " (SlowPort).");
    assertThat(second.exitCode()).isZero();
    assertThat(second.out()).endsWith("Fixed: sim-14/mlx5_1, sim-09/mlx5_1, sim-04/mlx5_1.\n");
    assertThat(Invocation.of("simulate", "--nodes", "16", "--healthy").exitCode()).isZero();
  }

  @ParameterizedTest
  @EnumSource(value = Format.class, names = "ZIP", mode = EnumSource.Mode.EXCLUDE)
  void eachFormatSaysThatItIsSimulatedAlsoAfterItWasSaved(Format format) {
    String text = Invocation.of("report", "-f", saved(), "-o", format.label()).out();

    switch (format) {
      case JSON -> assertThat(text).contains("\"simulated\" : true");
      case CSV ->
          assertThat(text.lines())
              .hasSizeGreaterThan(1)
              .allMatch(line -> line.matches(".*,(simulated|true)"));
      default -> assertThat(text).contains("SIMULATED");
    }
  }

  @Test
  void noRunIsJudgedByItOrPlannedFromIt() {
    String file = saved();

    assertThat(
            List.of(
                Invocation.of("run", "write-bw", "--loopback", "--baseline", file),
                Invocation.of("compare", file, file),
                Invocation.of("rerun", file, "--failed")))
        .allSatisfy(
            refused -> {
              assertThat(refused.err()).contains("is from rdmabench simulate");
              assertThat(refused.exitCode()).isEqualTo(2);
            });
  }

  private String saved() {
    String file = folder.resolve("first.json").toString();
    assertThat(
            Invocation.of("simulate", "--nodes", "4", "--rails", "1", "--output-file", file).out())
        .startsWith("Failed (simulated): ");
    return file;
  }
}
