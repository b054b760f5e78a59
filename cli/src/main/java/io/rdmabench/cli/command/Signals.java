package io.rdmabench.cli.command;

import io.rdmabench.runner.control.StopSignal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Lets a command finish after SIGINT, SIGTERM or SIGHUP. Each begins the JVM's shutdown, which a
 * hook holds up until the command has its exit code. Further signals are ignored, since {@code
 * timeout} and a closing terminal both send two.
 */
public final class Signals {
  /** How long writing the report may take. A pipe that nobody reads would block for ever. */
  private static final long MAX_WRITING_SECONDS = 30;

  private final StopSignal stop = new StopSignal();
  private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
  private final Thread hook = new Thread(this::holdExit, "signal");

  /** Starts to handle signals. Until this call, a signal ends the process at once. */
  public void intercept() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  public StopSignal.Registration whenReceived(Runnable action) {
    return stop.whenRaised(action);
  }

  /** Whether a signal has arrived. It asks the JVM, since our hook may not have run yet. */
  public boolean received() {
    return !removeHook(new Thread(() -> {}));
  }

  /** Lets the process exit with this code. Call it when all output is written. */
  public void release(int code) {
    exitCode.complete(code);
    removeHook(hook);
  }

  private void holdExit() {
    try {
      stop.raise();
    } finally {
      exitCode.completeOnTimeout(ExitCode.ERROR, MAX_WRITING_SECONDS, TimeUnit.SECONDS);
      // Only halt can set the exit code of a JVM that is shutting down.
      Runtime.getRuntime().halt(exitCode.join());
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
