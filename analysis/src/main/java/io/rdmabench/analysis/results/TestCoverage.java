package io.rdmabench.analysis.results;

import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** How much of one test was measured. */
public final class TestCoverage {
  private final TestPlan test;
  private final long planned;
  private final Set<PortId> measuredPorts = new HashSet<>();
  private final Set<PortId> unsummedTargets = new LinkedHashSet<>();
  private long measured;

  TestCoverage(TestPlan test, long plannedMeasurements) {
    this.test = test;
    planned = plannedMeasurements;
  }

  public String name() {
    return test.name();
  }

  /** How many first readings the test gave. */
  public long measured() {
    return measured;
  }

  void count(PortPair pair) {
    measured++;
    measuredPorts.add(pair.client());
    measuredPorts.add(pair.server());
  }

  /** Notes an incast's target whose sum is missing or lacks a flow. */
  void addMissingSum(PortId target) {
    unsummedTargets.add(target);
  }

  Set<PortId> measuredPorts() {
    return measuredPorts;
  }

  boolean covers(PortId port) {
    return measuredPorts.contains(port) && !unsummedTargets.contains(port);
  }

  boolean isIncomplete() {
    return measured < planned;
  }

  /** What was not measured, if anything. */
  Optional<Finding> gap(Collection<PortId> ports) {
    boolean coversAll =
        test.pattern().type() != PatternSpec.Type.Pairs && test.pattern().target() == null;
    List<PortId> idle =
        ports.stream().filter(port -> coversAll && !measuredPorts.contains(port)).toList();
    if (isIncomplete()) {
      return notMeasured(
          "%s gave %d of its %d measurements.".formatted(name(), measured, planned),
          Reason.NotMeasured.remedy());
    } else if (!unsummedTargets.isEmpty()) {
      return notMeasured(
          "The incast of %s lost a flow into %s, so its sum says nothing."
              .formatted(name(), list(unsummedTargets)),
          "Run it again when its senders are free.");
    } else if (planned == 0 || !idle.isEmpty()) {
      return notMeasured(
          "The pattern %s of %s left no peer for %s."
              .formatted(test.pattern().type(), name(), idle.isEmpty() ? "any node" : list(idle)),
          "Select more nodes, widen the pattern's scope, or use pattern Loopback.");
    }
    return Optional.empty();
  }

  private Optional<Finding> notMeasured(String message, String remedy) {
    return Optional.of(Reason.NotMeasured.about(Subject.RUN.inTest(name()), message, remedy));
  }

  private static String list(Collection<PortId> ports) {
    return Words.list(ports.stream().map(port -> port.node() + " (" + port.rail() + ")").toList());
  }
}
