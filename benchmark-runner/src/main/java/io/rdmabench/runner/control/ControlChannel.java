package io.rdmabench.runner.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An authenticated connection between two runners. A frame is a length, then JSON with the
 * message's type and body. Empty frames are heartbeats, so a dead or frozen peer is noticed even
 * during a long test.
 */
public final class ControlChannel implements AutoCloseable {
  private static final int MAX_FRAME_BYTES = 4 * 1024 * 1024;

  /** Protects the heap. The ends alternate, so a correct peer is never this far ahead. */
  private static final int MAX_UNREAD_FRAMES = 64;

  private static final Duration HEARTBEAT_INTERVAL = Duration.ofMillis(500);

  /** A stop keeps the figures of a timed pass that has run for this long. */
  public static final Duration MIN_KEPT_PASS = Duration.ofSeconds(1);

  /** How long after a stop the two ends may take to drain and to exchange their results. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(5);

  private static final Frame END = new Frame("", Json.MAPPER.nullNode());

  private final Socket socket;
  private final String peer;
  private final Duration peerTimeout;
  private final DataOutputStream output;
  private final BlockingQueue<Frame> received = new LinkedBlockingQueue<>();

  /** Opens when the peer has reported its failure, or the connection has ended. */
  private final CountDownLatch peerDone = new CountDownLatch(1);

  private final CountDownLatch peerGone = new CountDownLatch(1);
  private final AtomicReference<@Nullable MeasurementException> channelFailure =
      new AtomicReference<>();
  private volatile @Nullable MeasurementException localFailure;
  private volatile @Nullable Duration timeLimit;
  private volatile @Nullable Observations peerObservations;
  private volatile @Nullable Instant passBegan;
  private volatile boolean endsEarly;
  private final AtomicBoolean owesEndEarly = new AtomicBoolean();
  private volatile boolean peerHasFailed;
  private final boolean dialed;
  private final CompletableFuture<MeasurementException> broken = new CompletableFuture<>();
  private final InstantSource clock;
  private final Instant opened;
  private final StopSignal.Registration onStop;

  private record Frame(String type, JsonNode body) {}

  private record EndEarly() {}

  @JsonTypeName("Failure")
  private record FailureMessage(
      Cause cause, String message, String remedy, @Nullable Observations observations) {}

