package io.rdmabench.runner.agent;

import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.FlowBarrier;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Keeps the timed pass of a latency test within that of its load. It asks a port that carries the
 * load, so no two clocks need agree.
 *
 * @param awaitLoad waits for the load to start, and returns whether it is running
 */
record LoadWatch(BooleanSupplier awaitLoad) implements FlowBarrier {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  /**
   * The other groups and rails of the load may start a little later than the port that is asked.
   */
  private static final Duration HEAD_START = Duration.ofMillis(500);

  /** The question to a runner. */
  record LoadQuery(int round, PortId port) {}

  /** Its answer. */
  record LoadState(boolean running) {}

  /**
   * Waits for the load of a port of this runner, for as long as its flows may wait for each other.
   */
  static boolean awaitLoad(PortBarriers barriers, LoadQuery query, ControlChannel channel) {
    Instant deadline = channel.clock().instant().plus(channel.peerTimeout().multipliedBy(2));
    while (channel.clock().instant().isBefore(deadline)) {
      Optional<PortBarrier> load = barriers.ofLoad(query.round(), query.port());
      if (load.filter(PortBarrier::isRunning).isPresent()) {
        return true;
      } else if (load.filter(PortBarrier::isOver).isPresent()) {
        return false;
      }
      channel.check();
      RunnerClock.SYSTEM.sleep(POLL_INTERVAL);
    }
    return false;
  }

  @Override
  public void awaitStart(Runnable preparation) {
    require("The load was not running when the latency was to be timed.");
    RunnerClock.SYSTEM.sleep(HEAD_START);
    preparation.run();
  }

  @Override
  public void awaitEnd() {
    require("The load ended before the latency test did.");
  }

  private void require(String otherwise) {
    if (!awaitLoad.getAsBoolean()) {
      throw new MeasurementException(
          Problem.Cause.Aborted, otherwise, "See what the flows of the load reported.");
    }
  }
}
