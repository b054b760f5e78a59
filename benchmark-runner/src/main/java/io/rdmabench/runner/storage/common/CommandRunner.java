package io.rdmabench.runner.storage.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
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
 * Runs commands with a timeout. Anything that may block on storage runs as a command, because a
 * process that hangs in the kernel can be abandoned, while a thread would keep the JVM from
 * exiting.
 *
 * @param stopped once it is true, every wait ends with a {@link CancellationException}
 */
public record CommandRunner(Duration timeout, BooleanSupplier stopped) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final int NOT_FOUND = 127;
  private static final int MAX_SUMMARY_LENGTH = 300;

  /** A command's exit code, and its standard output and error together. */
  public record CommandResult(int exitCode, String output) {
    public boolean failed() {
      return exitCode != 0;
    }

    public boolean mentions(String... phrases) {
      return Stream.of(phrases).anyMatch(output::contains);
    }

    /** The output as one short sentence, for a message. */
    public String summary() {
      String line = output.strip().replaceAll("\\s+", " ");
      String shown =
          line.isEmpty()
              ? "exit code " + exitCode
              : line.substring(0, Math.min(line.length(), MAX_SUMMARY_LENGTH));
      return shown.endsWith(".") ? shown : shown + ".";
    }
  }

  /** A runner for cleanup, which must continue after a stop. */
  public CommandRunner uncancellable() {
    return new CommandRunner(timeout, () -> false);
  }

  public CommandRunner withTimeout(Duration limit) {
    return new CommandRunner(limit, stopped);
  }

  /** Runs a command. The action describes it in messages, such as {@code Mounting //a/b}. */
  public CommandResult run(String action, List<String> arguments) {
    Process process = start(arguments, Map.of());
    CommandResult result =
        await(
            action,
            process,
            () -> {
              String output = new String(process.getInputStream().readAllBytes(), UTF_8);
              return new CommandResult(process.waitFor(), output);
            });
    process.destroy();
    return requireInstalled(result);
  }

  /** Runs a shell script. Values are passed as $1, $2 and so on, so the shell never parses them. */
  public CommandResult shell(String action, String script, Object... values) {
    return run(
        action,
        Stream.concat(Stream.of("sh", "-c", script, "sh"), Stream.of(values).map(String::valueOf))
            .toList());
  }

  /**
   * Starts a command with only PATH and these variables set. Its messages are then in English,
   * which callers match on, and it inherits no secrets.
   */
  public Process start(List<String> arguments, Map<String, String> variables) {
    // sh searches this PATH, which includes sbin, and exits with 127 if a program is missing.
    String path = requireNonNullElse(System.getenv("PATH"), "/usr/bin");
    var command = new ArrayList<>(List.of("/bin/sh", "-c", "exec \"$@\"", "sh"));
    command.addAll(arguments);
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().put("PATH", path + ":/usr/sbin:/sbin:/usr/bin:/bin");
    builder.environment().putAll(variables);
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes a blocking call that has no equivalent command. If it hangs, its thread is abandoned. */
  public <T> T call(String action, Callable<T> call) {
    var task = new FutureTask<>(call);
    Thread.ofPlatform().name("storage call").daemon().start(task);
    if (!waitUntil(task::isDone)) {
      throw new StorageException(
          Cause.StorageHung,
          "%s did not end within %s.".formatted(action, Times.format(timeout)),
          "Check that the server is up and that RDMA reaches it, and read the kernel's log on"
              + " both. If it is only slow, raise stallTimeout.");
    } else if (task.state() == Future.State.FAILED
        && task.exceptionNow() instanceof RuntimeException failure) {
      throw failure;
    }
    return task.resultNow();
  }

  /** Waits for an event of a process, and kills the process on a timeout or a stop. */
  public <T> T await(String action, Process process, Callable<T> event) {
    try {
      return call(action, event);
    } catch (RuntimeException e) {
      List<ProcessHandle> children = process.descendants().toList();
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
      // Its files and devices stay in use until it has exited.
      uncancellable().waitUntil(() -> !process.isAlive());
      throw e;
    }
  }

  /** Polls a condition, and returns false if the timeout expires first. */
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

  /** Returns the result, or throws if the program was not found. */
  public static CommandResult requireInstalled(CommandResult result) {
    if (result.exitCode() == NOT_FOUND) {
      throw StorageException.setup(
          "A program is missing: " + result.summary(),
          "Install it on this host. The packages are fio, nfs-common or nfs-utils, cifs-utils,"
              + " open-iscsi or iscsi-initiator-utils, kmod and util-linux.");
    }
    return result;
  }
}
