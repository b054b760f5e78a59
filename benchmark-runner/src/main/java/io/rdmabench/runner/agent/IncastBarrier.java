package io.rdmabench.runner.agent;

import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.FlowBarrier;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/**
 * Starts the flows of one incast together, or not at all. Flows that did not overlap would add up
 * to more than the port ever carried.
 */
final class IncastBarrier {
  /** How often a waiting flow checks its channel and the clock. A release wakes it at once. */
  private static final long POLL_MILLIS = 100;

  private final int flows;
  private final BooleanSupplier senderIsAbsent;
  private int joined;

  /** Each flow arrives twice: when it has warmed up, and when it has run its preparation. */
  private int arrivals;

  private int ended;
  private boolean broken;
  private volatile boolean timedOut;

  /** Creates a barrier, which fails without waiting if a sender is already known to be absent. */
  IncastBarrier(int flows, BooleanSupplier senderIsAbsent) {
    this.flows = flows;
    this.senderIsAbsent = senderIsAbsent;
  }

  synchronized Participant join(ControlChannel channel) {
    return new Participant(channel, ++joined <= flows);
  }

  boolean hasTimedOut() {
    return timedOut;
  }

  /** One flow's place at the barrier. Closing it before the start fails all the other flows. */
  final class Participant implements FlowBarrier, AutoCloseable {
    private final ControlChannel channel;
    private boolean member;

    private Participant(ControlChannel channel, boolean member) {
      this.channel = channel;
      this.member = member;
    }

    @Override
    public void awaitStart(Runnable preparation) {
      if (!member) {
        throw aborted("The incast already has all of its %d senders.".formatted(flows));
      }
      Instant deadline = channel.clock().instant().plus(channel.peerTimeout());
      arriveAndAwait(flows, deadline);
      preparation.run();
      arriveAndAwait(2 * flows, deadline);
    }

    @Override
    public void awaitEnd() {
      synchronized (IncastBarrier.this) {
        close();
        while (ended < flows) {
          pause();
        }
      }
    }

    @Override
    public void close() {
      synchronized (IncastBarrier.this) {
        if (member) {
          member = false;
          ended++;
          broken |= arrivals < 2 * flows;
          IncastBarrier.this.notifyAll();
        }
      }
    }

    private void arriveAndAwait(int wantedArrivals, Instant deadline) {
      synchronized (IncastBarrier.this) {
        if (!broken) {
          arrivals++;
          IncastBarrier.this.notifyAll();
        }
        while (!broken && arrivals < wantedArrivals) {
          if (senderIsAbsent.getAsBoolean() || channel.clock().instant().isAfter(deadline)) {
            timedOut = true;
            broken = true;
          } else {
            pause();
          }
        }
        if (broken) {
          throw aborted(
              "Not all of the incast's %d senders became ready, so none was measured."
                  .formatted(flows));
        }
      }
    }

    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private void pause() {
      channel.check();
      try {
        IncastBarrier.this.wait(POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw aborted("The incast was stopped.");
      }
    }
  }

  private static MeasurementException aborted(String message) {
    return new MeasurementException(
        Cause.Aborted, message, "See what the other senders of this round reported.");
  }
}
