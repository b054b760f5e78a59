package io.rdmabench.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.encoding.InvalidInputException;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.encoding.ResourceFile;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.Step;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.runner.control.Credentials;
import io.rdmabench.runner.control.Listener;
import io.rdmabench.runner.peer.Caller;
import io.rdmabench.runner.peer.Errands;
import io.rdmabench.runner.peer.Responder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one or two hosts of a run with no cluster.
 *
 * @param other where the other end answers: the peer, or in loopback this process itself
 * @param listener set in loopback
 */
record Hosts(
    List<Host> all, ControlAddress other, Credentials credentials, @Nullable Listener listener)
    implements AutoCloseable {
  static Hosts loopback(Duration peerTimeout) {
    Host host = Inputs.thisHost();
    var credentials = new Credentials(PeerOptions.newToken(), peerTimeout);
    InetAddress self = InetAddress.getLoopbackAddress();
    var listener =
        Listener.start(
            new InetSocketAddress(self, 0),
            credentials,
            new Responder(() -> host, /* exclusive= */ false, _ -> {}),
            _ -> {});
    return new Hosts(
        List.of(host),
        new ControlAddress(self.getHostAddress(), listener.port()),
        credentials,
        listener);
  }

  static Hosts withPeer(ControlAddress address, Credentials credentials) {
    Host self = Inputs.thisHost();
    Host peer = new Caller(credentials).describe(address);
    // Two hosts that were never named both call themselves localhost.
    String name = peer.node().equals(self.node()) ? address.label() : peer.node();
    return new Hosts(
        List.of(
            self,
            new Host(
                name,
                peer.ports(),
                peer.lockableBytes(),
                peer.grantedFunctions(),
                peer.unreadable())),
        address,
        credentials,
        null);
  }

  List<String> names() {
    return all.stream().map(Host::node).toList();
  }

  /**
   * Puts these hosts in the place of a spec's nodes. One-way, only this host posts, as in perftest.
   */
  BenchmarkSpec adapt(BenchmarkSpec spec, boolean oneWay) {
    ObjectNode tree = Json.MAPPER.valueToTree(spec);
    tree.remove("nodes");
    if (listener != null || oneWay) {
      tree.path("tests").forEach(test -> ((ObjectNode) test).remove("pattern"));
      tree.set(
          "pattern",
          Json.MAPPER.valueToTree(
              listener != null
                  ? PatternSpec.LOOPBACK
                  : PatternSpec.of(
                      List.of(new PatternSpec.Pair(names().getFirst(), names().getLast())))));
    }
    for (JsonNode node : tree.findValues("pattern")) {
      PatternSpec pattern = Json.MAPPER.convertValue(node, PatternSpec.class);
      if (listener == null
          && (pattern.type() == PatternSpec.Type.Loopback
              || pattern.type() == PatternSpec.Type.Incast
              || pattern.scopeOrAny() != PatternSpec.Scope.Any)) {
        throw new InvalidInputException(
            "spec.pattern: between two hosts, use Ring, AllPairs or Pairs, with no scope. Loopback"
                + " needs --loopback, and the rest a cluster.");
      } else if (!pattern.namedNodes().allMatch(names()::contains)) {
        throw new InvalidInputException(
            "spec.pattern.pairs: this run has only the hosts %s. Name those, or use type Ring."
                .formatted(String.join(" and ", names())));
      }
    }
    return ResourceFile.spec(tree);
  }

  /** This process plays its own end of each step, client or server. */
  Errands.Errand errand(Step step) {
    return new Errands.Errand(step, step.client().node().equals(names().getFirst()), other);
  }

  @Override
  public void close() {
    if (listener != null) {
      listener.close();
    }
  }
}
