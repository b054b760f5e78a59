package io.rdmabench.acceptance;

import static java.util.stream.Collectors.toMap;
import static org.awaitility.Awaitility.await;

import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.runner.agent.PeerServer;
import io.rdmabench.runner.agent.StepExecutor;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlListener;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/**
 * Runs the planned rounds of a spec on several runners in one process, since the stand-in card
 * moves data only within one. It prints each outcome as a line of JSON.
 */
public final class NodesOnOneCard {
  private static final ControlConfig CONTROL = new ControlConfig("secret", Duration.ofMinutes(1));

  private record Node(Host host, StepExecutor executor, ControlAddress address) {}

  private NodesOnOneCard() {}

  static List<Outcome> run(int nodes, String spec) {
    return run(Mlx5Card::under, nodes, spec);
  }

  /** With PACED_MARK, the nodes are stopped one after another once that file exists. */
  static List<Outcome> run(UnaryOperator<Command> device, int nodes, String spec) {
    return device
        .apply(Command.mainOf(NodesOnOneCard.class, nodes, spec))
        .env("PACED_NAME", "mlx5_0")
        .env("PACED_RNR_RETRY", 1)
        .run()
        .ok()
        .lines()
        .map(line -> Json.read(line, Outcome.class))
        .toList();
  }

  public static void main(String[] arguments) {
    List<Host> hosts = MadeUp.cluster(Integer.parseInt(arguments[0]), 1);
    var planning =
        new Simulation(arguments[1], hosts)
            .over(
                flow ->
                    Simulation.HEALTHY_GBPS
                        / Math.max(
                            1,
                            flow.context().ring() == null
                                ? flow.context().flowsAtClient() / 2
                                : 1));
    planning.run();
    Map<String, Node> nodes = hosts.stream().collect(toMap(Host::node, NodesOnOneCard::start));
    for (Assignment round : planning.assignments) {
      var playing = new HashMap<Node, CompletableFuture<Void>>();
      for (Node node : nodes.values()) {
        playing.put(
            node,
            CompletableFuture.runAsync(() -> play(round, node, nodes), Thread.ofPlatform()::start));
      }
      playing.forEach(
          (node, played) -> {
            stopIfAsked(node);
            played.join();
          });
    }
    System.exit(0);
  }

  private static void stopIfAsked(Node node) {
    String mark = System.getenv("PACED_MARK");
    if (mark != null) {
      await().atMost(Duration.ofMinutes(2)).until(() -> Files.exists(Path.of(mark)));
      node.executor().applyCancellation(Assignment.STOP);
    }
  }

  private static Node start(Host host) {
    PeerServer server = PeerServer.forOneRun(host, System.err::println);
    InetAddress self = InetAddress.getLoopbackAddress();
    int port =
        ControlListener.start(new InetSocketAddress(self, 0), CONTROL, server, _ -> {}).port();
    return new Node(
        host, new StepExecutor(CONTROL, server), new ControlAddress(self.getHostAddress(), port));
  }

  private static void play(Assignment round, Node node, Map<String, Node> nodes) {
    var steps = new ArrayList<StepExecutor.LocalStep>();
    for (Step step : round.onlyFor(node.host().node()).steps()) {
      ControlAddress server = nodes.get(step.server().node()).address();
      Step.LoadedPort load =
          step.load() == null
              ? null
              : new Step.LoadedPort(
                  step.load().port(), nodes.get(step.load().port().node()).address());
      steps.add(
          new StepExecutor.LocalStep(
              new Step(
                  step.client(),
                  step.server(),
                  step.path(),
                  step.context(),
                  server,
                  step.workloads(),
                  load),
              true,
              server));
    }
    node.executor().run(round, steps, outcome -> System.out.println(Json.write(outcome)));
  }
}
