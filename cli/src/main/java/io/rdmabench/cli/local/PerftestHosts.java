package io.rdmabench.cli.local;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.cli.host.ThisHost;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.perftest.PerftestClient;
import io.rdmabench.runner.perftest.ServerFlags;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** This host, and one that runs a stock ib_write_bw or ib_read_bw. */
record PerftestHosts(List<Host> all, ControlAddress peerAddress, PerftestClient client)
    implements LocalHosts {
  static PerftestHosts of(
      Plan plan, ControlAddress address, ServerFlags flags, Consumer<String> notes) {
    Host self = ThisHost.read();
    Host peer = Host.opaque(address.host().equals(self.node()) ? address.label() : address.host());
    boolean mtuGiven = plan.rails().getFirst().spec().mtu() != null;
    var client = new PerftestClient(address, plan.policy().peerTimeout(), mtuGiven, flags, notes);
    return new PerftestHosts(List.of(self, peer), address, client);
  }

  @Override
  public void run(Assignment assignment, Consumer<Outcome> outcomes) {
    assignment.steps().forEach(step -> client.run(step, assignment.workloadsOf(step), outcomes));
  }

  @Override
  public void stop() {
    client.stop();
  }

  @Override
  public void close() {
    client.close();
  }

  /** Returns what a perftest server cannot do in this plan, each as the end of a sentence. */
  static List<String> obstacles(Plan plan, HostPlacement.Direction direction) {
    Workload first = plan.workloads().getFirst();
    Settings settings = first.settings();
    var obstacles = new ArrayList<String>();
    if (direction == HostPlacement.Direction.AS_PLANNED || plan.tests().size() > 1) {
      return List.of(
          "runs one test from this host to the server, which sends nothing by itself. Use write-bw"
              + " or read-bw with no --pattern");
    }
    addIf(
        obstacles,
        settings.measure() != Measure.Bandwidth
            || settings.transport() == Transport.TCP
            || !Set.of(Operation.Write, Operation.Read).contains(settings.operation()),
        "runs write-bw and read-bw, not %s. Use one of those".formatted(first.test()));
    addIf(
        obstacles,
        !settings.transport().reliable(),
        "needs transport RC: on %s nothing would show that the server took the data. Leave -c out"
            .formatted(settings.transport()));
    addIf(
        obstacles,
        settings.bidirectional(),
        "measures one direction, since only this end's figures are known. Leave -b out");
    addIf(
        obstacles,
        settings.connection() == Connection.RdmaCm,
        "meets the server over TCP, not through librdmacm. Leave -R out on both ends");
    addIf(
        obstacles,
        plan.workloads().stream().anyMatch(workload -> workload.queuePairs() != first.queuePairs()),
        "takes one count of queue pairs, the server's own. Give -q one count");
    addIf(
        obstacles,
        direction == HostPlacement.Direction.FROM_PEER,
        "posts only from this end. Leave --reversed out on both ends");
    addIf(
        obstacles,
        settings.verifyEveryMessage(),
        "cannot check the payload. Leave --verify-every-message and --data_validation out");
    addIf(
        obstacles,
        !plan.tests().getFirst().portLimits().isEmpty(),
        "cannot read the server's counters. Leave --max-errors and --max-loss out");
    return obstacles;
  }

  private static void addIf(List<String> obstacles, boolean wrong, String why) {
    if (wrong) {
      obstacles.add(why);
    }
  }
}
