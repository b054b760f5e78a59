package io.rdmabench.runner.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.engine.limit.StallTimeout;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class LoopRunnerTest {
  private static final Duration SLOW_STEP = Duration.ofMillis(30);

  /** Completes so many messages in its one step, which is slow. */
  private static class SlowStep extends Loop {
    private final int messages;

    SlowStep(int messages) {
      this.messages = messages;
    }

    @Override
    void begin(long iterations) {}

    @Override
    void step() {
      long endNanos = System.nanoTime() + SLOW_STEP.toNanos();
      while (System.nanoTime() < endNanos) {
        LockSupport.parkNanos(endNanos - System.nanoTime());
      }
      completed += messages;
    }

    @Override
    void stopPosting() {}

    @Override
    boolean isDone() {
      return true;
    }
  }

  @Test
  void aLongStepIsAPauseUnlessItWasSpentCheckingMessages() {
    assertThat(pass(new SlowStep(1_000_000), task(false, 1)).pausedNanos)
        .isGreaterThanOrEqualTo(SLOW_STEP.toNanos());
    assertThat(pass(new SlowStep(1_000_000), task(true, 1)).pausedNanos).isZero();
    assertThat(pass(new SlowStep(0), task(true, 1)).pausedNanos).isPositive();
  }

  @Test
  void waitingForAReceiverThatAnswersIsNoStall() {
    EndpointTask task = task(true, 1);
    long stepsToStall = StallTimeout.nanos(task) / SLOW_STEP.toNanos() + 2;
    var waiting =
        new SlowStep(0) {
          private long polls;

          @Override
          boolean awaitsOtherFlows() {
            return true;
          }

          @Override
          boolean isDone() {
            return ++polls == stepsToStall;
          }
        };

    assertThat(pass(waiting, task).passNanos()).isGreaterThan(StallTimeout.nanos(task));
  }

  @Test
  void anIdleResponderOfAnAllToAllSleepsBetweenPolls() {
    int polls = 2_000;
    var idle =
        new ResponderLoop() {
          private int polled;

          @Override
          void step() {
            if (++polled == polls) {
              finishAfter(0);
            }
          }
        };
    long startNanos = System.nanoTime();

    pass(idle, task(false, 14));

    // A busy machine can only make this longer. Polls without sleep take a microsecond or two.
    assertThat(Duration.ofNanos((System.nanoTime() - startNanos) / polls))
        .isGreaterThan(Duration.ofNanos(40_000));
  }

  @Test
  void aLoopOfFewStepsWarmsUpForLongerThanItsRateTakesToSettle() {
    EndpointTask task = task(false, 1);
    var runner = new LoopRunner(new SlowStep(1), task, () -> {});

    assertThat(WarmUpPhase.run(runner, task, 1).seconds()).isGreaterThanOrEqualTo(0.3);
  }

  private static LoopRunner pass(Loop loop, EndpointTask task) {
    var runner = new LoopRunner(loop, task, () -> {});
    runner.runPass(Long.MAX_VALUE, LoopRunner.UNLIMITED);
    return runner;
  }

  private static EndpointTask task(boolean verifyEveryMessage, int flows) {
    String settings =
        """
        {"operation": "Write", "measure": "Bandwidth", "transport": "RC", "durationMillis": 1000,
         "threads": 1, "txDepth": 128, "postList": 1, "signalEvery": 1, "completion": "Poll",
         "verify": true, "verifyEveryMessage": %s, "memory": {"type": "Host"}}
        """
            .formatted(verifyEveryMessage);
    var workload = new Workload("writes", 65_536, 1, Json.read(settings, Settings.class));
    return new EndpointTask(
        workload, true, null, null, null, new StepContext(0, flows, flows, null, null));
  }
}
