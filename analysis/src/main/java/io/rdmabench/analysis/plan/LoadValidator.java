package io.rdmabench.analysis.plan;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.SpecTests;
import io.rdmabench.model.workload.Workload;
import java.util.List;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Refuses what a collective, or a latency test beside another test, cannot do. */
final class LoadValidator {
  private LoadValidator() {}

  static void check(PatternSpec pattern, FieldErrors errors) {
    errors.addIf(
        pattern.groupSize() != null && !pattern.type().isCollective(),
        "groupSize belongs to types AllToAll and AllReduce. Remove it.");
    errors.addIf(
        pattern.type().isCollective() && pattern.maxConcurrentPairs() != null,
        "all nodes of an %s send at once, so maxConcurrentPairs cannot hold. Remove it, or select fewer nodes."
            .formatted(pattern.type()));
    errors.addIf(
        pattern.type() == PatternSpec.Type.AllToAll
            && requireNonNullElse(pattern.groupSize(), 0) > PatternSpec.MAX_ALL_TO_ALL_NODES,
        "groupSize %d would need too many queue pairs and threads on each port. Use %d or less."
            .formatted(pattern.groupSize(), PatternSpec.MAX_ALL_TO_ALL_NODES));
  }

  static void check(TestSpec test, PatternSpec pattern, Settings settings, FieldErrors errors) {
    if (pattern.type().isCollective()) {
      errors.addIf(
          settings.measure() != Measure.Bandwidth || settings.iterations() != null,
          "the flows of an %s run for the same time, so it needs measure Bandwidth and a duration. Give this test another pattern."
              .formatted(pattern.type()));
      errors.addIf(
          settings.bidirectional(),
          "every port of an %s sends and receives already. Remove bidirectional."
              .formatted(pattern.type()));
    }
    if (settings.allReduce() && settings.transport().isRdma()) {
      errors.addIf(
          settings.operation() != Operation.WriteWithImmediate
              || settings.transport() != Transport.RC,
          "an AllReduce sends writes with immediate data over RC, so that each node learns when a"
              + " step has arrived. Leave operation and transport out.");
      errors.addIf(
          ObjectUtils.anyNotNull(
                  test.txDepth(), test.postList(), test.signalEvery(), test.rateLimit())
              || settings.threads() > 1,
          "one thread posts each step of an AllReduce whole, as soon as it can. Remove threads,"
              + " txDepth, postList, signalEvery and rateLimit.");
    }
  }

  /** Returns the position of the workload that runs beside a test, if it has one and may. */
  static @Nullable Integer loadOf(
      TestSpec test,
      TestPlan own,
      List<TestPlan> all,
      List<Workload> workloads,
      FieldErrors errors) {
    if (test.beside() == null) {
      return null;
    }
    FieldErrors here = errors.in("beside");
    here.addIf(
        SpecTests.measureOf(test) != Measure.Latency
            || test.iterations() != null
            || test.burnIn() != null,
        "it compares a latency with and without load, so it needs measure Latency and a duration,"
            + " and no burnIn. Remove it, or change the test.");
    here.addIf(
        own.pattern().type() == PatternSpec.Type.Loopback
            || own.pattern().maxConcurrentPairs() != null,
        "the load is on the fabric, and all other nodes make it. Use neither Loopback nor"
            + " maxConcurrentPairs with it.");
    TestPlan load =
        all.stream().filter(each -> each.name().equals(test.beside())).findAny().orElse(null);
    if (load == null) {
      here.add(
          "there is no test named %s. Use one of: %s."
              .formatted(test.beside(), all.stream().map(TestPlan::name).collect(joining(", "))));
      return null;
    }
    here.addIf(
        (!load.isIncast() && load.pattern().type() != PatternSpec.Type.AllToAll)
            || load.pattern().target() != null,
        "%s has pattern %s%s. Give it AllToAll, or Incast with no target, since any nodes must be able to run it."
            .formatted(
                load.name(),
                load.pattern().type(),
                load.pattern().target() == null ? "" : " with a target"));
    return load.workloads().stream()
        .max(
            comparingLong(
                at -> workloads.get(at).messageSizeBytes() * workloads.get(at).queuePairs()))
        .orElse(null);
  }
}
