package io.rdmabench.runner.perftest;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.agent.Outcomes;
import io.rdmabench.runner.control.ControlDialer;
import io.rdmabench.runner.control.StopSignal;
import io.rdmabench.runner.engine.PerftestSession;
import io.rdmabench.runner.engine.setup.ConnectionInfo;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Executes the steps of one test against a perftest server. The server accepts only one connection
 * before it exits, so the connection is made at the first step and kept for any retest.
 */
public final class PerftestClient implements AutoCloseable {
  public static final int DEFAULT_PORT = 18515;

  private final ControlAddress address;
  private final Duration timeout;
  private final boolean mtuDeclared;
  private final ServerFlags flags;
  private final Consumer<String> notes;
  private final PerftestSession session = new PerftestSession();
  private final StopSignal stop = new StopSignal();
  private @Nullable PerftestSocket socket;
  private @Nullable PerftestProtocol protocol;
  private @Nullable Measurement latest;
  private boolean broken;

  /** Creates a client. If the user declared the MTU, a server with a smaller one is refused. */
  public PerftestClient(
      ControlAddress address,
      Duration timeout,
      boolean mtuDeclared,
      ServerFlags flags,
      Consumer<String> notes) {
    this.address = address;
    this.timeout = timeout;
    this.mtuDeclared = mtuDeclared;
    this.flags = flags;
    this.notes = notes;
  }

  /** Runs a step's workloads until one fails, which leaves the queue pairs unusable. */
  public void run(Step step, List<Workload> workloads, Consumer<Outcome> outcomes) {
    var server =
        new PerftestServer(
            address,
            EndpointTask.forClient(
                step, Collections.max(workloads, comparingLong(Workload::messageSizeBytes))),
            flags);
    for (Workload workload : workloads) {
      if (broken || stop.isRaised()) {
        return;
      }
      try {
        if (socket == null) {
          session.connect(server.task(), ours -> handshake(server, ours));
        }
        latest = measure(EndpointTask.forClient(step, workload), server);
        outcomes.accept(latest);
      } catch (MeasurementException e) {
        broken = true;
        if (!stop.isRaised()) {
          outcomes.accept(
              Outcomes.problem(
                  step, workload, e.seenOn(step.client().label()), /* asClient= */ true));
        }
      }
    }
  }

  /** Ends the current measurement, and cancels all later ones. Any thread may call it. */
  public void stop() {
    stop.raise();
  }

  @Override
  public void close() {
    try (session;
        PerftestSocket _ = socket) {
      if (protocol != null && latest != null) {
        protocol.close(latest);
      }
    } catch (MeasurementException e) {
      if (!broken && !stop.isRaised()) {
        notes.accept(
            "warning: The figures are valid, but could not be sent to the server. %s %s"
                .formatted(e.getMessage(), e.remedy()));
      }
    }
  }

  private ConnectionInfo handshake(PerftestServer server, ConnectionInfo ours) {
    notes.accept(
        "Calling %s, where this must be running: %s"
            .formatted(address.label(), server.commandLine()));
    socket =
        ControlDialer.dialWithRetries(
            "The perftest server",
            address,
            timeout,
            RunnerClock.SYSTEM,
            stop,
            server.remedy(),
            (socket, _) -> new PerftestSocket(socket, timeout, server));
    // The server may be frozen, so a stop closes the socket without waiting for a reply.
    var _ = stop.whenRaised(socket::close);
    protocol = new PerftestProtocol(socket, server);
    ConnectionInfo theirs = protocol.open(ours);
    if (theirs.mtuBytes() < ours.mtuBytes()) {
      String offers =
          "offers an MTU of only %d, not %d".formatted(theirs.mtuBytes(), ours.mtuBytes());
      if (mtuDeclared) {
        throw server.mismatch(
            offers, "Raise the MTU of its port, or leave -m out. " + server.remedy());
      }
      notes.accept("note: The server %s, so the test runs at that.".formatted(offers));
    }
    return theirs;
  }

  /**
   * Measures one size. A failure is blamed on the server, not on the fabric, if it disconnected or
   * was started with other flags.
   */
  private Measurement measure(EndpointTask task, PerftestServer server) {
    try {
      return session.measure(task, stop);
    } catch (MeasurementException e) {
      if (requireNonNull(socket).hasHungUp()) {
        throw server.lost("hung up during the measurement");
      } else if (e.kind() == Cause.CompletionError && !session.hasCompletedAny()) {
        throw server.mismatch(
            "took no %s of %s, so it was probably started for another operation or a smaller size"
                .formatted(
                    task.settings().operation().name().toLowerCase(Locale.ROOT),
                    Sizes.format(task.workload().messageSizeBytes())),
            "This end saw: %s %s".formatted(e.getMessage(), server.remedy()));
      } else if (e.kind() == Cause.Unreachable) {
        throw new MeasurementException(
            e.kind(),
            e.getMessage(),
            e.remedy() + " A server with another -c, -d or -x looks the same. " + server.remedy());
      }
      throw e;
    }
  }
}
