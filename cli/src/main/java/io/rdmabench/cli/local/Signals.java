package io.rdmabench.cli.local;

import io.rdmabench.cli.Main;
import io.rdmabench.runner.control.StopSignal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Lets a command finish after SIGINT, SIGTERM or SIGHUP. Each begins the JVM's shutdown, which a
 * hook holds up until the command has its exit code. Further signals change nothing, as they must:
 * {@code timeout} and a closing terminal both send two.
 */
public final class Signals {
  /** Counted from the end of the clean-up. Output to a pipe that nobody reads would never end. */
  private static final long MAX_WRITING_SECONDS = 30;

  private final StopSignal stop = new StopSignal();
  private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
  private final Thread hook = new Thread(this::holdExit, "signal");

  /** Until this call, a signal ends the process at once. */
  void intercept() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  StopSignal.Registration whenReceived(Runnable action) {
    return stop.whenRaised(action);
  }

  /** It asks the JVM, since another hook may have ended some work before ours has run. */
  boolean received() {
    return !removeHook(new Thread(() -> {}));
  }

  /** Call it when all output is written. */
  public void release(int code) {
    exitCode.complete(code);
    removeHook(hook);
  }

  private void holdExit() {
    try {
      stop.raise();
    } finally {
      // A JVM that is shutting down takes another exit code in no other way.
      Runtime.getRuntime()
          .halt(
              exitCode
                  .completeOnTimeout(Main.NOT_MEASURED, MAX_WRITING_SECONDS, TimeUnit.SECONDS)
                  .join());
    }
  }

  /** False once the shutdown has begun. */
  private static boolean removeHook(Thread thread) {
    try {
      Runtime.getRuntime().removeShutdownHook(thread);
      return true;
    } catch (IllegalStateException shuttingDown) {
      return false;
    }
  }
}
