package io.rdmabench.analysis.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.TableReader;
import io.rdmabench.model.storage.AttachedTarget;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** A made-up run of nodes n0, n1 and so on, for a comparison. */
public final class DraftRun {
  public final BenchmarkSpec spec;
  public final List<Workload> workloads;
  public final List<Measurement> measurements = new ArrayList<>();
  public final List<Problem> problems = new ArrayList<>();
  final List<StorageMeasurement> storage = new ArrayList<>();
  public final List<Host> hosts = new ArrayList<>(MadeUp.cluster(6, 1));
  public String device = "mlx5_0";
  public String rail = "rail0";
  public int clientsAtOnce = 1;
  private boolean retest;
  public final List<Finding> findings = new ArrayList<>();

  public DraftRun(String yaml) {
    spec =
        ResourceFile.read(
                ("apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec:\n" + yaml.indent(2))
                    .getBytes(UTF_8))
            .specOrEmpty();
    workloads = Planner.plan(spec, Policy.DEFAULT).workloads();
  }

  public DraftRun ring(List<Integer> order, BiFunction<Integer, Integer, Double> figure) {
    for (int i = 0; i < order.size(); i++) {
      int one = order.get(i);
      int next = order.get((i + 1) % order.size());
      link(one, next, figure.apply(one, next)).link(next, one, figure.apply(next, one));
    }
    return this;
  }

  /** Measures a pair again, and makes all further measurements retests. */
  public DraftRun retest(int client, int server, double figure) {
    retest = true;
    return link(client, server, figure);
  }

  public DraftRun link(int client, int server, double figure) {
    workloads.forEach(workload -> measurements.add(measure(workload, client, server, figure)));
    return this;
  }

  public Measurement measure(Workload workload, int client, int server, double figure) {
    boolean timed = workload.settings().measure() == Measure.Latency;
    long messages = (long) (figure / 8e-9 / workload.messageSizeBytes());
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        end(client),
        end(server),
        retest ? 2 : 1,
        retest,
        null,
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
        null,
        true,
        workload.settings(),
        new PathAttributes(4096, 0, 0, null),
        new EndpointStats(100, null, null, null, null, 0, 0, null, null, null, null),
        null);
  }

  Endpoint end(int node) {
    return new Endpoint("n" + node, rail, device, 1, null, null);
  }

  public DraftRun nfs(int node, double gbps, StorageTransport.TransportType transport) {
    storage.add(
        new StorageMeasurement(
            "home",
            "n" + node,
            new AttachedTarget(TargetSpec.Kind.values()[0], "claim-" + gbps, 1, null),
            new FioProfile(
                "seq",
                StorageTestSpec.Operation.Read,
                StorageTestSpec.Access.values()[0],
                4096,
                8,
                1),
            clientsAtOnce,
            new FioResult(
                1, 1, gbps, 1, new Latency(Latency.Kind.RoundTrip, 1, 1, 1, 1, 1, 1), null),
            new RdmaProof(
                new StorageTransport("nfs4", transport, ""), List.of(), null, false, null),
            null,
            new StorageMeasurement.Layers(null, null, null, null),
            null));
    return this;
  }

  public ComparedRun run(String name) {
    return run(name, Stream.concat(measurements.stream(), problems.stream()));
  }

  public ComparedRun run(String name, Stream<Outcome> outcomes) {
    ResultTable table =
        new TableReader(spec, List.of(), findings, List.of(), TableReader.busyNodesIn(findings))
            .read(outcomes, storage, Stream.empty());
    return new ComparedRun(name, spec, hosts, table, storage, findings);
  }
}
