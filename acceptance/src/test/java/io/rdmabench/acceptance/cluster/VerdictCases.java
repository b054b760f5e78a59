package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Node;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.RunnerStatus;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Experiment;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs that reach a verdict, and all that they leave for their user. */
class VerdictCases extends Cases {
  private static final String VERDICT_LABEL = "rdmabench.io/verdict";

  @Test
  void aHealthyFabricPasses() {
    List<Machine> nodes = nodes(4, node -> node.stalls = true);
    Submission run = submit("");
    assertThat(conditions(run.reaches(Phase.Running)))
        .isEqualTo(Map.of("Complete", "False", "Passed", "Unknown"));
    nodes.forEach(node -> node.stalls = false);

    BenchmarkStatus status = run.reaches(Phase.Passed);
    cluster.kubectl("wait", "--for=condition=Complete", "rdmabenchmark/" + run.name());
    assertThat(conditions(status)).isEqualTo(Map.of("Complete", "True", "Passed", "True"));
    assertThat(status.nodes()).isEqualTo(names(nodes));
    assertThat(status.tests())
        .extracting(TestSummary::name, TestSummary::phase, TestSummary::measurements)
        .containsExactly(
            tuple("write-bw", Phase.Passed, 16L),
            tuple("read-bw", Phase.Passed, 16L),
            tuple("write-lat", Phase.Passed, 16L));
    assertThat(run.measurements()).filteredOn(each -> !each.retest()).hasSize(48);
    assertThat(run.measurements())
        .filteredOn(Measurement::retest)
        .as("four rounds of two pairs on two rails load the spine")
        .hasSize(16)
        .allMatch(each -> each.experiment().kind() == Experiment.Kind.SpineLoad);
    assertThat(cluster.kubectl("get", "rdmabenchmarks", run.name()).lines())
        .satisfiesExactly(
            header ->
                assertThat(header)
                    .matches(
                        "NAME +PATTERN +NODES +PHASE +PROGRESS +BANDWIDTH +LATENCY +SUSPECTS +AGE"),
            row ->
                assertThat(row)
                    .matches(
                        run.name()
                            + " +Ring +4 +Passed +100% +38\\d\\.\\d Gb/s +1\\.\\d+ µs +\\w+"));
    Eventually.holds(
        () ->
            assertThat(run.events())
                .extracting(Event::getType, Event::getReason)
                .contains(tuple("Normal", "Running"), tuple("Normal", "Passed")));
    assertThat(nodes)
        .allSatisfy(
            node ->
                assertThat(nodeOf(node).getMetadata().getLabels())
                    .doesNotContainKey(VERDICT_LABEL));
  }

  @Test
  void noRunnersEntryIsLostAmongManyWriters() {
    List<Machine> nodes = nodes(8);
    BenchmarkStatus status =
        submit("pattern: {type: AllPairs}\ntests: [{messageSizes: [4Ki], queuePairs: [1, 2]}]")
            .reaches(Phase.Passed);

    assertThat(status.runners())
        .extracting(RunnerStatus::node)
        .containsExactlyInAnyOrderElementsOf(names(nodes));
    assertThat(status.runners())
        .allSatisfy(
            entry -> {
              assertThat(entry.outcomes())
                  .as("7 peers, 2 rails and 2 counts of queue pairs")
                  .isEqualTo(28);
              assertThat(entry.results().size() + entry.omittedResults()).isEqualTo(28);
              assertThat(Json.write(entry).length()).isLessThanOrEqualTo(2048);
            });
  }

  @Test
  void aSlowPortIsRetestedNamedAndLabelledButNeverCordoned() {
    List<Machine> nodes = nodes(5);
    Machine slow = nodes.get(2);
    slow.slowDevices.put("mlx5_1", 0.48);
    Submission run = submit("labelVerdict: true", "");

    BenchmarkStatus status = run.reaches(Phase.Failed);
    assertThat(conditions(status)).isEqualTo(Map.of("Complete", "True", "Passed", "False"));
    assertThat(status.summary().suspects()).isEqualTo(slow.name + "/mlx5_1");
    assertThat(finding(status, Reason.SlowPort))
        .extracting(Finding::node, Finding::device)
        .containsExactly(slow.name, "mlx5_1");
    assertThat(run.measurements()).anyMatch(Measurement::retest);
    Eventually.holds(
        () ->
            assertThat(run.events())
                .extracting(Event::getType, Event::getReason)
                .contains(tuple("Warning", "Failed")));
    for (Machine machine : nodes) {
      Node node = nodeOf(machine);
      assertThat(node.getMetadata().getLabels())
          .containsEntry(VERDICT_LABEL, machine == slow ? "Failed" : "Passed")
          .containsKey("case");
      assertThat(node.getSpec().getUnschedulable()).isNull();
      assertThat(node.getSpec().getTaints()).isEmpty();
    }
  }

  @Test
  void aMissedExpectationFailsWithBothValues() {
    nodes(2);
    BenchmarkStatus status =
        submit("tests: [{messageSizes: [1Mi], expect: [{minBandwidth: 395Gb/s}]}]")
            .reaches(Phase.Failed);
    assertThat(status.message()).contains("395").containsPattern("38\\d(\\.\\d)? Gb/s");
  }

  @Test
  void replacingARunningBenchmarkRemovesAllOfItAndStartsAfresh() {
    Machine node = nodes(2).getFirst();
    node.stalls = true;
    String spec = "nodes: {selector: {matchLabels: {case: %s}}}".formatted(id);
    Submission old = submitSpec(spec);
    node.awaitStall();

    cluster
        .controlPlane()
        .kubectl("replace", "--force", "-f", "-")
        .input(Specs.resource(old.name(), spec))
        .run()
        .ok();
    Eventually.holds(() -> assertThat(old.roles()).isEmpty());
    node.stalls = false;

    var fresh = new Submission(cluster, old.name());
    assertThat(fresh.reaches(Phase.Passed).runners())
        .extracting(RunnerStatus::outcomes)
        .containsExactly(6, 6);
  }

  @Test
  void labelsThatAreRefusedSpoilAPassAndKeepItsFigures() {
    Machine locked = nodes(2).getFirst();
    cluster.create(
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: %1$s}
        spec:
          matchConstraints:
            resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [nodes], resourceNames: [%2$s], operations: [UPDATE]}]
          validations: [{expression: "object.metadata.labels == oldObject.metadata.labels", message: labels are locked}]
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: %1$s}
        spec: {policyName: %1$s, validationActions: [Deny]}
        """
            .formatted(id, locked.name));
    Eventually.holds(
        () ->
            assertThat(
                    cluster
                        .controlPlane()
                        .kubectl("label", "node", locked.name, "a=b", "--dry-run=server")
                        .run()
                        .err())
                .contains("labels are locked"));

    Submission run = submit("labelVerdict: true", ONE_TEST);

    assertThat(run.says(Phase.Error, "could not label the nodes").tests())
        .singleElement()
        .matches(test -> test.phase() == Phase.Passed);
  }
}
