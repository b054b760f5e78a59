package io.rdmabench.runner.agent;

import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.FlowBarrier;
import io.rdmabench.runner.engine.MeasurementSession;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.tcp.TcpSession;

/** Chooses the session that measures a task's transport. */
final class Sessions {
  private Sessions() {}

  static Measurement measure(EndpointTask task, ControlChannel channel, FlowBarrier barrier) {
    return task.settings().transport() == Transport.TCP
        ? TcpSession.measure(task, channel, barrier)
        : MeasurementSession.measure(task, channel, barrier);
  }
}
