package io.rdmabench.runner.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.runner.FakeRunnerClock;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlDialer;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.control.StopSignal;
import io.rdmabench.runner.engine.FlowBarrier;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The flows of an incast of two senders, as its server sees them. */
@Timeout(60)
class PortBarriersTest {
  private static final String TASK =
      """
      {"workload": {"test": "incast", "messageSizeBytes": %d, "queuePairs": 1, "settings": {"memory": {}}},
       "self": {"node": "target", "rail": "%s"}, "turn": {"round": 7, "flowsAtServer": 2%s}}
      """;

  private final FakeRunnerClock clock = new FakeRunnerClock();
  private final ControlConfig config = new ControlConfig("secret", Duration.ofMinutes(1), clock);
  private final ControlListener listener =
      ControlListener.start(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
          config,
          peer -> {
            var _ = catchThrowable(() -> peer.receive(PeerRequest.class));
          },
          _ -> {});
  private final ControlChannel channel =
      ControlDialer.dial(
          "sender", new ControlAddress("127.0.0.1", listener.port()), config, new StopSignal());
  private final PortBarriers barriers = new PortBarriers();

  @AfterEach
  void close() {
    channel.close();
    listener.close();
  }

  @Test
  void eachSizeOfARoundHasABarrierOfItsOwn() {
    for (int sizeBytes : new int[] {4096, 65536}) {
      FlowBarrier first = join(sizeBytes, "rail0", "").over(channel);
      FlowBarrier second = join(sizeBytes, "rail0", "").over(channel);
      CompletableFuture<Void> started = blocked(() -> start(first));

      start(second);
      started.join();

      // Its next warm-up would slow the flow that is still being timed.
      CompletableFuture<Void> ended = blocked(first::awaitEnd);
      second.awaitEnd();
      ended.join();
    }
  }

  @Test
  void flowsOfOtherSizesOrPortsDoNotStandInForASender() {
    var flows =
        List.of(
            blocked(() -> start(join(4096, "rail0", "").over(channel))),
            blocked(() -> start(join(65536, "rail0", "").over(channel))),
            blocked(() -> start(join(4096, "rail1", "").over(channel))));

    assertThat(flows).noneMatch(CompletableFuture::isDone);
    clock.sleep(Duration.ofSeconds(61));

    flows.forEach(CompletableFuture::join);
  }

  @Test
  void aSenderThatWasGivenUpIsNotTimedAloneWhenItComes() {
    CompletableFuture<Void> punctual = blocked(() -> start(join(4096, "rail0", "").over(channel)));
    clock.sleep(Duration.ofSeconds(61));
    punctual.join();

    assertThatThrownBy(() -> start(join(4096, "rail0", "").over(channel)))
        .hasMessageContaining("had started without it");
  }

  @Test
  void aFlowThatFailsInItsWarmUpFreesTheOthersAtOnceAndBreaksItsRing() {
    String ring = ", \"ring\": {\"nodes\": 4, \"bytes\": 4096}";
    FlowBarrier healthy = join(4096, "rail0", ring).over(channel);
    CompletableFuture<Void> started = blocked(() -> start(healthy));
    assertThat(healthy.ring().orElseThrow().isBroken()).isFalse();

    join(4096, "rail0", ring).close();

    started.join();
    assertThat(healthy.ring().orElseThrow().isBroken()).isTrue();
  }

  @Test
  void aLatencyTestCountsOnlyIfItsLoadRanThroughout() {
    String load = ", \"experiment\": {\"kind\": \"Load\"}";
    var query = new LoadWatch.LoadQuery(7, new PortId("target", "rail0"));
    var watch = new LoadWatch(() -> LoadWatch.awaitLoad(barriers, query, channel));
    CompletableFuture<Void> timed = blocked(() -> start(watch));

    FlowBarrier first = join(4096, "rail0", load).over(channel);
    CompletableFuture<Void> started = blocked(() -> start(first));
    assertThat(timed).isNotDone();
    PortBarrier.Flow second = join(4096, "rail0", load);
    start(second.over(channel));
    started.join();
    timed.join();
    watch.awaitEnd();

    second.close();
    first.awaitEnd();
    assertThatThrownBy(watch::awaitEnd).hasMessage("The load ended before the latency test did.");
  }

  private PortBarrier.Flow join(int sizeBytes, String rail, String context) {
    return barriers.join(Json.read(TASK.formatted(sizeBytes, rail, context), EndpointTask.class));
  }

  private static void start(FlowBarrier flow) {
    flow.awaitStart(() -> {});
  }

  /** Returns once the step is waiting at its barrier, and fails if it goes through. */
  private static CompletableFuture<Void> blocked(Runnable step) {
    var thread = new CompletableFuture<Thread>();
    CompletableFuture<Void> result =
        CompletableFuture.runAsync(
            step, task -> thread.complete(Thread.ofPlatform().daemon().start(task)));
    while (!result.isDone() && thread.join().getState() != Thread.State.TIMED_WAITING) {
      Thread.yield();
    }
    assertThat(result).isNotDone();
    return result;
  }
}
