package io.rdmabench.acceptance.cluster;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Polls, with a deadline that only a fault can reach. */
final class Eventually {
  private Eventually() {}

  static void holds(ThrowingRunnable assertion) {
    polling().pollInterval(Duration.ofMillis(500)).untilAsserted(assertion);
  }

  /** For a source that costs nothing to ask. */
  static <T> T get(Callable<T> source, Predicate<T> wanted) {
    return polling().until(source, wanted);
  }

  private static ConditionFactory polling() {
    // Tests run side by side, so another thread's exception is not this test's.
    return await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(ControlPlane.TIMEOUT);
  }
}
