package io.rdmabench.runner.peer;

import io.rdmabench.crds.run.Workload;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.engine.Duty;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** Finds the barrier of each flow: there is one for each round, port of this host and workload. */
final class StartingGates {
  private final Map<PortRound, Map<Workload, IncastBarrier>> barriers = new HashMap<>();

  private record PortRound(int round, String rail) {}

  synchronized IncastBarrier.Flow join(Duty duty, Channel channel) {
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
