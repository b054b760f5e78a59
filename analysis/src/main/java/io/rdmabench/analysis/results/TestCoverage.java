package io.rdmabench.analysis.results;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Workload;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** How much of one test was measured, and its headline figures. */
public final class TestCoverage {
  private final TestPlan test;
  private final Plan plan;
  private final Set<PortId> measuredPorts = new HashSet<>();
  private final Set<PortId> unsummedTargets = new LinkedHashSet<>();
  private @Nullable Workload headline;
  private DoubleStream.Builder headlineGbps = DoubleStream.builder();
  private DoubleStream.Builder headlineMicros = DoubleStream.builder();
  private long measured;
  private long planned;

  TestCoverage(TestPlan test, Plan plan) {
    this.test = test;
    this.plan = plan;
  }

  public void expect(long measurements) {
    planned += measurements;
  }

  void count(PortPair link) {
    measured++;
    measuredPorts.add(link.client());
    measuredPorts.add(link.server());
  }

  /** The headline is the largest workload that was measured, or for latency the smallest. */
  void add(Sample sample) {
    Workload workload = plan.workloads().get(sample.workload());
    int order = headline == null ? 1 : OutcomeReader.MAX_TELLING_FIRST.compare(headline, workload);
    if (order > 0) {
      headline = workload;
      headlineGbps = DoubleStream.builder();
      headlineMicros = DoubleStream.builder();
    }
    if (order >= 0 && sample.gbps() != null) {
      headlineGbps.add(sample.gbps());
    }
    if (order >= 0 && sample.latency() != null) {
      headlineMicros.add(sample.latency().p50());
    }
  }

  Set<PortId> measuredPorts() {
    return measuredPorts;
  }

  /** An incast whose sum at this port is missing or void. */
  void lackSum(PortId target) {
    unsummedTargets.add(target);
  }

  boolean covers(PortId port) {
    return measuredPorts.contains(port) && !unsummedTargets.contains(port);
  }

  boolean isShort() {
    return measured < planned;
  }

  /** What went unmeasured, if anything did. */
  Optional<Finding> gap(Collection<PortId> ports) {
    boolean coversAll =
        test.pattern().type() != PatternSpec.Type.Pairs && test.pattern().target() == null;
    List<String> idle =
        ports.stream()
            .filter(port -> coversAll && !measuredPorts.contains(port))
            .map(TestCoverage::label)
            .toList();
    Subject subject = Subject.RUN.inTest(test.name());
    if (isShort()) {
      return Optional.of(
          Reason.NotMeasured.about(
              subject,
              "%s gave %d of its %d measurements.".formatted(test.name(), measured, planned),
              "Run it again, and read the runners' logs meanwhile."));
    } else if (!unsummedTargets.isEmpty()) {
      return Optional.of(
          Reason.NotMeasured.about(
              subject,
              "The incast of %s lost a flow into %s, so its sum says nothing."
                  .formatted(
                      test.name(),
                      Words.list(unsummedTargets.stream().map(TestCoverage::label).toList())),
              "Run it again when its senders are free."));
    } else if (planned == 0 || !idle.isEmpty()) {
      return Optional.of(
          Reason.NotMeasured.about(
              subject,
              "The pattern %s of %s left no peer for %s."
                  .formatted(
                      test.pattern().type(),
                      test.name(),
                      idle.isEmpty() ? "any node" : Words.list(idle)),
              "Select more nodes, widen the pattern's scope, or use pattern Loopback."));
    }
    return Optional.empty();
  }

  private static String label(PortId port) {
    return port.node() + " (" + port.rail() + ")";
  }

  public TestSummary summary(Phase phase) {
    return new TestSummary(
        test.name(),
        phase,
        measured,
        headline == null ? null : headline.messageSizeBytes(),
        headline == null ? null : headline.queuePairs(),
        TestSummary.Spread.of(headlineGbps.build()).orElse(null),
        TestSummary.Spread.of(headlineMicros.build()).orElse(null));
  }
}
