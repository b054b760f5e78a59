package io.rdmabench.runner.control;

import io.rdmabench.runner.RunnerClock;
import java.time.Duration;

/**
 * The settings of a runner's control connections.
 *
 * @param token the secret that both runners must hold
 * @param peerTimeout how long a peer may take to start listening, or stay silent
 * @param clock measures all timeouts except that of a single socket read
 */
public record ControlConfig(String token, Duration peerTimeout, RunnerClock clock) {
  public ControlConfig(String token, Duration peerTimeout) {
    this(token, peerTimeout, RunnerClock.SYSTEM);
  }

  @Override
  public String toString() {
    return "ControlConfig[peerTimeout=" + peerTimeout + "]";
  }
}
