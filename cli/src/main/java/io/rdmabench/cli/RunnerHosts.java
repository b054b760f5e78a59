package io.rdmabench.cli;

import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.storage.StorageOutcome;
import io.rdmabench.crds.storage.StorageStep;
import io.rdmabench.runner.control.Credentials;
import io.rdmabench.runner.control.Listener;
import io.rdmabench.runner.peer.Caller;
import io.rdmabench.runner.peer.Errands;
import io.rdmabench.runner.peer.Responder;
import io.rdmabench.runner.peer.StorageErrands;
import io.rdmabench.runner.storage.StorageClient;
import io.rdmabench.runner.storage.Surroundings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hosts that run rdmabench at both ends.
 *
 * @param listener set in loopback
 */
record RunnerHosts(
    List<Host> all,
    ControlAddress peerAddress,
    Errands errands,
    StorageErrands storage,
    @Nullable Listener listener)
    implements Hosts {
  static Hosts loopback(Duration peerTimeout) {
    return loopback(Inputs.thisHost(), peerTimeout);
  }

  static Hosts loopback(Host host, Duration peerTimeout) {
    var credentials = new Credentials(PeerOptions.newToken(), peerTimeout);
    InetAddress self = InetAddress.getLoopbackAddress();
    var listener =
        Listener.start(
            new InetSocketAddress(self, 0),
            credentials,
            Responder.forOneRun(host, _ -> {}),
            _ -> {});
    return new RunnerHosts(
        List.of(host),
        new ControlAddress(self.getHostAddress(), listener.port()),
        new Errands(credentials),
        storageOf(host, credentials),
        listener);
  }

  static Hosts withPeer(ControlAddress address, Credentials credentials, Signals signals) {
    Host self = Inputs.thisHost();
    var caller = new Caller(credentials);
    Host peer;
    try (var _ = signals.whenReceived(caller::stop)) {
      peer = caller.fetchHost(address);
    }
    // Two hosts that were never named both call themselves localhost.
    String name = peer.node().equals(self.node()) ? address.label() : peer.node();
    return new RunnerHosts(
        List.of(self, peer.named(name)),
        address,
        new Errands(credentials),
        storageOf(self, credentials),
        null);
  }

  @Override
  public void run(Assignment assignment, Consumer<Outcome> outcomes) {
    // This process plays its own end of each step, client or server.
    errands.run(
        assignment,
        assignment.steps().stream()
            .map(
                step ->
                    new Errands.Errand(
                        step, step.client().node().equals(names().getFirst()), peerAddress))
            .toList(),
        outcomes);
  }

  @Override
  public void run(StorageStep step, Consumer<StorageOutcome> outcomes) {
    storage.run(step, peerAddress, outcomes);
  }

  @Override
  public void stop() {
    errands.applyCancellation(Assignment.STOP);
    storage.applyCancellation(Assignment.STOP);
  }

  @Override
  public void close() {
    storage.close();
    if (listener != null) {
      listener.close();
    }
  }

  private static StorageErrands storageOf(Host self, Credentials credentials) {
    return new StorageErrands(
        self.node(),
        credentials,
        new StorageClient(Surroundings.ofCommandLine(), System.err::println));
  }
}
