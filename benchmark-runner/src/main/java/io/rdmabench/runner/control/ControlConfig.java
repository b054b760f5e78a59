package io.rdmabench.runner.control;

import io.rdmabench.runner.RunnerClock;
import java.time.Duration;

/**
 * What a runner needs to meet its peers.
 *
 * @param peerTimeout how long a peer may take to appear, or stay silent
 * @param clock keeps the deadlines, except those of a single read, which the kernel keeps
 */
public record ControlConfig(String token, Duration peerTimeout, RunnerClock clock) {
  public ControlConfig(String token, Duration peerTimeout) {
    this(token, peerTimeout, RunnerClock.SYSTEM);
  }

  @Override
  public String toString() {
    return "Credentials[peerTimeout=" + peerTimeout + "]";
  }
}
