package io.rdmabench.runner.agent;

import io.rdmabench.model.measurement.Problem;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.FlowBarrier;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.RingPosition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Starts the flows of one port together. Flows that did not overlap would add up to more than the
 * port ever carried. One that fails or stays away holds up nobody for good, and one that comes late
 * is not measured.
 */
final class PortBarrier {
  /** How often a waiting flow checks its channel and the clock. A release wakes it at once. */
  private static final long POLL_MILLIS = 100;

  private final List<Flow> joined = new ArrayList<>();
  private final RingPosition ring = new RingPosition();

  /** It is lowered to those that have joined, once the others have been waited for in vain. */
  private int flows;

  private enum Stage {
    JOINED,
    WARM,
    PREPARED,
    /** The ports of its other ends are ready too. */
    STARTED,
    ENDED
  }

  PortBarrier(int flows) {
    this.flows = flows;
  }

  /** A client joins before it dials, so that the others learn of it if it cannot. */
  synchronized Flow join(EndpointTask task) {
    var flow = new Flow(task);
    if (joined.size() < flows) {
      joined.add(flow);
    }
    return flow;
  }

  /** Whether all flows have come, or been given up, and all of those have gone. */
  synchronized boolean isOver() {
    return haveAllReached(Stage.ENDED);
  }

  synchronized boolean isRunning() {
    return haveAllReached(Stage.STARTED) && !isOver();
  }

  private boolean haveAllReached(Stage stage) {
    return joined.size() == flows
        && joined.stream().allMatch(flow -> flow.stage.compareTo(stage) >= 0);
  }

  /** The message with which both ends of a flow tell each other that their ports are ready. */
  record PortReady() {}

  /** One flow's place at the barrier. */
  final class Flow implements AutoCloseable {
    private final EndpointTask task;
    private Stage stage = Stage.JOINED;

    private Flow(EndpointTask task) {
      this.task = task;
    }

    FlowBarrier over(ControlChannel channel) {
      return new FlowBarrier() {
        @Override
        public void awaitStart(Runnable preparation) {
          start(channel, preparation);
        }

        @Override
        public void awaitEnd() {
          reachAndAwait(Stage.ENDED, channel);
        }

        @Override
        public Optional<RingPosition> ring() {
          return Optional.of(ring)
              .filter(_ -> task.context().ring() != null && task.flowsAtPort() > 1);
        }
      };
    }

    @Override
    public void close() {
      synchronized (PortBarrier.this) {
        if (stage != Stage.ENDED) {
          ring.markBroken();
          stage = Stage.ENDED;
          PortBarrier.this.notifyAll();
        }
      }
    }

    private void start(ControlChannel channel, Runnable preparation) {
      boolean bothEndsWait = task.context().sharesClient();
      if (bothEndsWait) {
        // Each end may wait for a flow that never comes.
        channel.setTimeLimit(
            task.workload().timeLimit().plus(channel.peerTimeout().multipliedBy(2)));
      }
      reachAndAwait(Stage.WARM, channel);
      preparation.run();
      if (bothEndsWait) {
        // In an all-to-all this port then hears from every other, so that all start at once.
        reachAndAwait(Stage.PREPARED, channel);
        channel.exchange(new PortReady(), PortReady.class);
      }
      reachAndAwait(Stage.STARTED, channel);
    }

    private void reachAndAwait(Stage next, ControlChannel channel) {
      Instant deadline = channel.clock().instant().plus(channel.peerTimeout());
      synchronized (PortBarrier.this) {
        if (!joined.contains(this)) {
          throw aborted("The other flows of its port had started without it.");
        }
        stage = next;
        PortBarrier.this.notifyAll();
        while (!haveAllReached(next)) {
          channel.check();
          if (joined.size() < flows && channel.clock().instant().isAfter(deadline)) {
            flows = joined.size();
            ring.markBroken();
            PortBarrier.this.notifyAll();
            continue;
          }
          try {
            PortBarrier.this.wait(POLL_MILLIS);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw MeasurementException.stopped();
          }
        }
      }
    }
  }

  private static MeasurementException aborted(String message) {
    return new MeasurementException(
        Problem.Cause.Aborted, message, "See what the other flows of this round reported.");
  }
}
