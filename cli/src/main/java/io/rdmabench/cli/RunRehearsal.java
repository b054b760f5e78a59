package io.rdmabench.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.report.Report;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.Step;
import io.rdmabench.crds.run.Workload;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.runner.ffm.Libc;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Consumer;

/**
 * Walks a run on an imaginary card for {@link StartupTraining}, since the cache links only the
 * lambdas that have run. All that it produces is thrown away.
 */
final class RunRehearsal {
  private static final String HOST =
      """
      {"node": "rehearsal", "grantedFunctions": {}, "unreadable": [], "ports": [{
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

  private RunRehearsal() {}

  static void run() {
    var _ = List.of(Libc.getAffinity(), ManagementFactory.getThreadMXBean());
    Plan plan =
        Planner.plan(
            Json.read("{\"pattern\": {\"type\": \"Loopback\"}}", BenchmarkSpec.class),
            Policy.DEFAULT);
    // The two ends meet, and fail to open the card.
    try (Hosts hosts =
        RunnerHosts.loopback(Json.read(HOST, Host.class), Policy.DEFAULT.peerTimeout())) {
      for (Hosts cast : List.of(hosts, new Pretenders(hosts.all(), hosts.peerAddress()))) {
        Report report =
            new LocalRun(plan, cast, new Signals(), _ -> {}).run(null, BenchmarkSpec.EMPTY);
        var _ = List.of(ReportText.of(report), Json.MAPPER.valueToTree(report).toPrettyString());
      }
    }
  }

  /** Gives the judge and the report something to work on. */
  private record Pretenders(List<Host> all, ControlAddress peerAddress) implements Hosts {
    @Override
    public void run(Assignment assignment, Consumer<Outcome> outcomes) {
      for (Step step : assignment.steps()) {
        assignment.workloadsOf(step).forEach(workload -> outcomes.accept(pretend(step, workload)));
      }
    }

    @Override
    public void stop() {}

    @Override
    public void close() {}

    private static Measurement pretend(Step step, Workload workload) {
      ObjectNode tree = Json.read(FIGURES, ObjectNode.class);
      for (Object part : List.of(step, step.turn(), workload)) {
        tree.setAll(Json.MAPPER.<ObjectNode>valueToTree(part));
      }
      return Json.MAPPER.convertValue(tree, Measurement.class);
    }
  }
}