  ControlChannel(Socket socket, String peer, ControlConfig config, StopSignal stop, boolean dialed)
      throws IOException {
    this.dialed = dialed;
    this.socket = socket;
    this.peer = peer;
    peerTimeout = config.peerTimeout();
    clock = config.clock();
    opened = clock.instant();
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) peerTimeout.toMillis());
    output = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    var input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    onStop = stop.whenRaised(() -> obey(stop));
    Thread.ofPlatform().name("channel reader").daemon().start(() -> readAll(input));
    Thread.ofPlatform().name("channel heartbeat").daemon().start(this::sendHeartbeats);
  }

  public Duration peerTimeout() {
    return peerTimeout;
  }

  public InstantSource clock() {
    return clock;
  }

  public String peer() {
    return peer;
  }

  /**
   * Fails the channel once it has been open for this long plus the peer timeout. Heartbeats prove
   * only that the peer is alive, not that it makes progress.
   */
  public void setTimeLimit(Duration work) {
    timeLimit = work.plus(peerTimeout);
  }

  public void clearTimeLimit() {
    timeLimit = null;
  }

  /** Call it as a timed pass starts that heeds {@link #endsEarly}. */
  public void beginTimedPass() {
    passBegan = clock.instant();
  }

  /**
   * Whether either end was stopped, and the timed pass should end now with what it has. It is one
   * volatile read, so timed loops call it.
   */
  public boolean endsEarly() {
    return endsEarly;
  }

  /** After a failure, whether this end's observations have reached the runner that reports it. */
  public boolean reachesReport() {
    return dialed || peerHasFailed;
  }

  public void send(Record message) {
    sendEndEarlyIfOwed();
    writeMessage(message);
  }

  /** It must come before the counts of the pass, or the peer would wait for its other flows. */
  private synchronized void sendEndEarlyIfOwed() {
    if (owesEndEarly.getAndSet(false)) {
      writeMessage(new EndEarly());
    }
  }

  private void writeMessage(Record message) {
    try {
      var frame = new Frame(typeName(message.getClass()), Json.MAPPER.valueToTree(message));
      write(Json.MAPPER.writeValueAsBytes(frame));
    } catch (IOException e) {
      breakWith(lost(e));
    }
  }

  public <T extends Record> T receive(Class<T> type) {
    try {
      Frame frame = received.take();
      if (frame.equals(END)) {
        received.add(END);
        throw requireNonNullElseGet(localFailure, () -> requireNonNull(channelFailure.get()));
      } else if (!frame.type().equals(typeName(type))) {
        throw protocolError("it sent %s where %s was due".formatted(frame.type(), typeName(type)));
      }
      return Optional.ofNullable(Json.MAPPER.treeToValue(frame.body(), type))
          .orElseThrow(() -> protocolError("it sent an empty " + frame.type()));
    } catch (JsonProcessingException e) {
      throw protocolError(e.getOriginalMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw MeasurementException.stopped();
    }
  }

  /** Sends a message and waits for the peer's, which also synchronizes the two ends. */
  public <T extends Record> T exchange(T ours, Class<T> type) {
    send(ours);
    return receive(type);
  }

  /** Throws once the peer has failed or gone. It is one volatile read, so timed loops call it. */
  public void check() {
    MeasurementException found = channelFailure.get();
    if (found != null) {
      throw found;
    }
  }

  /** Runs the action on a thread of its own once the peer has failed or gone. */
  public void whenBroken(Runnable action) {
    var _ = broken.thenRunAsync(action, Thread.ofPlatform().name("channel broken").daemon()::start);
  }

  /** Ends any wait for the peer with a failure from another thread of this runner. */
  public void failLocally(MeasurementException failure) {
    localFailure = failure;
    received.add(END);
  }

  /**
   * Sends our failure, waits for the peer's, and returns the likelier root cause. Call it before
   * destroying queue pairs: to the peer that would look like a dead link, just as a dead peer does
   * to us.
   */
  public MeasurementException exchangeFailure(MeasurementException ours) {
    send(
        new FailureMessage(
            ours.kind(), ours.getMessage(), ours.remedy(), ours.localObservations()));
    await(peerDone, peerTimeout);
    MeasurementException theirs = channelFailure.get();
    boolean mayBeAnEffect =
        Set.of(Cause.Unreachable, Cause.CompletionError, Cause.Stalled).contains(ours.kind());
    // Damaged data may never be seen again, so no other failure hides it.
    MeasurementException first =
        theirs != null
                && theirs.kind() != ours.kind()
                && (mayBeAnEffect || theirs.kind() == Cause.PayloadCorrupt)
            ? theirs
            : ours;
    return first.withObservations(ours.localObservations(), peerObservations);
  }

  /** Waits for the peer to close too, so that its RDMA port is free for the next measurement. */
  @Override
  public void close() {
    try {
      socket.shutdownOutput();
      await(peerGone, peerTimeout);
    } catch (IOException alreadyClosed) {
      // There is nobody left to wait for.
    }
    Sockets.closeQuietly(socket);
    onStop.close();
  }

  /** A message's type on the wire: its {@link JsonTypeName}, or else its simple name. */
  static String typeName(Class<?> type) {
    JsonTypeName name = type.getAnnotation(JsonTypeName.class);
    return name == null ? type.getSimpleName() : name.value();
  }

  /** It never blocks, since one thread stops all of a runner's channels. */
  private void obey(StopSignal stop) {
    Instant began = passBegan;
    Instant now = clock.instant();
    if (!stop.keepsResults() || began == null || now.isBefore(began.plus(MIN_KEPT_PASS))) {
      abort();
    } else if (!endsEarly) {
      owesEndEarly.set(true);
      endsEarly = true;
      Thread.ofPlatform().name("channel end").daemon().start(this::sendEndEarlyIfOwed);
      Thread.ofPlatform().name("channel stop").daemon().start(() -> abortAt(now.plus(STOP_GRACE)));
    }
  }

  private void abortAt(Instant deadline) {
    while (!await(peerGone, HEARTBEAT_INTERVAL)) {
      if (!clock.instant().isBefore(deadline)) {
        abort();
      }
    }
  }

  private void abort() {
    breakWith(MeasurementException.stopped());
    Sockets.closeQuietly(socket);
  }

  private synchronized void write(byte[] frame) throws IOException {
    output.writeInt(frame.length);
    output.write(frame);
    output.flush();
  }

  private void readAll(DataInputStream input) {
    try {
      while (true) {
        int length = input.readInt();
        if (length < 0 || length > MAX_FRAME_BYTES) {
          throw new IOException("it sent a frame of %d bytes".formatted(length));
        } else if (length > 0) {
          deliver(Json.MAPPER.readValue(input.readNBytes(length), Frame.class));
        }
      }
    } catch (IOException | RuntimeException e) {
      breakWith(lost(e));
      peerDone.countDown();
      peerGone.countDown();
    }
  }

  private void deliver(Frame frame) throws IOException {
    if (frame.type().equals(typeName(FailureMessage.class))) {
      FailureMessage failure = Json.MAPPER.treeToValue(frame.body(), FailureMessage.class);
      peerObservations = failure.observations();
      peerHasFailed = true;
      breakWith(
          new MeasurementException(failure.cause(), failure.message(), failure.remedy(), true));
      peerDone.countDown();
    } else if (frame.type().equals(typeName(EndEarly.class))) {
      endsEarly = true;
    } else if (received.size() < MAX_UNREAD_FRAMES) {
      received.add(frame);
    } else {
      throw new IOException(
          "it sent more than %d messages out of turn".formatted(MAX_UNREAD_FRAMES));
    }
  }

  private void sendHeartbeats() {
    try {
      while (!await(peerGone, HEARTBEAT_INTERVAL)) {
        Duration limit = timeLimit;
        if (limit != null && clock.instant().isAfter(opened.plus(limit))) {
          breakWith(
              new MeasurementException(
                  Cause.Aborted,
                  "The measurement with %s did not end within %s."
                      .formatted(peer, Times.format(limit)),
                  "On a very slow link, use a duration in place of iterations, or smaller"
                      + " messages."));
        }
        write(new byte[0]);
      }
    } catch (IOException closed) {
      // The reader thread reports why.
    }
  }

  private void breakWith(MeasurementException cause) {
    if (channelFailure.compareAndSet(null, cause)) {
      received.add(END);
      broken.complete(cause);
    }
  }

  private MeasurementException lost(Exception cause) {
    String how =
        switch (cause) {
          case SocketTimeoutException _ -> "fell silent for " + Times.format(peerTimeout);
          case EOFException _ -> "hung up";
          default -> "was cut off (" + cause.getMessage() + ")";
        };
    return new MeasurementException(
        Cause.PeerLost,
        "The runner on %s %s.".formatted(peer, how),
        "Check whether it was killed or frozen, and whether that host or its network went down.",
        /* namesLocation= */ true);
  }

  private MeasurementException protocolError(String how) {
    return new MeasurementException(
        Cause.PeerLost,
        "The runner on %s cannot be understood: %s.".formatted(peer, how),
        "Run the same release on both ends.");
  }

  private static boolean await(CountDownLatch latch, Duration limit) {
    try {
      return latch.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }
}
