package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.runner.MeasurementException;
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

  /** Measures one message size. The abort check throws to end the measurement early. */
  public Measurement measure(EndpointTask task, Runnable abortCheck) {
    return thread.call(_ -> run(requireNonNull(connection), task, abortCheck));
  }

  /** Whether the server accepted any message of the last measurement. */
  public boolean hasCompletedAny() {
    return lastWorkers != null && lastWorkers.hasCompletedAny();
  }

  @Override
  public void close() {
    thread.close();
  }

  private Measurement run(VerbsConnection connection, EndpointTask task, Runnable abortCheck) {
    var sampler = new CounterSampler(task);
    try (var workers = new WorkerPool(task, connection, abortCheck, _ -> {})) {
      lastWorkers = workers;
      new Payload(connection, task).fillSources();
      workers.warmUp();
      connection.qps().forEach(qp -> qp.sent = 0);
      sampler.beforeTimedPass();
      workers.runTimedPass();
      sampler.afterTimedPass();
      return MeasurementBuilder.build(task, workers.result(sampler), null);
    } catch (MeasurementException e) {
      throw connection.rootCause(e, task.self()).withObservations(sampler.observations(), null);
    }
  }
}
