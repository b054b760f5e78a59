package io.rdmabench.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import io.rdmabench.cli.input.ListedHost;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.RunnerLog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.FailableConsumer;

/**
 * The ssh or srun of one host, and its three streams. No call blocks on the host for longer than it
 * is told to.
 */
public final class HostProcess implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(500);
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(2);
  private static final int MAX_LINE_BYTES = 16 * 1024 * 1024;
  private static final int MAX_LOG_CHARS = 16 * 1024;
  private static final int MAX_QUOTED_CHARS = 300;
  private static final int WRITE_BYTES = 256 * 1024;
  private static final String END_OF_LOGIN = FromRunner.PREFIX + "connected\n";
  private static final Executor WRITERS =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("host input").daemon().factory());

  private final Process process;

  /** The lines that are meant for us, without their prefix. An empty value marks the end. */
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

  private final StringBuilder log = new StringBuilder();
  private CompletableFuture<?> lastWrite = CompletableFuture.completedFuture(null);
  private volatile boolean truncated;
  private volatile boolean printedOtherLines;
  private volatile boolean ended;

  /**
   * In a session of its own it has no terminal: it cannot ask a question, and Ctrl-C reaches only
   * us.
   */
  HostProcess(Launcher launcher, ListedHost host) throws IOException {
    var builder = new ProcessBuilder("setsid", launcher.program());
    builder.command().addAll(launcher.arguments(host));
    launcher.prepare(builder.environment());
    process = builder.start();
    // A read from a pipe would hold a virtual thread's carrier.
    Thread.ofPlatform().name("host output").daemon().start(this::readAll);
  }

  /**
   * Waits for a line. It is empty at the end of the output, or after this much silence. Time in
   * which this process stood still does not count.
   *
   * @param meanwhile runs at least twice a second
   */
  public Optional<String> receive(Duration silence, Runnable meanwhile)
      throws InterruptedException {
    for (long ticks = silence.dividedBy(TICK); ticks > 0 && !ended; ticks--) {
      readErrors();
      meanwhile.run();
      Optional<String> line = lines.poll(TICK.toMillis(), TimeUnit.MILLISECONDS);
      if (line != null) {
        ended = line.isEmpty();
        return line;
      }
    }
    return Optional.empty();
  }

  /** Whether the output has ended. If not, a {@link #receive} that gave nothing met silence. */
  public boolean hasEnded() {
    return ended;
  }

  public void send(String line) {
    send((line + "\n").getBytes(UTF_8), () -> {});
  }

  /** Writes in the background, and calls back after each part. */
  void send(byte[] bytes, Runnable progress) {
    afterLastWrite(
        input -> {
          for (int done = 0; done < bytes.length; done += WRITE_BYTES) {
            input.write(bytes, done, Math.min(WRITE_BYTES, bytes.length - done));
            input.flush();
            progress.run();
          }
        });
  }

  /** Closes its input, on which the far end cleans up and exits. */
  public void endInput() {
    afterLastWrite(OutputStream::close);
  }

  /** The end of what it printed besides its messages. */
  public RunnerLog log(String node) {
    return new RunnerLog(node, logText(), truncated);
  }

  /** Whether anything else has appeared on its standard output. */
  boolean printedOtherLines() {
    return printedOtherLines;
  }

  /** After the end of the output: the exit status as a sentence. It waits for the last errors. */
  public String describeExit() throws InterruptedException {
    boolean exited = process.waitFor(EXIT_TIMEOUT);
    readErrors();
    return exited
        ? "Its command ended with status %d.".formatted(process.exitValue())
        : "Its output ended.";
  }

  /**
   * A sentence that quotes the last lines that pass the filter, or nothing. It starts with a space.
   */
  public String quote(Predicate<String> wanted) {
    List<String> said =
        logText()
            .lines()
            .map(String::strip)
            .filter(not(String::isEmpty))
            .filter(wanted)
            .distinct()
            .toList();
    String last = String.join(" ", said.subList(Math.max(0, said.size() - 3), said.size()));
    return last.isEmpty()
        ? ""
        : " It said: \"%s\"".formatted(StringUtils.abbreviateMiddle(last, "...", MAX_QUOTED_CHARS));
  }

  /** Ends the process, and any that it started, such as the ssh to a jump host. */
  @Override
  public void close() {
    endInput();
    lines.add(Optional.empty());
    if (process.isAlive()) {
      List<ProcessHandle> all =
          Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
      all.forEach(ProcessHandle::destroy);
      var _ =
          process
              .onExit()
              .completeOnTimeout(process, EXIT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
              .join();
      all.forEach(ProcessHandle::destroyForcibly);
    }
  }

  String logText() {
    synchronized (log) {
      return log.toString();
    }
  }

  private synchronized void afterLastWrite(FailableConsumer<OutputStream, IOException> action) {
    lastWrite =
        lastWrite.thenRunAsync(
            () -> {
              try {
                action.accept(process.getOutputStream());
              } catch (IOException ended) {
                // The end of its output tells the caller.
              }
            },
            WRITERS);
  }

  /** A login script may print without end, so a line has a limit. */
  private void readAll() {
    var line = new ByteArrayOutputStream();
    byte[] buffer = new byte[8192];
    try (InputStream output = process.getInputStream()) {
      for (int count = output.read(buffer); count >= 0; count = output.read(buffer)) {
        int start = 0;
        for (int end = 0; end < count; end++) {
          if (buffer[end] == '\n') {
            line.write(buffer, start, end - start);
            deliver(line.toString(UTF_8));
            line.reset();
            start = end + 1;
          }
        }
        line.write(buffer, start, line.size() < MAX_LINE_BYTES ? count - start : 0);
      }
      deliver(line.toString(UTF_8));
    } catch (IOException closed) {
      // It is the end of the output all the same.
    }
    lines.add(Optional.empty());
  }

  private void deliver(String text) {
    if (text.startsWith(FromRunner.PREFIX)) {
      lines.add(Optional.of(text.substring(FromRunner.PREFIX.length())));
    } else if (!text.isBlank()) {
      printedOtherLines = true;
      addToLog(text + "\n");
    }
  }

  /** Takes what is there, so that standard error needs no thread. */
  private void readErrors() {
    try {
      InputStream errors = process.getErrorStream();
      addToLog(new String(errors.readNBytes(errors.available()), UTF_8));
    } catch (IOException closed) {
      // There is no more.
    }
  }

  private void addToLog(String text) {
    synchronized (log) {
      log.append(text);
      int loginEnd = log.indexOf(END_OF_LOGIN);
      if (loginEnd >= 0) {
        log.delete(0, loginEnd + END_OF_LOGIN.length());
      }
      if (log.length() > MAX_LOG_CHARS) {
        log.delete(0, log.length() - MAX_LOG_CHARS);
        truncated = true;
      }
    }
  }
}
