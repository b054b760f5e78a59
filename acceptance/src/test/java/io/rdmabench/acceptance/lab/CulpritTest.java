package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Measurement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Four nodes with shaped links, one pair at a time, no expect, and one fault or none. */
@Tag("lab")
class CulpritTest {
  static final int MEGABITS = 20;

  /**
   * An emulated node may stand still for most of a second, which must be a small part of a
   * measurement.
   */
  static final String SPEC =
      """
      pattern: {type: Ring, maxConcurrentPairs: 1}
      tolerance: {bandwidth: 40%}
      tests: [{messageSizes: [16Ki], duration: 4s}]
      """;

  static Lab.Change shapeAll(String slowNode) {
    return Lab.shapeAll(MEGABITS, slowNode);
  }

  @Test
  void withNoFaultNobodyIsNamed() {
    try (var _ = shapeAll("");
        var run = Benchmark.run("sound", SPEC)) {
      assertThat(run.status(Phase.Passed).summary().suspects()).isNull();
    }
  }

  @Test
  @Tag("small-lab")
  void aLinkAtAQuarterOfTheOthersIsNamedAlone() {
    try (var _ = shapeAll("node3");
        var run = Benchmark.run("quarter", SPEC)) {
      assertThat(run.failures())
          .map(Finding::reason, Finding::node, Finding::device, Finding::peer)
          .containsExactly(tuple("SlowPort", "node3", "rxe0", null));
      assertThat(run.status().summary().suspects()).isEqualTo("node3/rxe0");
      assertThat(run.measurements()).anyMatch(Measurement::retest);
    }
  }

  @Test
  void aNodeThatDropsRoceIsNamedAlone() {
    try (var _ = shapeAll("");
        var _ = Lab.dropRoce("node2");
        var run = Benchmark.run("filtered", SPEC)) {
      assertThat(run.failures())
          .map(Finding::reason, Finding::node, Finding::peer)
          .containsExactly(tuple("Unreachable", "node2", null));
      assertThat(run.status().message())
          .contains("never acknowledged", "GID 10.77.0.12", "MTU 4096", "4791");
    }
  }
}
