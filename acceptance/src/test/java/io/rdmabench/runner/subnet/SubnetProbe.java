package io.rdmabench.runner.subnet;

import io.rdmabench.acceptance.Command;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.protocol.SurveyStep.LocalPort;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.ffm.umad.Umad;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** Calls this package in a process of its own, since ibsim has to be preloaded. It prints JSON. */
public final class SubnetProbe {
  private static final int TIMED_RUNS = 5;

  private SubnetProbe() {}

  /** How long it took to find so many nodes, the first time in this JVM and the last. */
  public record Timing(int nodes, double firstSeconds, double lastSeconds) {}

  /**
   * The modes are {@code survey}, {@code routes GO_FILE LID...}, which waits for that file before
   * it finishes the routes, {@code time-discovery} and {@code time-survey}.
   */
  public static Command command(Object... arguments) {
    return Command.of(Command.java(), "@" + Command.ROOT.resolve("packaging/jvm.options"))
        .with("-cp", System.getProperty("java.class.path"))
        .with(SubnetProbe.class.getName())
        .with(arguments);
  }

  static void main(String[] arguments) {
    List<LocalPort> ports = SubnetSurveyor.localPorts();
    var step = new SurveyStep("prober", ports, false);
    var surveyor = new SubnetSurveyor("prober", 0);
    Object result =
        switch (arguments[0]) {
          case "survey" -> surveyor.run(step, 0).getFirst();
          case "routes" -> routes(ports.getFirst(), arguments);
          case "time-discovery" -> time(() -> discover(ports.getFirst()));
          case "time-survey" -> time(() -> surveyor.run(step, 0).getFirst().nodes().size());
          default -> throw new IllegalArgumentException(arguments[0]);
        };
    System.out.println(Json.write(result));
  }

  private static Object routes(LocalPort port, String[] arguments) {
    List<RouteCounters> followed =
        Stream.of(arguments)
            .skip(2)
            .map(lid -> RouteCounters.follow(port.device(), port.port(), Integer.parseInt(lid)))
            .map(route -> route.orElseThrow())
            .toList();
    System.err.println("followed");
    while (!Files.exists(Path.of(arguments[1]))) {
      RunnerClock.SYSTEM.sleep(Duration.ofMillis(10));
    }
    return followed.stream().map(route -> route.finish().orElse(null)).toList();
  }

  /** What ibnetdiscover does too: nodes and cables, without tables or counters. */
  private static int discover(LocalPort port) {
    var subnet = new Subnet(Origin.of(new Umad(), port));
    subnet.discover(
        new QueryBudget(RunnerClock.SYSTEM, 0, SurveyStep.TIME_LIMIT, () -> false),
        new HashMap<>());
    return subnet.nodes().size();
  }

  private static Timing time(IntSupplier search) {
    double[] seconds = new double[TIMED_RUNS];
    int nodes = 0;
    for (int run = 0; run < TIMED_RUNS; run++) {
      long start = System.nanoTime();
      nodes = search.getAsInt();
      seconds[run] = (System.nanoTime() - start) / 1e9;
    }
    return new Timing(nodes, seconds[0], seconds[TIMED_RUNS - 1]);
  }
}
