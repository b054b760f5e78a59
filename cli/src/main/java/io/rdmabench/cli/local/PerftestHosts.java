package io.rdmabench.cli.local;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.cli.host.ThisHost;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.perftest.PerftestClient;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** This host, and one that runs a stock ib_write_bw or ib_read_bw. */
record PerftestHosts(List<Host> all, ControlAddress peerAddress, PerftestClient client)
    implements LocalHosts {
  static PerftestHosts of(Plan plan, ControlAddress address, Consumer<String> notes) {
    refuseUnsupported(plan);
    Host self = ThisHost.read();
    Host peer = Host.opaque(address.host().equals(self.node()) ? address.label() : address.host());
    boolean mtuGiven = plan.rails().getFirst().spec().mtu() != null;
    var client = new PerftestClient(address, plan.policy().peerTimeout(), mtuGiven, notes);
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

  private static void refuseUnsupported(Plan plan) {
    Workload first = plan.workloads().getFirst();
    Settings settings = first.settings();
    refuseIf(
        settings.measure() != Measure.Bandwidth
            || !Set.of(Operation.Write, Operation.Read).contains(settings.operation()),
        "runs write-bw and read-bw, not %s. Use one of those".formatted(first.test()));
    refuseIf(
        !settings.transport().reliable(),
        "needs transport RC: on %s nothing would show that the server took the data. Leave -c out"
            .formatted(settings.transport()));
    refuseIf(
        settings.bidirectional(),
        "measures one direction, since only this end's figures are known. Leave -b out");
    refuseIf(
        settings.connection() == Connection.RdmaCm,
        "meets the server over TCP, not through librdmacm. Leave -R out on both ends");
    refuseIf(
        plan.workloads().stream().anyMatch(workload -> workload.queuePairs() != first.queuePairs()),
        "takes one count of queue pairs, the server's own. Give -q one count");
  }

  private static void refuseIf(boolean wrong, String why) {
    if (wrong) {
      throw new InvalidInputException(
          "--perftest %s, or run rdmabench serve on the peer.".formatted(why));
    }
  }
}
