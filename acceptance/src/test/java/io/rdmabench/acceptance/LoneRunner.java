package io.rdmabench.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.ToRunner;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.stdio.StdioRunner;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A real runner on the paced device, led over its standard input, that measures against itself. */
public final class LoneRunner implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofMinutes(10);
  private static final Endpoint PORT = new Endpoint("localhost", "rail0", "paced0", 1, null, null);

  public final Command.Running running;
  private final ControlAddress address;
  private int round;
  private int charactersRead;

  /** The caller may add settings of the device to the command. */
  public LoneRunner(UnaryOperator<Command> settings) {
    running =
        settings
            .apply(PacedDevice.rdmabench(StdioRunner.ARGUMENT).env("PACED_MOVE_DATA", 1))
            .withOnlyLoopback()
            .inputFromPipe()
            .start();
    var task = new ToRunner.Measure("token", null, List.of(), false);
    send(new ToRunner.Start(PORT.node(), UUID.randomUUID().toString(), LIMIT.toMillis(), task));
    address = ((FromRunner.Ready) readUntil(FromRunner.Ready.class).getLast()).address();
  }

  /** Starts a round in which so many flows each measure these workloads. */
  public Assignment begin(int flows, List<Workload> workloads) {
    var step =
        new Step(
            PORT,
            PORT,
            new PathAttributes(4096, 0, 0, null),
            new StepContext(++round, 1, null),
            address,
            IntStream.range(0, workloads.size()).boxed().toList(),
            null);
    var assignment =
        new Assignment(
            round,
            workloads,
            Collections.nCopies(flows, step),
            List.of(),
            List.of(),
            List.of(),
            false);
    assign(assignment);
    return assignment;
  }

  public void assign(Assignment assignment) {
    send(new ToRunner.Assign(assignment, Map.of()));
  }

  /** Waits for the end of the round, and returns its outcomes. */
  public List<Outcome> outcomes() {
    return readUntil(FromRunner.RoundFinished.class).stream()
        .filter(FromRunner.VerbsResult.class::isInstance)
        .map(result -> ((FromRunner.VerbsResult) result).outcome())
        .toList();
  }

  /** A bandwidth test of writes on one queue pair. */
  public static Workload writes(long bytes, Duration duration, boolean verifyEveryMessage) {
    String settings =
        """
        {"operation": "Write", "measure": "Bandwidth", "transport": "RC", "durationMillis": %d,
         "threads": 1, "txDepth": 128, "postList": 1, "signalEvery": 1, "completion": "Poll",
         "verify": true, "verifyEveryMessage": %s, "memory": {"type": "Host"}}
        """
            .formatted(duration.toMillis(), verifyEveryMessage);
    return new Workload("writes", bytes, 1, Json.read(settings, Settings.class));
  }

  @Override
  public void close() {
    running.close();
  }

  private void send(ToRunner message) {
    try {
      OutputStream input = running.process().getOutputStream();
      input.write((Json.write(message) + "\n").getBytes(UTF_8));
      input.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<FromRunner> readUntil(Class<? extends FromRunner> last) {
    var messages = new ArrayList<FromRunner>();
    await()
        .atMost(LIMIT)
        .pollInterval(Duration.ofMillis(200))
        .failFast("the runner has ended", () -> !running.process().isAlive())
        .until(
            () -> {
              String out = running.out();
              int end = out.lastIndexOf('\n') + 1;
              out.substring(charactersRead, end)
                  .lines()
                  .filter(line -> line.startsWith(FromRunner.PREFIX))
                  .map(
                      line ->
                          Json.read(line.substring(FromRunner.PREFIX.length()), FromRunner.class))
                  .filter(message -> !(message instanceof FromRunner.Heartbeat))
                  .forEach(messages::add);
              charactersRead = end;
              assertThat(messages).noneMatch(FromRunner.Failed.class::isInstance);
              return messages.stream().anyMatch(last::isInstance);
            });
    return messages;
  }
}
