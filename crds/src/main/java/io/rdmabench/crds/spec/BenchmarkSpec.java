package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code spec} of an RdmaBenchmark. */
@ValidationRule(
    value =
        "!has(self.mode) || self.mode != 'Inspect' || !(has(self.tests) || has(self.storageTests)"
            + " || has(self.pattern) || has(self.baseline))",
    message = BenchmarkSpec.INSPECT_SENDS_NO_TRAFFIC)
public record BenchmarkSpec(
    @JsonPropertyDescription(
            "Measure, or Inspect, which reads the evidence on each node, compares the nodes with"
                + " one another and sends no traffic. Default: Measure.")
        @Nullable Mode mode,
    @JsonPropertyDescription(
            "The nodes to test. Default: every schedulable node that offers the rail's device"
                + " plugin resource.")
        @Nullable NodesSpec nodes,
    @JsonPropertyDescription(
            "One entry for each port of a node; all are tested at once. Default: the chart's, else"
                + " the ports of the card model that gives the nodes most bandwidth.")
        @Size(min = 1, max = RailSpec.MAX_RAILS) @Nullable List<RailSpec> rails,
    @JsonPropertyDescription("Which nodes are paired with which. Default: Ring.")
        @Nullable PatternSpec pattern,
    @JsonPropertyDescription(
            "What to measure, in order; 32 tests at most. Default, unless there are storageTests:"
                + " write and read bandwidth of 1 MiB messages on 4 queue pairs, and write"
                + " latency.")
        @Size(min = 1, max = 32) @Nullable List<TestSpec> tests,
    @JsonPropertyDescription(
            "Storage to measure with fio, after the tests, with proof that RDMA carried it; 12 at"
                + " most.")
        @Size(min = 1, max = StorageTestSpec.MAX_TESTS) @Nullable List<StorageTestSpec> storageTests,
    @JsonPropertyDescription(
            "How far a result may be from what good comparable pairs achieve before it is a"
                + " suspect. Default: the chart's.")
        @Nullable ToleranceSpec tolerance,
    @JsonPropertyDescription(
            "Whether the run may query InfiniBand switches and probe RoCE routers, which lets a"
                + " finding name a cable. It only reads. Default: true.")
        @Nullable Boolean askSwitches,
    @JsonPropertyDescription(
            "How long the run may take, such as 30m; time in the queue does not count. What was"
                + " measured by then is kept. Default: worked out from the plan.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString timeout,
    @JsonPropertyDescription(
            "An earlier benchmark to compare with. A drop in performance since then is a finding.")
        @Nullable BaselineSpec baseline,
    @JsonPropertyDescription(
            "How long after its end the benchmark is deleted with its results, such as 72h. It can"
                + " be changed. Default: never.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString ttlAfterFinished,
    @JsonPropertyDescription(
            "Set to true to stop the run and keep what was measured. It can be changed.")
        @Nullable Boolean cancel) {

  public static final String INSPECT_SENDS_NO_TRAFFIC =
      "mode Inspect sends no traffic. Remove tests, storageTests, pattern and baseline, or remove"
          + " mode";

  public static final BenchmarkSpec EMPTY =
      new BenchmarkSpec(null, null, null, null, null, null, null, null, null, null, null, null);

  /**
   * Returns the spec without ttlAfterFinished, so that an invalid change to it cannot end a run.
   */
  public BenchmarkSpec withoutTtl() {
    return new BenchmarkSpec(
        mode,
        nodes,
        rails,
        pattern,
        tests,
        storageTests,
        tolerance,
        askSwitches,
        timeout,
        baseline,
        null,
        cancel);
  }
}
