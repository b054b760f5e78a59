package io.rdmabench.analysis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.analysis.compare.Run;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.encoding.ResourceFile;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Bandwidth;
import io.rdmabench.crds.report.Conditions;
import io.rdmabench.crds.report.Latency;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.report.Problem;
import io.rdmabench.crds.run.Endpoint;
import io.rdmabench.crds.run.Route;
import io.rdmabench.crds.run.Workload;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.storage.Attachment;
import io.rdmabench.crds.storage.Carrier;
import io.rdmabench.crds.storage.IoFigures;
import io.rdmabench.crds.storage.Profile;
import io.rdmabench.crds.storage.Proof;
import io.rdmabench.crds.storage.StorageMeasurement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** A made-up run of nodes n0, n1 and so on, for a comparison. */
final class DraftRun {
  final BenchmarkSpec spec;
  final List<Workload> workloads;
  final List<Measurement> measurements = new ArrayList<>();
  final List<Problem> problems = new ArrayList<>();
  final List<StorageMeasurement> storage = new ArrayList<>();
  final List<Host> hosts = new ArrayList<>(MadeUp.cluster(6, 1));
  String device = "mlx5_0";
  String rail = "rail0";
  int clientsAtOnce = 1;

  DraftRun(String yaml) {
    spec =
        ResourceFile.read(
                ("apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec:\n" + yaml.indent(2))
                    .getBytes(UTF_8))
            .specOrEmpty();
    workloads = Planner.plan(spec, Policy.DEFAULT).workloads();
  }

  DraftRun ring(List<Integer> order, BiFunction<Integer, Integer, Double> figure) {
    for (int i = 0; i < order.size(); i++) {
      int one = order.get(i);
      int next = order.get((i + 1) % order.size());
      link(one, next, figure.apply(one, next)).link(next, one, figure.apply(next, one));
    }
    return this;
  }

  DraftRun link(int client, int server, double figure) {
    workloads.forEach(workload -> measurements.add(measure(workload, client, server, figure)));
    return this;
  }

  Measurement measure(Workload workload, int client, int server, double figure) {
    boolean timed = workload.settings().measure() == Measure.Latency;
    long messages = (long) (figure / 8e-9 / workload.messageSizeBytes());
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        end(client),
        end(server),
        1,
        false,
        messages,
        1,
        messages,
        null,
        timed ? null : new Bandwidth(figure, figure, figure, null),
        timed
            ? new Latency(
                Latency.Kind.HalfRoundTrip, figure, figure, figure, figure, figure, figure)
            : null,
        null,
        true,
        workload.settings(),
        new Route(4096, 0, 0, null),
        new Conditions(100, null, null, null, 0, 0, null, null, null, null),
        null);
  }

  Endpoint end(int node) {
    return new Endpoint("n" + node, rail, device, 1, null, null);
  }

  DraftRun nfs(int node, double gbps, Carrier.Transport transport) {
    storage.add(
        new StorageMeasurement(
            "home",
            "n" + node,
            new Attachment(TargetSpec.Kind.values()[0], "claim-" + gbps, 1, null),
            new Profile(
                "seq",
                StorageTestSpec.Operation.Read,
                StorageTestSpec.Access.values()[0],
                4096,
                8,
                1),
            clientsAtOnce,
            new IoFigures(
                1, 1, gbps, 1, new Latency(Latency.Kind.RoundTrip, 1, 1, 1, 1, 1, 1), null),
            new Proof(new Carrier("nfs4", transport, ""), List.of(), null),
            null,
            new StorageMeasurement.Layers(null, null, null, null)));
    return this;
  }

  Run run(String name) {
    return new Run(
        name,
        spec,
        hosts,
        Stream.<Outcome>concat(measurements.stream(), problems.stream()),
        storage);
  }
}
