package io.rdmabench.runner.agent;

import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** Finds the barrier of each flow: there is one for each round, port of this host and workload. */
final class IncastBarrierRegistry {
  private final Map<PortRound, Map<Workload, IncastBarrier>> barriers = new HashMap<>();

  private record PortRound(int round, String rail) {}

  synchronized IncastBarrier.Participant join(EndpointTask duty, ControlChannel channel) {
    int flows = duty.turn().flowsAtServer();
    if (flows == 1) {
      return new IncastBarrier(1, () -> false).join(channel);
    }
    var key = new PortRound(duty.turn().round(), duty.self().rail());
    barriers.keySet().removeIf(old -> old.round() < key.round());
    Map<Workload, IncastBarrier> ofPort =
        barriers.computeIfAbsent(key, _ -> new ConcurrentHashMap<>());
    // To wait for an absent sender again in each workload would outlast the round.
    BooleanSupplier senderIsAbsent =
        () -> ofPort.values().stream().anyMatch(IncastBarrier::hasTimedOut);
    return ofPort
        .computeIfAbsent(duty.workload(), _ -> new IncastBarrier(flows, senderIsAbsent))
        .join(channel);
  }
}
