package io.rdmabench.runner.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.FakeRunnerClock;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlDialer;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.control.StopSignal;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The flows of an incast of two senders, as its server sees them. */
@Timeout(60)
class IncastBarrierRegistryTest {
  private static final String TASK =
      """
      {"workload": {"test": "incast", "messageSizeBytes": %d, "queuePairs": 1, "settings": {"memory": {}}},
       "self": {"node": "target", "rail": "%s"}, "turn": {"round": 7, "retest": true, "flowsAtServer": 2}}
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
  private final IncastBarrierRegistry barriers = new IncastBarrierRegistry();

  @AfterEach
  void close() {
    channel.close();
    listener.close();
  }

  @Test
  void eachSizeOfARoundHasABarrierOfItsOwn() {
    for (int sizeBytes : new int[] {4096, 65536}) {
      IncastBarrier.Participant first = join(sizeBytes, "rail0");
      IncastBarrier.Participant second = join(sizeBytes, "rail0");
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
        Arrays.asList(
            blocked(() -> start(join(4096, "rail0"))),
            blocked(() -> start(join(65536, "rail0"))),
            blocked(() -> start(join(4096, "rail1"))));

    clock.sleep(Duration.ofSeconds(61));

    flows.forEach(IncastBarrierRegistryTest::assertNotMeasured);
  }

  @Test
  void anAbsentSenderIsWaitedForOnceAndIsNotTimedAloneWhenItComes() {
    CompletableFuture<Void> punctual = blocked(() -> start(join(4096, "rail0")));
    clock.sleep(Duration.ofSeconds(61));
    assertNotMeasured(punctual);

    assertThatThrownBy(() -> start(join(65536, "rail0"))).hasMessageContaining("none was measured");
    assertThatThrownBy(() -> start(join(4096, "rail0"))).hasMessageContaining("none was measured");
  }

  @Test
  void aSenderThatFailsInItsWarmUpFreesTheOthersAtOnce() {
    CompletableFuture<Void> healthy = blocked(() -> start(join(4096, "rail0")));

    join(4096, "rail0").close();

    assertNotMeasured(healthy);
  }

  private IncastBarrier.Participant join(int sizeBytes, String rail) {
    return barriers.join(Json.read(TASK.formatted(sizeBytes, rail), EndpointTask.class), channel);
  }

  private static void start(IncastBarrier.Participant flow) {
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

  private static void assertNotMeasured(CompletableFuture<Void> flow) {
    assertThatThrownBy(flow::join)
        .hasMessageContaining("Not all of the incast's 2 senders became ready");
  }
}
