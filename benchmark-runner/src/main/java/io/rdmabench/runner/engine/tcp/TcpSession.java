package io.rdmabench.runner.engine.tcp;

import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.FlowBarrier;
import io.rdmabench.runner.engine.setup.EndpointTask;

/** Runs one endpoint of a TCP measurement. */
public final class TcpSession {
  private TcpSession() {}

  @SuppressWarnings("DoNotCallSuggester")
  public static Measurement measure(
      EndpointTask task, ControlChannel channel, FlowBarrier barrier) {
    throw channel.exchangeFailure(
        MeasurementException.setup("TCP cannot be measured yet.", "Use transport RC."));
  }
}
