package io.rdmabench.cli.training;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.input.RunRequest;
import io.rdmabench.cli.local.LocalHosts;
import io.rdmabench.cli.local.LocalRun;
import io.rdmabench.cli.local.RunnerHosts;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.text.ReportText;
import io.rdmabench.runner.ffm.Libc;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Consumer;

/**
 * Goes through a run on a fake card for {@link AotTraining}, since the cache links only the lambdas
 * that have run. Its results are discarded.
 */
final class TrainingRun {
  private static final String HOST =
      """
      {"node": "training", "grantedFunctions": {}, "unreadable": [], "ports": [{
        "device": "no-such-device", "port": 1, "state": "Active", "linkLayer": "InfiniBand",
        "dataRateGbps": 400, "mtuBytes": 4096, "lid": 1,
        "gids": [], "addresses": [], "partitionKeys": [65535],
        "card": {"model": "0:0", "limits": {
          "messageBytes": 1073741824, "queuePairs": 64, "queueDepth": 1024, "outstandingReads": 16}}}]}
      """;
  private static final String FIGURES =
      """
      {"messages": 1, "seconds": 1, "messagesPerSecond": 1,
       "bandwidthGbps": {"mean": 390, "min": 390, "max": 390},
       "latencyMicros": {"kind": "RoundTrip", "min": 1, "p50": 1, "mean": 1, "p99": 1, "p999": 1, "max": 1},
       "clientConditions": {"warmUp": {}}, "serverConditions": {}}
      """;

  private TrainingRun() {}

  static void run() {
    var _ = List.of(Libc.getAffinity(), ManagementFactory.getThreadMXBean());
    Plan plan =
        Planner.plan(
            Json.read("{\"pattern\": {\"type\": \"Loopback\"}}", BenchmarkSpec.class),
            Policy.DEFAULT);
    // The real hosts connect to each other, and then fail to open the card.
    try (LocalHosts hosts =
        RunnerHosts.loopback(Json.read(HOST, Host.class), Policy.DEFAULT.peerTimeout())) {
      for (LocalHosts measured : List.of(hosts, new FakeHosts(hosts.all(), hosts.peerAddress()))) {
        Report report =
            new LocalRun(plan, measured, new Signals(), _ -> {})
                .run(new RunRequest(null, BenchmarkSpec.EMPTY));
        var _ =
            List.of(
                new ReportText(report, FollowUp.NONE).fitted(),
                Json.MAPPER.valueToTree(report).toPrettyString());
      }
    }
  }

  /** Returns fixed figures, so that the judge and the report run too. */
  private record FakeHosts(List<Host> all, ControlAddress peerAddress) implements LocalHosts {
    @Override
    public void run(Assignment assignment, Consumer<Outcome> outcomes) {
      for (Step step : assignment.steps()) {
        assignment
            .workloadsOf(step)
            .forEach(workload -> outcomes.accept(fakeMeasurement(step, workload)));
      }
    }

    @Override
    public void stop() {}

    @Override
    public void close() {}

    private static Measurement fakeMeasurement(Step step, Workload workload) {
      ObjectNode tree = Json.read(FIGURES, ObjectNode.class);
      for (Object part : List.of(step, step.context(), workload)) {
        tree.setAll(Json.MAPPER.<ObjectNode>valueToTree(part));
      }
      return Json.MAPPER.convertValue(tree, Measurement.class);
    }
  }
}
