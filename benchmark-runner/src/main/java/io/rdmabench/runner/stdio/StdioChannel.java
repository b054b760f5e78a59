package io.rdmabench.runner.stdio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.ToRunner;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.agent.RoundLoop;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * A runner's connection to the command line that started it. Sending never blocks, so a connection
 * that hangs cannot hold up a clean-up.
 */
public final class StdioChannel implements RoundLoop.ResultSink {
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(5);

  private final BlockingQueue<Optional<ToRunner>> received = new LinkedBlockingQueue<>();
  private final OutputStream output;
  private final ExecutorService writer =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("stdout").daemon().factory());

  /** The command line sends the first message before this process starts. */
  private volatile Duration timeout = Duration.ofMinutes(1);

  /** Heartbeats begin with the first message, so a runner that hangs as it starts is silent. */
  private volatile boolean hasSent;

  private volatile boolean broken;

  public StdioChannel(InputStream input, OutputStream output) {
    this.output = output;
    Thread.ofPlatform().name("stdin").daemon().start(() -> readAll(input));
  }

  /**
   * Waits for the next message. It is empty once the input has ended, or has been silent for too
   * long.
   */
  public Optional<ToRunner> receive() throws InterruptedException {
    Optional<ToRunner> next =
        requireNonNullElse(
            received.poll(timeout.toMillis(), TimeUnit.MILLISECONDS), Optional.empty());
    if (next.orElse(null) instanceof ToRunner.Start start) {
      timeout = Duration.ofMillis(start.peerTimeoutMillis());
      Thread.ofPlatform().name("heartbeat").daemon().start(this::sendHeartbeats);
    }
    return next;
  }

  public void send(FromRunner message) {
    hasSent = true;
    writer.execute(() -> write(message));
  }

  /** Waits a few seconds at most for all that was sent to be written. */
  public void flush() {
    var written = new CompletableFuture<Boolean>();
    writer.execute(() -> written.complete(true));
    var _ =
        written.completeOnTimeout(false, FLUSH_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  @Override
  public void add(Outcome outcome) {
    send(new FromRunner.VerbsResult(outcome));
  }

  @Override
  public void add(StorageOutcome outcome) {
    send(new FromRunner.StorageResult(outcome));
  }

  @Override
  public void add(SubnetSurvey survey) {
    survey.inParts().forEach(part -> send(new FromRunner.SurveyResult(part)));
  }

  @Override
  public void update(Host host) {
    send(new FromRunner.HostChanged(host));
  }

  @Override
  public void finishRound(int round) {
    send(new FromRunner.RoundFinished(round));
  }

  private void write(FromRunner message) {
    try {
      // The first line feed ends whatever a library has printed without one.
      output.write(("\n" + FromRunner.PREFIX + Json.write(message) + "\n").getBytes(UTF_8));
    } catch (IOException nobodyReads) {
      broken = true;
      received.add(Optional.empty());
    }
  }

  private void readAll(InputStream input) {
    try {
      new BufferedReader(new InputStreamReader(input, UTF_8))
          .lines()
          .forEach(line -> received.add(Optional.of(Json.read(line, ToRunner.class))));
    } catch (UncheckedIOException cutOff) {
      // It ends the run as the end of the input does.
    }
    received.add(Optional.empty());
  }

  private void sendHeartbeats() {
    while (!broken) {
      RunnerClock.SYSTEM.sleep(timeout.dividedBy(ToRunner.HEARTBEATS_PER_TIMEOUT));
      if (hasSent) {
        send(new FromRunner.Heartbeat());
      }
    }
  }
}
