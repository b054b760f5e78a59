package io.rdmabench.analysis.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.rdmabench.crds.status.Phase;
import java.util.List;
import java.util.stream.Stream;

/** The judge's targets, over many seeded runs. */
record Accuracy(List<SeededRun> runs) {

  long count(SeededRun.Kind kind) {
    return of(kind).count();
  }

  long healthyThatDidNotPass() {
    return of(SeededRun.Kind.HEALTHY).filter(run -> run.phase() != Phase.Passed).count();
  }

  long blamingTheHealthy() {
    return runs.stream().filter(run -> !run.blamed().isEmpty()).count();
  }

  long slowPorts() {
    return of(SeededRun.Kind.SLOW_PORTS).mapToLong(SeededRun::slowPorts).sum();
  }

  long namedPorts() {
    return of(SeededRun.Kind.SLOW_PORTS).mapToLong(SeededRun::named).sum();
  }

  long slowPaths() {
    return of(SeededRun.Kind.BAD_UPLINK).filter(SeededRun::givesSlowPath).count();
  }

  List<SeededRun> distinctUplinks() {
    return of(SeededRun.Kind.BAD_UPLINK).filter(SeededRun::canTellUplink).toList();
  }

  long namedUplinks() {
    return distinctUplinks().stream().filter(SeededRun::namesUplink).count();
  }

  /**
   * For runs with a map. A healthy link that is named counts among the healthy parts that were
   * blamed.
   */
  void assertLinksAreNamed() {
    assertThat((double) namedUplinks() / distinctUplinks().size())
        .as("bad uplinks that were named")
        .isGreaterThanOrEqualTo(0.95);
  }

  long namedIntermittent() {
    return of(SeededRun.Kind.INTERMITTENT_PORT).filter(run -> run.named() > 0).count();
  }

  void assertTargets() {
    assertSoftly(
        softly -> {
          softly
              .assertThat((double) healthyThatDidNotPass() / count(SeededRun.Kind.HEALTHY))
              .as("healthy fabrics that did not pass")
              .isLessThan(0.01);
          softly
              .assertThat((double) blamingTheHealthy() / runs.size())
              .as("runs that blamed a healthy part")
              .isLessThan(0.01);
          softly
              .assertThat((double) namedPorts() / slowPorts())
              .as("slow ports that were named")
              .isGreaterThanOrEqualTo(0.99);
          softly
              .assertThat((double) slowPaths() / count(SeededRun.Kind.BAD_UPLINK))
              .as("bad uplinks that gave SlowPath")
              .isGreaterThanOrEqualTo(0.95);
        });
  }

  private Stream<SeededRun> of(SeededRun.Kind kind) {
    return runs.stream().filter(run -> run.kind() == kind);
  }
}
