package io.rdmabench.runner.storage.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.crds.units.Times;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Runs programs, each with a deadline. What may wait on storage is left to one, since a process
 * that hangs in the kernel can be left behind and a thread cannot.
 */
public final class CommandRunner {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final int NOT_FOUND = 127;
  private static final int MAX_CHARACTERS_SAID = 300;

  private final Duration timeout;
  private final BooleanSupplier stopped;

  /** How a program ended, and what it wrote to either stream. */
  public record CommandResult(int exitCode, String output) {
    public boolean failed() {
      return exitCode != 0;
    }

    public boolean mentions(String... phrases) {
      return Stream.of(phrases).anyMatch(output::contains);
    }

    /** Its words as one sentence. */
    public String said() {
      String line = output.strip().replaceAll("\\s+", " ");
      String shown =
          line.isEmpty()
              ? "exit code " + exitCode
              : line.substring(0, Math.min(line.length(), MAX_CHARACTERS_SAID));
      return shown.endsWith(".") ? shown : shown + ".";
    }
  }

  /** Once {@code stopped} says so, every wait ends with a {@link CancellationException}. */
  public CommandRunner(Duration patience, BooleanSupplier stopped) {
    this.timeout = patience;
    this.stopped = stopped;
  }

  /** For clean-up, which goes on after a stop. */
  public CommandRunner uncancellable() {
    return new CommandRunner(timeout, () -> false);
  }

  public CommandRunner withTimeout(Duration limit) {
    return new CommandRunner(limit, stopped);
  }

  public Duration timeout() {
    return timeout;
  }

  /** What it is doing is for messages, such as {@code Mounting //a/b}. */
  public CommandResult run(String doing, List<String> words) {
    Process process = start(words, Map.of());
    CommandResult result =
        await(
            doing,
            process,
            () -> {
              String output = new String(process.getInputStream().readAllBytes(), UTF_8);
              return new CommandResult(process.waitFor(), output);
            });
    process.destroy();
    return requireInstalled(result);
  }

  /** Values reach the script as $1, $2 and so on, and so stay text. */
  public CommandResult shell(String doing, String script, Object... values) {
    return run(
        doing,
        Stream.concat(Stream.of("sh", "-c", script, "sh"), Stream.of(values).map(String::valueOf))
            .toList());
  }

  /**
   * Its messages are in English, so that they can be told apart, and it sees none of our secrets
   * but these.
   */
  public Process start(List<String> words, Map<String, String> variables) {
    // Through sh, so that a program that is missing is looked for in sbin too, and fails like any
    // other.
    var builder =
        new ProcessBuilder(
                Stream.concat(Stream.of("/bin/sh", "-c", "exec \"$@\"", "sh"), words.stream())
                    .toList())
            .redirectErrorStream(true);
    builder.environment().clear();
    builder
        .environment()
        .put(
            "PATH",
            requireNonNullElse(System.getenv("PATH"), "/usr/bin")
                + ":/usr/sbin:/sbin:/usr/bin:/bin");
    builder.environment().putAll(variables);
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For what no program can do for us. A call that hangs is left to its thread. */
  public <T> T call(String doing, Callable<T> call) {
    var task = new FutureTask<>(call);
    Thread.ofPlatform().name("storage call").daemon().start(task);
    if (!waitUntil(task::isDone)) {
      throw new StorageException(
          StorageOutcome.Cause.StorageHung,
          "%s did not end within %s.".formatted(doing, Times.format(timeout)),
          "Check that the server is up and that RDMA reaches it, and read the kernel's log on"
              + " both. If it is only slow, raise stallTimeout.");
    } else if (task.state() == Future.State.FAILED
        && task.exceptionNow() instanceof RuntimeException failure) {
      throw failure;
    }
    return task.resultNow();
  }

  /** Waits for something that a process will do, and kills the process if it does not. */
  public <T> T await(String doing, Process process, Callable<T> event) {
    try {
      return call(doing, event);
    } catch (RuntimeException e) {
      List<ProcessHandle> children = process.descendants().toList();
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
      // Its files and devices are in use until it has gone.
      uncancellable().waitUntil(() -> !process.isAlive());
      throw e;
    }
  }

  /** False if the deadline comes first. */
  public boolean waitUntil(BooleanSupplier done) {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    while (!stopped.getAsBoolean()) {
      if (done.getAsBoolean()) {
        return true;
      } else if (System.nanoTime() - deadlineNanos > 0) {
        return false;
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
    throw new CancellationException();
  }

  /** The same result, unless it says that a program is not installed. */
  public static CommandResult requireInstalled(CommandResult result) {
    if (result.exitCode() == NOT_FOUND) {
      throw StorageException.setup(
          "A program is missing: " + result.said(),
          "Install it on this host. The packages are fio, nfs-common or nfs-utils, cifs-utils,"
              + " open-iscsi or iscsi-initiator-utils, kmod and util-linux.");
    }
    return result;
  }
}
