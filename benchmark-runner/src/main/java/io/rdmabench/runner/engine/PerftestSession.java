package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.control.StopSignal;
import io.rdmabench.runner.engine.loop.WorkerPool;
import io.rdmabench.runner.engine.setup.ConnectionInfo;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Payload;
import io.rdmabench.runner.engine.setup.QpConnector;
import io.rdmabench.runner.engine.setup.VerbsConnection;
import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.engine.stats.CounterSampler;
import io.rdmabench.runner.engine.stats.MeasurementBuilder;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Measures writes or reads against a perftest server, which only provides its memory. One
 * connection serves every message size, and any retest.
 */
public final class PerftestSession implements AutoCloseable {
  private final SessionThread thread = new SessionThread();
  private @Nullable VerbsConnection connection;
  private @Nullable WorkerPool lastWorkers;

  /** Connects to the server. Call it once, with the task of the largest message size. */
  public void connect(EndpointTask task, UnaryOperator<ConnectionInfo> handshake) {
    connection =
        thread.call(
            scope -> {
              if (VerbsDevice.open(scope, task.self().device()).queryDevice().iwarp()) {
                throw MeasurementException.setup(
                    "iWARP connects only through librdmacm, which needs rdmabench on both ends.",
                    "Run rdmabench serve on the peer.");
              }
              return new QpConnector(VerbsResources.create(scope, task), task)
                  .toPerftest(handshake);
            });
  }

  /**
   * Measures one message size. A stop ends it early, and throws unless enough was timed to keep.
   */
  public Measurement measure(EndpointTask task, StopSignal stop) {
    return thread.call(_ -> run(requireNonNull(connection), task, stop));
  }

  /** Whether the server accepted any message of the last measurement. */
  public boolean hasCompletedAny() {
    return lastWorkers != null && lastWorkers.hasCompletedAny();
  }

  @Override
  public void close() {
    thread.close();
  }

  private Measurement run(VerbsConnection connection, EndpointTask task, StopSignal stop) {
    var sampler = new CounterSampler(task);
    var ending = new Ending();
    try (var _ = stop.whenRaised(ending::stop);
        var workers =
            new WorkerPool(task, connection, ending::check, _ -> {}, () -> ending.isEarly, null)) {
      lastWorkers = workers;
      new Payload(connection, task).fillSources();
      workers.warmUp();
      connection.qps().forEach(qp -> qp.sent = 0);
      sampler.beforeTimedPass();
      ending.passBeganNanos = System.nanoTime();
      workers.runTimedPass();
      sampler.afterTimedPass();
      return MeasurementBuilder.build(task, workers.result(sampler), null);
    } catch (MeasurementException e) {
      throw connection.rootCause(e, task.self()).withObservations(sampler.observations(), null);
    }
  }

  /** What a stop does to one measurement. The server is passive, so this end decides alone. */
  private static final class Ending {
    volatile @Nullable Long passBeganNanos;
    volatile boolean isEarly;
    private volatile boolean isAborted;

    void stop() {
      Long began = passBeganNanos;
      isEarly =
          began != null && System.nanoTime() - began >= ControlChannel.MIN_KEPT_PASS.toNanos();
      isAborted = !isEarly;
    }

    void check() {
      if (isAborted) {
        throw MeasurementException.stopped();
      }
    }
  }
}
