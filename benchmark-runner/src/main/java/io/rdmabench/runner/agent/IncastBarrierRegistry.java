package io.rdmabench.runner.agent;

import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** Keeps the incast barriers of a server: one for each round, local port and workload. */
final class IncastBarrierRegistry {
  private final Map<PortRound, Map<Workload, IncastBarrier>> barriers = new HashMap<>();

  private record PortRound(int round, String rail) {}

  synchronized IncastBarrier.Participant join(EndpointTask task, ControlChannel channel) {
    int flows = task.context().flowsAtServer();
    if (flows == 1) {
      return new IncastBarrier(1, () -> false).join(channel);
    }
    var key = new PortRound(task.context().round(), task.self().rail());
    barriers.keySet().removeIf(old -> old.round() < key.round());
    Map<Workload, IncastBarrier> ofPort =
        barriers.computeIfAbsent(key, _ -> new ConcurrentHashMap<>());
    // Waiting for an absent sender again in every workload would exceed the round's deadline.
    BooleanSupplier senderIsAbsent =
        () -> ofPort.values().stream().anyMatch(IncastBarrier::hasTimedOut);
    return ofPort
        .computeIfAbsent(task.workload(), _ -> new IncastBarrier(flows, senderIsAbsent))
        .join(channel);
  }
}
