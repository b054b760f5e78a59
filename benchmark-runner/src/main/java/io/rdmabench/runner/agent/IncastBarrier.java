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
  private int warmedUp;
  private int prepared;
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
        throw aborted("The incast had its %d senders without this one.".formatted(flows));
      }
      Instant deadline = channel.clock().instant().plus(channel.peerTimeout());
      arrive(() -> warmedUp++, () -> warmedUp == flows, deadline);
      preparation.run();
      arrive(() -> prepared++, () -> prepared == flows, deadline);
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
          broken |= prepared < flows;
          IncastBarrier.this.notifyAll();
        }
      }
    }

    private void arrive(Runnable count, BooleanSupplier allAreHere, Instant deadline) {
      synchronized (IncastBarrier.this) {
        if (!broken) {
          count.run();
          IncastBarrier.this.notifyAll();
        }
        while (!broken && !allAreHere.getAsBoolean()) {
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
