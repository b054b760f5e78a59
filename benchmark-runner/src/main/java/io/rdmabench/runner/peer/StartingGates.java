package io.rdmabench.runner.peer;

import io.rdmabench.crds.report.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.engine.Duty;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Holds the flows of an incast until all are warm. Flows that did not overlap would add up to more
 * than the port ever carried.
 */
final class StartingGates {
  private final Map<Key, CountDownLatch> gates = new ConcurrentHashMap<>();

  private record Key(int round, String rail) {}

  void await(Duty duty, Channel channel) {
    int flows = duty.turn().flowsAtServer();
    if (flows == 1) {
      return;
    }
    var key = new Key(duty.turn().round(), duty.self().rail());
    gates.keySet().removeIf(old -> old.round() < key.round());
    CountDownLatch gate = gates.computeIfAbsent(key, _ -> new CountDownLatch(flows));
    gate.countDown();
    Instant deadline = Instant.now().plus(channel.peerTimeout());
    try {
      while (!gate.await(100, TimeUnit.MILLISECONDS)) {
        channel.check();
        if (Instant.now().isAfter(deadline)) {
          throw incomplete(flows - gate.getCount(), flows);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw incomplete(flows - gate.getCount(), flows);
    }
  }

  private static MeasurementException incomplete(long ready, int flows) {
    return new MeasurementException(
        Cause.Aborted,
        "Only %d of the incast's %d senders became ready.".formatted(ready, flows),
        "See what the other senders of this round reported.");
  }
}
