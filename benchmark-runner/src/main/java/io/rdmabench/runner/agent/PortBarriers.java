package io.rdmabench.runner.agent;

import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The barriers of a runner's ports, which its clients and its server share. */
final class PortBarriers {
  private final Map<Key, PortBarrier> barriers = new HashMap<>();

  private record Key(int round, PortId port, Workload workload, boolean isLoad) {}

  synchronized PortBarrier.Flow join(EndpointTask task) {
    StepContext context = task.context();
    var key =
        new Key(
            context.round(), task.self().id(), task.workload(), context.is(Experiment.Kind.Load));
    if (task.flowsAtPort() == 1 && !key.isLoad()) {
      return new PortBarrier(1).join(task);
    }
    barriers.keySet().removeIf(old -> old.port().equals(key.port()) && old.round() < key.round());
    return barriers.computeIfAbsent(key, _ -> new PortBarrier(task.flowsAtPort())).join(task);
  }

  /** Forgets a port's barriers. A server of many runs meets each round's number again. */
  synchronized void forget(PortId port) {
    barriers.keySet().removeIf(key -> key.port().equals(port));
  }

  /** The barrier of the load on a port, once one of its flows has come. */
  synchronized Optional<PortBarrier> ofLoad(int round, PortId port) {
    return barriers.entrySet().stream()
        .filter(
            each ->
                each.getKey().isLoad()
                    && each.getKey().round() == round
                    && each.getKey().port().equals(port))
        .map(Map.Entry::getValue)
        .findAny();
  }
}
