package io.rdmabench.cli.local;

import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.host.ThisHost;
import io.rdmabench.cli.input.PeerOptions;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.runner.agent.PeerClient;
import io.rdmabench.runner.agent.PeerServer;
import io.rdmabench.runner.agent.StepExecutor;
import io.rdmabench.runner.agent.StepExecutor.LocalStep;
import io.rdmabench.runner.agent.StorageStepExecutor;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.storage.StorageClient;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One or two hosts that both run rdmabench.
 *
 * @param listener the server of a loopback run; absent with a peer
 */
public record RunnerHosts(
    List<Host> all,
    ControlAddress peerAddress,
    StepExecutor verbs,
    StorageStepExecutor storage,
    @Nullable ControlListener listener)
    implements LocalHosts {

  public static LocalHosts loopback(Host host, Duration peerTimeout) {
    var control = new ControlConfig(PeerOptions.newToken(), peerTimeout);
    InetAddress self = InetAddress.getLoopbackAddress();
    var listener =
        ControlListener.start(
            new InetSocketAddress(self, 0), control, PeerServer.forOneRun(host, _ -> {}), _ -> {});
    var address = new ControlAddress(self.getHostAddress(), listener.port());
    return of(List.of(host), address, control, listener);
  }

  static LocalHosts withPeer(ControlAddress address, ControlConfig control, Signals signals) {
    Host self = ThisHost.read();
    var client = new PeerClient(control);
    Host peer;
    try (var _ = signals.whenReceived(client::stop)) {
      peer = client.fetchHost(address);
    }
    // Two hosts that were never named both call themselves localhost.
    String name = peer.node().equals(self.node()) ? address.label() : peer.node();
    return of(List.of(self, peer.named(name)), address, control, null);
  }

  private static LocalHosts of(
      List<Host> all,
      ControlAddress peer,
      ControlConfig control,
      @Nullable ControlListener listener) {
    var client = new StorageClient(StorageEnvironment.ofCommandLine(), System.err::println);
    var storage = new StorageStepExecutor(all.getFirst().node(), control, client);
    return new RunnerHosts(all, peer, new StepExecutor(control), storage, listener);
  }

  @Override
  public void run(Assignment assignment, Consumer<Outcome> outcomes) {
    // This process plays its own end of each step, client or server.
    var steps = new ArrayList<LocalStep>();
    for (Step step : assignment.steps()) {
      steps.add(new LocalStep(step, step.client().node().equals(names().getFirst()), peerAddress));
    }
    verbs.run(assignment, steps, outcomes);
  }

  @Override
  public void run(StorageStep step, Consumer<StorageOutcome> outcomes) {
    storage.run(step, peerAddress, outcomes);
  }

  @Override
  public void stop() {
    verbs.applyCancellation(Assignment.STOP);
    storage.applyCancellation(Assignment.STOP);
  }

  @Override
  public void close() {
    storage.close();
    if (listener != null) {
      listener.close();
    }
  }
}
